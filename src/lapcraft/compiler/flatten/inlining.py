"""Writes out calls and short loops, and gives each value a variable of its own.

A variable is set again only by the branches that it joins, or by a loop that carries it. So a copy
or a constant needs no variable. A call that remains is a statement, never a part of an expression.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from lapcraft.compiler.flatten.folding import folded
from lapcraft.compiler.translate.arithmetic import converted
from lapcraft.compiler.translate.program import (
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
    Operation,
    Perform,
    Refuse,
    Resize,
    Return,
    Statement,
    Type,
    While,
    blocks_in,
    statements_in,
)

_MOST_TURNS, _MOST_RETURNS = 32, 4
"""Of a loop and of a function that are written out."""

_Values = dict[Any, Any]
"""What each variable of the original stands for."""


class Inliner:
    """For one function."""

    def __init__(self, function: Function) -> None:
        self._taken = {each.name for each in function.parameters}
        self._counts: Counter[str] = Counter()
        self._carried: set[Local] = set()
        self._truths: dict[Expression, Expression] = {}
        """The conditions of the branches that it is in."""
        self._may_be_skipped = False
        self.block: list[Statement] = []
        self._run(function.body, {each: each for each in function.parameters})

    def _new(self, name: str, kind: Type) -> Local:
        free = stem = name.lstrip("_")
        while free in self._taken:
            self._counts[stem] += 1
            free = f"{stem}_{self._counts[stem] + 1}"
        self._taken.add(free)
        return Local(free, kind)

    def _declared(self, name: str, value: Expression) -> Local:
        self.block.append(Assign(local := self._new(name, value.type), value, declares=True))
        return local

    def _kept(self, name: str, value: Any) -> Any:
        """What has this value from now on, whatever is stored later."""
        is_steady = isinstance(value, Known | Local | Given) and value not in self._carried
        return value if is_steady else self._declared(name, value)

    def _set(self, place: Local, value: Expression, values: _Values) -> None:
        if values.get(place) in self._carried:
            self.block.append(Assign(values[place], value))
        else:
            values[place] = self._kept(place.name, value)

    def _run(self, block: Sequence[Statement], values: _Values) -> None:
        for statement in block:
            if _ends(self.block):
                return
            match statement:
                case Assign(place=Local() as place, value=value):
                    self._set(place, self._value(value, values), values)
                case Assign(place=Element(array=array, index=index), value=value):
                    value, index = self._each((value, index), values)
                    self.block.append(Assign(Element(array, index), value))
                case Assign(place=place, value=value):
                    self.block.append(Assign(place, self._value(value, values)))
                case Perform(call=call, results=results):
                    values.update(zip(results, self._call(call, values), strict=False))
                case If():
                    self._branch(statement, values)
                case For():
                    self._for(statement, values)
                case While(condition=condition, body=body):
                    ending = If(Operation("not", (condition,), "bool"), [Jump("break")], [])
                    self.block.append(While(Known(True), self._loop([ending, *body], values, {})))
                case Return(values=given):
                    self.block.append(Return(self._each(given, values)))
                case Resize(array=array, size=size):
                    self.block.append(Resize(array, self._value(size, values)))
                case _:
                    self.block.append(statement)

    def _nested(self, block: Sequence[Statement], values: _Values) -> list[Statement]:
        outer, self.block = self.block, []
        self._run(block, values)
        inner, self.block = self.block, outer
        return inner

    def _branch(self, statement: If, values: _Values) -> None:
        condition = self._value(statement.condition, values)
        if isinstance(condition, Known):
            return self._run(statement.body if condition.value else statement.otherwise, values)
        arms, truths = [], self._truths
        for truth, block in (True, statement.body), (False, statement.otherwise):
            if isinstance(condition, Local) and condition not in self._carried:
                self._truths = truths | {condition: Known(truth)}
            arms.append((self._nested(block, own := dict(values)), own))
        self._truths = truths
        going_on = [arm for arm in arms if not _ends(arm[0])]
        for place in going_on[0][1] if going_on else ():
            before: Any = values.get(place)
            after: list[Any] = [own.get(place) for _, own in going_on]
            if None in after or all(each is before for each in after):
                continue
            zero = converted(Known(0), place.type)
            kept = any(each is before for each in after)
            values[place] = joint = self._declared(place.name, before if kept else zero)
            for (block, _), value in zip(going_on, after, strict=True):
                block += [Assign(joint, value)] * (value is not before)
        return self.block.append(If(condition, arms[0][0], arms[1][0]))

    def _for(self, loop: For, values: _Values) -> None:
        start, stop = self._each((loop.start, loop.stop), values)
        jumps = any(isinstance(each, Jump) for each in statements_in(loop.body))
        if isinstance(start, Known) and isinstance(stop, Known) and not jumps:
            turns = range(int(start.value), int(stop.value), loop.step)
            if len(turns) <= _MOST_TURNS:
                for turn in turns:
                    values[loop.counter] = Known(turn)
                    self._run(loop.body, values)
                return
        counter = self._new(loop.counter.name, "int")
        body = self._loop(loop.body, values, {loop.counter: counter})
        self.block.append(For(counter, start, stop, body, loop.step))

    def _loop(self, body: list[Statement], values: _Values, own: _Values) -> list[Statement]:
        outer = self._carried
        for each in statements_in(body):
            is_carried = isinstance(each, Assign) and not each.declares and each.place in values
            if is_carried and values[each.place] not in self._carried:
                values[each.place] = self._declared(each.place.name, values[each.place])
                self._carried = self._carried | {values[each.place]}
        block = self._nested(body, values | own)
        self._carried = outer
        return block

    def _call(self, call: Call, values: _Values) -> Sequence[Expression]:
        function = call.function
        results = tuple(Local(f"_{function.name}_{n}", t) for n, t in enumerate(function.returns))
        operands = self._each(call.operands, values)
        if function.public or not _can_be_written_out(function.body):
            call = Call(function, operands)
            if len(results) == 1:
                return [self._declared("result", call)]
            results = tuple(self._new("result", each.type) for each in results)
            self.block.append(Perform(call, results))
            return results
        pairs = zip(function.parameters, operands, strict=True)
        inner = {each: self._kept(each.name, operand) for each, operand in pairs}
        self._run(_without_returns(function.body, results), inner)
        return [inner[each] for each in results]

    def _each(self, operands: Sequence[Any], values: _Values) -> tuple[Any, ...]:
        """In order, so each is kept if a later one calls anything."""
        last = max((at for at, each in enumerate(operands) if _calls(each)), default=0)
        return tuple(
            self._kept("term", self._value(each, values))
            if at < last
            else self._value(each, values)
            for at, each in enumerate(operands)
        )

    def _value(self, value: Any, values: _Values) -> Any:
        match value:
            case Local() | Given():
                return self._truths.get(values[value], values[value])
            case Known():
                return Known(value.value)
            case Operation(name="?" | "and" | "or"):
                return self._either(value, values)
            case Operation(name=name, operands=operands, type=kind):
                return folded(name, self._each(operands, values), kind)
            case Element(array=Given() as array, index=index):
                return Element(values[array], self._value(index, values))
            case Element(array=array, index=index):
                index = self._value(index, values)
                if isinstance(array, ConstantTable) and isinstance(index, Known):
                    return Known(array.values[int(index.value)].item())
                item = Element(array, index)
                # GDScript knows the type of a variable, but not that of an item.
                return item if self._may_be_skipped else self._declared(f"{array.name}_item", item)
            case Length(array=array):
                return Length(values.get(array, array))
            case Call():
                return self._call(value, values)[0]
        return value

    def _either(self, operation: Operation, values: _Values) -> Expression:
        """Only the first operand is sure to be worked out, so a call in another needs a branch."""
        name, (first, *others) = operation.name, operation.operands
        if any(map(_calls, others)):
            arms = {"?": others, "and": [*others, Known(False)], "or": [Known(True), *others]}
            result = Local("_either", operation.type)
            inner = {key: value for key, value in values.items() if key != result}
            one, other = (Assign(result, each) for each in arms[name])
            self._branch(If(first, [one], [other]), inner)
            chosen: Expression = inner[result]
            return chosen
        test, before = self._value(first, values), self._may_be_skipped
        self._may_be_skipped = True
        rest = self._each(others, values)
        self._may_be_skipped = before
        return folded(name, (test, *rest), operation.type)


def _calls(value: Any) -> bool:
    if isinstance(value, Operation):
        return any(map(_calls, value.operands))
    return _calls(value.index) if isinstance(value, Element) else isinstance(value, Call)


def _ends(block: list[Statement]) -> bool:
    return bool(block) and isinstance(block[-1], Return | Jump | Refuse)


def _returns_in(block: list[Statement]) -> int:
    return sum(isinstance(each, Return) for each in statements_in(block))


def _can_be_written_out(body: list[Statement]) -> bool:
    return _returns_in(body) <= _MOST_RETURNS and not any(
        isinstance(each, Refuse) or (isinstance(each, For | While) and _returns_in(each.body))
        for each in statements_in(body)
    )


def _without_returns(block: list[Statement], results: tuple[Local, ...]) -> list[Statement]:
    """What follows a branch that may return goes into each of its arms."""
    for at, statement in enumerate(block):
        if isinstance(statement, Return):
            return [*block[:at], *map(Assign, results, statement.values)]
        if isinstance(statement, If) and _returns_in([statement]):
            arms = (
                _without_returns(arm + block[at + 1 :], results) for arm in blocks_in(statement)
            )
            return [*block[:at], If(statement.condition, *arms)]
    return block
