"""Makes translated functions into a program: nothing unused, and every variable declared."""

from collections import Counter
from typing import Any

from lapcraft.export.translate.arithmetic import converted
from lapcraft.export.translate.program import (
    Assign,
    Call,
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
    Table,
    blocks_in,
    parts_of,
)


def tidied(public: list[Function]) -> Program:
    functions = list(public)
    for function in functions:  # It grows as callees are found.
        while _drop_unused(function.body, _reads(function.body)):
            pass
        _name_results(function.body, _reads(function.body), function)
        _declare(function.body, {*function.parameters})
        for part in parts_of(function.body):
            if isinstance(part, Call) and part.function not in functions:
                functions.append(part.function)
    parts = [part for function in functions for part in parts_of(function.body)]

    def used(kind: Any) -> list[Any]:
        return list(dict.fromkeys(part for part in parts if isinstance(part, kind)))

    constants = [constant for constant in used(Known) if constant.name]
    members = sorted(used(Member | Storage), key=lambda member: not member.public)
    return Program(constants, used(Table), members, functions)


def _locals_in(node: Any) -> list[Local]:
    return [part for part in parts_of(node) if isinstance(part, Local)]


def _reads(block: list[Statement]) -> Counter[Local]:
    """Leaving out those that only go to work out the same variable again."""
    reads = Counter(_locals_in(block))
    for part in parts_of(block):
        if isinstance(part, Assign) and isinstance(part.place, Local):
            reads[part.place] -= _locals_in(part).count(part.place)
    return reads


def _changes_state(node: Any) -> bool:
    return any(
        (isinstance(part, Call) and _changes_state(part.function.body))
        or (isinstance(part, Assign) and not isinstance(part.place, Local))
        for part in parts_of(node)
    )


def _drop_unused(block: list[Statement], reads: Counter[Local]) -> bool:
    dropped = False
    for statement in list(block):
        inner = blocks_in(statement)
        dropped |= any([_drop_unused(each, reads) for each in inner])  # noqa: C419 (all must run)
        empty = isinstance(statement, If | For) and not any(inner)
        unread = (
            isinstance(statement, Assign)
            and isinstance(statement.place, Local)
            and not reads[statement.place]
        )
        if (empty or unread) and not _changes_state(statement):
            block[:] = [each for each in block if each is not statement]
            dropped = True
    return dropped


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
        for local in dict.fromkeys(_locals_in(statement)):
            within = [each for each in inner if local in _locals_in(each)]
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
