"""One header that is both C99 and C++. The class is a struct, whose name begins every other name.

Nothing is allocated, so an array that grows has a fixed room. There are no exceptions, so a
function that refuses sets the struct's `error`, and gives zeros.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from lapcraft.compiler.printers.language import (
    AND,
    ATOM,
    OR,
    WIDTH,
    Language,
    paragraphs,
    stepping,
)
from lapcraft.compiler.printers.wrapping import wrapped
from lapcraft.compiler.translate.arithmetic import converted
from lapcraft.compiler.translate.program import (
    Array,
    Call,
    ConstantTable,
    Element,
    Function,
    Given,
    Known,
    Local,
    Member,
    Number,
    Operation,
    Resize,
    Return,
    Statement,
    Storage,
    Type,
)

_RESERVED = """alignas alignof and asm auto bitand bitor bool break case catch char class compl
concept const constexpr continue decltype default delete do double else enum explicit export extern
false float for friend goto if inline int long mutable namespace new noexcept not nullptr operator
or private protected public register requires restrict return short signed sizeof static struct
switch template this throw true try typedef typeid typename union unsigned using virtual void
volatile while xor atan2 cos fabs floor memset rint sin sqrt tanh errno far linux near small unix
error init max min result scramble self single Controls Point EOF FILE INFINITY NAN NULL
PATH_ROOM RAY_COUNT"""
_TYPES = {"float": "double", "int": "int", "bool": "bool"}
_ROOM = 16384


class C(Language):
    INDENT, METHODS_ARE_INDENTED = "    ", False
    RESERVED = frozenset(_RESERVED.split())
    FUNCTIONS: ClassVar[Mapping[str, str]] = {
        **{name: f"{name}({{}})" for name in ("sqrt", "floor", "sin", "cos", "tanh")},
        **{name: f"@{name}({{}}, {{}})" for name in ("min", "max")},
        **{f"{name} int": f"(int)@{name}({{}}, {{}})" for name in ("min", "max")},
        "abs": "fabs({})",
        "abs int": "(int)fabs((double)({}))",
        "atan2": "atan2({}, {})",
        "int": "(int)({})",
        "float": "(double)({})",
        "unsigned": "(uint32_t)({})",
        "number": "{}",
        "single": "@single({})",
        ">>": "(int)((uint32_t)({}) >> {})",
        "first": "{}.x",
        "second": "{}.y",
        "clamp": "@min(@max({}, {}), {})",
        "rounded": "rint({})",
        "scramble": "@scramble({})",
    }
    """An @ stands for the struct's name and an underscore."""
    HELPERS: ClassVar[Mapping[str, str]] = {
        "single": """
            // Without `volatile`, some optimisers leave the rounding out.
            static inline double @single(double x) {
                volatile float nearest = (float)x;
                return nearest;
            }""",
        "scramble": """
            static inline int @scramble(int seed) {
                uint32_t x = (uint32_t)seed;
                x = (x ^ (x >> 16)) * 0x85EBCA6Bu;
                x = (x ^ (x >> 13)) * 0xC2B2AE35u;
                return (int)(x ^ (x >> 16));
            }""",
    }
    _class = "Driver"

    def file(self, name: str, header: Sequence[str]) -> str:
        """The guard has a hash, so that two drivers with one name clash, and neither is lost."""
        self._class, program = name, self.program
        functions, fields = self.functions(), [self._field(each) for each in program.members]
        error = "// NULL until a call is refused, and then the reason.", "const char *error;"
        constants = [
            f"static const {_TYPES[each.type]} {self.reference(each)} = {self.constant(each)};"
            for each in program.constants
        ]
        code = paragraphs(
            [f"#include <{each}.h>" for each in ("math", "stdbool", "stdint", "string")],
            self.facts(),
            self._room() if self._growing() else [],
            self._struct(name, [line for lines in (error, *fields) for line in lines]),
            *self._other_structs(),
            constants,
            *map(self._table, program.tables),
            [
                f"static inline double {name}_{word}(double a, double b) {{ return {body}; }}"
                for word, body in (("min", "a < b ? a : b"), ("max", "a > b ? a : b"))
            ],
            *([line.replace("@", f"{name}_") for line in each] for each in self.helpers()),
            [
                part
                for each in program.functions
                for part in wrapped(f"{self.signature(each)};", WIDTH, self.INDENT)
            ],
            self._init(),
            *functions,
        )
        guard = f"LAPCRAFT_{hashlib.sha256(''.join(code).encode()).hexdigest()[:16].upper()}"
        guarded = [f"#ifndef {guard}", f"#define {guard}"], code, ["#endif"]
        return "\n".join(paragraphs(self.comment_lines(header), *guarded)) + "\n"

    def _growing(self) -> list[Storage]:
        members = self.program.members
        return [each for each in members if isinstance(each, Storage) and each.size is None]

    def _room(self) -> list[str]:
        room = f"{self._class}_PATH_ROOM"
        about = self.comment("How many numbers each of a path's arrays can hold.")
        return [*about, f"#ifndef {room}", f"#define {room} {_ROOM}", "#endif"]

    def _struct(self, name: str, fields: list[str]) -> list[str]:
        return [f"typedef struct {name} {{", *self.indented(fields), f"}} {name};"]

    def _field(self, member: Member | Storage) -> list[str]:
        lines, name = self.comment(member.about), self.name(member)
        if isinstance(member, Member):
            return [*lines, f"{_TYPES[member.type]} {name};"]
        size = f"{self._class}_PATH_ROOM" if member.size is None else max(member.size, 1)
        count = [f"int {name}_count;"] * (member.size is None)
        return [*lines, f"{_TYPES[member.type]} {name}[{size}];", *count]

    def _other_structs(self) -> list[list[str]]:
        structs = {f"{self._class}_Point": ["double x;", "double y;"]}
        for each in self.program.functions:
            if len(each.returns) > 1:
                fields = zip(each.returns, _fields_of(each), strict=True)
                structs[self._returns(each)] = [f"{_TYPES[kind]} {key};" for kind, key in fields]
        return [self._struct(*each) for each in structs.items()]

    def _init(self) -> list[str]:
        settings = [
            f"{self.reference(each)} = {self.text(converted(Known(each.initial), each.type))};"
            for each in self.program.members
            if isinstance(each, Member) and each.initial
        ]
        heading = f"static inline void {self._class}_init({self._class} *self)"
        return [
            *self.comment("Call this once, before anything else."),
            *self.block(heading, ["memset(self, 0, sizeof *self);", *settings]),
        ]

    def _table(self, table: ConstantTable) -> list[str]:
        floats = table.type == "float"
        heading = f"static const {'float' if floats else 'int'} {self.reference(table)}[] = {{"
        return [heading, *self.indented(self.rows(table, "f" * floats) or ["0"]), "};"]

    def facts(self, suffix: str = "") -> list[str]:
        """An array does not know its length, and cannot be empty."""
        rays = [len(np.atleast_1d(f.value)) for f in self.program.facts if f.name == "ray_angles"]
        return super().facts() + [f"#define {self._class}_RAY_COUNT {count}" for count in rays]

    def fact(self, name: str, kind: Type, value: str | list[str]) -> list[str]:
        if isinstance(value, str):
            return [f"#define {self._class}_{name} {value}"]
        heading = f"static const {_TYPES[kind]} {self._class}_{name}[] = {{"
        return [heading, *self.indented(value or ["0"]), "};"]

    def making(self, name: str, file: str) -> list[str]:
        self._class = name
        return [f"#include {json.dumps(file)}", f"static {name} driver;", f"{name}_init(&driver);"]

    def calling(self, function: Function) -> list[str]:
        passed = [
            "&driver",
            *(name for each in function.parameters for name in self._names_of(each)),
        ]
        taken = "controls" if len(function.results) > 1 else function.results[0]
        return [
            f"{self._returns(function)} {taken} = {self.reference(function)}({', '.join(passed)});"
        ]

    def conventions(self, name: str) -> str:
        return (
            f"Each function and constant begins with {name}_. A function takes the driver's "
            "address first, and an array's length after the array. A mistaken call gives zeros, "
            "and sets the driver's error."
        )

    def comment_lines(self, lines: Sequence[str]) -> list[str]:
        """Two question marks may begin a trigraph, which can stand for a backslash."""
        return super().comment_lines([re.sub(r"\?(?=\?)", "? ", line) for line in lines])

    def number(self, value: Number, *, single: bool = False) -> str:
        return super().number(value, single=single).replace("inf", "INFINITY")

    def constant(self, constant: Known) -> str:
        is_single = constant.single and np.isfinite(constant.value)
        return self.number(constant.value, single=constant.single) + "f" * bool(is_single)

    def template(self, *keys: str) -> str:
        return super().template(*keys).replace("@", f"{self._class}_")

    def refusal(self, quoted: str) -> list[str]:
        zeros = tuple(converted(Known(0), kind) for kind in self.writing.returns)
        return [f"self->error = {quoted}", *self._simple(Return(zeros))]

    def spelling(self, thing: Function | Member | Array | Known | Local) -> str:
        if isinstance(thing, Known | ConstantTable):
            return thing.name.upper()
        return "_" * (isinstance(thing, Member | Storage) and not thing.public) + thing.name

    def reference(self, thing: Any) -> str:
        if isinstance(thing, Local | Given):
            return self.name(thing)
        owner = "self->" if isinstance(thing, Member | Storage) else f"{self._class}_"
        return owner + self.name(thing)

    def _names_of(self, parameter: Local | Given) -> list[str]:
        name = self.name(parameter)
        return [name, f"{name}_count"] if isinstance(parameter, Given) else [name]

    def _returns(self, function: Function) -> str:
        if len(function.returns) < 2:
            return _TYPES[function.returns[0]] if function.returns else "void"
        return f"{self._class}_{'Controls' if function.results else f'Of_{self.name(function)}'}"

    def signature(self, function: Function) -> str:
        parameters = [f"{self._class} *self"]
        for each in function.parameters:
            if isinstance(each, Local):
                parameters.append(f"{_TYPES[each.type]} {self.name(each)}")
            else:
                item = f"{self._class}_Point" if each.pairs else "double"
                parameters += [f"const {item} *{self.name(each)}", f"int {self.length(each)}"]
        called = f"{self.reference(function)}({', '.join(parameters)})"
        return f"static inline {self._returns(function)} {called}"

    def body(self, function: Function) -> list[str]:
        """What is not used is cast to void, or a compiler would warn of it."""
        lines = super().body(function)
        words = set(re.findall(r'(?<![.\w])\w+|".*"', "\n".join(lines)))
        names = ["self", *(name for each in function.parameters for name in self._names_of(each))]
        unused = [name for name in names if name not in words]
        result = [f"{self._returns(function)} result;"] * (len(function.returns) > 1)
        return [*(f"(void){name};" for name in unused), *result, *lines]

    def declaration(self, name: str, kind: Type | None, *, fixed: bool = True) -> str:
        return f"{'const ' * fixed}{_TYPES[kind or 'float']} {name}"

    def unpacked(self, results: Sequence[Local], call: Call) -> Iterator[str]:
        self._results += 1
        several = f"result{self._results}"
        yield f"const {self._returns(call.function)} {several} = {self.text(call)}"
        for result, field in zip(results, _fields_of(call.function), strict=True):
            if self.is_used(result):
                yield f"{self.declared(result, call)} = {several}.{field}"

    def _simple(self, statement: Statement) -> Iterator[str]:
        if isinstance(statement, Return) and len(statement.values) > 1:
            for field, value in zip(_fields_of(self.writing), statement.values, strict=True):
                yield f"result.{field} = {self.text(value)}"
            yield "return result"
        else:
            yield from super()._simple(statement)

    def _statement(self, statement: Statement) -> list[str]:
        """If there is no room, every array that grows is left empty."""
        if not isinstance(statement, Resize):
            return super()._statement(statement)
        count, room = self.length(statement.array), f"{self._class}_PATH_ROOM"
        refusal = [f"{self.length(each)} = 0" for each in self._growing()]
        refusal += self.refusal(json.dumps(f"Define a larger {room}."))
        return [
            *super()._statement(statement),
            f"{count} = {self.text(statement.size)};",
            *self.block(f"if ({count} > {room})", [f"{line};" for line in refusal]),
        ]

    def resize(self, array: Storage, size: str) -> str:
        return f"memset({self.reference(array)}, 0, sizeof {self.reference(array)})"

    def loop(self, counter: str, start: str, stop: str, step: int) -> str:
        return f"for (int {counter} = {start}; {counter} < {stop}; {stepping(counter, step)})"

    def length(self, array: Array) -> str:
        return f"{self.reference(array)}_count"

    def _expression(self, value: Any) -> tuple[str, int]:
        match value:
            case Call(function=function, operands=operands):
                passed = (
                    self._names_of(each) if isinstance(each, Given) else [self.text(each)]
                    for each in operands
                )
                listed = ", ".join(["self", *(text for texts in passed for text in texts)])
                return f"{self.reference(function)}({listed})", ATOM
            case Element(array=ConstantTable(type="float")):
                return f"(double){super()._expression(value)[0]}", ATOM
            case Operation(name="or", operands=operands):  # Compilers ask for these brackets.
                bindings = (OR if getattr(e, "name", "") == "or" else AND + 1 for e in operands)
                return " || ".join(map(self.text, operands, bindings)), OR
        return super()._expression(value)


def _fields_of(function: Function) -> Sequence[str]:
    return function.results or [f"item{number}" for number in range(len(function.returns))]
