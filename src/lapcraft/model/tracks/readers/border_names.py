"""The names by which lines and files say that they are a road's borders."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import file_beside
from lapcraft.io.tables import Heading
from lapcraft.model.tracks.track import Track

PAIRS = (("left", "right"), ("inner", "outer"), ("inside", "outside"))
"""The first of each is taken for the left, where nothing else gives the direction."""


def side_named(name: str) -> int | None:
    """0 for a name such as `Left border`, 1 for `track_outer`, and None for any other."""
    words = Heading.parse(re.sub(r"[()\[\]]", " ", name)).words
    sides = {pair.index(word) for pair in PAIRS for word in words if word in pair}
    return sides.pop() if len(sides) == 1 else None


def _border_files(path: Path) -> list[Path]:
    """The two borders' files, if this is one such as `spa_left.csv` and the other is beside it."""
    for pair in PAIRS:
        for side, word in enumerate(pair):
            for case in (str.lower, str.title, str.upper):
                before, found, after = path.stem.rpartition(case(word))
                name = before + case(pair[1 - side]) + after + path.suffix
                if found and (other := file_beside(path, name)):
                    return [other, path] if side else [path, other]
    return []


def paired_or_alone(
    path: Path, read_both: Callable[[list[Path]], Track | None], read_alone: Callable[[], Track]
) -> Track:
    """The road between this file's line and that of its other border, or else its own road."""
    if not (files := _border_files(path)):
        return read_alone()
    names = " and ".join(file.name for file in files)
    took = (
        f"Took {names} for the road's two borders. Pass --pick 1 to drive along this file's line."
    )
    try:
        track = read_both(files)
    except InputError as error:
        raise InputError(f"{error}\n{took}", code=error.code) from None
    if track:
        return replace(track, guesses=(took, *track.guesses))
    track = read_alone()
    apart = f"{names} are named like a road's two borders, but are not; read {path.name} alone."
    return replace(track, warnings=(apart, *track.warnings))
