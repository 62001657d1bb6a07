"""What the editor's drafts share. A draft never changes: an edit returns a new one."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema
from lapcraft.model.tracks.limits import MAX_COORDINATE_M, MAX_WIDTH_M, MIN_WIDTH_M
from lapcraft.model.tracks.track import Floats, Track

Metres: TypeAlias = Annotated[float, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Width: TypeAlias = Annotated[float, Field(ge=MIN_WIDTH_M, le=MAX_WIDTH_M)]
Part: TypeAlias = Literal[
    "point", "width", "corner", "waypoint", "start", "heading", "patch", "vertex"
]
Fault: TypeAlias = Literal["narrow", "tight", "crossing", "start", "unreachable", "other"]


class Grip(Schema):
    """Names something that can be dragged."""

    part: Part
    number: int
    """Which point, wall, waypoint, start or patch, from 0."""
    within: int = 0
    """Which corner of the wall or patch; or 0 for a road's left edge and 1 for its right."""


class Handle(Grip):
    """A grip, and where the page draws it."""

    at: tuple[float, float]
    value: float = 0.0
    """A point's width in metres, or a start's heading in radians."""


class DrawingProblem(Schema):
    fault: Fault
    text: str
    at: tuple[float, float] | None = None
    fatal: bool = False
    """The track cannot be saved or driven until this is mended."""


@dataclass(frozen=True)
class Built:
    """What a draft comes to. With no track, a fatal problem says why."""

    track: Track | None
    problems: tuple[DrawingProblem, ...] = ()


def unbuilt(text: str) -> Built:
    """No track, for this reason."""
    return Built(None, (DrawingProblem(fault="other", text=text, fatal=True),))


def pair(point: Floats) -> tuple[float, float]:
    """A point as the page is sent it."""
    return round(float(point[0]), 4), round(float(point[1]), 4)


def check_limit(count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"A drawing holds {most:,} {things} at most. Delete some first.")
