"""Makes translated functions into a program: nothing unused, and every variable declared."""

from collections import Counter
from typing import Any

from lapcraft.compiler.translate.arithmetic import converted
from lapcraft.compiler.translate.program import (
    Assign,
    Call,
    ConstantTable,
    For,
    Function,
    If,
    Known,
    Local,
    Member,
    Perform,
    Program,
    Statement,
    Storage,
    blocks_in,
    changes_state,
    parts_of,
)


def tidied(public: list[Function]) -> Program:
    functions = _reached(public)
    for function in functions:
        _join_branches(function.body)
        _name_results(function.body, _reads(function.body), function)
        _declare(function.body, {*function.parameters})
    return program_of(functions)


def program_of(functions: list[Function]) -> Program:
    """With the constants, tables and members that they use."""
    parts = [part for function in functions for part in parts_of(function.body)]

    def used(kind: Any) -> list[Any]:
        return list(dict.fromkeys(part for part in parts if isinstance(part, kind)))

    constants = [constant for constant in used(Known) if constant.name]
    members = sorted(used(Member | Storage), key=lambda member: not member.public)
    return Program(constants, used(ConstantTable), members, functions)


def drop_unread_members(public: list[Function]) -> None:
    """Private members that are only ever set are no longer set, nor is anything called to do so."""
    dropped = True
    while dropped:
        bodies = [function.body for function in _reached(public)]
        reads = _reads([statement for body in bodies for statement in body], Member)
        dropped = any([_drop_unused(body, reads, Member) for body in bodies])  # noqa: C419 (all run)


def _reached(public: list[Function]) -> list[Function]:
    """These and all that they call, once each has lost the variables that it never reads."""
    functions = list(public)
    for function in functions:  # It grows as callees are found.
        while _drop_unused(function.body, _reads(function.body)):
            pass
        for part in parts_of(function.body):
            if isinstance(part, Call) and part.function not in functions:
                functions.append(part.function)
    return functions


def _locals_in(node: Any) -> list[Local]:
    return [part for part in parts_of(node) if isinstance(part, Local)]


def _reads(block: list[Statement], kind: type = Local) -> Counter[Any]:
    """Leaving out those that only go to work out the same variable again."""
    reads = Counter(part for part in parts_of(block) if isinstance(part, kind))
    for part in parts_of(block):
        if isinstance(part, Assign) and isinstance(part.place, kind):
            reads[part.place] -= sum(each == part.place for each in parts_of(part))
    return reads


def _drop_unused(block: list[Statement], reads: Counter[Any], kind: type = Local) -> bool:
    dropped = False
    for statement in list(block):
        inner = blocks_in(statement)
        dropped |= any([_drop_unused(each, reads, kind) for each in inner])  # noqa: C419 (all run)
        match statement:
            case Assign(place=place, value=value) if isinstance(place, kind):
                needed = reads[place] or getattr(place, "public", False) or changes_state(value)
            case If() | For():
                needed = any(inner) or changes_state(statement)
            case Perform(call=call, results=()):
                needed = bool(call.function.body) or changes_state(call)
            case _:
                needed = True
        if not needed:
            block[:] = [each for each in block if each is not statement]
            dropped = True
    return dropped


def _join_branches(block: list[Statement]) -> None:
    """Masked stores become a branch each. Those in a row that test one variable become one."""
    for at in reversed(range(len(block))):
        match block[at : at + 2]:
            case [If(condition=Local() as test, otherwise=[]) as first, If(otherwise=[]) as then]:
                places = [part.place for part in parts_of(first) if isinstance(part, Assign)]
                if then.condition == test and test not in places:
                    first.body += then.body
                    del block[at + 1]
    for statement in block:
        for inner in blocks_in(statement):
            _join_branches(inner)


def _name_results(block: list[Statement], reads: Counter[Local], function: Function) -> None:
    """A result that is only copied to a new variable becomes that variable."""
    for at, statement in enumerate(block):
        for inner in blocks_in(statement):
            _name_results(inner, reads, function)
        if not isinstance(statement, Perform):
            continue
        for number, result in enumerate(statement.results):
            match block[at + 1 : at + 2]:
                case [Assign(place=Local() as place, value=value)] if (
                    value == result
                    and reads[result] == 2
                    and place not in function.parameters
                    and _locals_in(block[at + 1 :]).count(place)
                    == _locals_in(function.body).count(place)
                ):
                    results = statement.results
                    statement.results = (*results[:number], place, *results[number + 1 :])
                    del block[at + 1]


def _declare(block: list[Statement], declared: set[Any]) -> None:
    """Each variable in the innermost block that holds all its uses, just before the first."""
    declared = set(declared)
    result: list[Statement] = []
    users = Counter(local for statement in block for local in set(_locals_in(statement)))
    for statement in block:
        inner = blocks_in(statement)
        own = [part.counter for part in parts_of(statement) if isinstance(part, For)]
        declared |= {*(statement.results if isinstance(statement, Perform) else ())}
        inner_locals = [set(_locals_in(each)) for each in inner]
        for local in dict.fromkeys(_locals_in(statement)):
            within = [each for each in inner_locals if local in each]
            if local in declared or local in own or len(within) == users[local] == 1:
                continue
            declared.add(local)
            if isinstance(statement, Assign) and statement.place == local:
                statement.declares = True
            else:
                result.append(Assign(local, converted(Known(0), local.type), declares=True))
        for each in inner:
            _declare(each, declared | {*own})
        result.append(statement)
    block[:] = result
