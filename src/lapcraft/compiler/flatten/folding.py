"""Works out every operation on constants, whether or not they have names."""

import math
import operator
from collections.abc import Callable
from typing import Any

from lapcraft.compiler.translate.arithmetic import choice, compared, joined, negated, worked
from lapcraft.compiler.translate.program import Expression, Known, Operation, Type

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "int": int,
    "float": float,
    "sqrt": math.sqrt,
    "clamp": lambda x, low, high: min(max(x, low), high),
    "/": operator.truediv,
}
_WORKED = ("+", "-", "*", "neg", "abs", "min", "max")


def folded(name: str, operands: tuple[Expression, ...], kind: Type) -> Expression:
    """The operands' constants have no names, and they call nothing. They are taken to be finite."""
    match name, operands:
        case "?", _:
            return choice(*operands)
        case "and" | "or", _:
            return joined(name, *operands)
        case "not", _:
            return negated(*operands)
        case "<" | "<=" | ">" | ">=" | "==" | "!=", _:
            return compared(name, *operands)
        case "*", (Known(0) as zero, _) | (_, Known(0) as zero):
            return zero
        case "+", (Operation("+", (first, Known() as one), "int"), Known() as other):
            return worked("+", first, worked("+", one, other))
        case "+" | "int" | "float", (Operation("?", (test, Known() as a, Known() as b)), *rest) if (
            all(isinstance(each, Known) for each in rest)
        ):
            return choice(test, folded(name, (a, *rest), kind), folded(name, (b, *rest), kind))
    if name in _WORKED:
        return worked(name, *operands)
    values = [each.value for each in operands if isinstance(each, Known)]
    if name in _FUNCTIONS and len(values) == len(operands):
        try:
            return Known(_FUNCTIONS[name](*values))
        except (ArithmeticError, ValueError):
            pass  # Each language has its own guard against that.
    return Operation(name, operands, kind)
