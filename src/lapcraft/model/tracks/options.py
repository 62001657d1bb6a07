"""What a user can say about a track that its file does not."""

import re
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema
from lapcraft.model.tracks.limits import MAX_LENGTH_M, MAX_WIDTH_M, MIN_EXTENT_M, MIN_WIDTH_M
from lapcraft.model.tracks.surfaces import coloured_surfaces, surface_from_text
from lapcraft.model.tracks.track import Track


class TrackOptions(Schema):
    """Each overrides the file, or a reader's guess. None leaves the choice to them."""

    width_m: float | None = Field(default=None, ge=MIN_WIDTH_M, le=MAX_WIDTH_M)
    """One width for the whole road, half on each side of the line."""
    closed: bool | None = None
    """A circuit, or a road that is driven from end to end."""
    crossing: Literal["bridge", "flat"] | None = None
    """What is built where the road crosses itself."""
    side_roads: bool = False
    """Leave a picture's dead ends and short cuts open, instead of walling them off."""
    reverse: bool = False
    """Drive the other way."""
    scale: float | None = Field(default=None, ge=1e-9, le=1e9)
    """Metres to one of the file's units or pixels."""
    length_m: float | None = Field(default=None, ge=MIN_EXTENT_M, le=MAX_LENGTH_M)
    """Scale the track so that its route is this long."""
    start: tuple[float, float] | None = None
    """Start on the route nearest to this point, in the file's own coordinates. Also "X,Y"."""
    road: tuple[float, float] | None = None
    """A point on the road in a picture or among walls, in the file's own coordinates."""
    pick: str | None = Field(default=None, max_length=255)
    """Which of a file's several lines: its name, or its number from 1."""
    axes: Literal["x,y", "x,-y", "x,z", "x,-z"] | None = None
    """Which of a game's axes point right and up, seen from above."""
    edges: Literal["walls", "open"] | None = None
    """Whether the road's edges are walls, or can be crossed onto slower ground."""
    off_road: str | None = Field(default=None, max_length=255)
    """Open the edges onto this surface: a name, figures or both, such as "mud,grip=0.5"."""
    surfaces: str | None = Field(default=None, max_length=1000)
    """The colours in a picture that are surfaces, such as "aaddff:ice ffa000:boost"."""

    @field_validator("off_road", "surfaces")
    @classmethod
    def _names_surfaces(cls, text: str | None, field: ValidationInfo) -> str | None:
        if text is not None:
            (surface_from_text if field.field_name == "off_road" else coloured_surfaces)(text)
        return text

    @field_validator("start", "road", mode="before")
    @classmethod
    def _a_point(cls, value: Any) -> Any:
        if value is None:
            return None
        parts = re.split(r"\s*[,;]\s*|\s+", value.strip("()[] ")) if type(value) is str else value
        try:
            x, y = map(float, parts)
        except (TypeError, ValueError):
            x = y = np.nan
        if not max(abs(x), abs(y)) < 1e12 or np.isnan(y):
            raise ValueError(f'got "{value!s:.60}"; expected two numbers, such as 120,45.5.')
        return x, y

    @field_validator("pick", mode="before")
    @classmethod
    def _a_name_or_number(cls, value: Any) -> Any:
        return str(value) if type(value) is int else value

    @field_validator("axes", mode="before")
    @classmethod
    def _without_spaces(cls, value: Any) -> Any:
        return "".join(value.lower().split()) if type(value) is str else value

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.scale is not None and self.length_m is not None:
            raise ValueError("--scale and --length-m both set the size. Give only one.")
        if self.edges == "walls" and self.off_road:
            raise ValueError("no car gets --off-road between walls. Leave out --edges walls.")
        return self


def check_fixed_walls(options: TrackOptions, track: Track, source: object) -> None:
    """Refuse options that would have to move the walls of a track that brings its own."""
    bridged = any(wall.level is not None for wall in track.walls)
    changes = {
        "--width-m": options.width_m is not None
        and not options.width_m == track.width_min_m == track.width_max_m,
        "--closed" if options.closed else "--open": options.closed not in (None, track.closed),
        "--crossing": options.crossing == "flat" and bridged,
    }
    for flag, would_change in changes.items():
        if would_change:
            raise InputError(
                f"{source}: this track has its own walls, which {flag} cannot change. Leave it "
                'out, or first make a centre line with "lapcraft track convert TRACK line.csv".'
            )
