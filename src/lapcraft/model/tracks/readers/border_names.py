"""The names by which lines and files say that they are a road's borders."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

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


def border_files(path: Path) -> list[Path]:
    """The two borders' files, if this is one such as `spa_left.csv` and the other is beside it."""
    for pair in PAIRS:
        for side, word in enumerate(pair):
            for case in (str.lower, str.title, str.upper):
                before, found, after = path.stem.rpartition(case(word))
                name = before + case(pair[1 - side]) + after + path.suffix
                if found and (other := file_beside(path, name)):
                    return [other, path] if side else [path, other]
    return []


def paired(path: Path, read_both: Callable[[list[Path]], Track | None]) -> Track | None:
    """The road between this file's line and that of its other border, if there is such a road."""
    if not (files := border_files(path)) or not (track := read_both(files)):
        return None
    guess = (
        f"Took {files[0].name} and {files[1].name} for the road's two borders. "
        "Pass --pick 1 to drive along this file's line."
    )
    return replace(track, guesses=(guess, *track.guesses))
