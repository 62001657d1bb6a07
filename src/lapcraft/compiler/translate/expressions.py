"""Translates the expressions of one function."""

import ast
import builtins
from collections.abc import Callable, Iterator
from functools import reduce
from types import ModuleType
from typing import Any, Protocol

from lapcraft.compiler.stages import call
from lapcraft.compiler.translate import arithmetic
from lapcraft.compiler.translate.primitives import Dialect, loaded
from lapcraft.compiler.translate.program import (
    Assign,
    Call,
    Expression,
    If,
    Known,
    Local,
    Operation,
    Statement,
    Type,
    changes_state,
)
from lapcraft.compiler.translate.values import (
    Indexed,
    NotKnown,
    Record,
    RecordField,
    Records,
    Strided,
    Untranslatable,
    Value,
    lifted,
)

SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.RShift: ">>",
    ast.LShift: "<<",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}


class Caller(Protocol):
    dialect: Dialect

    def call(self, function: Any, arguments: list[Value], scope: "Scope", name: str) -> Value: ...


class Scope:
    """A function's names, and the block that its statements are being added to."""

    def __init__(self, function: Callable[..., Any], caller: Caller) -> None:
        self.names: dict[str, Value] = {}
        self.block: list[Statement] = []
        self._globals, self._caller = function.__globals__, caller
        self._locals: dict[object, Local] = {}

    def local(self, name: str, kind: Type, role: object = None) -> Local:
        """One name may be several variables: of other types, or in other roles."""
        if (name, kind, role) not in self._locals:
            taken = {local.name for local in self._locals.values()}
            free = unused(name.strip("_") or "turn", taken)
            self._locals[name, kind, role] = Local(free, kind)
        return self._locals[name, kind, role]

    def within(self, function: Callable[..., Any]) -> "Scope":
        """The scope of a function that is written out here."""
        inner = Scope(function, self._caller)
        inner.block, inner._locals = self.block, self._locals
        return inner

    def kept(self, value: Value, name: str) -> Value:
        """The same value, in a variable if it takes any working out."""
        if not isinstance(value, Operation | Call) or arithmetic.value_of(value) is not None:
            return value
        self.add(Assign(local := self.local(name, value.type, object()), value))
        return local

    def add(self, statement: Statement) -> None:
        if isinstance(statement, If) and isinstance(statement.condition, Known):
            self.block += statement.body if statement.condition.value else statement.otherwise
        else:
            self.block.append(statement)

    def condition(self, node: ast.expr) -> Expression:
        value = self.value(node)
        return arithmetic.converted(value, "bool") if isinstance(value, Expression) else Known(True)

    def value(self, node: ast.expr, name: str = "") -> Value:
        """`name` is what the value will be called, if that is known."""
        match node:
            case ast.Constant(value=constant):
                return lifted(constant)
            case ast.Name(id=key):
                return self._named(key)
            case ast.Tuple(elts=parts):
                return tuple(self._spread(parts))
            case ast.Attribute(value=owner, attr=key):
                return _attribute(self.value(owner), key)
            case ast.Subscript(value=owner, slice=index):
                return _item(self.value(owner), self.value(index))
            case ast.BinOp(left=left, op=ast.BitAnd() | ast.BitOr() as sign, right=right):
                operands = (self._never_skipped(self.value(each)) for each in (left, right))
                return arithmetic.worked(SIGNS[type(sign)], *operands)
            case ast.BinOp(left=left, op=sign, right=right):
                return arithmetic.worked(SIGNS[type(sign)], self.value(left), self.value(right))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return arithmetic.worked("neg", self.value(operand))
            case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
                return arithmetic.negated(self.condition(operand))
            case ast.BoolOp(op=word, values=parts):
                return _all_joined(type(word).__name__.lower(), map(self.condition, parts))
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp(test=test, body=chosen, orelse=otherwise):
                if isinstance(condition := self.condition(test), Known):
                    return self.value(chosen if condition.value else otherwise)
                return _either(condition, self.value(chosen), self.value(otherwise))
            case ast.Call(func=ast.Name(id="tuple"), args=[ast.GeneratorExp() as each]):
                return tuple(self._each(each))
            case ast.Call(func=function, args=arguments, keywords=[]):
                return self._call(self.value(function), self._spread(arguments), name)
        raise Untranslatable(f"cannot translate {ast.unparse(node)}")

    def _never_skipped(self, operand: Expression) -> Expression:
        """Between truth values `|` becomes "or", which would skip a call that changes state."""
        if operand.type != "bool" or not changes_state(operand):
            return operand
        self.add(Assign(result := self.local("outcome", "bool", object()), operand))
        return result

    def _each(self, node: ast.GeneratorExp) -> Iterator[Value]:
        match node.generators:
            case [ast.comprehension(target=ast.Name(id=name), iter=items, ifs=[])]:
                for item in self.value(items):
                    self.names[name] = item
                    yield self.value(node.elt)
            case _:
                raise Untranslatable(f"cannot translate {ast.unparse(node)}")

    def _spread(self, nodes: list[ast.expr]) -> list[Value]:
        return [
            value
            for node in nodes
            for value in (
                self.value(node.value) if isinstance(node, ast.Starred) else [self.value(node)]
            )
        ]

    def _named(self, key: str) -> Value:
        if key in self.names:
            return self.names[key]
        if key == "LANES":
            return Known(1)
        if key in self._globals:
            return lifted(self._globals[key], key.lower().strip("_"))
        if hasattr(builtins, key):
            return getattr(builtins, key)
        raise Untranslatable(f"{key} is not set on every way here")

    def _comparison(self, node: ast.Compare) -> Expression:
        values = [self.value(each) for each in (node.left, *node.comparators)]
        if isinstance(node.ops[0], ast.In):
            return _all_joined("or", (arithmetic.compared("==", values[0], v) for v in values[1]))
        pairs = zip(node.ops, values, values[1:], strict=False)
        return _all_joined("and", (arithmetic.compared(SIGNS[type(s)], a, b) for s, a, b in pairs))

    def _call(self, function: Any, arguments: list[Value], name: str) -> Value:
        if function is call:
            function, default, *arguments = arguments
            if isinstance(function, Known):
                return default
        if isinstance(function, type) and issubclass(function, tuple):
            return function(*arguments)
        primitives = self._caller.dialect.primitives
        if function not in primitives:
            return self._caller.call(function, arguments, self, name)
        result = primitives[function](*arguments)
        if isinstance(result, Statement):
            self.add(result)
            return ()
        return result


def unused(name: str, taken: set[str]) -> str:
    candidates = (f"{name}_{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in candidates if each not in taken)


def _either(condition: Expression, chosen: Value, otherwise: Value) -> Value:
    if isinstance(chosen, tuple):
        return tuple(_either(condition, *pair) for pair in zip(chosen, otherwise, strict=True))
    return arithmetic.choice(condition, chosen, otherwise)


def _all_joined(word: str, conditions: Any) -> Expression:
    first: Expression = Known(word == "and")
    return reduce(lambda a, b: arithmetic.joined(word, a, b), conditions, first)


def _attribute(owner: Value, key: str) -> Value:
    if isinstance(owner, Record):
        return arithmetic.element(owner.records.columns[key], owner.index)
    found = getattr(owner, key)
    return lifted(found, key) if isinstance(owner, ModuleType) else found


def _item(owner: Value, index: Value) -> Value:
    """An index beyond an array's axes is the lane, of which there is one."""
    index, *others = index if isinstance(index, tuple) else (index,)
    if isinstance(owner, Indexed):
        return _item(owner.item(index), tuple(others)) if others else owner.item(index)
    if isinstance(owner, Strided):
        given = 1 + len(others)
        found = arithmetic.within(owner, index, *others)
        rest = owner.shape[given:], owner.strides[given:]
        return Strided(owner.flat, *rest, found.index) if rest[0] else found
    if isinstance(owner, tuple):
        if not isinstance(index, Known):
            raise NotKnown("a tuple's index is not known")
        return owner[int(index.value)]
    if isinstance(owner, Records):
        return Record(owner, index)
    return loaded(owner) if isinstance(owner, RecordField) else loaded(owner, index)
