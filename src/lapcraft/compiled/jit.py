"""The ways a function is compiled, and the cache that keeps the result.

Compiled code allocates nothing and counts no references: threads that share an array would
otherwise fight over its counter.
"""

import hashlib
import logging
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_COMPILED_SOURCES = (
    "compiled/*.py",
    "cars/*.py",
    "drivers/*.py",
    "engine/*.py",
    "rules.py",
    "logs/plain.py",
    "fitting/replay.py",
)
_log = logging.getLogger("lapcraft")


def inlined(function: F) -> F:
    """A small function that becomes part of its compiled caller."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def routine(function: F) -> F:
    """A larger function that only compiled code calls."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def kernel(description: str) -> Callable[[F], F]:
    """A function that Python calls. It releases the GIL and is cached on disk."""

    def compile_lazily(function: F) -> F:
        return cast(F, cached(function, description, nogil=True))

    return compile_lazily


def typed(kernel: Any, *examples: Any) -> Callable[..., Any]:
    """A kernel's code for arguments of exactly these types, which nothing then checks."""
    return cast(Callable[..., Any], kernel.compile(tuple(map(numba.typeof, examples))))


def cached(function: Callable[..., Any], description: str, **options: bool) -> Any:
    dispatcher = numba.njit(**options, **_OPTIONS)(function)
    dispatcher._cache = _KernelCache(function, description)
    return dispatcher


@cache
def _announce(description: str) -> None:
    then = (
        "This happens once, and takes a few seconds."
        if cache_folder()
        else "Set LAPCRAFT_CACHE_DIR to a folder that can be written, to do so only once."
    )
    _log.warning("Compiling %s for this CPU. %s", description, then)


@cache
def cache_folder() -> Path | None:
    """Where compiled code is kept, or None if that place cannot be written to.

    Numba's own key misses a change to a callee in another file, so the folder is named after
    every source that is compiled.
    """
    digest = hashlib.sha256(f"{numba.__version__} {sys.version}".encode())
    for pattern in _COMPILED_SOURCES:
        for source in sorted(Path(__file__).parents[1].glob(pattern)):
            digest.update(source.read_bytes())
    root = os.environ.get("LAPCRAFT_CACHE_DIR") or user_cache_path("lapcraft", appauthor=False)
    folder = Path(root) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


class _KernelCache:
    """Numba's disk cache, in our folder. It announces a compile, and a fault only costs one."""

    cache_path = None

    def __init__(self, function: Callable[..., Any], description: str) -> None:
        self._function = function
        self._description = description

    def _on_disk(self) -> Any:
        folder = cache_folder()
        if folder is None:
            raise OSError("no cache folder")
        users_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return FunctionCache(self._function)
        finally:
            numba.config.CACHE_DIR = users_setting

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first imports all that Numba can compile, SciPy included, which
            # takes longer than the rest of start-up. Code that is already compiled needs none.
            compiled = self._on_disk()._load_overload(signature, context)
        except Exception:  # A damaged file can raise anything as it is read.
            compiled = None
            self.flush()
        if compiled is None:
            _announce(self._description)
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            self._on_disk().save_overload(signature, compiled)
        except OSError as error:
            _log.debug("Could not keep %s: %s", self._description, error)

    def flush(self) -> None:
        try:
            self._on_disk().flush()
        except OSError as error:
            _log.debug("Could not clear %s: %s", self._description, error)
