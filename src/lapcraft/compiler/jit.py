"""The ways a function is compiled.

Compiled code allocates nothing and counts no references: threads that share an array would
otherwise fight over its counter.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from lapcraft.compiler.cache import KernelCache
from lapcraft.compiler.pipeline import CalleeCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CALLEE_OPTIONS = {"pipeline_class": CalleeCompiler, "no_cpython_wrapper": True, **_OPTIONS}


def inlined(function: F) -> F:
    """A small function that becomes part of its compiled caller."""
    return cast(F, numba.njit(forceinline=True, **_CALLEE_OPTIONS)(function))


def routine(function: F) -> F:
    """A larger function that only compiled code calls."""
    return cast(F, numba.njit(**_CALLEE_OPTIONS)(function))


def kernel(description: str) -> Callable[[F], F]:
    """A function that Python calls. It releases the GIL and is cached on disk."""

    def compile_lazily(function: F) -> F:
        return cast(F, cached(function, description, nogil=True))

    return compile_lazily


def typed(kernel: Any, *examples: Any) -> Callable[..., Any]:
    """A kernel's code for arguments of exactly these types, which nothing then checks."""
    return cast(Callable[..., Any], kernel.compile(tuple(map(numba.typeof, examples))))


def cached(function: Callable[..., Any], description: str, **options: bool) -> Any:
    dispatcher = numba.njit(pipeline_class=KernelCompiler, **options, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function, description)
    return dispatcher
