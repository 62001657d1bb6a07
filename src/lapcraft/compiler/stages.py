"""Stages: functions that are compiled on their own, and that the engine's loop calls by address.

Each dynamics model, kind of driver, sensor and optional part of the step is a stage. So the loop
is compiled once for all recipes, and a part costs nothing until a recipe uses it.

An address is kept in a *slot*, a field of a named tuple that is marked `@slots`. To the compiler
its type carries the slot's name, so a `call` and a stage that meet in a slot are checked against
each other when the later of the two is compiled, or loaded from the cache. A step checks nothing.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model, typeof_impl, unbox

from lapcraft.compiler.cache import on_load
from lapcraft.compiler.jit import cached
from lapcraft.compiler.signatures import Use, check_use
from lapcraft.compiler.vector_type import define

R = TypeVar("R")
S = TypeVar("S", bound=tuple[Any, ...])

NO_STAGE = 0
"""The address in an empty slot."""

Examples = Callable[[], Sequence[Any]]
"""Gives what a `call` is given after the address, as values or as Numba's types."""


class _AddressType(types.Type):  # type: ignore[misc]
    def __init__(self, slot: str) -> None:
        self.slot = slot
        super().__init__(name=f"address({slot})")


@register_model(_AddressType)
class _AddressModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, address: _AddressType) -> None:
        super().__init__(manager, address, ir.IntType(64))


unbox(_AddressType)(lambda _, number, unboxer: unboxer.unbox(types.int64, number))
define(
    bool,
    lambda *given: types.boolean if given and isinstance(given[0], _AddressType) else None,
    lambda context, builder, called, values: cgutils.is_not_null(builder, values[0]),
    patterns=[(_AddressType,)],
)


def slots(named_tuple: type[S]) -> type[S]:
    """Make each field of a named tuple a slot. It holds an address, or an int64 array of them."""

    def type_of(addresses: Any, _: Any) -> Any:
        fields = [
            types.Array(_AddressType(slot), 1, "C")
            if isinstance(address, np.ndarray)
            else _AddressType(slot)
            for slot, address in addresses._asdict().items()
        ]
        return types.BaseTuple.from_types(fields, named_tuple)

    typeof_impl.register(named_tuple)(type_of)
    return named_tuple


class StageAddress(int):
    """An address that knows its slot, for passing to a kernel on its own."""

    slot: str


typeof_impl.register(StageAddress)(lambda address, _: _AddressType(address.slot))


def address_of(compiled: Any, slot: str, examples: Sequence[Any]) -> StageAddress:
    """Compile or load a kernel, to be called through a slot with values like these."""
    returns, *arguments = (
        each if isinstance(each, types.Type) else numba.typeof(each) for each in examples
    )
    given, name = tuple(arguments), compiled.py_func.__name__
    if given not in compiled.overloads:
        compiled.compile(returns(*given))
    result = compiled.overloads[given]
    check_use(Use(slot, name, result.signature.return_type, given, is_stage=True))
    address = StageAddress(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
    address.slot = slot
    return address


class Stage:
    """Used as a decorator."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.compiled = cached(function, "the simulator", no_cpython_wrapper=True)
        self._addresses: dict[str, int] = {}

    def address(self, slot: str, examples: Examples) -> int:
        """What to keep in a slot. The first time, the function is compiled or loaded."""
        if slot not in self._addresses:
            # Numba finds the type of a tuple far more quickly if it holds plain integers.
            self._addresses[slot] = int(address_of(self.compiled, slot, examples()))
        return self._addresses[slot]


def link(addresses: S, slot: str, stage: Stage | None, examples: Examples) -> S:
    """The same slots, with this stage or none in one of them."""
    address = stage.address(slot, examples) if stage else NO_STAGE
    linked: S = addresses._replace(**{slot: address})  # type: ignore[attr-defined]
    return linked


def call(address: int, default: R, *arguments: Any) -> R:
    """What the stage returns for `arguments`; or `default`, of the same type, if there is none."""
    raise NotImplementedError


def _call(context: Any, builder: Any, called: Any, values: Any) -> Any:
    returns, given, library = called.return_type, called.args[2:], context.active_code_library
    use = Use(called.args[0].slot, library.name, returns, given, is_stage=False)
    check_use(use)
    on_load(library, partial(check_use, use))

    result = cgutils.alloca_once_value(builder, values[1])
    with builder.if_then(cgutils.is_not_null(builder, values[0])):
        kind = context.call_conv.get_function_type(returns, given)
        function = builder.inttoptr(values[0], kind.as_pointer())
        _, value = context.call_conv.call_function(builder, function, returns, given, values[2:])
        builder.store(value, result)
    return builder.load(result)


define(
    call,
    lambda address, default, *arguments: default if isinstance(address, _AddressType) else None,
    _call,
)
