"""Translates calls: each function once for every set of tables and records that it is given."""

import ast
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from lapcraft.compiler.stages import Stage
from lapcraft.compiler.translate.arithmetic import value_of
from lapcraft.compiler.translate.expressions import Scope, unused
from lapcraft.compiler.translate.primitives import Dialect
from lapcraft.compiler.translate.program import (
    Call,
    Function,
    Given,
    Known,
    Local,
    Perform,
    Program,
    Return,
    parts_of,
)
from lapcraft.compiler.translate.statements import FunctionBody
from lapcraft.compiler.translate.tidy import drop_unread_members, tidied
from lapcraft.compiler.translate.values import (
    NotKnown,
    RecordField,
    Untranslatable,
    Value,
    numbers_in,
    with_numbers,
)

_MOST_PARTS_INLINE = 5
_MOST_NODES_WRITTEN_OUT = 45
_PASSES = 3

_Parameter = tuple[Callable[..., Any], str]


def translate(
    public: Mapping[Callable[..., Any], Sequence[Value]],
    *,
    sealed: bool = False,
    dialect: Dialect | None = None,
) -> Program:
    """The program that has these functions, each with its arguments.

    Those that are a `Local` or `Given` are the ones that its caller will pass, and a `Local` that
    has a name keeps it. If it is `sealed`, nothing outside reads its private members, so those that
    it never reads itself are left out.
    """
    constant: set[_Parameter] = set()
    dialect = dialect or Dialect()
    for _ in range(1 if dialect.specialised else _PASSES):
        translator = _Translator(constant, dialect)
        functions = [translator.public(*each) for each in public.items()]
        found = translator.always_the_same()
        if found == constant:
            break
        constant = found
    if sealed:
        drop_unread_members(functions)
    return tidied(functions)


@cache
def _definition(function: Callable[..., Any]) -> tuple[list[str], list[ast.stmt], str]:
    """Its parameters, its statements, and the first paragraph of its docstring."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(node, ast.FunctionDef)
    about = ast.get_docstring(node)
    summary = " ".join((about or "").split("\n\n")[0].split())
    return [each.arg for each in node.args.args], node.body[about is not None :], summary


def _source_of(function: Any) -> Callable[..., Any]:
    compiled = function.compiled if isinstance(function, Stage) else function
    source = getattr(compiled, "py_func", compiled)
    if not inspect.isfunction(source):
        raise Untranslatable(f"{function} has no source")
    return source


def _written_out(function: Callable[..., Any], arguments: list[Value], scope: Scope) -> Value:
    """What a function of one modest expression gives; otherwise None."""
    names, (first, *_), _ = _definition(function)
    nodes = list(ast.walk(first))
    if not (isinstance(first, ast.Return) and first.value) or len(nodes) > _MOST_NODES_WRITTEN_OUT:
        return None
    inner, used = scope.within(function), [each.id for each in nodes if isinstance(each, ast.Name)]
    for name, argument in zip(names, arguments, strict=True):
        repeated = used.count(name) > 1
        inner.names[name] = with_numbers(argument, name, scope.kept) if repeated else argument
    return inner.value(first.value)


class _Translator:
    def __init__(self, constant: set[_Parameter], dialect: Dialect) -> None:
        """`constant` are the parameters that an earlier pass found to have only one value."""
        self._constant, self.dialect = constant, dialect
        self._given: dict[_Parameter, set[Value]] = defaultdict(set)
        self._done: dict[object, tuple[Function, Value]] = {}

    def always_the_same(self) -> set[_Parameter]:
        return {key for key, values in self._given.items() if len(values) == 1}

    def public(self, function: Callable[..., Any], arguments: Sequence[Value]) -> Function:
        translated = self._function(_source_of(function), list(arguments), public=True)[0]
        translated.public = True
        return translated

    def call(self, function: Any, arguments: list[Value], scope: Scope, name: str) -> Value:
        function = _source_of(self.dialect.replaced.get(function, function))
        if (short := self._inline(function, arguments)) is not None:
            return short
        if self.dialect.inlines and (whole := _written_out(function, arguments, scope)) is not None:
            return whole
        translated, returned, passed = self._function(function, arguments)
        match translated.body:
            case []:
                return ()
            case [Return(values=values)] if all(isinstance(each, Known) for each in values):
                return returned
        call = Call(translated, tuple(passed))
        if len(translated.returns) == 1:
            return with_numbers(returned, "", lambda *_: call)
        stem = name if name.isidentifier() else translated.name.split("_")[-1]
        given = re.findall(r"\w+", name) if name.startswith("(") else []
        wanted = iter(given if len(given) == len(translated.returns) else [])
        results = with_numbers(
            returned,
            stem,
            lambda number, key: scope.local(f"got_{next(wanted, key)}", number.type, object()),
        )
        scope.add(Perform(call, tuple(numbers_in(results))))
        return results

    def _inline(self, function: Callable[..., Any], arguments: list[Value]) -> Value:
        """What a function of one short expression gives; otherwise None."""
        names, statements, _ = _definition(function)
        if not (isinstance(statements[0], ast.Return) and statements[0].value):
            return None
        scope = Scope(function, self)
        scope.names = dict(zip(names, arguments, strict=True))
        value = scope.value(statements[0].value)
        short = len(list(parts_of(numbers_in(value)))) <= _MOST_PARTS_INLINE
        return value if short and not scope.block else None

    def _function(
        self, function: Callable[..., Any], arguments: list[Value], *, public: bool = False
    ) -> tuple[Function, Value, list[Any]]:
        """Also the shape of what it returns, and what this call must pass."""
        names, statements, about = _definition(function)
        body, translated = (
            FunctionBody(function, self),
            Function(function.__name__.strip("_"), about),
        )
        passed: list[Any] = []

        def receive(number: Any, name: str) -> Value:
            self._given[function, name].add(number)
            built_in = public or name not in names or (function, name) in self._constant
            built_in |= self.dialect.specialised
            if value_of(number) is not None and (built_in or number.type == "bool"):
                return number
            if public and isinstance(number, Local):
                name = number.name or name
            is_array = isinstance(number, Given)
            own = replace(number, name=name) if is_array else body.local(name, number.type)
            passed.append(number)
            translated.parameters.append(own)
            return own

        for name, argument in zip(names, arguments, strict=True):
            body.names[name] = with_numbers(argument, name, receive)
            if isinstance(argument, RecordField):
                translated.name += f"_{argument.member.name}"
        key = function, tuple(body.names.values())
        if key not in self._done:
            try:
                body.run(statements)
            except NotKnown as error:
                if self.dialect.specialised:  # The caller may yet write its loop out.
                    raise
                raise Untranslatable(f"in {function.__name__}, {error}") from error
            translated.body = body.block
            translated.returns = tuple(number.type for number in numbers_in(body.returned))
            taken = set() if public else {f.name for f, _ in self._done.values()}
            translated.name = unused(translated.name, taken)
            self._done[key] = translated, body.returned
        return *self._done[key], passed
