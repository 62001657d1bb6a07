"""Telling Gymnasium of our environment without importing it, which is slow and may fail."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

RACE = "Lapcraft/Race-v0"


def register() -> None:
    """Now if Gymnasium has been imported, and otherwise as soon as it is."""
    if gymnasium := sys.modules.get("gymnasium"):
        _register_with(gymnasium)
    else:
        sys.meta_path.insert(0, _Watcher())


def _register_with(module: ModuleType) -> None:
    """A Gymnasium that is too old for us, or a user's own module of that name, is left alone."""
    recent = hasattr(getattr(module, "vector", None), "AutoresetMode")
    if module.__name__ == "gymnasium" and recent and RACE not in module.registry:
        module.register(
            RACE,
            entry_point="lapcraft.envs.single:RaceEnv",
            vector_entry_point="lapcraft.envs.vector:RaceVectorEnv",
        )


class _Watcher:
    """Lets the other finders find Gymnasium, and registers once their loader has run it."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        finders = list(sys.meta_path)
        later = finders[finders.index(self) + 1 :] if self in finders else []
        found = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, found), None)
        loader: Any = spec and spec.loader
        if loader:
            run = loader.exec_module

            def run_and_register(module: ModuleType) -> None:
                run(module)
                _register_with(module)

            loader.exec_module = run_and_register
        return spec
