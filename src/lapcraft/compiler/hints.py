"""Hints to the processor and the compiler, which change speed and never a result."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from lapcraft.compiler.lanes import Array
from lapcraft.compiler.vector_type import call_llvm, define

unsigned = cast(Callable[[int], int], np.uint32)
"""An index that is known not to be negative, so nothing need make it count from the end."""


def prefetch(array: Array, place: int) -> None:
    """Begin to bring the four cache lines from `array.flat[place]` in. They need not exist."""
    raise NotImplementedError


def _prefetch(context: Any, builder: Any, called: Any, values: Any) -> Any:
    data = context.make_array(called.args[0])(context, builder, values[0]).data
    first = builder.bitcast(
        builder.gep(data, [context.cast(builder, values[1], called.args[1], types.intp)]),
        cgutils.voidptr_t,
    )
    for offset in range(0, 256, 64):
        hints = map(ir.IntType(32), (0, 3, 1))  # To be read, soon, as data.
        line = builder.gep(first, [cgutils.intp_t(offset)])
        call_llvm(builder, "prefetch.p0", ir.VoidType(), [line, *hints])
    return context.get_dummy_value()


define(prefetch, lambda array, place: types.none, _prefetch)


def held(array: Array) -> Array:
    """The same array, whose address is kept in one register: an indexed access costs more."""
    raise NotImplementedError


def _held(context: Any, builder: Any, called: Any, values: Any) -> Any:
    array = context.make_array(called.args[0])(context, builder, values[0])
    same = ir.FunctionType(array.data.type, [array.data.type])
    array.data = builder.asm(same, "", "=r,0", [array.data], side_effect=False)
    return array._getvalue()


define(held, lambda array: array, _held)
