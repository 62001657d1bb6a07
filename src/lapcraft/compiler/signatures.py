"""Checks that the stages in a slot, and the code that calls them, agree on their types.

A call by address passes raw words, so without this a mismatch would silently corrupt memory.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from numba import types


class StageTypeError(Exception):
    """A fault in Lapcraft's code, never in a user's input."""


class Use(NamedTuple):
    """A stage that was compiled for a slot, or a function that calls through it."""

    slot: str
    function: str
    returns: Any
    arguments: tuple[Any, ...]
    is_stage: bool


_uses: defaultdict[tuple[str, bool], list[Use]] = defaultdict(list)
"""The stages, and the callers, that this process has for each slot."""


def check_use(use: Use) -> None:
    """Remember it. Raises StageTypeError if the other end of its slot has other types."""
    # It is listed first, so that of two threads with opposite ends, one must see the other.
    alike = _uses[use.slot, use.is_stage]
    if use not in alike:
        alike.append(use)
    for other in _uses[use.slot, not use.is_stage]:
        stage, caller = (use, other) if use.is_stage else (other, use)
        if difference := next(_signature_differences(stage, caller), None):
            alike.remove(use)
            raise StageTypeError(
                f'The stage {stage.function} does not fit the slot "{use.slot}": {difference}.\n'
                f"It is compiled as {_signature(stage)},\n"
                f"but {caller.function} calls it as {_signature(caller)}.\n"
                "Make the examples that it is linked with match that call."
            )


def _signature_differences(stage: Use, caller: Use) -> Iterator[str]:
    taken, passed = stage.arguments, caller.arguments
    if len(taken) != len(passed):
        yield f"it takes {len(taken)} arguments, and is passed {len(passed)}"
    for number, pair in enumerate(zip(taken, passed, strict=False), 1):
        yield from _differences(f"argument {number}", *pair)
    yield from _differences("the result", stage.returns, caller.returns)


def _differences(place: str, own: Any, passed: Any) -> Iterator[str]:
    """Whether an array may be written to makes no difference to how it is passed."""
    if own == passed:
        return
    if _outline(own) != _outline(passed):
        yield f"{place} is {_outline(own)} in the stage, and {_outline(passed)} in the call"
    elif isinstance(own, types.BaseTuple):
        keys = getattr(own, "fields", range(len(own)))
        for key, *pair in zip(keys, own, passed, strict=True):
            yield from _differences(f"{place}.{key}", *pair)
    elif isinstance(own, types.Array):
        yield from _differences(f"an element of {place}", own.dtype, passed.dtype)
    else:
        yield f"{place} is {own} in the stage, and {passed} in the call"


def _signature(use: Use) -> str:
    return f"({', '.join(map(_outline, use.arguments))}) -> {_outline(use.returns)}"


def _outline(kind: Any) -> str:
    """A type in short. In full, the engine's records and named tuples run to pages."""
    if isinstance(kind, types.BaseNamedTuple):
        return str(kind.instance_class.__name__)
    if isinstance(kind, types.BaseTuple):
        return f"({', '.join(map(_outline, kind))})"
    if isinstance(kind, types.Array):
        return f"array({_outline(kind.dtype)}, {kind.ndim}d, {kind.layout})"
    return f"record({kind.size} bytes)" if isinstance(kind, types.Record) else str(kind)
