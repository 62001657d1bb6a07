"""Runs a translated function on terms, which leaves no loop, branch or call.

Where a branch depends on the inputs, both sides are run, and what they changed is chosen between.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from lapcraft.compiler.translate.program import (
    Array,
    Assign,
    Call,
    ConstantTable,
    Element,
    Expression,
    For,
    Function,
    Given,
    If,
    Jump,
    Known,
    Length,
    Local,
    Member,
    Operation,
    Perform,
    Place,
    Return,
    Statement,
    Storage,
    While,
)
from lapcraft.compiler.translate.values import Untranslatable
from lapcraft.exports.onnx.terms import Scalar, Term, Terms

Slot: TypeAlias = Member | tuple[Storage, int]
"""Where a number is kept between calls."""
Replacement: TypeAlias = Callable[[Callable[[str], list[Scalar]]], Sequence[Scalar]]
"""Gives a function's results, from the numbers in any storage that it asks for by name."""

_RESULT = "result"


def initial(slot: Slot) -> Scalar:
    kind, value = (slot.type, slot.initial) if isinstance(slot, Member) else (slot[0].type, 0)
    return _known(value, kind)


def _known(value: Any, kind: str) -> Scalar:
    with np.errstate(over="ignore"):
        return (
            np.float32(value) if kind == "float" else int(value) if kind == "int" else bool(value)
        )


@dataclass
class _Way:
    """One way through a function: when it is taken, and what the variables then hold."""

    taken: Scalar
    kept: dict[Slot, Scalar]
    own: dict[object, Any] = field(default_factory=dict)


_Exits: TypeAlias = dict[str, list[_Way]]
"""The ways that have left by "break", "continue" or "return"."""


class Unroller:
    def __init__(self, terms: Terms, replacements: Mapping[str, Replacement]) -> None:
        self._of, self._replacements = terms.of, replacements

    def run(
        self, function: Function, arguments: Sequence[Any], kept: Mapping[Slot, Scalar]
    ) -> tuple[list[Scalar], dict[Slot, Scalar]]:
        """Its results, and the slots afterwards. A slot that is left out is as it was at first."""
        way = _Way(True, dict(kept), dict(zip(function.parameters, arguments, strict=True)))
        exits: _Exits = {"return": []}
        fallen = self._block(function.body, way, exits)
        last = self._joined([*exits["return"], fallen])
        assert last
        return [last.own[_RESULT, n] for n in range(len(function.returns))], last.kept

    def _block(self, block: list[Statement], way: _Way | None, exits: _Exits) -> _Way | None:
        """The way that reaches its end, if any does."""
        for statement in block:
            way = way and self._statement(statement, way, exits)
        return way

    def _statement(self, statement: Statement, way: _Way, exits: _Exits) -> _Way | None:
        match statement:
            case Assign(place=place, value=value):
                self._assign(place, self._value(value, way), way)
            case Perform(call=call, results=results):
                way.own.update(zip(results, self._call(call, way), strict=False))
            case If():
                return self._branch(statement, way, exits)
            case For() | While():
                return self._loop(statement, way, exits)
            case Jump(word=word):
                exits[word].append(way)
                return None
            case Return(values=values):
                way.own = {(_RESULT, n): self._value(each, way) for n, each in enumerate(values)}
                exits["return"].append(way)
                return None
            case _:
                raise Untranslatable(f"a model cannot {type(statement).__name__.lower()}")
        return way

    def _branch(self, branch: If, way: _Way, exits: _Exits) -> _Way | None:
        condition = self._value(branch.condition, way)
        if not isinstance(condition, Term):
            return self._block(branch.body if condition else branch.otherwise, way, exits)
        left = sum(map(len, exits.values()))
        one, other = (
            self._block(
                block, _Way(self._of("and", way.taken, c), {**way.kept}, {**way.own}), exits
            )
            for block, c in (
                (branch.body, condition),
                (branch.otherwise, self._of("not", condition)),
            )
        )
        if not (one and other):
            return one or other
        joined = self._either(condition, one, other)
        if left == sum(map(len, exits.values())):
            joined.taken = way.taken
        return joined

    def _loop(self, loop: For | While, first: _Way, exits: _Exits) -> _Way | None:
        way: _Way | None = first
        broken: list[_Way] = []
        count, step = (
            (self._value(loop.start, first), loop.step) if isinstance(loop, For) else (0, 0)
        )
        while way:
            if isinstance(loop, For):
                way.own[loop.counter] = count
                goes_on = self._of("<", count, self._value(loop.stop, way))
            else:
                goes_on = self._value(loop.condition, way)
            if isinstance(goes_on, Term):
                raise Untranslatable("the length of a loop depends on the readings")
            if not goes_on:
                break
            inner: _Exits = {**exits, "break": broken, "continue": []}
            fallen = self._block(loop.body, way, inner)
            way, count = self._joined([*inner["continue"], fallen]), count + step
        return self._joined([*broken, way])

    def _joined(self, ways: Sequence[_Way | None]) -> _Way | None:
        real = [way for way in reversed(ways) if way]
        return reduce(lambda b, a: self._either(a.taken, a, b), real) if real else None

    def _either(self, condition: Scalar, one: _Way, other: _Way) -> _Way:
        def chosen(a: Any, b: Any) -> Any:
            return a if a is b else self._of("?", condition, a, b)

        kept = {
            slot: chosen(_read(one, slot), _read(other, slot)) for slot in one.kept | other.kept
        }
        own = {key: chosen(a, other.own[key]) for key, a in one.own.items() if key in other.own}
        return _Way(self._of("or", one.taken, other.taken), kept, own)

    def _assign(self, place: Place, value: Scalar, way: _Way) -> None:
        if isinstance(place, Local):
            way.own[place] = value
        elif isinstance(place, Member):
            way.kept[place] = value
        else:
            array, index = place.array, self._value(place.index, way)
            assert isinstance(array, Storage)
            for at in range(array.size or 0) if isinstance(index, Term) else [index]:
                here = self._of("==", index, at)
                way.kept[array, at] = self._of("?", here, value, _read(way, (array, at)))

    def _value(self, value: Expression | Given, way: _Way) -> Any:
        match value:
            case Local() | Given():
                return way.own[value]
            case Operation(name="?" | "and" | "or" as name, operands=(first, *others)):
                condition = self._value(first, way)
                if isinstance(condition, Term):
                    return self._of(name, condition, *(self._value(x, way) for x in others))
                if name == "?":
                    return self._value(others[not condition], way)
                return self._value(others[0], way) if condition == (name == "and") else condition
            case Operation(name=name, operands=operands):
                return self._of(name, *(self._value(each, way) for each in operands))
            case Element(array=array, index=index):
                return self._element(array, self._value(index, way), way)
            case Known(value=number):
                return _known(number, value.type)
            case Member():
                return _read(way, value)
            case Length(array=array):
                return _length(array, way)
            case Call():
                return self._call(value, way)[0]

    def _element(self, array: Array, index: Scalar, way: _Way) -> Scalar:
        if isinstance(index, Term):
            found = self._element(array, 0, way)
            for at in range(1, _length(array, way)):
                here = self._of("==", index, at)
                found = self._of("?", here, self._element(array, at, way), found)
            return found
        if isinstance(array, ConstantTable):
            number = array.values[index]
            return np.float32(number) if array.type == "float" else int(number)
        return way.own[array][index] if isinstance(array, Given) else _read(way, (array, index))

    def _call(self, call: Call, way: _Way) -> Sequence[Scalar]:
        def stored(name: str) -> list[Scalar]:
            array = next(s[0] for s in way.kept if isinstance(s, tuple) and s[0].name == name)
            return [_read(way, (array, at)) for at in range(array.size or 0)]

        if call.function.name in self._replacements:
            return self._replacements[call.function.name](stored)
        arguments = [self._value(each, way) for each in call.operands]
        results, way.kept = self.run(call.function, arguments, way.kept)
        return results


def _read(way: _Way, slot: Slot) -> Scalar:
    return way.kept[slot] if slot in way.kept else initial(slot)


def _length(array: Array, way: _Way) -> int:
    if isinstance(array, Storage):
        return array.size or 0
    return len(array.values if isinstance(array, ConstantTable) else way.own[array])
