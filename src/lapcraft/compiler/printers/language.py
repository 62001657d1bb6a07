"""Writes a program as one class. A language says how it spells each part."""

import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from lapcraft.compiler.printers.wrapping import wrapped
from lapcraft.compiler.translate.expressions import unused
from lapcraft.compiler.translate.program import (
    Array,
    Assign,
    Call,
    ConstantTable,
    Element,
    Fact,
    For,
    Function,
    Given,
    If,
    Jump,
    Known,
    Length,
    Local,
    Member,
    Number,
    Operation,
    Perform,
    Program,
    Refuse,
    Resize,
    Return,
    Statement,
    Storage,
    Type,
    While,
    parts_of,
)

WIDTH = 100
CHOICE, OR, AND, COMPARISON, BITWISE, SUM, PRODUCT, PREFIX, ATOM = range(9)
"""How tightly each binds. Bitwise operations are always bracketed, since languages differ."""
_BINDING = {"or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "%": PRODUCT}
ROUNDER = 1.5 * 2**52
"""A sum with this has no room for a fraction, so it is rounded, with a half to the even side."""


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def stepping(counter: str, step: int) -> str:
    return f"{counter}++" if step == 1 else f"{counter} += {step}"


class Language(ABC):
    """As far as it has defaults, they are those of the languages with braces."""

    INDENT: ClassVar[str]
    COMMENT: ClassVar[str] = "//"
    END: ClassVar[str] = ";"
    GOES_ON: ClassVar[str] = ""
    """What ends a line whose statement goes on."""
    METHODS_ARE_INDENTED: ClassVar[bool] = True
    ADDS_IN_PLACE: ClassVar[bool] = True
    GAINS_BY_FLATTENING: ClassVar[bool] = False
    """Whether it has no compiler to write out calls, and takes any number of variables."""
    RESERVED: ClassVar[frozenset[str]]
    WORDS: ClassVar[Mapping[str, str]] = {"and": "&&", "or": "||", "not": "!"}
    FUNCTIONS: ClassVar[Mapping[str, str]]
    """A template for each operation that is written as a call; "max int" is before "max"."""
    HELPERS: ClassVar[Mapping[str, str]]
    """The source that some of those need."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._helpers: dict[str, str] = {}
        self._names: dict[object, str] = {}
        self._results = 0
        self.writing = program.functions[0]
        self._uses: Counter[Any] = Counter()
        self._changes: Counter[Any] = Counter()
        taken = {*self.RESERVED, *(fact.name.upper() for fact in program.facts)}
        things: list[Any] = [*program.functions, *program.members, *program.constants]
        for thing in sorted([*things, *program.tables], key=_is_private):
            self._names[thing] = name = unused(self.spelling(thing), taken)
            taken.add(name)
        self.taken = taken

    @abstractmethod
    def file(self, name: str, header: Sequence[str]) -> str:
        """The class with this name, below a comment of these lines."""

    @abstractmethod
    def spelling(self, thing: Function | Member | Array | Known | Local) -> str: ...

    @abstractmethod
    def signature(self, function: Function) -> str: ...

    @abstractmethod
    def declaration(self, name: str, kind: Type | None, *, fixed: bool = True) -> str:
        """What is left of the `=`. With no type, it holds several numbers."""

    @abstractmethod
    def loop(self, counter: str, start: str, stop: str, step: int) -> str: ...

    @abstractmethod
    def length(self, array: Array) -> str: ...

    @abstractmethod
    def resize(self, array: Storage, size: str) -> str: ...

    @abstractmethod
    def refusal(self, quoted: str) -> list[str]: ...

    @abstractmethod
    def fact(self, name: str, kind: Type, value: str | list[str]) -> list[str]:
        """Of one number, or of rows of them."""

    @abstractmethod
    def making(self, name: str, file: str) -> list[str]:
        """The lines by which a game makes a `driver` from the class in a file."""

    def calling(self, function: Function) -> list[str]:
        """The lines by which it calls one of that driver's functions."""
        passed = ", ".join(map(self.name, function.parameters))
        return self.receiving(function.results, f"driver.{self.name(function)}({passed})")

    def conventions(self, name: str) -> str:
        """What a reader must know, if the language has no classes."""
        return ""

    def receiving(self, names: Sequence[str], call: str) -> list[str]:
        """The lines by which it takes what a call gives."""
        taken = self.several(names) if len(names) > 1 else names[0]
        return [f"{self.declaration(taken, None)} = {call}{self.END}"]

    def parameters(self, function: Function, no_pairs: str) -> str:
        """Their names. Pairs may be left out, so `no_pairs` follows theirs."""
        return ", ".join(
            self.name(each) + no_pairs * (function.public and getattr(each, "pairs", False))
            for each in function.parameters
        )

    def returned(self, values: Sequence[str]) -> Sequence[str]:
        return values

    def facts(self, suffix: str = "") -> list[str]:
        return [line for fact in self.program.facts for line in self._fact(fact, suffix)]

    def _fact(self, fact: Fact, suffix: str) -> list[str]:
        table = ConstantTable(fact.name, np.atleast_1d(fact.value))
        suffix *= table.type == "float"
        value = self.rows(table, suffix) if np.ndim(fact.value) else f"{fact.value}{suffix}"
        return self.comment(fact.about) + self.fact(fact.name.upper(), table.type, value)

    def several(self, values: Sequence[str]) -> str:
        return f"[{', '.join(values)}]"

    def one_of(self, several: str, number: int, count: int) -> str:
        return f"{several}[{number}]"

    def choice(self, condition: str, chosen: str, otherwise: str) -> str:
        return f"{condition} ? {chosen} : {otherwise}"

    def heading(self, word: str, condition: str) -> str:
        return f"{word} ({condition})"

    def block(self, heading: str, lines: list[str]) -> list[str]:
        return [f"{heading} {{", *self.indented(lines), "}"]

    def name(self, thing: Any) -> str:
        """As it is declared."""
        if isinstance(thing, Local | Given):
            name = self.spelling(thing)
            return f"{name}_" if name in self.taken else name
        return self._names[thing]

    def reference(self, thing: Any) -> str:
        """As it is used."""
        return self.name(thing)

    def indented(self, lines: Sequence[str]) -> list[str]:
        return [self.INDENT + line if line else "" for line in lines]

    def comment(self, text: str) -> list[str]:
        return self.comment_lines(textwrap.wrap(text, WIDTH - 8))

    def comment_lines(self, lines: Sequence[str]) -> list[str]:
        """Whatever is in them stays a comment: nothing that could end a line gets through."""
        plain = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
        return [f"{self.COMMENT} {line}".rstrip("\\ ") for line in plain]

    def number(self, value: Number, *, single: bool = False) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        return str(np.float32(value)) if single else repr(value)

    def constant(self, constant: Known) -> str:
        """A float32's shortest digits may name another double, and are then rounded when read."""
        digits = self.number(constant.value, single=constant.single)
        exact = not constant.single or float(digits) == constant.value
        return digits if exact else self.template("single").format(digits)

    def rows(self, table: ConstantTable, suffix: str = "") -> list[str]:
        """A table's values, with its headings."""
        lines: list[str] = []
        firsts = sorted({0, *table.headings})
        for first, stop in zip(firsts, [*firsts[1:], len(table.values)], strict=True):
            values = table.values[first:stop].tolist()
            single = table.type == "float"
            text = " ".join(f"{self.number(v, single=single)}{suffix}," for v in values)
            rows = re.findall(rf"\S.{{0,{WIDTH - 14}}},", text)
            heading = self.comment(table.headings.get(first, ""))
            beside = " ".join(rows + heading)
            lines += [beside] if heading and len(beside) < WIDTH - 8 else heading + rows
        return lines

    def functions(self) -> list[list[str]]:
        return [self._function(each) for each in self.program.functions]

    def _function(self, function: Function) -> list[str]:
        self.writing, self._results = function, 0
        parts = list(parts_of(function.body))
        self._uses = Counter(part for part in parts if isinstance(part, Local))
        self._changes = Counter(p.place for p in parts if isinstance(p, Assign) and not p.declares)
        whole = self.block(self.signature(function), self.body(function))
        width = WIDTH - len(self.INDENT) * self.METHODS_ARE_INDENTED
        about = re.sub(r"`(\w+)`", lambda name: self.name(Local(name[1], "float")), function.about)
        return self.comment(about) + [
            part for line in whole for part in wrapped(line, width, self.INDENT, self.GOES_ON)
        ]

    def body(self, function: Function) -> list[str]:
        return self.lines(function.body)

    def is_used(self, result: Local) -> bool:
        """In the function that is being written."""
        return self._uses[result] > 1

    def is_fixed(self, *variables: Local) -> bool:
        """Whether they keep the values that they are declared with."""
        return not any(self._changes[each] for each in variables)

    def helpers(self) -> list[list[str]]:
        """Those that have been used so far."""
        texts = dict.fromkeys(self._helpers.values())
        return [textwrap.dedent(text).strip().split("\n") for text in texts]

    def template(self, *keys: str) -> str:
        key = next(key for key in keys if key in self.FUNCTIONS)
        if key in self.HELPERS:
            self._helpers[key] = self.HELPERS[key]
        return self.FUNCTIONS[key]

    def lines(self, block: list[Statement]) -> list[str]:
        return [line for statement in block for line in self._statement(statement)]

    def _statement(self, statement: Statement) -> list[str]:
        match statement:
            case If():
                return self.branches(statement)
            case While(condition=condition, body=body):
                return self.block(self.heading("while", self.text(condition)), self.lines(body))
            case For(counter=counter, start=start, stop=stop, body=body, step=step):
                limits = self.text(start), self.text(stop, BITWISE)
                return self.block(self.loop(self.name(counter), *limits, step), self.lines(body))
        return [line + self.END for line in self._simple(statement)]

    def branches(self, statement: If) -> list[str]:
        heading = self.heading("if", self.text(statement.condition))
        lines, rest = self.block(heading, self.lines(statement.body)), statement.otherwise
        if not rest:
            return lines
        chained = len(rest) == 1 and isinstance(rest[0], If)
        return self.otherwise(lines, self.lines(rest), chained=chained)

    def otherwise(self, first: list[str], rest: list[str], *, chained: bool) -> list[str]:
        rest = [f"else {rest[0]}", *rest[1:]] if chained else self.block("else", rest)
        return [*first[:-1], f"}} {rest[0]}", *rest[1:]]

    def _simple(self, statement: Statement) -> Iterator[str]:
        match statement:
            case Assign(place=Local() as place, value=value, declares=True):
                yield f"{self.declared(place, value)} = {self.text(value)}"
            case Assign(place=place, value=Operation(name="+" | "-" as sign) as value) if (
                value.operands[0] == place and self.ADDS_IN_PLACE
            ):
                yield f"{self.text(place)} {sign}= {self.text(value.operands[1])}"
            case Assign(place=place, value=value):
                yield f"{self.text(place)} = {self.assigned(place, self.text(value))}"
            case Perform(call=call, results=results) if not any(map(self.is_used, results)):
                yield self.text(call)
            case Perform(call=call, results=results):
                yield from self.unpacked(results, call)
            case Resize(array=array, size=size):
                yield self.resize(array, self.text(size))
            case Refuse(message=message):
                yield from self.refusal(json.dumps(message))
            case Jump(word=word):
                yield word
            case Return(values=values):
                texts = self.returned([self.text(value) for value in values])
                yield " ".join(["return", *(texts if len(texts) < 2 else [self.several(texts)])])

    def declared(self, variable: Local, value: Any) -> str:
        return self.declaration(self.name(variable), variable.type, fixed=self.is_fixed(variable))

    def assigned(self, place: Any, value: str) -> str:
        return value

    def unpacked(self, results: Sequence[Local], call: Call) -> Iterator[str]:
        self._results += 1
        several = f"result{self._results}"
        yield f"{self.declaration(several, None)} = {self.text(call)}"
        for number, result in enumerate(results):
            if self.is_used(result):
                declared = self.declaration(self.name(result), result.type)
                yield f"{declared} = {self.one_of(several, number, len(results))}"

    def text(self, value: Any, binding: int = CHOICE) -> str:
        """Bracketed if it binds less tightly than this."""
        text, own = self._expression(value)
        return f"({text})" if own < binding else text

    def _expression(self, value: Any) -> tuple[str, int]:
        match value:
            case Known(name=""):
                return self.number(value.value), PREFIX if value.value < 0 else ATOM
            case Element(array=array, index=index):
                return f"{self.reference(array)}[{self.text(index)}]", ATOM
            case Length(array=array):
                return self.length(array), ATOM
            case Call(function=function, operands=operands):
                return f"{self.reference(function)}({', '.join(map(self.text, operands))})", ATOM
            case Operation():
                return self.operation(value)
        return self.reference(value), ATOM

    def operation(self, operation: Operation) -> tuple[str, int]:
        name, operands = operation.name, operation.operands
        if (keys := (f"{name} {operation.type}", name)) & self.FUNCTIONS.keys():
            template = self.template(*keys)
            if template == "{}":
                return self._expression(operands[0])
            return template.format(*map(self.text, operands)), ATOM
        if name == "?":
            return self.choice(*(self.text(each, OR) for each in operands)), CHOICE
        if name in ("neg", "not"):
            return self.WORDS.get(name, "-") + self.text(operands[0], ATOM), PREFIX
        sign, (a, b) = self.WORDS.get(name, name), operands
        if operation.type == "int" and name not in _BINDING:
            return f"({self.text(a, PRODUCT)} {sign} {self.text(b, PRODUCT)})", ATOM
        own = _BINDING.get(name, COMPARISON)
        return f"{self.text(a, own + (own == COMPARISON))} {sign} {self.text(b, own + 1)}", own


class Indented(Language):
    """What Python and GDScript share. Both are interpreted, so short calls are written out."""

    COMMENT, END, GOES_ON = "#", "", " \\"
    GAINS_BY_FLATTENING = True
    WORDS: ClassVar[Mapping[str, str]] = {"not": "not "}

    def spelling(self, thing: Function | Member | Array | Known | Local) -> str:
        if isinstance(thing, Known | ConstantTable):
            return thing.name.upper()
        return "_" * (not isinstance(thing, Local | Given) and not thing.public) + thing.name

    def choice(self, condition: str, chosen: str, otherwise: str) -> str:
        return f"{chosen} if {condition} else {otherwise}"

    def heading(self, word: str, condition: str) -> str:
        return f"{word} {condition}"

    def block(self, heading: str, lines: list[str]) -> list[str]:
        return [f"{heading}:", *self.indented(lines or ["pass"])]

    def otherwise(self, first: list[str], rest: list[str], *, chained: bool) -> list[str]:
        return first + ([f"el{rest[0]}", *rest[1:]] if chained else self.block("else", rest))

    def loop(self, counter: str, start: str, stop: str, step: int) -> str:
        limits = [start, stop, str(step)] if step > 1 else [start, stop][start == "0" :]
        return f"for {counter} in range({', '.join(limits)})"

    def operation(self, operation: Operation) -> tuple[str, int]:
        if operation.name == "rounded":
            return f"{self.text(operation.operands[0], SUM)} + {ROUNDER} - {ROUNDER}", SUM
        text, binding = super().operation(operation)
        return text, AND if operation.name == "not" else binding


def paragraphs(*groups: Sequence[str]) -> list[str]:
    """The groups of lines that are not empty, with a blank line between."""
    return [line for group in groups if group for line in ("", *group)][1:]


def _is_private(thing: Any) -> bool:
    return not getattr(thing, "public", False)
