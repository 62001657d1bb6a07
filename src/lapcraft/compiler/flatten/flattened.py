"""A program with its calls and short loops written out, and all that is constant worked out."""

from dataclasses import replace
from typing import Any

from lapcraft.compiler.flatten.inlining import Inliner
from lapcraft.compiler.flatten.moving import pruned, put_off
from lapcraft.compiler.translate.program import (
    Assign,
    Call,
    Element,
    For,
    Function,
    If,
    Known,
    Length,
    Local,
    Member,
    Operation,
    Perform,
    Program,
    Resize,
    Return,
    Storage,
    parts_of,
    statements_in,
)
from lapcraft.compiler.translate.tidy import program_of


def flattened(program: Program) -> Program:
    """It gives the same numbers. The original's functions are used up."""
    functions = [each for each in program.functions if each.public]
    bodies: dict[Function, Any] = {}
    indexed: set[Any] = set()
    for function in functions:  # It grows as callees are found.
        bodies[function] = pruned(Inliner(function).block, set())
        for part in parts_of(bodies[function]):
            if isinstance(part, Call) and part.function not in functions:
                functions.append(part.function)
            elif isinstance(part, Element | Length | Resize):
                indexed |= set() if isinstance(getattr(part, "index", 0), Known) else {part.array}
    for function, body in bodies.items():
        _rewrite(body, {}, indexed)
        written_out: dict[Local, Any] = {}
        function.body = put_off(body, written_out)
        _rewrite(function.body, written_out, indexed)
    return replace(program_of(functions), facts=program.facts)


def _rewrite(block: Any, written_out: dict[Local, Any], indexed: set[Any]) -> None:
    """A private array that is not `indexed` by a variable becomes a member for each item."""

    def new(value: Any) -> Any:
        match value:
            case Local() if value in written_out:
                return new(written_out[value])
            case Operation():
                return Operation(value.name, tuple(map(new, value.operands)), value.type)
            case Call():
                return Call(value.function, tuple(map(new, value.operands)))
            case Element(array=Storage(public=False) as array, index=Known() as index) if (
                array not in indexed
            ):
                return Member(f"{array.name}_{index.value}", array.type)
            case Element():
                return Element(value.array, new(value.index))
        return value

    for each in statements_in(block):
        match each:
            case Assign():
                each.place, each.value = new(each.place), new(each.value)
            case Perform():
                each.call = new(each.call)
            case If():
                each.condition = new(each.condition)
            case For():
                each.start, each.stop = new(each.start), new(each.stop)
            case Resize():
                each.size = new(each.size)
            case Return():
                each.values = tuple(map(new, each.values))
