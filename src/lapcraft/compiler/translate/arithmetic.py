"""Builds expressions, and works out at once whatever can be.

Floats that have names are left alone, since `0.5 * CAR_LENGTH_M` says more than 2.35.
"""

import operator
from collections.abc import Callable
from typing import Any

from lapcraft.compiler.translate.program import (
    Array,
    ConstantTable,
    Element,
    Expression,
    Known,
    Number,
    Operation,
    Type,
)
from lapcraft.compiler.translate.values import Strided, Untranslatable

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "<<": operator.lshift,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
}
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "/": 1}


def value_of(value: object) -> Number | None:
    """What an expression of constants comes to; None for any other."""
    if isinstance(value, Operation) and value.name in ("+", "-", "*", "neg", "min", "max"):
        operands = [value_of(each) for each in value.operands]
        return None if None in operands else _ARITHMETIC[value.name](*operands)
    return value.value if isinstance(value, Known) else None


def converted(value: Expression, to: Type) -> Expression:
    if value.type == to:
        return value
    if isinstance(value, Known):
        return Known({"float": float, "int": int, "bool": bool}[to](value.value))
    if value.type == "bool":
        return choice(value, converted(Known(1), to), converted(Known(0), to))
    if to == "bool":
        if isinstance(value, Operation) and value.operands[1:] == (Known(1), Known(0)):
            return value.operands[0]
        return compared("!=", value, Known(0))
    return Operation(to, (value,), to)


def alike(*values: Expression) -> tuple[Expression, ...]:
    """All as floats if one is, and otherwise as integers."""
    common: Type = "float" if any(value.type == "float" for value in values) else "int"
    return tuple(converted(value, common) for value in values)


def compared(sign: str, a: Expression, b: Expression) -> Expression:
    a, b = alike(a, b)
    if isinstance(a, Known) and isinstance(b, Known):
        return Known(_COMPARISONS[sign](a.value, b.value))
    return Operation(sign, (a, b), "bool")


def joined(word: str, a: Expression, b: Expression) -> Expression:
    """With "and" or "or"."""
    a, b = converted(a, "bool"), converted(b, "bool")
    for one, other in ((a, b), (b, a)):
        if isinstance(one, Known):
            return other if one.value == (word == "and") else one
    return Operation(word, (a, b), "bool")


def negated(value: Expression) -> Expression:
    value = converted(value, "bool")
    if isinstance(value, Known):
        return Known(not value.value)
    return Operation("not", (value,), "bool")


def choice(condition: Expression, chosen: Expression, otherwise: Expression) -> Expression:
    condition = converted(condition, "bool")
    if chosen.type != otherwise.type:
        chosen, otherwise = alike(chosen, otherwise)
    if isinstance(condition, Known):
        return chosen if condition.value else otherwise
    return Operation("?", (condition, chosen, otherwise), chosen.type)


def on_floats(name: str, *operands: Expression) -> Expression:
    return Operation(name, tuple(converted(each, "float") for each in operands), "float")


def worked(name: str, *operands: Expression) -> Expression:
    """One of `_ARITHMETIC`."""
    if name in "&|" and all(each.type == "bool" for each in operands):
        return joined("and" if name == "&" else "or", *operands)
    operands = alike(*operands)
    if name == "/":
        operands = tuple(converted(each, "float") for each in operands)
    kind = operands[0].type
    known = [each for each in operands if isinstance(each, Known)]
    if len(known) == len(operands) and (
        kind == "int" or name == "**" or not any(each.name for each in known)
    ):
        return Known(_ARITHMETIC[name](*(each.value for each in known)))
    if name == "//" and operands[1] == Known(1) and operands[0].type == "int":
        return operands[0]
    if name in ("**", "//") or (name == "%" and kind == "float"):
        raise Untranslatable(f"languages differ over {name}")
    for one, other in (operands[::-1], operands)[: 1 + (name in "+*")] * (name in _NEUTRAL):
        if (
            isinstance(one, Known)
            and one.value == _NEUTRAL[name]
            and (kind == "int" or not one.name)
        ):
            return other
        if name == "*" and one == Known(-1.0) and kind == "float":
            return Operation("neg", (other,), kind)
    return Operation(name, operands, kind)


def within(array: Strided, *indices: Expression) -> Element:
    at = array.first
    for index, stride in zip(indices, array.strides, strict=False):
        at = worked("+", at, worked("*", converted(index, "int"), stride))
    return Element(array.flat, at)


def element(array: Array | Strided, index: Expression) -> Expression:
    if isinstance(array, Strided):
        return within(array, index)
    index = converted(index, "int")
    if not isinstance(array, ConstantTable):
        return Element(array, index)
    values, single = array.values, array.type == "float"
    if isinstance(index, Known):
        at = int(index.value)
        if at in array.variables:
            return array.variables[at]
        return Known(values[at].item(), _name_at(array, at) if single else "", single)
    if len(values) and (values == values[0]).all():
        return Known(values[0].item(), array.name if single else "", single)
    return Element(array, worked("+", array.first, index) if array.first else index)


def _name_at(table: ConstantTable, at: int) -> str:
    first = max((place for place in table.headings if place <= at), default=None)
    if first is None:
        return f"{table.name}_{at}"
    alone = at == first and (at + 1 in table.headings or at + 1 == len(table.values))
    return table.headings[first].replace(".", "_") + ("" if alone else f"_{at - first}")
