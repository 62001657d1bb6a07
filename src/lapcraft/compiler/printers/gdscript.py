"""A GDScript class, in the syntax that Godot 3 and 4 share.

Godot 3 stops at a division by zero, and reads a decimal only nearly. So a doubtful divisor has a
tiny number added, and float32s are rounded after they are read. Godot 4 is quickest with typed
variables, and with typed functions such as `minf`, which the file defines for Godot 3.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from lapcraft.compiler.printers.language import PRODUCT, SUM, Indented, paragraphs
from lapcraft.compiler.translate.arithmetic import converted, worked
from lapcraft.compiler.translate.bounds import is_never_zero
from lapcraft.compiler.translate.program import (
    Array,
    ConstantTable,
    Function,
    Known,
    Local,
    Member,
    Operation,
    Return,
    Storage,
    Type,
)

_RESERVED = """and as assert await bool break breakpoint class class_name const continue elif else
enum export extends false float for func if in int is master mastersync match namespace not null
onready or pass preload puppet puppetsync remote remotesync return self setget signal slave static
super sync tool trait true var void when while yield PI TAU INF NAN OK KEY LEFT abs acos asin atan
atan2 ceil char clamp convert cos cosh decimals ease exp floor fmod hash len lerp load log max min
ord posmod pow print randf randi range round seed sign sin sinh smoothstep snapped sqrt stepify str
tan tanh typeof wrap call connect free get notification reference script set tr _get _init
_notification _set _to_string _number _scramble _single _singles _zeros absf maxf minf TINY"""


class GDScript(Indented):
    INDENT, METHODS_ARE_INDENTED = "\t", False
    RESERVED = frozenset(_RESERVED.split())
    FUNCTIONS: ClassVar[Mapping[str, str]] = {
        **{name: f"{name}({{}})" for name in ("abs", "sqrt", "sin", "cos", "tanh", "int", "float")},
        **{name: f"{name}({{}}, {{}})" for name in ("min", "max", "atan2")},
        **{name: f"_{name}({{}})" for name in ("single", "singles", "zeros", "scramble")},
        "abs float": "absf({})",
        "min float": "minf({}, {})",
        "max float": "maxf({}, {})",
        "floor": "floor({})",
        "unsigned": "(({}) & 0xFFFFFFFF)",
        "number": "_number({})",
        "first": "{}[0]",
        "second": "{}[1]",
        "tiny": "TINY",
    }
    HELPERS: ClassVar[Mapping[str, str]] = {
        "abs float": """
            # For Godot 3. Godot 4 calls its own.
            func absf(x: float) -> float:
            \treturn abs(x)""",
        "min float": """
            # For Godot 3. Godot 4 calls its own.
            func minf(a: float, b: float) -> float:
            \treturn a if a < b else b""",
        "max float": """
            # For Godot 3. Godot 4 calls its own.
            func maxf(a: float, b: float) -> float:
            \treturn a if a > b else b""",
        "number": """
            func _number(x) -> float:
            \treturn NAN if x == null else float(x)""",
        "tiny": """
            # It changes no divisor but 0.
            const TINY = 1e-200""",
        "scramble": """
            func _scramble(x):
            \tx &= 0xFFFFFFFF
            \tx = ((x ^ (x >> 16)) * -0x7A143595) & 0xFFFFFFFF
            \tx = ((x ^ (x >> 13)) * -0x3D4D51CB) & 0xFFFFFFFF
            \treturn x ^ (x >> 16)""",
        "single": """
            # The nearest 32-bit float. A colour holds those in every build of Godot.
            func _single(x: float) -> float:
            \treturn Color(x, 0.0, 0.0).r""",
        "singles": """
            func _singles(values):
            \tfor at in range(values.size()):
            \t\tvalues[at] = Color(values[at], 0.0, 0.0).r
            \treturn values""",
        "zeros": """
            func _zeros(size):
            \tvar values = []
            \tfor _at in range(size):
            \t\tvalues.append(0.0)
            \treturn values""",
    }

    def file(self, name: str, header: Sequence[str]) -> str:
        """The script is its own class, which takes the name that it is loaded under."""
        program = self.program
        members = [line for member in program.members for line in self._member(member)]
        constants = [self._constant(each) for each in program.constants]
        functions, tables = self.functions(), [self._table(each) for each in program.tables]
        parts = self.facts(), members, *functions, *self.helpers(), constants, *tables
        return "\n".join(paragraphs(self.comment_lines(header), *parts)) + "\n"

    def _constant(self, constant: Known) -> str:
        value = self.constant(constant)
        return f"{'var' if '(' in value else 'const'} {self.name(constant)} = {value}"

    def _member(self, member: Member | Storage) -> list[str]:
        if isinstance(member, Storage):
            value = self.template("zeros").format(member.size or 0)
        else:
            value = self.text(converted(Known(member.initial), member.type))
        kind = "Array" if isinstance(member, Storage) else member.type
        typed = f": {kind}" * (not member.public)  # A game may set a public one to null.
        return [*self.comment(member.about), f"var {self.name(member)}{typed} = {value}"]

    def _table(self, table: ConstantTable) -> list[str]:
        floats = table.type == "float"
        before, after = self.template("singles").split("{}") if floats else ("", "")
        heading = f"{'var' if floats else 'const'} {self.name(table)}: Array = {before}["
        return [heading, *self.indented(self.rows(table)), f"]{after}"]

    def fact(self, name: str, kind: Type, value: str | list[str]) -> list[str]:
        if isinstance(value, str):
            return [f"const {name} = {value}"]
        return [f"const {name} = [", *self.indented(value), "]"]

    def making(self, name: str, file: str) -> list[str]:
        return [f"var driver = load({json.dumps(f'res://{file}')}).new()"]

    def receiving(self, names: Sequence[str], call: str) -> list[str]:
        if len(names) == 1:
            return super().receiving(names, call)
        each = (f"var {name} = controls[{at}]" for at, name in enumerate(names))
        return [f"var controls = {call}", *each]

    def refusal(self, quoted: str) -> list[str]:
        """It has no exceptions, so the function gives zeros."""
        zeros = tuple(converted(Known(0), kind) for kind in self.writing.returns)
        return [f"push_error({quoted})", *self.lines([Return(zeros)])]

    def signature(self, function: Function) -> str:
        return f"func {self.name(function)}({self.parameters(function, ' = []')})"

    def declaration(self, name: str, kind: Type | None, *, fixed: bool = True) -> str:
        return f"var {name}: {kind}" if kind else f"var {name}"

    def declared(self, variable: Local, value: Any) -> str:
        """A copy of what the game passed has no type, since that may be null."""
        source = getattr(value, "array", value)
        is_given = source in self.writing.parameters or getattr(source, "public", False)
        return self.declaration(self.name(variable), None if is_given else variable.type)

    def length(self, array: Array) -> str:
        return f"{self.reference(array)}.size()"

    def resize(self, array: Storage, size: str) -> str:
        return f"{self.reference(array)} = {self.template('zeros').format(size)}"

    def operation(self, operation: Operation) -> tuple[str, int]:
        name, (first, *rest) = operation.name, operation.operands
        if name == "/" and not is_never_zero(rest[0]):
            divisor = f"{self.text(rest[0], SUM)} + {self.template('tiny')}"
            return f"{self.text(first, PRODUCT)} / ({divisor})", PRODUCT
        if name == "clamp":  # Godot's own lets a NaN through.
            return self._expression(worked("min", worked("max", first, rest[0]), rest[1]))
        return super().operation(operation)
