"""A Python class that imports only the standard library.

Python raises an error where the engine gives an infinity or NaN, so doubtful divisions and roots
are guarded. Calls are slow, so the short ones are written out.
"""

import keyword
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, ClassVar

from lapcraft.compiler.printers.language import AND, ATOM, CHOICE, PRODUCT, Indented, paragraphs
from lapcraft.compiler.translate.arithmetic import converted, worked
from lapcraft.compiler.translate.bounds import is_never_negative, is_never_zero
from lapcraft.compiler.translate.program import (
    Array,
    Call,
    ConstantTable,
    Function,
    Known,
    Local,
    Member,
    Number,
    Operation,
    Statement,
    Storage,
    Type,
)

_RESERVED = """self abs array atan2 cos float floor inf int len nan range sin sqrt tanh
ValueError TINY"""


class Python(Indented):
    INDENT = "    "
    RESERVED = frozenset([*_RESERVED.split(), *keyword.kwlist])
    FUNCTIONS: ClassVar[Mapping[str, str]] = {
        **{name: f"{name}({{}})" for name in ("abs", "sqrt", "sin", "cos", "tanh", "int", "float")},
        "atan2": "atan2({}, {})",
        **{name: f"_{name}({{}})" for name in ("number", "root", "scramble", "single")},
        "floor": "float(floor({}))",
        "unsigned": "(({}) & 0xFFFFFFFF)",
        "first": "{}[0]",
        "second": "{}[1]",
    }
    HELPERS: ClassVar[Mapping[str, str]] = {
        "number": """
            def _number(x):
                return nan if x is None else float(x)""",
        "root": """
            def _root(x):
                return sqrt(x) if x >= 0.0 else nan""",
        "scramble": """
            def _scramble(x):
                x &= 0xFFFFFFFF
                x = ((x ^ (x >> 16)) * 0x85EBCA6B) & 0xFFFFFFFF
                x = ((x ^ (x >> 13)) * 0xC2B2AE35) & 0xFFFFFFFF
                return x ^ (x >> 16)""",
        "single": """
            def _single(x):
                return array("f", (x,))[0]""",
    }
    _terms = 0
    """How many of a statement's have been given names."""

    def file(self, name: str, header: Sequence[str]) -> str:
        program = self.program
        members = [line for member in program.members for line in self._member(member)]
        body = paragraphs(
            self.facts(), self.block("def __init__(self)", members), *self.functions()
        )
        constants = [f"{self.name(each)} = {self.constant(each)}" for each in program.constants]
        imports = "array import array", "math import atan2, cos, floor, inf, nan, sin, sqrt, tanh"
        lines = paragraphs(
            self.comment_lines(header),
            [f"from {each}" for each in imports],
            ["", *self.block(f"class {name}", body), ""],
            *([*helper, ""] for helper in self.helpers()),
            ["TINY = 5e-324  # It stands for a divisor of 0.", *constants],
            *map(self._table, program.tables),
        )
        return "\n".join(lines) + "\n"

    def _member(self, member: Member | Storage) -> list[str]:
        if isinstance(member, Storage):
            return [*self.comment(member.about), self.resize(member, str(member.size or 0))]
        value = self.text(converted(Known(member.initial), member.type))
        return [*self.comment(member.about), f"{self.reference(member)} = {value}"]

    def _table(self, table: ConstantTable) -> list[str]:
        before, after = ('array("f", [', "]).tolist()") if table.type == "float" else ("[", "]")
        return [f"{self.name(table)} = {before}", *self.indented(self.rows(table)), after]

    def comment_lines(self, lines: Sequence[str]) -> list[str]:
        """Near the top of a file, "coding:" would name its encoding."""
        plain = (
            line.replace("coding:", "coding :").replace("coding=", "coding =") for line in lines
        )
        return super().comment_lines(list(plain))

    def fact(self, name: str, kind: Type, value: str | list[str]) -> list[str]:
        if isinstance(value, str):
            return [f"{name} = {value}"]
        return [f"{name} = (", *self.indented(value), ")"]

    def making(self, name: str, file: str) -> list[str]:
        module = PurePath(file).stem
        module = module if module.isidentifier() else "this_file"
        return [f"from {module} import {name}", f"driver = {name}()"]

    def number(self, value: Number, *, single: bool = False) -> str:
        return str(value) if isinstance(value, bool) else super().number(value, single=single)

    def refusal(self, quoted: str) -> list[str]:
        return [f"raise ValueError({quoted})"]

    def reference(self, thing: Any) -> str:
        return "self." * isinstance(thing, Function | Member | Storage) + self.name(thing)

    def signature(self, function: Function) -> str:
        parameters = f"self, {self.parameters(function, '=()')}".removesuffix(", ")
        return f"def {self.name(function)}({parameters})"

    def declaration(self, name: str, kind: Type | None, *, fixed: bool = True) -> str:
        return name

    def several(self, values: Sequence[str]) -> str:
        return ", ".join(values)

    def unpacked(self, results: Sequence[Local], call: Call) -> Iterator[str]:
        names = [self.name(each) if self.is_used(each) else "_" for each in results]
        yield f"{self.several(names)} = {self.text(call)}"

    def length(self, array: Array) -> str:
        return f"len({self.reference(array)})"

    def resize(self, array: Storage, size: str) -> str:
        zero = self.text(converted(Known(0), array.type))
        return f"{self.reference(array)} = [{zero}] * {size if size.isalnum() else f'({size})'}"

    def operation(self, operation: Operation) -> tuple[str, int]:
        name, (first, *rest) = operation.name, operation.operands
        if name == "/" and not is_never_zero(rest[0]):
            return f"{self.text(first, PRODUCT)} / ({self.text(rest[0], AND)} or TINY)", PRODUCT
        if name == "sqrt" and not is_never_negative(first):
            return self.template("root").format(self.text(first)), ATOM
        if name == "clamp":
            return self._expression(worked("min", worked("max", first, rest[0]), rest[1]))
        if name in ("min", "max"):
            (a, set_a), (b, set_b) = self._named(first), self._named(rest[0])
            return f"{a} if {set_a} {'<' if name == 'min' else '>'} {set_b} else {b}", CHOICE
        return super().operation(operation)

    def _named(self, value: Any) -> tuple[str, str]:
        """How a value is read again, and how it is first read."""
        if isinstance(value, Known | Local | Member):
            return self.text(value), self.text(value)
        self._terms += 1
        name = f"_{self._terms}"
        return name, f"({name} := {self.text(value)})"

    def lines(self, block: list[Statement]) -> list[str]:
        lines = []
        for statement in block:
            self._terms = 0
            lines += super().lines([statement])
        return lines
