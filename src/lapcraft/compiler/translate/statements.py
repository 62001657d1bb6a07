"""Translates the statements of one function.

A name whose value is known needs no variable. It gets one, and is *pinned* to it, when a loop or a
branch that is only decided at run time may change it.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lapcraft.compiler.translate import arithmetic
from lapcraft.compiler.translate.expressions import Caller, Scope
from lapcraft.compiler.translate.primitives import stored
from lapcraft.compiler.translate.program import (
    Assign,
    Call,
    ConstantTable,
    Expression,
    For,
    Given,
    If,
    Jump,
    Known,
    Local,
    Perform,
    Return,
    Statement,
    While,
    parts_of,
)
from lapcraft.compiler.translate.values import (
    NotKnown,
    Untranslatable,
    Value,
    numbers_in,
    with_numbers,
)


class FunctionBody(Scope):
    def __init__(self, function: Callable[..., Any], caller: Caller) -> None:
        super().__init__(function, caller)
        self.returned: Value = ()
        """The shape of what it returns."""
        self._pinned: set[str] = set()

    def run(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            if self.block and isinstance(self.block[-1], Return | Jump):
                return
            try:
                self._statement(node)
            except Untranslatable as error:
                error.add_note(f"in {ast.unparse(node).splitlines()[0]}")
                raise

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value=value):
                if isinstance(result := self.value(value), Call):
                    self.add(Perform(result))
            case ast.Assign(
                targets=[ast.Tuple(elts=targets)], value=ast.Subscript(slice=ast.Slice())
            ):
                self._assign_slice(targets, node.value)
            case ast.Assign(targets=[first, *others], value=value):
                self._assign(first, self.value(value, ast.unparse(first)))
                for target in others:
                    self._assign(target, self.value(first))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self.value(value))
            case ast.AugAssign(target=target) if _clears_lowest_bit(node):
                self._assign(target, arithmetic.converted(Known(0), self.value(target).type))
            case ast.AugAssign(target=target, op=sign, value=value):
                self._assign(target, self.value(ast.BinOp(target, sign, value)))
            case ast.Return(value=value):
                self.returned = self.value(value) if value else ()
                self.add(Return(tuple(numbers_in(self.returned))))
            case ast.If(test=test, body=body, orelse=otherwise):
                self._branch(test, body, otherwise)
            case ast.While():
                self._while(node)
            case ast.For(target=ast.Name(id=name)):
                self._for(name, node)
            case ast.Break() | ast.Continue():
                self.add(Jump("break" if isinstance(node, ast.Break) else "continue"))
            case _:
                raise Untranslatable("cannot translate this statement")

    def _assign_slice(self, targets: list[ast.expr], node: Any) -> None:
        array, first = self.value(node.value), self.value(node.slice.lower)
        for number, target in enumerate(targets):
            index = arithmetic.worked("+", first, Known(number))
            self._assign(target, arithmetic.element(array, index))

    def _assign(self, target: ast.expr, value: Value) -> None:
        """All values are worked out before any place changes, as in Python."""
        changes = self._changes(target, value)
        for number, change in enumerate(changes):
            if any(done.place in parts_of(change.value) for done in changes[:number]):
                name = f"next_{getattr(change.place, 'name', 'value')}"
                kept = self.local(name, change.value.type)
                self.add(Assign(kept, change.value))
                change.value = kept
        self.block += [change for change in changes if change.place != change.value]

    def _changes(self, target: ast.expr, value: Value) -> list[Assign]:
        if isinstance(target, ast.Tuple):
            pairs = zip(target.elts, value, strict=True)
            return [change for pair in pairs for change in self._changes(*pair)]
        if isinstance(target, ast.Subscript):
            index = self.value(target.slice)
            indices = index if isinstance(index, tuple) else (index,)
            return [stored(value, self.value(target.value), *indices)]
        if isinstance(target, ast.Attribute):
            return [stored(value, self.value(target))]
        if not isinstance(target, ast.Name):
            raise Untranslatable("cannot assign to this")
        if target.id in self._pinned and target.id in self.names:
            places, numbers = numbers_in(self.names[target.id]), numbers_in(value)
            if any(p.type != n.type != "int" for p, n in zip(places, numbers, strict=True)):
                raise Untranslatable(f"{target.id} changes its type")
            pairs_to_set = zip(places, numbers, strict=True)
            return [Assign(p, arithmetic.converted(n, p.type)) for p, n in pairs_to_set]
        changes: list[Assign] = []
        whole = isinstance(value, tuple)

        def keep(number: Expression | Given, name: str) -> Value:
            if isinstance(number, Given) or (
                target.id not in self._pinned
                and (isinstance(number, Known) or (whole and arithmetic.value_of(number)))
            ):
                return number
            changes.append(Assign(local := self.local(name, number.type), number))
            return local

        self.names[target.id] = with_numbers(value, target.id, keep)
        return changes

    @contextmanager
    def _pinning(self, names: set[str]) -> Iterator[None]:
        """Names that are first set within, and are not pinned, are forgotten afterwards."""
        before, self._pinned = self._pinned, self._pinned | names
        for name in sorted(names & self.names.keys() - before):
            self._assign(ast.Name(name), self.names.pop(name))
        kept = self.names.keys() | names
        try:
            yield
        finally:
            self._pinned = before
            self.names = {name: value for name, value in self.names.items() if name in kept}

    def _nested(
        self, nodes: list[ast.stmt], first: tuple[str, Value] | None = None
    ) -> list[Statement]:
        outer, self.block = self.block, []
        try:
            if first:
                self._assign(ast.Name(first[0]), first[1])
            self.run(nodes)
            return self.block
        finally:
            self.block = outer

    def _branch(self, test: ast.expr, body: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        if isinstance(condition := self.condition(test), Known):
            return self.run(body if condition.value else otherwise)
        one, other = _set_in(body), _set_in(otherwise)
        with self._pinning((one | other) & self.names.keys() | one & other):
            return self.add(If(condition, self._nested(body), self._nested(otherwise)))

    def _while(self, node: ast.While) -> None:
        rest = [each for each in node.body if not _clears_lowest_bit(each)]
        if len(rest) < len(node.body) and _needs_no_loop(ast.unparse(node.test), rest):
            return self._branch(node.test, rest, [])
        with self._pinning(_set_in(node.body) & self.names.keys()):
            return self.add(While(self.condition(node.test), self._nested(node.body)))

    def _for(self, name: str, node: ast.For) -> None:
        listed: ConstantTable | None = None
        if isinstance(node.iter, ast.Call) and ast.unparse(node.iter.func) == "range":
            start, stop, step = _range_of([self.value(each) for each in node.iter.args])
        else:
            items = self.value(node.iter)
            if not items or not all(isinstance(item, Known) for item in items):
                return self._written_out(name, items, node.body)
            listed = ConstantTable(f"each_{name}", np.array([item.value for item in items]))
            start, stop, step = _range_of([Known(len(items))])
        known = isinstance(start, Known) and isinstance(stop, Known)
        numbers = list(map(Known, range(start.value, stop.value, step))) if known else []
        jumps = any(isinstance(each, ast.Break | ast.Continue) for each in ast.walk(node))
        may_write_out = known and not listed and not (jumps and numbers)
        if may_write_out and len(numbers) < 2:
            return self._written_out(name, numbers, node.body)
        names, length = dict(self.names), len(self.block)
        try:
            return self._counted(name, start, stop, step, listed, node.body)
        except NotKnown:
            if not may_write_out:
                raise
        self.names, self.block[length:] = names, []
        return self._written_out(name, numbers, node.body)

    def _counted(
        self,
        name: str,
        start: Value,
        stop: Value,
        step: int,
        listed: ConstantTable | None,
        body: list[ast.stmt],
    ) -> None:
        self.names.pop(name, None)
        changed = _set_in(body) & self.names.keys()
        if any(isinstance(part, Local) and part.name in changed for part in parts_of(stop)):
            self.add(Assign(last := self.local(f"{name}_stop", "int"), stop))
            stop = last
        with self._pinning(changed):
            counter = self.local(f"{name}_number" if listed else name, "int", "counter")
            first = (name, arithmetic.element(listed, counter)) if listed else None
            if not listed:
                self.names[name] = counter
            self.add(For(counter, start, stop, self._nested(body, first), step))

    def _written_out(self, name: str, items: Any, body: list[ast.stmt]) -> None:
        for item in items:
            self.names[name] = item
            self.run(body)
        self.names.pop(name, None)


def _range_of(arguments: list[Value]) -> tuple[Value, Value, int]:
    """The start, stop and step of a `range`."""
    start, stop = [Known(0), *arguments[:2]][-2:]
    step = arithmetic.value_of(arguments[2]) if arguments[2:] else 1
    if step is None or step < 1:
        raise Untranslatable("a range's step must be known, and upwards")
    return start, stop, int(step)


def _clears_lowest_bit(node: ast.stmt) -> bool:
    """That is how a loop visits the lanes of a mask, of which there is one."""
    match node:
        case ast.AugAssign(target=ast.Name(id=mask), op=ast.BitAnd(), value=value):
            return ast.unparse(value) == f"{mask} - 1"
    return False


def _needs_no_loop(mask: str, body: list[ast.stmt]) -> bool:
    """Whether a loop over a mask's lanes can be a branch, and leave the mask as it was."""
    nodes = [each for node in body for each in ast.walk(node)]
    reads = sum(isinstance(each, ast.Name) and each.id == mask for each in nodes)
    return reads <= 1 and not _jumps_in(body)


def _jumps_in(nodes: list[ast.stmt]) -> bool:
    """Leaving out the jumps of inner loops."""
    return any(
        isinstance(node, ast.Break | ast.Continue)
        or (isinstance(node, ast.If) and _jumps_in(node.body + node.orelse))
        for node in nodes
    )


def _set_in(nodes: list[ast.stmt]) -> set[str]:
    """Loops' counters are variables of their own."""
    everything = [each for node in nodes for each in ast.walk(node)]
    counters = [each.target for each in everything if isinstance(each, ast.For)]
    return {
        each.id
        for each in everything
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store) and each not in counters
    }
