"""A C# class that needs only `System`. Its callers deal in floats, and it works in doubles."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from lapcraft.compiler.printers.language import Language, camel, paragraphs, pascal, stepping
from lapcraft.compiler.translate.arithmetic import converted
from lapcraft.compiler.translate.program import (
    Array,
    ConstantTable,
    Function,
    Given,
    Known,
    Local,
    Member,
    Storage,
    Type,
)

_RESERVED = """abstract as base bool break byte case catch char checked class const continue decimal
default delegate do double else enum event explicit extern false finally fixed float for foreach
goto if implicit in int interface internal is lock long namespace new null object operator out
override params private protected public readonly ref return sbyte sealed short sizeof stackalloc
static string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using var
virtual void volatile while Math Clamp Scramble Equals GetType ToString
ArgumentException System"""
_TYPES = {"float": "double", "int": "int", "bool": "bool"}
_OUTER_TYPES = _TYPES | {"float": "float"}
_LONGEST = 7
"""Mono has no longer tuple, so the last item of one may be a tuple of the rest."""


class CSharp(Language):
    INDENT = "    "
    RESERVED = frozenset(_RESERVED.split())
    FUNCTIONS: ClassVar[Mapping[str, str]] = {
        **{name: f"Math.{pascal(name)}({{}})" for name in ("abs", "sqrt", "sin", "cos", "tanh")},
        "floor": "Math.Floor((double)({}))",
        **{name: f"Math.{pascal(name)}({{}}, {{}})" for name in ("min", "max", "atan2")},
        "int": "(int)({})",
        "float": "(double)({})",
        "unsigned": "unchecked((uint)({}))",
        "number": "{}",
        "single": "(float)({})",
        ">>": "(int)((uint)({}) >> {})",
        "first": "{}.Item1",
        "second": "{}.Item2",
        "clamp": "Clamp({}, {}, {})",
        "rounded": "Math.Round((double)({}))",
        "scramble": "Scramble({})",
    }
    HELPERS: ClassVar[Mapping[str, str]] = {
        "clamp": """
            static double Clamp(double x, double low, double high) {
                return Math.Min(x > low ? x : low, high);
            }""",
        "scramble": """
            static int Scramble(int seed) {
                unchecked {
                    uint x = (uint)seed;
                    x = (x ^ (x >> 16)) * 0x85EBCA6B;
                    x = (x ^ (x >> 13)) * 0xC2B2AE35;
                    return (int)(x ^ (x >> 16));
                }
            }""",
    }

    def file(self, name: str, header: Sequence[str]) -> str:
        program = self.program
        constants = [
            f"const {_TYPES[each.type]} {self.name(each)} = {self.constant(each)};"
            for each in program.constants
        ]
        members = [line for member in program.members for line in self._member(member)]
        tables = map(self._table, program.tables)
        body = paragraphs(
            self.facts("f"), members, *self.functions(), *self.helpers(), constants, *tables
        )
        whole = self.block(f"public sealed class {name}", body)
        return "\n".join(paragraphs(self.comment_lines(header), ["using System;"], whole)) + "\n"

    def _member(self, member: Member | Storage) -> list[str]:
        kind = (_OUTER_TYPES if member.public else _TYPES)[member.type]
        if isinstance(member, Storage):
            kind, value = f"{kind}[]", f"new {kind}[{member.size or 0}]"
        else:
            value = self.text(converted(Known(member.initial), member.type)) + "f" * (
                kind == "float"
            )
        declared = f"{'public ' * member.public}{kind} {self.name(member)} = {value};"
        return [*self.comment(member.about), declared]

    def _table(self, table: ConstantTable) -> list[str]:
        heading = f"static readonly {_OUTER_TYPES[table.type]}[] {self.name(table)} ="
        lines = self.block(heading, self.rows(table, "f" * (table.type == "float")))
        return [*lines[:-1], "};"]

    def fact(self, name: str, kind: Type, value: str | list[str]) -> list[str]:
        if isinstance(value, str):
            return [f"public const {_OUTER_TYPES[kind]} {name} = {value};"]
        heading = f"public static readonly {_OUTER_TYPES[kind]}[] {name} = {{"
        return [heading, *self.indented(value), "};"]

    def making(self, name: str, file: str) -> list[str]:
        return [f"var driver = new {name}();"]

    def refusal(self, quoted: str) -> list[str]:
        return [f"throw new ArgumentException({quoted})"]

    def returned(self, values: Sequence[str]) -> Sequence[str]:
        return [_as_float(value) for value in values] if self.writing.results else values

    def spelling(self, thing: Function | Member | Array | Known | Local) -> str:
        if isinstance(thing, Known | ConstantTable):
            return thing.name.upper()
        if isinstance(thing, Local | Given):
            return camel(thing.name)
        return (
            pascal(thing.name)
            if isinstance(thing, Function) or thing.public
            else f"_{camel(thing.name)}"
        )

    def signature(self, function: Function) -> str:
        parameters = ", ".join(map(self._parameter, function.parameters))
        kinds = [_TYPES[kind] for kind in function.returns] or ["void"]
        if function.results:
            kinds = [f"float {pascal(n)}" if len(kinds) > 1 else "float" for n in function.results]
        returns = self.several(kinds) if len(kinds) > 1 else kinds[0]
        return f"{'public ' * function.public}{returns} {self.name(function)}({parameters})"

    def _parameter(self, parameter: Local | Given) -> str:
        name = self.name(parameter)
        if isinstance(parameter, Local):
            return f"{_TYPES[parameter.type]} {name}"
        return f"(float, float)[] {name} = null" if parameter.pairs else f"float[] {name}"

    def declaration(self, name: str, kind: Type | None, *, fixed: bool = True) -> str:
        return f"{_TYPES[kind] if kind else 'var'} {name}"

    def assigned(self, place: Any, value: str) -> str:
        outer = getattr(getattr(place, "array", place), "public", False)
        return _as_float(value) if outer and place.type == "float" else value

    def several(self, values: Sequence[str]) -> str:
        if len(values) > _LONGEST:
            values = *values[: _LONGEST - 1], self.several(values[_LONGEST - 1 :])
        return f"({', '.join(values)})"

    def one_of(self, several: str, number: int, count: int) -> str:
        if count > _LONGEST and number >= (before := _LONGEST - 1):
            return self.one_of(f"{several}.Item{_LONGEST}", number - before, count - before)
        return f"{several}.Item{number + 1}"

    def loop(self, counter: str, start: str, stop: str, step: int) -> str:
        return f"for (int {counter} = {start}; {counter} < {stop}; {stepping(counter, step)})"

    def length(self, array: Array) -> str:
        if isinstance(array, Given) and array.pairs:
            return f"({self.reference(array)}?.Length ?? 0)"
        return f"{self.reference(array)}.Length"

    def resize(self, array: Storage, size: str) -> str:
        return f"{self.reference(array)} = new {'float' if array.public else 'double'}[{size}]"


def _as_float(value: str) -> str:
    return f"(float){value}" if re.fullmatch(r"[\w.]+", value) else f"(float)({value})"
