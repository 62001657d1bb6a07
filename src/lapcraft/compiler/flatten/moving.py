"""Puts off each value of an inlined function until it is needed, which may be never."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lapcraft.compiler.translate.program import (
    Assign,
    Call,
    Element,
    For,
    If,
    Length,
    Local,
    Member,
    Operation,
    Perform,
    Resize,
    Return,
    Statement,
    While,
    blocks_in,
    statements_in,
)

_ALL_STATE = object()


def operands_of(statement: Statement) -> tuple[Any, ...]:
    """What it works out before it does anything."""
    match statement:
        case Assign(place=Element(index=index), value=value):
            return value, index
        case Assign(value=value) | Perform(call=value) | If(condition=value) | Resize(size=value):
            return (value,)
        case For(start=start, stop=stop):
            return start, stop
        case Return(values=values):
            return values
    return ()


def reads_of(*operands: Any) -> Iterator[Any]:
    """The variables, members and arrays."""
    waiting = list(operands)
    while waiting:
        match value := waiting.pop():
            case Local() | Member():
                yield value
            case Operation() | Call():
                waiting += value.operands
            case Element():
                waiting.append(value.index)
                yield value.array
            case Length():
                yield value.array


def pruned(block: list[Any], read: set[Any]) -> list[Statement]:
    """Without the variables that are never read. `read` gains all that the rest reads."""
    kept = []
    for statement in reversed(block):
        if _only_sets_a_variable(statement) and statement.place not in read:
            continue
        if isinstance(statement, For | While):
            inner = list(statements_in(statement.body))
            own = {each.place for each in inner if isinstance(each, Assign) and each.declares}
            read |= {each for one in inner for each in reads_of(*operands_of(one))} - own
        for arm in blocks_in(statement):
            arm[:] = pruned(arm, read)
        if isinstance(statement, If | For) and not any(blocks_in(statement)):
            continue
        read.update(reads_of(*operands_of(statement)))
        kept.append(statement)
    return kept[::-1]


def put_off(block: list[Any], written_out: dict[Local, Any]) -> list[Statement]:
    """A value that one branch reads moves into it. One that is read once goes to `written_out`."""
    readers: dict[Any, list[tuple[int, int | None]]] = defaultdict(list)
    """For each read so far, its statement's place and its arm, if it is in one."""
    next_write: dict[Any, int] = {}
    kept = []
    for at, statement in reversed(list(enumerate(block))):
        reads, host = list(reads_of(*operands_of(statement))), None
        if _only_sets_a_variable(statement) and statement.place not in next_write:
            host = _host_of(statement, readers[statement.place], block)
        state = [_ALL_STATE] * any(not isinstance(each, Local) for each in reads)
        if host is None or any(next_write.get(each, host[0]) < host[0] for each in reads + state):
            host = at, None
            kept.append(statement)
            next_write |= dict.fromkeys(_writes_of(statement), at)
            for number, arm in enumerate(blocks_in(statement)):
                for each in reads_of(*(v for one in statements_in(arm) for v in operands_of(one))):
                    readers[each].append((at, number))
        elif host[1] is None:
            written_out[statement.place] = statement.value
        else:
            blocks_in(block[host[0]])[host[1]].insert(0, statement)
        for each in reads:
            readers[each].append(host)
    for statement in kept:
        for arm in blocks_in(statement):
            arm[:] = put_off(arm, written_out)
    return kept[::-1]


def _only_sets_a_variable(statement: Any) -> bool:
    is_local = isinstance(statement, Assign) and isinstance(statement.place, Local)
    return is_local and not isinstance(statement.value, Call)


def _host_of(
    statement: Any, readers: list[tuple[int, int | None]], block: list[Statement]
) -> tuple[int, int | None] | None:
    if not statement.declares or len(set(readers)) != 1:
        return None
    at, arm = readers[0]
    if arm is None:
        is_once = len(readers) == 1 and not isinstance(statement.value, Element)
        return readers[0] if is_once else None
    return readers[0] if isinstance(block[at], If) else None


def _writes_of(statement: Statement) -> Iterator[Any]:
    for each in statements_in([statement]):
        if isinstance(each, Perform | Resize) or isinstance(getattr(each, "value", None), Call):
            yield _ALL_STATE
        elif isinstance(each, Assign):
            yield getattr(each.place, "array", each.place)
