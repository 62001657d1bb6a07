"""What the functions that have no source to translate mean for a single car."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np

from lapcraft.compiler import lanes, maths, shuffles
from lapcraft.compiler.translate.arithmetic import (
    choice,
    compared,
    converted,
    element,
    on_floats,
    within,
    worked,
)
from lapcraft.compiler.translate.program import (
    Assign,
    ConstantTable,
    Element,
    Expression,
    If,
    Known,
    Length,
    Operation,
    Refuse,
    Resize,
    Storage,
)
from lapcraft.compiler.translate.values import RecordField, Records, Strided, Untranslatable, Value


def resize(array: Any, size: int) -> None:
    """Make a `Storage` this long, and all zeros. It exists only in translation."""
    raise NotImplementedError


def single(x: Any) -> Any:
    """The nearest float32. It exists only in translation."""
    raise NotImplementedError


def number_in(x: Any) -> Any:
    """The number that a caller passed, or NaN for a null. It exists only in translation."""
    raise NotImplementedError


def pair_in(pair: Any) -> tuple[Any, Any]:
    """The numbers of an item of `Given` pairs. It exists only in translation."""
    raise NotImplementedError


def refuse(message: str) -> None:
    """Report a caller's mistake, and leave the function. It exists only in translation."""
    raise NotImplementedError


def loaded(array: Value, *indices: Expression) -> Expression:
    if isinstance(array, Expression):  # A record's field, which has the one lane.
        return array
    if isinstance(array, Strided):
        return within(array, *indices)
    return array.member if isinstance(array, RecordField) else element(array, indices[0])


def stored(value: Expression, array: Value, *indices: Expression) -> Assign:
    if isinstance(array, Strided):
        array = within(array, *indices)
    if isinstance(array, Element) and isinstance(array.array, Storage):
        return Assign(array, converted(value, array.type))
    if isinstance(array, RecordField):
        return Assign(array.member, converted(value, array.member.type))
    if isinstance(array, Storage):
        value = on_floats("single", value) if array.single else converted(value, array.type)
        return Assign(Element(array, converted(indices[0], "int")), value)
    raise Untranslatable("only storage and the car's fields can change")


def length_of(value: Value) -> Expression:
    if isinstance(value, tuple | ConstantTable):
        return Known(len(value.values if isinstance(value, ConstantTable) else value))
    if isinstance(value, Strided):
        return value.shape[0]
    if isinstance(value, Records):
        return value.count if isinstance(value.count, Expression) else Known(value.count)
    return Length(value) if getattr(value, "size", None) is None else Known(value.size)


def _unsigned(value: Expression) -> Expression:
    """An integer's lowest 32 bits, as a number that is never negative."""
    if isinstance(value, Known):
        return Known(int(value.value) % 2**32, value.name * (value.value >= 0))
    return Operation("unsigned", (value,), "int")


def _of_many(name: str, *values: Expression) -> Expression:
    return reduce(partial(worked, name), values)


PRIMITIVES: dict[Any, Callable[..., Value]] = {
    lanes.load: loaded,
    lanes.load_own: loaded,
    lanes.store: stored,
    lanes.update: lambda mask, *rest: If(mask, [stored(*rest)], []),
    lanes.gather: element,
    lanes.every: lambda x: x,
    lanes.where: choice,
    lanes.minimum: partial(worked, "min"),
    lanes.maximum: partial(worked, "max"),
    lanes.clamp: partial(on_floats, "clamp"),
    lanes.fma: lambda a, b, c: worked("+", worked("*", a, b), c),
    lanes.sqrt: partial(on_floats, "sqrt"),
    lanes.rounded: partial(on_floats, "rounded"),
    lanes.to_int: lambda x: converted(x, "int"),
    lanes.to_float: lambda x: converted(x, "float"),
    lanes.bits: lambda mask: mask,
    lanes.least: lambda x: x,
    lanes.below: lambda a, b: compared("<", _unsigned(a), _unsigned(b)),
    shuffles.counting: lambda: Known(0),
    shuffles.transpose: lambda _: (),
    lanes.lowest: lambda _: Known(0),
    maths.sin_cos: lambda x: (on_floats("sin", x), on_floats("cos", x)),
    maths.tanh: partial(on_floats, "tanh"),
    maths.angle_of: lambda x, y: on_floats("atan2", y, x),
    maths.scramble: lambda x: Operation("scramble", (x,), "int"),
    math.sqrt: partial(on_floats, "sqrt"),
    math.floor: partial(on_floats, "floor"),
    math.sin: partial(on_floats, "sin"),
    math.cos: partial(on_floats, "cos"),
    math.atan2: partial(on_floats, "atan2"),
    math.hypot: lambda x, y: on_floats("sqrt", worked("+", worked("*", x, x), worked("*", y, y))),
    math.copysign: lambda x, sign: choice(compared("<", sign, Known(0.0)), worked("neg", x), x),
    np.float32: lambda x: x,
    np.uint32: lambda x: x,
    np.uint64: lambda x: x,
    abs: partial(worked, "abs"),
    min: partial(_of_many, "min"),
    max: partial(_of_many, "max"),
    len: length_of,
    int: lambda x: converted(x, "int"),
    float: lambda x: converted(x, "float"),
    bool: lambda x: converted(x, "bool"),
    resize: Resize,
    refuse: Refuse,
    number_in: lambda x: Operation("number", (x,), "float"),
    pair_in: lambda pair: tuple(
        on_floats("number", on_floats(part, pair)) for part in ("first", "second")
    ),
    single: partial(on_floats, "single"),
}
"""Each gives a value, or else a statement to carry out."""


@dataclass(frozen=True)
class Dialect:
    """What a kind of target wants of a translation. The default is a program for people to read."""

    primitives: Mapping[Any, Callable[..., Value]] = field(default_factory=PRIMITIVES.copy)
    replaced: Mapping[Any, Callable[..., Any]] = field(default_factory=dict)
    """Functions whose source is to be that of others."""
    specialised: bool = False
    """A function is translated anew for every set of known numbers that it is given."""
    inlines: bool = False
    """More of the functions that are one expression are written out, since calls can be slow."""
