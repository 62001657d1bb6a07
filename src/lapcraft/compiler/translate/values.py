"""What a name in the engine's source can stand for while it is translated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.translate.program import (
    ConstantTable,
    Expression,
    Given,
    Known,
    Local,
    Member,
    Storage,
    Type,
    parts_of,
)

Value: TypeAlias = Any
"""An expression, an array, one of the classes here, a tuple of values, or a function or module."""


class Untranslatable(Exception):
    """The source does something that not every language can."""


class NotKnown(Untranslatable):
    """An index must be known, so the loop round it must be written out."""


@dataclass(frozen=True)
class RecordField:
    """A row of lanes in the engine's record of its cars."""

    member: Member


@dataclass(frozen=True)
class Fields:
    """That record."""

    dtype: np.dtype[Any]
    public: bool = False

    def __getattr__(self, name: str) -> RecordField:
        if name not in (self.dtype.names or ()):
            raise AttributeError(name)
        return RecordField(Member(name, field_type(self.dtype, name), public=self.public))


@dataclass(frozen=True)
class Strided:
    """An array that lies within flat storage. An index beyond its strides is the lane."""

    flat: Storage
    shape: tuple[Expression, ...]
    strides: tuple[Expression, ...]
    first: Expression


@dataclass(frozen=True)
class Indexed:
    """An array whose items are worked out from their indices."""

    item: Callable[..., Value]


class Records:
    """A structured array, as a table for each field."""

    def __init__(self, name: str, array: NDArray[Any]) -> None:
        self.count: int | Expression = len(array)
        self.columns: dict[str, Any] = {
            key: ConstantTable(f"{name}_{key}", array[key]) for key in array.dtype.names or ()
        }


@dataclass(frozen=True)
class Record:
    records: Records
    index: Expression


def field_type(dtype: np.dtype[Any], name: str) -> Type:
    return "float" if dtype[name].base.kind == "f" else "int"


def lifted(value: Any, name: str = "") -> Value:
    """What stands for a Python value. Tuples give their names to what they hold."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | int | float):
        return Known(value, name)
    if isinstance(value, np.ndarray):
        return Records(name, value) if value.dtype.names else ConstantTable(name, value)
    if isinstance(value, tuple):
        if name and not hasattr(value, "_fields"):
            return ConstantTable(name, np.array(value))
        return like(value, [lifted(part, key) for key, part in named_parts(value, name)])
    return value


def like(model: tuple[Any, ...], parts: list[Value]) -> Value:
    return type(model)(*parts) if hasattr(model, "_fields") else tuple(parts)


def named_parts(value: tuple[Any, ...], name: str) -> Iterator[tuple[str, Any]]:
    keys = getattr(value, "_fields", range(len(value)))
    for key, part in zip(keys, value, strict=True):
        yield (f"{name}_{key}" if name or isinstance(key, int) else key).lstrip("_"), part


def with_numbers(value: Value, name: str, change: Callable[[Any, str], Value]) -> Value:
    """The same shape of value, with `change(number, its name)` in place of each number in it."""
    if isinstance(value, Expression | Given):
        return change(value, name)
    if isinstance(value, Record):
        return Record(value.records, change(value.index, name))
    if isinstance(value, Strided) and any(isinstance(p, Local) for p in parts_of(value.first)):
        return replace(value, first=change(value.first, f"{name}_first"))
    if isinstance(value, tuple):
        return like(value, [with_numbers(v, key, change) for key, v in named_parts(value, name)])
    return value


def numbers_in(value: Value) -> list[Any]:
    found: list[Any] = []
    with_numbers(value, "", lambda number, _: found.append(number))
    return found
