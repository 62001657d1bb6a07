"""Prints a program as the source of a CUDA kernel, in the Python that Numba compiles.

Every float is a float32. A thread's members lie in two local arrays, at places that are constant,
so the compiler keeps them in registers once it has inlined the functions.

The caller's arrays are read through bare pointers. Indexing an array allows for a stride and for a
negative index, so each place in it would need an address of its own, held in two registers.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lapcraft.compiler.translate.arithmetic import within
from lapcraft.compiler.translate.program import (
    Assign,
    Call,
    ConstantTable,
    Element,
    Expression,
    For,
    Function,
    If,
    Jump,
    Known,
    Local,
    Member,
    Operation,
    Perform,
    Program,
    Return,
    Statement,
    Storage,
    Type,
    While,
    parts_of,
)
from lapcraft.compiler.translate.values import Strided, Untranslatable

KERNEL = "roll_out"
_TYPES = {"float": "float32", "int": "int32"}
_OPERATIONS = {
    "?": "({1} if {0} else {2})",
    "neg": "(-{})",
    "not": "(not {})",
    "abs": "abs({})",
    "min": "min({1}, {0})",  # As in `compiled.lanes`, a NaN gives way to the bound that follows it.
    "max": "max({1}, {0})",
    "clamp": "min({2}, max({1}, {0}))",
    "float": "float32({})",
    "int": "int64({})",
    "sqrt": "float32(math.sqrt({}))",
    "floor": "float32(math.floor({}))",
    "rounded": "float32(round({}))",
    "scramble": "scramble({})",
    "unsigned": "({} & 4294967295)",
}
_INFIX = {"and", "or", "<", "<=", ">", ">=", "==", "!=", ">>", "<<", *"+-*/%&|^"}
# Numba's own inlining is far slower than NVVM's, which comes after it. A hash is never negative.
_PREAMBLE = """\
import math
from numpy import float32, int32, int64, uint64

device = cuda.jit(device=True, inline=lambda *_: False)

@device
def scramble(key):
    x = uint64(int64(key) & 0xFFFFFFFF)
    x = ((x ^ (x >> uint64(16))) * uint64(0x85EBCA6B)) & uint64(0xFFFFFFFF)
    x = ((x ^ (x >> uint64(13))) * uint64(0xC2B2AE35)) & uint64(0xFFFFFFFF)
    return int64(x ^ (x >> uint64(16)))
"""


class KernelSource(NamedTuple):
    text: str
    """It needs the globals `cuda`, and `float_pointer` and `int_pointer` from arrays to pointers.
    It defines `KERNEL`, which has yet to be compiled."""
    arguments: list[Storage]


def source_of(
    program: Program, threads: Expression, in_memory: Mapping[str, Strided]
) -> KernelSource:
    """Each of so many threads runs the program's first function, which is given its number.

    The members that are named `in_memory` lie there and take no register. They do not start at 0.
    """
    return _Printer(program, in_memory).source(threads)


class _Printer:
    def __init__(self, program: Program, in_memory: Mapping[str, Strided]) -> None:
        self._program, self._in_memory = program, in_memory
        self._places: dict[Member, Element] = {}
        kinds: tuple[Type, ...] = ("float", "int")
        for kind in kinds:
            members = [m for m in program.members if isinstance(m, Member) and m.type == kind]
            flat = Storage(f"own_{kind}s", len(members), type=kind)
            self._places |= {member: Element(flat, Known(at)) for at, member in enumerate(members)}
        for member in self._places:
            if member.name in in_memory:
                self._places[member] = within(in_memory[member.name])
        self._floats: dict[str, str] = {}
        """The name of each constant, since a literal would be a float64."""
        self._needs: dict[Function, list[Storage]] = {}
        parts = parts_of([function.body for function in program.functions])
        self._calls = Counter(part.function for part in parts if isinstance(part, Call))
        self._spliced: list[Function] = []
        self._scope = 0
        """Tells a spliced function's variables from its caller's."""

    def source(self, threads: Expression) -> KernelSource:
        first, *others = self._program.functions
        arrays, run = self._arrays(first), self._listed(first.parameters)
        arguments = [array for array in arrays if array.size is None]
        lines = [f"{each.name} = {each.type}_pointer({each.name}_array)" for each in arguments]
        lines += [f"{run} = cuda.grid(1)", f"if {run} >= {self._text(threads)}:", "    return"]
        for array in arrays:
            if array.size is not None:
                name, kind = self._text(array), _TYPES[array.type]
                lines += [
                    f"{name} = cuda.local.array({max(array.size, 1)}, {kind})",
                    f"for at in range({array.size}):",
                    f"    {name}[at] = {kind}(0)",
                ]
        lines += self._lines(first.body)
        passed = ", ".join(f"{each.name}_array" for each in arguments)
        kernel = _block(f"def {KERNEL}({passed})", lines)
        # A function comes after its only caller, so by then it is known whether it was spliced.
        functions = ["\n".join(self._function(f)) for f in others if f not in self._spliced]
        floats = "\n".join(f"{name} = float32('{text}')" for text, name in self._floats.items())
        parts = _PREAMBLE, floats, *functions, "\n".join(kernel)
        return KernelSource("\n\n".join(parts) + "\n", arguments)

    def _arrays(self, function: Function) -> list[Storage]:
        """Those that it, or anything that it calls, uses. They are its first arguments."""
        if function not in self._needs:
            found = set(self._arrays_in(function.body))
            self._needs[function] = sorted(found, key=lambda array: array.name)
        return self._needs[function]

    def _arrays_in(self, node: Any) -> Iterator[Storage]:
        for part in parts_of(node):
            if isinstance(part, Call):
                yield from self._arrays(part.function)
            elif isinstance(part, Member):
                yield from self._arrays_in(self._places[part])
            elif isinstance(part, Storage) and part.name in self._in_memory:
                yield from self._arrays_in(within(self._in_memory[part.name]))
            elif isinstance(part, Storage):
                yield part

    def _function(self, function: Function) -> list[str]:
        parameters = self._listed([*self._arrays(function), *function.parameters])
        whole = _block(f"def do_{function.name}({parameters})", self._lines(function.body))
        return ["@device", *whole]

    def _lines(self, block: list[Statement]) -> list[str]:
        return [line for statement in block for line in self._statement(statement)]

    def _statement(self, statement: Statement) -> Iterator[str]:
        text = self._text
        match statement:
            case Assign(place=place, value=Call() as call) if self._splices(call.function):
                yield from self._splice(call, (place,))
            case Perform(call=call, results=results) if self._splices(call.function):
                yield from self._splice(call, results)
            case Assign(place=place, value=value):
                yield f"{text(place)} = {text(value)}"
            case Perform(call=call, results=results):
                yield f"{self._listed(results)} = {text(call)}" if results else text(call)
            case If(condition=condition, body=body, otherwise=otherwise):
                yield from _block(f"if {text(condition)}", self._lines(body))
                yield from _block("else", self._lines(otherwise)) if otherwise else ()
            case While(condition=condition, body=body):
                yield from _block(f"while {text(condition)}", self._lines(body))
            case For(counter=counter, start=start, stop=stop, body=body, step=step):
                heading = f"for {text(counter)} in range({text(start)}, {text(stop)}, {step})"
                yield from _block(heading, self._lines(body))
            case Jump(word=word):
                yield word
            case Return(values=values):
                yield f"return {self._listed(values)}".rstrip()
            case _:
                raise Untranslatable(f"a kernel cannot have {statement}")

    def _splices(self, function: Function) -> bool:
        """Whether it is written out where it is called. The compiler goes through each function
        again for every caller above it, so those that mostly call others are best left out.
        """
        returns = [part for part in parts_of(function.body) if isinstance(part, Return)]
        ends_once = not returns or (len(returns) == 1 and returns[0] is function.body[-1])
        calls = any(isinstance(part, Call) for part in parts_of(function.body))
        return self._calls[function] == 1 and ends_once and calls

    def _splice(self, call: Call, results: tuple[Any, ...]) -> list[str]:
        function, outer = call.function, self._scope
        given, places = list(map(self._text, call.operands)), self._listed(results)
        self._spliced.append(function)
        self._scope = len(self._spliced)
        pairs = zip(function.parameters, given, strict=True)
        lines = [f"{self._text(parameter)} = {text}" for parameter, text in pairs]
        for statement in function.body:
            if not isinstance(statement, Return):
                lines += self._statement(statement)
            elif places:
                lines.append(f"{places} = {self._listed(statement.values)}")
        self._scope = outer
        return lines

    def _listed(self, values: Any) -> str:
        return ", ".join(map(self._text, values))

    def _text(self, value: Any) -> str:
        match value:
            case Known(value=float() as number):
                return self._floats.setdefault(repr(number), f"F{len(self._floats)}")
            case Known(value=number):
                return f"({number})" if number < 0 else str(number)
            case Local(name=name):
                return f"{name}__{self._scope}"
            case Storage(name=name):
                return name
            case Member():
                return self._text(self._places[value])
            case Element(array=ConstantTable(values=values), index=index):  # Only short ones.
                *others, last = (self._text(Known(each)) for each in values.tolist())
                at = self._text(index)
                choices = (f"{each} if {at} == {place} else " for place, each in enumerate(others))
                return f"({''.join(choices)}{last})"
            case Element(array=array, index=index) if array.name in self._in_memory:
                return self._text(within(self._in_memory[array.name], index))
            case Element(array=array, index=index):
                return f"{self._text(array)}[{self._text(index)}]"
            case Call(function=function, operands=operands):
                return f"do_{function.name}({self._listed([*self._arrays(function), *operands])})"
            case Operation(name=name, operands=operands) if name in _OPERATIONS:
                return _OPERATIONS[name].format(*map(self._text, operands))
            case Operation(name=name, operands=(a, b)) if name in _INFIX:
                return f"({self._text(a)} {name} {self._text(b)})"
        raise Untranslatable(f"a kernel cannot have {value}")


def _block(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *(f"    {line}" for line in lines or ["pass"])]
