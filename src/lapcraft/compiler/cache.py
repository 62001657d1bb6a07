"""Compiled code on disk: a file for each function, signature and kind of CPU.

Numba's own cache misses a change to a callee in another file, is tied to where the package is
installed, and numbers its files in an index, which two processes can get crossed.
"""

import hashlib
import logging
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

import llvmlite
import numba
from numba.core import compiler, serialize
from platformdirs import user_cache_path

from lapcraft.compiler.pipeline import linked_into

_COMPILED_SOURCES = (
    "compiler/*.py",
    "model/cars/*.py",
    "model/drivers/**/*.py",
    "model/sensors/*.py",
    "sim/engine/*.py",
    "model/rules.py",
    "model/tracks/surfaces.py",
    "learn/evolution/note_credit.py",
    "learn/fitting/replay.py",
)
_DIGEST_BYTES = hashlib.sha256().digest_size
_log = logging.getLogger("lapcraft")
_load_actions: WeakKeyDictionary[Any, list[Callable[[], None]]] = WeakKeyDictionary()


@cache
def _announce(description: str) -> None:
    then = (
        "This happens once, and takes a few seconds."
        if can_keep()
        else "Set LAPCRAFT_CACHE_DIR to a folder that can be written, to do so only once."
    )
    _log.warning("Compiling %s for this CPU. %s", description, then)


@cache
def cache_folder() -> Path:
    """A folder named after every source that is compiled. It may not exist."""
    digest = hashlib.sha256(f"{numba.__version__} {llvmlite.__version__} {sys.version}".encode())
    for pattern in _COMPILED_SOURCES:
        for source in sorted(Path(__file__).parents[1].glob(pattern)):
            digest.update(source.read_bytes())
    root = os.environ.get("LAPCRAFT_CACHE_DIR") or user_cache_path("lapcraft", appauthor=False)
    return Path(root).expanduser() / digest.hexdigest()[:16]


def can_keep() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError:
        return False
    return True


def on_load(library: Any, action: Callable[[], None]) -> None:
    """Call `action` whenever a kernel that holds this LLVM library is loaded from the cache.

    It is pickled with the kernel. If it raises, the kernel is compiled afresh.
    """
    _load_actions.setdefault(library, []).append(action)


class KernelCache:
    """What a dispatcher asks for its code. It announces a compile, and a fault only costs one."""

    cache_path = None

    def __init__(self, function: Callable[..., Any], description: str) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._source, self._description = Path(function.__code__.co_filename), description

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = hashlib.sha256(f"{signature} {codegen.magic_tuple()}".encode())
        with suppress(OSError):  # Its file need not be one of those that name the folder.
            key.update(self._source.read_bytes())
        return cache_folder() / f"{self._name}-{key.hexdigest()[:24]}.code"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # Whatever keeps it from loading, a compile mends.
            stored = self._path(signature, context.codegen()).read_bytes()
            digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            if hashlib.sha256(code).digest() == digest:
                actions, parts = pickle.loads(code)
                for action in actions:
                    action()
                compiled = compiler.CompileResult._rebuild(context, *parts)
                _load_actions[compiled.library] = actions
                return compiled
        _announce(self._description)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # Addresses that only this process has.
            return
        libraries = linked_into(compiled.library, set())
        actions = [action for each in libraries for action in _load_actions.get(each, ())]
        path = self._path(signature, compiled.codegen)
        code = serialize.dumps((actions, compiled._reduce()))
        draft = path.with_suffix(f".{uuid4().hex}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(path)
        except OSError as error:
            _log.debug("Could not keep %s: %s", self._description, error)
        finally:
            with suppress(OSError):
                draft.unlink()
