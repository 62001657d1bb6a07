"""Choosing one of the lines in a file that holds several."""

from collections.abc import Sequence
from typing import NamedTuple

from lapcraft.io.errors import InputError

_MOST_LISTED = 6


class CandidateLine(NamedTuple):
    names: tuple[str, ...]
    """All that the file calls it, the best first."""
    merit: float
    """The highest is the guess."""


def choose(
    candidates: Sequence[CandidateLine], pick: str | None, source: object
) -> tuple[int, list[str]]:
    """The index that `pick` names, by a name, a number from 1 or part of a name; or a guess."""
    everything = range(len(candidates))
    if pick is None:
        best = max(everything, key=lambda index: candidates[index].merit)
        guess = (
            f"The file has {len(candidates)} lines; guessed the longest, "
            f"{_listed(candidates, [best])}. Pass --pick with a name or number to choose from: "
            f"{_listed(candidates, everything)}."
        )
        return best, [guess] if len(candidates) > 1 else []
    wanted = pick.strip().casefold()
    names = [[name.casefold() for name in candidate.names] for candidate in candidates]
    found = (
        [index for index in everything if wanted == str(index + 1)]
        or [index for index in everything if wanted in names[index]]
        or [index for index in everything if any(wanted in name for name in names[index])]
    )
    if len(found) != 1:
        raise InputError(
            f'{source}: {len(found) or "no"} lines match --pick "{pick}". '
            f"Choose from: {_listed(candidates, found or everything)}."
        )
    return found[0], []


def _listed(candidates: Sequence[CandidateLine], indices: Sequence[int]) -> str:
    labels = [
        f"{index + 1}" + "".join(f' "{name[:40]}"' for name in candidates[index].names[:1])
        for index in indices[:_MOST_LISTED]
    ]
    rest = len(indices) - _MOST_LISTED
    return ", ".join(labels) + (f" and {rest} more" if rest > 0 else "")
