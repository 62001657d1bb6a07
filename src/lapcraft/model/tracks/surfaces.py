"""Surfaces: the ground beyond edges that are not walls, and patches such as ice or a boost."""

from typing import Annotated, Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field, model_validator

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import Schema, parse

MAX_PATCHES = 1000
MAX_PATCH_POINTS = 2000
MOST_BOOSTED = 1.5
"""A boost takes a car no further than this multiple of its top speed."""

_Metres = Annotated[float, Field(ge=-1e8, le=1e8)]


class Surface(Schema):
    """It acts on a car whose centre is over it. The defaults are those of the road."""

    grip: float = Field(1.0, ge=0.05, le=5)
    """A multiple of the car's grip."""
    drag_per_s: float = Field(0.0, ge=0, le=20)
    """The car slows by this × its speed."""
    boost_mps2: float = Field(0.0, ge=0, le=1000)
    """The push along the nose of a car that is going forwards, up to 1.5 × its top speed."""

    @property
    def figures(self) -> tuple[float, float, float]:
        return self.grip, self.drag_per_s, self.boost_mps2

    @property
    def kind(self) -> str:
        """Which of `SURFACES` it is most like, for drawing it."""
        if self.boost_mps2:
            return "boost"
        return "mud" if self.drag_per_s else "ice" if self.grip < 1 else "road"


ROAD = Surface()
GRASS = Surface(grip=0.6, drag_per_s=0.3)
SURFACES = {
    "grass": GRASS,
    "ice": Surface(grip=0.3),
    "mud": Surface(grip=0.7, drag_per_s=1.0),
    "boost": Surface(boost_mps2=15.0),
    "road": ROAD,
}


class Patch(Surface):
    """A surface within a polygon. Where patches overlap, the later one counts."""

    points: tuple[tuple[_Metres, _Metres], ...] = Field(min_length=3, max_length=MAX_PATCH_POINTS)
    """The polygon's corners, in order."""
    level: int | None = Field(None, ge=0, le=1000)
    """If given, it exists only for cars on this level."""

    @model_validator(mode="after")
    def _is_a_polygon(self) -> Self:
        if not (self.polygon.is_valid and self.polygon.area > 0):
            raise ValueError(
                "the patch's outline crosses itself or has no area. Put its corners in order."
            )
        return self

    @property
    def outline(self) -> NDArray[np.float64]:
        return np.array(self.points)

    @property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.points)

    def mapped(self, across: float, up: float, source: object = "A patch") -> Self:
        """With x and y multiplied by these factors."""
        points = (self.outline * [across, up] + 0.0).tolist()
        return parse(type(self), dict(self) | {"points": points}, source)


def surface_from_text(text: str) -> Surface:
    """From a name, figures or both, such as "mud,grip=0.5". Raises ValueError, for a schema."""
    figures: dict[str, Any] = {}
    for part in text.lower().split(","):
        name, equals, value = (each.strip() for each in part.partition("="))
        if not equals and name not in SURFACES:
            raise ValueError(
                f'no surface is called "{name:.40}". {suggest(name, SURFACES)} '
                "Or give figures, such as grip=0.5,drag_per_s=1."
            )
        figures |= {name: value} if equals else dict(SURFACES[name])
    try:
        return parse(Surface, figures, f'in "{text:.60}"')
    except InputError as error:
        raise ValueError(str(error)) from None


def coloured_surfaces(text: str) -> dict[tuple[int, ...], Surface | None]:
    """By red, green and blue, from such as "aaddff:ice ff0000:wall". Raises ValueError.

    None is a wall.
    """
    found = {}
    for entry in text.replace(";", " ").split() or [text]:
        colour, _, surface = entry.removeprefix("#").partition(":")
        if len(colour) != 6 or colour.lower().strip("0123456789abcdef") or not surface:
            raise ValueError(
                f'got "{entry:.60}"; expected a colour in hex and its surface, such as aaddff:ice.'
            )
        is_wall = surface.lower() == "wall"
        found[tuple(bytes.fromhex(colour))] = None if is_wall else surface_from_text(surface)
    return found
