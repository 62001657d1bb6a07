"""An ES module whose default export is the class."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from lapcraft.compiler.printers.language import Language, camel, paragraphs, stepping
from lapcraft.compiler.translate.arithmetic import converted
from lapcraft.compiler.translate.program import (
    Array,
    Call,
    ConstantTable,
    Function,
    Known,
    Local,
    Member,
    Number,
    Storage,
    Type,
)

_RESERVED = """arguments await break case catch class const constructor continue debugger default
delete do else enum eval export extends false finally for function if implements import in
instanceof interface let new null package private protected public return static super switch this
throw true try typeof undefined var void while with yield clamp rounded scramble
Array Float32Array Float64Array Infinity Int32Array Math NaN RangeError"""
_CHANGING = {"float": "Float64Array", "int": "Int32Array"}
"""The class of a `Storage`."""


class JavaScript(Language):
    INDENT = "  "
    RESERVED = frozenset(_RESERVED.split())
    WORDS: ClassVar[Mapping[str, str]] = {**Language.WORDS, "==": "===", "!=": "!==", ">>": ">>>"}
    FUNCTIONS: ClassVar[Mapping[str, str]] = {
        **{name: f"Math.{name}({{}})" for name in ("abs", "floor", "sqrt", "sin", "cos", "tanh")},
        **{name: f"Math.{name}({{}}, {{}})" for name in ("min", "max", "atan2")},
        "int": "Math.trunc({})",
        "float": "{}",
        "unsigned": "(({}) >>> 0)",
        "number": "({} ?? NaN)",
        "single": "Math.fround({})",
        "first": "({0}?.x ?? {0}?.[0])",
        "second": "({0}?.y ?? {0}?.[1])",
        "clamp": "clamp({}, {}, {})",
        "rounded": "rounded({})",
        "scramble": "scramble({})",
    }
    HELPERS: ClassVar[Mapping[str, str]] = {
        "clamp": """
            function clamp(x, low, high) {
              return Math.min(x > low ? x : low, high);
            }""",
        "rounded": """
            // A half goes to the even side.
            function rounded(x) {
              return Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);
            }""",
        "scramble": """
            function scramble(x) {
              x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
              x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
              return x ^ (x >>> 16);
            }""",
    }

    def file(self, name: str, header: Sequence[str]) -> str:
        program = self.program
        members = [line for member in program.members for line in self._member(member)]
        body = paragraphs(self.facts(), members, *self.functions())
        lines = paragraphs(
            self.comment_lines(header),
            [f"const {self.name(each)} = {self.constant(each)};" for each in program.constants],
            self.block(f"export default class {name}", body),
            *self.helpers(),
            *map(self._table, program.tables),
        )
        return "\n".join(lines) + "\n"

    def _member(self, member: Member | Storage) -> list[str]:
        if isinstance(member, Storage):
            value = f"new {_CHANGING[member.type]}({member.size or 0})"
        else:
            value = self.text(converted(Known(member.initial), member.type))
        return [*self.comment(member.about), f"{self.name(member)} = {value};"]

    def _table(self, table: ConstantTable) -> list[str]:
        kind = "Float32Array" if table.type == "float" else "Int32Array"
        return [f"const {self.name(table)} = new {kind}([", *self.indented(self.rows(table)), "]);"]

    def fact(self, name: str, kind: Type, value: str | list[str]) -> list[str]:
        if isinstance(value, str):
            return [f"static {name} = {value};"]
        return [f"static {name} = [", *self.indented(value), "];"]

    def making(self, name: str, file: str) -> list[str]:
        return [f"import {name} from {json.dumps(f'./{file}')};", f"const driver = new {name}();"]

    def number(self, value: Number, *, single: bool = False) -> str:
        return super().number(value, single=single).replace("inf", "Infinity")

    def refusal(self, quoted: str) -> list[str]:
        return [f"throw new RangeError({quoted})"]

    def spelling(self, thing: Function | Member | Array | Known | Local) -> str:
        if isinstance(thing, Known | ConstantTable):
            return thing.name.upper()
        return "#" * (not getattr(thing, "public", True)) + camel(thing.name)

    def reference(self, thing: Any) -> str:
        return "this." * isinstance(thing, Function | Member | Storage) + self.name(thing)

    def signature(self, function: Function) -> str:
        return f"{self.name(function)}({self.parameters(function, ' = []')})"

    def declaration(self, name: str, kind: Type | None, *, fixed: bool = True) -> str:
        return f"{'const' if fixed else 'let'} {name}"

    def unpacked(self, results: Sequence[Local], call: Call) -> Iterator[str]:
        names = self.several([self.name(each) * self.is_used(each) for each in results])
        yield f"{self.declaration(names, None, fixed=self.is_fixed(*results))} = {self.text(call)}"

    def loop(self, counter: str, start: str, stop: str, step: int) -> str:
        return f"for (let {counter} = {start}; {counter} < {stop}; {stepping(counter, step)})"

    def length(self, array: Array) -> str:
        return f"{self.reference(array)}.length"

    def resize(self, array: Storage, size: str) -> str:
        return f"{self.reference(array)} = new {_CHANGING[array.type]}({size})"
