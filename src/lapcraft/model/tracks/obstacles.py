"""Obstacles: boxes and circles that stand on a track, or go to and fro across it."""

import math
from typing import Annotated, Literal, Self

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field, model_validator

from lapcraft.io.schema import Schema, parse

MAX_OBSTACLES = 10_000

_Metres = Annotated[float, Field(ge=-1e8, le=1e8)]


def box_corners(length_m: float, width_m: float) -> NDArray[np.complex128]:
    """As x + iy, anticlockwise, of a box round the origin whose length is along x."""
    signs = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    return np.asarray(signs @ np.array([length_m, 1j * width_m]) / 2)


class Obstacle(Schema):
    """Nothing can push one. Rays see it, and touching it is like touching a wall."""

    shape: Literal["box", "circle"] = "box"
    """Its shape."""
    x_m: _Metres
    """The x of its middle."""
    y_m: _Metres
    """The y of its middle."""
    length_m: float = Field(ge=0.001, le=1e4)
    """Its size along its heading, or a circle's diameter."""
    width_m: float = Field(0.0, ge=0, le=1e4)
    """Its size across its heading. 0 is the same as its length."""
    heading_deg: float = Field(0.0, ge=-1e4, le=1e4)
    """Its direction, anticlockwise from +x."""
    travel_m: tuple[_Metres, _Metres] = (0.0, 0.0)
    """It goes this far along x and y, and back, again and again."""
    speed_mps: float = Field(0.0, ge=0, le=200)
    """The speed of that travel."""
    phase: float = Field(0.0, ge=0, le=1)
    """The share of its trip there and back that it has made at time 0."""
    level: int | None = Field(None, ge=0, le=1000)
    """If given, it exists only for cars on this level."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.shape == "circle" and self.width_m not in (0, self.length_m):
            raise ValueError("a circle has one size, its length_m. Leave out width_m.")
        if any(self.travel_m) != bool(self.speed_mps):
            raise ValueError("a moving obstacle needs both travel_m and speed_mps. Give the other.")
        return self

    @property
    def size_m(self) -> tuple[float, float]:
        return self.length_m, self.width_m or self.length_m

    @property
    def trips_per_s(self) -> float:
        """Each trip is there and back."""
        return self.speed_mps and self.speed_mps / max(2 * math.hypot(*self.travel_m), 1e-3)

    @property
    def moves(self) -> bool:
        return bool(self.speed_mps)

    def mapped(self, across: float, up: float, source: object = "An obstacle") -> Self:
        """With x and y multiplied by factors of one size. A trip takes as long as before."""
        size, (along_x, along_y) = abs(across), self.travel_m
        changes = {
            "x_m": self.x_m * across,
            "y_m": self.y_m * up,
            "length_m": self.length_m * size,
            "width_m": self.width_m * size,
            "heading_deg": self.heading_deg * math.copysign(1, across * up) + 0.0,
            "travel_m": (along_x * across + 0.0, along_y * up + 0.0),
            "speed_mps": self.speed_mps * size,
        }
        return parse(type(self), dict(self) | changes, source)

    def outline(self) -> NDArray[np.float64]:
        """(n, 2) its corners, before it has travelled."""
        if self.shape == "circle":
            edge = np.exp(2j * np.pi * np.arange(32) / 32) * self.length_m / 2
        else:
            corners = box_corners(*self.size_m)
            edge = corners * np.exp(1j * math.radians(self.heading_deg))
        return np.column_stack([edge.real + self.x_m, edge.imag + self.y_m])

    def ground(self) -> shapely.Polygon:
        """All that it ever covers."""
        points = self.outline()
        hull = shapely.MultiPoint(np.vstack([points, points + self.travel_m])).convex_hull
        assert isinstance(hull, shapely.Polygon)
        return hull
