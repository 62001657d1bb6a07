"""Keeping values of any one type in rows of bytes, which compiled code can use as a list."""

from typing import Any, TypeVar

from numba import types

from lapcraft.compiler.lanes import Array
from lapcraft.compiler.vector_type import define

R = TypeVar("R")

PIN_BYTES = 4096


def pin(value: Any, row: Array) -> None:
    """Keep a value, such as a tuple of arrays, in `PIN_BYTES` bytes. It owns none of them.

    Numba has no list without reference counts, and would compile each length of tuple anew.
    """
    raise NotImplementedError


def pinned(row: Array, like: R) -> R:
    """The value that was pinned in `row`. It must be of the type of `like`."""
    raise NotImplementedError


def _pointer(context: Any, builder: Any, row_type: Any, row: Any, value: Any) -> Any:
    assert context.get_abi_sizeof(value.type) <= PIN_BYTES
    data = context.make_array(row_type)(context, builder, row).data
    return builder.bitcast(data, value.type.as_pointer())


def _pin(context: Any, builder: Any, called: Any, values: Any) -> Any:
    builder.store(
        values[0], _pointer(context, builder, called.args[1], values[1], values[0]), align=1
    )
    return context.get_dummy_value()


def _pinned(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return builder.load(_pointer(context, builder, called.args[0], *values), align=1)


define(pin, lambda value, row: types.none, _pin)
define(pinned, lambda row, like: like, _pinned)
