"""A module whose value is the class, in the Lua that 5.1, LuaJIT and 5.4 share.

A function may have only 200 locals, 60 upvalues and so many constants. So constants lie in one
table, and long tables are read from text. Lua 5.1 has no bit operations and no `continue`. The
class's own arrays count from 0, and those that a game sees count from 1.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, ClassVar

from lapcraft.compiler.printers.language import AND, ATOM, OR, ROUNDER, Language, paragraphs
from lapcraft.compiler.translate.arithmetic import converted, joined, negated, worked
from lapcraft.compiler.translate.program import (
    Array,
    Call,
    ConstantTable,
    Element,
    For,
    Function,
    Given,
    If,
    Jump,
    Known,
    Local,
    Member,
    Number,
    Operation,
    Return,
    Statement,
    Storage,
    Type,
    While,
)
from lapcraft.io.errors import InputError

_MATHS = "abs", "cos", "floor", "max", "min", "sin", "sqrt"
_RESERVED = """and break do else elseif end false for function goto if in local nil not or repeat
return then true until while atan2 both clamp either error jit leaves math new numbers scramble self
single tanh times trunc zeros K NAN"""
_MOST_PARAMETERS, _MOST_TO_TRACE = 150, 30
_NO_TRACING = [
    "-- LuaJIT fails to compile calls as wide as these, and is quicker if it does not try.",
    "if jit then jit.off(true, true) end",
]
_BITS = """
    -- The bits that two 32-bit numbers both have, and those that only one has.
    local function both(a, b)
      local shared, bit = 0, 1
      a, b = a % 2^32, b % 2^32
      while a > 0 and b > 0 do
        local low_a, low_b = a % 2, b % 2
        shared, bit = shared + bit * low_a * low_b, 2 * bit
        a, b = (a - low_a) / 2, (b - low_b) / 2
      end
      return shared
    end

    local function either(a, b)
      return a % 2^32 + b % 2^32 - 2 * both(a, b)
    end

    local function times(a, b)
      return (a % 2^16 * b + floor(a / 2^16) * 1.0 * b % 2^16 * 2^16) % 2^32
    end

    local function scramble(x)
      x = x % 2^32
      x = times(either(x, floor(x / 2^16)), 2246822507.0)
      x = times(either(x, floor(x / 2^13)), 3266489909.0)
      return either(x, floor(x / 2^16))
    end"""
_ALWAYS = """\
local atan2, NAN = math.atan2 or math.atan, 0.0 / 0.0

-- The nearest 32-bit float, by Veltkamp's splitting.
local function single(x)
  local scaled = x * (2^29 + 1)
  return abs(x) < 1e39 and scaled - (scaled - x) or x
end

local function numbers(text, rounding)
  local values, at = {}, 0
  for word in text:gmatch("[^%s,]+") do
    values[at], at = rounding(tonumber(word)), at + 1
  end
  return values
end

local function zeros(size)
  local values = {size = size}
  for at = 0, size - 1 do values[at] = 0.0 end
  return values
end"""


class Lua(Language):
    INDENT, COMMENT, END, METHODS_ARE_INDENTED = "  ", "--", "", False
    ADDS_IN_PLACE = False
    RESERVED = frozenset([*_RESERVED.split(), *_MATHS])
    WORDS: ClassVar[Mapping[str, str]] = {"not": "not ", "!=": "~="}
    FUNCTIONS: ClassVar[Mapping[str, str]] = {
        **{
            name: f"{name}({{}})"
            for name in ("abs", "sqrt", "sin", "cos", "tanh", "single", "scramble")
        },
        **{name: f"{name}({{}}, {{}})" for name in ("min", "max", "atan2")},
        "floor": "(floor({}) + 0.0)",
        "int": "trunc({})",
        "float": "{}",
        "rounded": f"(({{}}) + {ROUNDER} - {ROUNDER})",
        "unsigned": "(({}) % 2^32)",
        "number": "({} or NAN)",
        "first": "({0} and ({0}.x or {0}[1]))",
        "second": "({0} and ({0}.y or {0}[2]))",
        "clamp": "clamp({}, {}, {})",
        "&": "both({}, {})",
        "^": "either({}, {})",
        "|": "(either({0}, {1}) + both({0}, {1}))",
        ">>": "floor(({}) % 2^32 / 2^({}))",
        "<<": "(({}) * 2^({}))",
    }
    HELPERS: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("&", "^", "|", "scramble"), _BITS),
        "clamp": """
            local function clamp(x, low, high)
              return x > low and (x < high and x or high) or low
            end""",
        "int": """
            local function trunc(x)
              return x < 0 and -floor(-x) or floor(x)
            end""",
        "tanh": """
            local function tanh(x)
              return 1 - 2 / (math.exp(2 * x) + 1)
            end""",
    }
    _class = "Driver"
    _in_repeat = False
    """Whether the loop that is being written has its body in a `repeat`, to `continue` by."""

    def file(self, name: str, header: Sequence[str]) -> str:
        self._class, program = name, self.program
        functions = self.functions()
        members = [line for member in program.members for line in self._member(member)]
        made = [f"local self = setmetatable({{}}, {name})", *members, "return self"]
        lines = paragraphs(
            self.comment_lines(header),
            [f"local {name}, K = {{}}, {{}}", f"{name}.__index = {name}"],
            self.facts(),
            _NO_TRACING * any(len(f.parameters) > _MOST_TO_TRACE for f in program.functions),
            [f"local {each} = math.{each}" for each in _MATHS],
            _ALWAYS.split("\n"),
            *self.helpers(),
            self.block(f"function {name}.new()", made),
            *functions,
            [f"{self.reference(each)} = {self.constant(each)}" for each in program.constants],
            *map(self._table, program.tables),
            [f"return {name}"],
        )
        return "\n".join(lines) + "\n"

    def _member(self, member: Member | Storage) -> list[str]:
        if isinstance(member, Storage):
            return [*self.comment(member.about), self.resize(member, str(member.size or 0))]
        value = self.text(converted(Known(member.initial), member.type))
        return [*self.comment(member.about), f"{self.reference(member)} = {value}"]

    def _table(self, table: ConstantTable) -> list[str]:
        rows = self.indented(self.rows(replace(table, headings={})))
        rounding = "single" if table.type == "float" else "floor"
        return [f"{self.reference(table)} = numbers([[", *rows, f"]], {rounding})"]

    def fact(self, name: str, kind: Type, value: str | list[str]) -> list[str]:
        if isinstance(value, str):
            return [f"{self._class}.{name} = {value}"]
        return [f"{self._class}.{name} = {{", *self.indented(value), "}"]

    def making(self, name: str, file: str) -> list[str]:
        module = json.dumps(PurePath(file).stem, ensure_ascii=False)
        return [f"local {name} = require({module})", f"local driver = {name}.new()"]

    def calling(self, function: Function) -> list[str]:
        return [line.replace("driver.", "driver:") for line in super().calling(function)]

    def number(self, value: Number, *, single: bool = False) -> str:
        return super().number(value, single=single).replace("inf", "1e999")

    def refusal(self, quoted: str) -> list[str]:
        return [f"error({quoted}, 2)"]

    def spelling(self, thing: Function | Member | Array | Known | Local) -> str:
        if isinstance(thing, Known | ConstantTable):
            return thing.name.upper()
        return "_" * (not getattr(thing, "public", True)) + thing.name

    def reference(self, thing: Any) -> str:
        if isinstance(thing, Local | Given):
            return self.name(thing)
        if isinstance(thing, Known | ConstantTable):
            return f"K.{self.name(thing)}"
        return f"self{':' if isinstance(thing, Function) else '.'}{self.name(thing)}"

    def signature(self, function: Function) -> str:
        if len(function.parameters) > _MOST_PARAMETERS:
            raise InputError(
                f"This driver's decision needs {len(function.parameters)} arguments, and Lua has "
                f"room for {_MOST_PARAMETERS}. Give it fewer gauges, or choose another language."
            )
        return f"function {self._class}:{self.name(function)}({self.parameters(function, '')})"

    def declaration(self, name: str, kind: Type | None, *, fixed: bool = True) -> str:
        return f"local {name}"

    def several(self, values: Sequence[str]) -> str:
        return ", ".join(values)

    def unpacked(self, results: Sequence[Local], call: Call) -> Iterator[str]:
        names = [self.name(each) if self.is_used(each) else "_" for each in results]
        yield f"local {self.several(names)} = {self.text(call)}"

    def heading(self, word: str, condition: str) -> str:
        return f"{word} {condition} {'then' if word == 'if' else 'do'}"

    def block(self, heading: str, lines: list[str]) -> list[str]:
        return [heading, *self.indented(lines), "end"]

    def otherwise(self, first: list[str], rest: list[str], *, chained: bool) -> list[str]:
        return first[:-1] + ([f"else{rest[0]}", *rest[1:]] if chained else self.block("else", rest))

    def loop(self, counter: str, start: str, stop: str, step: int) -> str:
        return f"for {counter} = {start}, {stop} - 1{f', {step}' * (step > 1)} do"

    def lines(self, block: list[Statement]) -> list[str]:
        """Nothing may follow a jump."""
        ends = (at + 1 for at, each in enumerate(block) if isinstance(each, Return | Jump))
        return super().lines(block[: next(ends, None)])

    def _statement(self, statement: Statement) -> list[str]:
        if isinstance(statement, Jump):
            return ["leaves = true"] * (self._in_repeat and statement.word == "break") + ["break"]
        if not isinstance(statement, For | While):
            return super()._statement(statement)
        outer, jumps = self._in_repeat, _jumps_in(statement.body)
        self._in_repeat = "continue" in jumps
        heading, *body, end = super()._statement(statement)
        if self._in_repeat:
            body = ["repeat", *body, "until true"]
            if "break" in jumps:
                body = ["local leaves = false", *body, "if leaves then break end"]
            body = self.indented(body)
        self._in_repeat = outer
        return [heading, *body, end]

    def length(self, array: Array) -> str:
        if isinstance(array, Given):
            return f"#({self.name(array)} or {{}})" if array.pairs else f"#{self.name(array)}"
        return f"{self.reference(array)}.size"

    def resize(self, array: Storage, size: str) -> str:
        return f"{self.reference(array)} = zeros({size})"

    def _expression(self, value: Any) -> tuple[str, int]:
        match value:
            case Element(array=Given() as array, index=index):
                return f"{self.name(array)}[{self.text(worked('+', index, Known(1)))}]", ATOM
            case Operation(name="?", operands=(test, a, b), type="bool"):
                a, b = joined("and", test, a), joined("and", negated(test), b)
                return self._expression(joined("or", a, b))
            case Operation(name="?", operands=(test, a, b)):  # Every number counts as true.
                return f"{self.text(test, AND)} and {self.text(a, AND)} or {self.text(b, OR)}", OR
        return super()._expression(value)


def _jumps_in(block: list[Statement]) -> set[str]:
    """Leaving out those of inner loops."""
    own = {each.word for each in block if isinstance(each, Jump)}
    return own.union(*(_jumps_in(e.body + e.otherwise) for e in block if isinstance(e, If)))
