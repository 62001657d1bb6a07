"""Stages: functions that are compiled on their own, and that the one loop calls by address.

Each dynamics model, kind of driver and optional stage is a stage. So the loop is compiled once for
all recipes, and a part costs neither compile time nor run time until a recipe uses it.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numba
from numba.core import cgutils

from lapcraft.compiler.jit import cached
from lapcraft.compiler.lanes import Array
from lapcraft.compiler.vector_type import define

R = TypeVar("R")

NO_STAGE = 0
PIN_BYTES = 4096


def address_of(compiled: Any, arguments: Sequence[Any], returns: Any = None) -> int:
    """Compile or load a function for these values or types, and return what `call` needs."""
    given = tuple(map(_type_of, arguments))
    if given not in compiled.overloads:
        compiled.compile(given if returns is None else _type_of(returns)(*given))
    result = compiled.overloads[given]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def _type_of(example: Any) -> Any:
    return example if isinstance(example, numba.types.Type) else numba.typeof(example)


class Stage:
    """Used as a decorator."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.compiled = cached(function, "the simulator", no_cpython_wrapper=True)
        self._address = NO_STAGE

    def address(self, examples: Callable[[], Sequence[Any]]) -> int:
        """Compile or load the function, the first time, and return what `call` needs.

        `examples` gives what `call` is given after the address, as values or as Numba's types.
        Nothing checks that the two agree.
        """
        if not self._address:
            returns, *arguments = examples()
            self._address = address_of(self.compiled, arguments, returns)
        return self._address


def call(address: int, default: R, *arguments: Any) -> R:
    """What a stage returns for `arguments`; or `default`, of the same type, if there is none."""
    raise NotImplementedError


def _call(context: Any, builder: Any, called: Any, values: Any) -> Any:
    returns, given = called.return_type, called.args[2:]
    result = cgutils.alloca_once_value(builder, values[1])
    with builder.if_then(cgutils.is_not_null(builder, values[0])):
        kind = context.call_conv.get_function_type(returns, given)
        function = builder.inttoptr(values[0], kind.as_pointer())
        _, value = context.call_conv.call_function(builder, function, returns, given, values[2:])
        builder.store(value, result)
    return builder.load(result)


define(call, lambda address, default, *arguments: default, _call)


def pin(value: Any, row: Array) -> None:
    """Keep a value, such as a tuple of arrays, in `PIN_BYTES` bytes. It owns none of them.

    Numba has no list without reference counts, and would compile each length of tuple anew.
    """
    raise NotImplementedError


def pinned(row: Array, like: R) -> R:
    """The value that was pinned in `row`. It must be of the type of `like`."""
    raise NotImplementedError


def _slot(context: Any, builder: Any, row_type: Any, row: Any, value: Any) -> Any:
    assert context.get_abi_sizeof(value.type) <= PIN_BYTES
    data = context.make_array(row_type)(context, builder, row).data
    return builder.bitcast(data, value.type.as_pointer())


def _pin(context: Any, builder: Any, called: Any, values: Any) -> Any:
    builder.store(values[0], _slot(context, builder, called.args[1], values[1], values[0]), align=1)
    return context.get_dummy_value()


def _pinned(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return builder.load(_slot(context, builder, called.args[0], *values), align=1)


define(pin, lambda value, row: numba.types.none, _pin)
define(pinned, lambda row, like: like, _pinned)
