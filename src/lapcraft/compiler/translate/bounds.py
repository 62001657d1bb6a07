"""What can be told of an expression's value from its form, so that a guard can be left out."""

from lapcraft.compiler.translate.arithmetic import value_of
from lapcraft.compiler.translate.program import Expression, Operation


def is_never_negative(value: Expression) -> bool:
    match value:
        case Operation(name="abs" | "sqrt"):
            return True
        case Operation(name="*", operands=(a, b)) if a == b:
            return True
        case Operation(name="max", operands=operands):
            return any(map(is_never_negative, operands))
        case Operation(name="+" | "*" | "/" | "min", operands=operands):
            return all(map(is_never_negative, operands))
        case Operation(name="clamp", operands=(_, *limits)):
            return all(map(is_never_negative, limits))
    known = value_of(value)
    return known is not None and known >= 0


def is_never_zero(value: Expression) -> bool:
    return bool(value_of(value)) or _is_positive(value)


def _is_positive(value: Expression) -> bool:
    match value:
        case Operation(name="max", operands=operands):
            return any(map(_is_positive, operands))
        case Operation(name="+", operands=operands):
            return is_never_negative(value) and any(map(_is_positive, operands))
        case Operation(name="*" | "/" | "min", operands=operands):
            return all(map(_is_positive, operands))
    return (value_of(value) or 0) > 0
