"""Numba's compiler, less the work that our code does not need.

Numba optimises every function three times and makes machine code for it, and then does all that
again inside each caller. Here only a kernel or a stage is optimised, once, with its callees in it.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage
from numba import types
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass

from lapcraft.compiler.lowering import Lower, short_name


def linked_into(library: Any, seen: set[Any]) -> Iterator[Any]:
    """The library, and those of all the functions that its code calls."""
    if library not in seen:
        seen.add(library)
        yield library
        for callee in library._linking_libraries:
            yield from linked_into(callee, seen)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _CalleeLibrary(_Library):
    """Only ever linked into its callers, so it has no machine code and no place in memory."""

    _shared_module: Any
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            whole = self._final_module.clone()
            _, *callees = linked_into(self, set())
            ours = [each._final_module for each in callees if isinstance(each, _CalleeLibrary)]
            # Of the others, LLVM takes only what is already called, so they come last.
            others = [each for each in callees if not isinstance(each, _CalleeLibrary)]
            for module in (*ours, *(each._get_module_for_linking() for each in others)):
                whole.link_in(module, preserve=True)
            for function in whole.functions:
                if not function.is_declaration and function.linkage == Linkage.external:
                    function.linkage = Linkage.linkonce_odr
            self._shared_module = whole
        return self._shared_module


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = f"{__name__}.lowering"
    lowering_class = Lower


_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    _Lowering,
    typed_passes.NoPythonBackend,
)
"""The rest are for closures, `with`, `raise`, whole-array expressions and counted references."""

_resolved: dict[Any, tuple[Any, Any]] = {}


def _resolve_once(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Numba tries every meaning of an operator at each use, and several times over."""
    key = function, tuple(arguments), tuple(dict(keywords).items())
    if key not in _resolved:
        found = types.BaseFunction.get_call_type(function, context, arguments, keywords)
        if found is None:
            return None
        _resolved[key] = found, function.get_impl_key(found)
    found, function._impl_keys[found.args] = _resolved[key]
    return found


@contextmanager
def _shortcuts() -> Iterator[None]:
    """These last only while we hold Numba's lock, so other packages' code compiles as usual."""
    if "get_call_type" in vars(types.Function):  # A caller's compile has set them.
        yield
        return
    collecting = gc.isenabled()
    gc.disable()  # It would take an eighth of the time, and free little.
    types.Function.get_call_type = _resolve_once
    try:
        yield
    finally:
        del types.Function.get_call_type
        if collecting:
            gc.enable()


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """For a function that is called from Python, or by address."""

    library_class = _Library

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.targetctx = state.targetctx.subtarget(mangler=short_name)
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = PassManager("lapcraft")
        for step in _PASSES:
            pipeline.add_pass(step, step.name())
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        with _shortcuts():
            return super().compile_extra(function)


class CalleeCompiler(KernelCompiler):
    """For a function that only compiled code calls, by name."""

    library_class = _CalleeLibrary
