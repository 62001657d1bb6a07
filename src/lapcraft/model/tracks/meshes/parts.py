"""The named parts of a mesh file, and what their names say."""

import re
from typing import NamedTuple

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.track import Floats

MAX_TRIANGLES = 2_000_000
MAX_PARTS = 20_000

_SCENERY = re.compile(
    r"\b(?:wall|barrier|fence|(?:guard)?rail(?:ing)?|kerb|curb|grass|terrain|ground|landscape|verge"
    r"|sand|gravel|run ?off|off ?road|sidewalk|pavement|tree|prop|building|sky|water|sign|pit"
    r"|pitlane|(?:track|road) ?side)s?\b"
)
_ROAD = re.compile(r"\b(?:road(?:way)?|asphalt|tarmac|street)s?\b")
_PERHAPS_ROAD = re.compile(r"\b(?:(?:race)?track|circuit|course|raceway)s?\b")


class Part(NamedTuple):
    names: tuple[str, ...]
    """Its material's, its own, and those of the nodes above it. Any may be empty."""
    triangles: Floats
    """(n, 3, 3) in the file's coordinates, anticlockwise seen from outside."""

    @property
    def label(self) -> str:
        return next(filter(None, (*self.names[1:], self.names[0])), "")[:40]

    @property
    def kind(self) -> tuple[str, str]:
        """What the numbered pieces of one thing have in common."""
        return self.names[0], re.sub(r"[\W\d_]+", "", self.label)

    @property
    def likeness(self) -> int:
        """2 if it is called a road, 1 a track, -1 something else, and 0 if no name tells."""
        spaced = [
            " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:200])).lower()
            for name in self.names
        ]
        told = (
            -1 if _SCENERY.search(words) else 2 if _ROAD.search(words) else 0 for words in spaced
        )
        return next(filter(None, told), int(any(map(_PERHAPS_ROAD.search, spaced))))


def check_size(triangles: int, parts: int, source: object) -> None:
    if triangles > MAX_TRIANGLES or parts > MAX_PARTS:
        raise InputError(
            f"{source}: {triangles:,} triangles in {parts:,} parts; the limits are "
            f"{MAX_TRIANGLES:,} and {MAX_PARTS:,}. Export only the road."
        )
