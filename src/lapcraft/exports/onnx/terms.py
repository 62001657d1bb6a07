"""Numbers that depend on a model's inputs, each as an operation on others."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

_WORKED_OUT: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": np.divide,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "not": operator.not_,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "int": int,
    "float": np.float32,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "atan2": np.arctan2,
    "rounded": np.rint,
}
_GIVE_BOOLS = frozenset(("<", "<=", ">", ">=", "==", "not", "and", "or"))


@dataclass(eq=False, repr=False, slots=True)
class Term:
    """A bool or a float32 for each car. Whole numbers are held as floats."""

    name: str
    """That of an `Operation`, or "input", "dot" or "leaf"."""
    operands: tuple["Scalar", ...] = ()
    detail: Any = None
    """An input's tensor and column, a dot's weights, or a leaf's tree."""


Scalar: TypeAlias = Any
"""A `Term`, or else what is known already: a bool, an int, or a float32 as in the engine."""


def is_bool(value: Scalar) -> bool:
    return value.name in _GIVE_BOOLS if isinstance(value, Term) else isinstance(value, bool)


def same(a: Scalar, b: Scalar) -> bool:
    return a is b or not (isinstance(a, Term) or isinstance(b, Term) or a != b)


def as_term(value: Scalar, anything: Term) -> Term:
    """A known number is repeated for each car, of which any term tells how many there are."""
    if isinstance(value, Term):
        return value
    return Term("?", (Term("==", (anything, anything)), value, value))


class Terms:
    """Makes each term once, and none where the answer is known."""

    def __init__(self) -> None:
        self._made: dict[object, Term] = {}

    def of(self, name: str, *operands: Scalar) -> Scalar:
        match name, operands:
            case "single" | "number", (x,):
                return x
            case "float", (Term() as x,):
                return x
            case "int", (Term() as x,):
                return self.of("*", self.of("sign", x), self.of("floor", self.of("abs", x)))
            case "%", (Term() as x, n):
                return self.of("-", x, self.of("*", self.of("floor", self.of("/", x, n)), n))
            case "atan2", (y, x) if isinstance(y, Term) or isinstance(x, Term):
                return self._angle(y, x)
            case "!=", _:
                return self.of("not", self.of("==", *operands))
            case "clamp", (x, low, high):  # NaN becomes the low end, which Clip does not promise.
                return self.of("min", self.of("?", self.of(">", x, low), x, low), high)
            case "and" | "or", (bool() as known, other) | (other, bool() as known):
                return other if known == (name == "and") else known
            case "?", (condition, a, b) if isinstance(condition, bool) or same(a, b):
                return a if condition else b
            case "?", (condition, a, b) if is_bool(a):
                otherwise = self.of("and", self.of("not", condition), b)
                return self.of("or", self.of("and", condition, a), otherwise)
        if any(isinstance(each, Term) for each in operands):
            return self._made.setdefault((name, operands), Term(name, operands))
        with np.errstate(all="ignore"):
            result = _WORKED_OUT[name](*operands)
        return bool(result) if name in _GIVE_BOOLS else result

    def _angle(self, y: Scalar, x: Scalar) -> Scalar:
        of = self.of
        angle = of("atan", of("/", of("abs", y), of("max", of("abs", x), np.float32(1e-30))))
        angle = of("?", of("<", x, 0), of("-", np.float32(np.pi), angle), angle)
        return of("?", of("<", y, 0), of("neg", angle), angle)


def weighted_sum(value: Term) -> tuple[Term, Scalar] | None:
    """A run of multiply-adds with known weights, as a "dot" and what it is added to.

    Only `weight * x + sum` counts, which is how the engine's `fma` is translated. Other sums keep
    their order and so their rounding, which a Braitenberg driver's gain multiplies by a million.
    """
    weights, sources = [], []
    while isinstance(value, Term) and value.name == "+":
        match value.operands:
            case Term(name="*", operands=(weight, Term() as x)), rest if not isinstance(
                weight, Term
            ):
                weights.append(weight)
                sources.append(x)
                value = rest
            case _:
                break
    if len(weights) < 2:
        return None
    return Term("dot", tuple(sources[::-1]), weights[::-1]), value


def in_order(
    wanted: Iterable[Scalar], needs: Callable[[Term], Sequence[Scalar]] = lambda t: t.operands
) -> list[Term]:
    """The terms that these are made of, each after those that it needs."""
    order: list[Term] = []
    seen: set[Term] = set()
    waiting = [(each, False) for each in wanted]
    while waiting:
        term, ready = waiting.pop()
        if ready:
            order.append(term)
        elif isinstance(term, Term) and term not in seen:
            seen.add(term)
            waiting += [(term, True), *((each, False) for each in reversed(needs(term)))]
    return order
