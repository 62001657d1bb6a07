"""Fans of rays. The engine casts them itself, since they need its index of the walls."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from lapcraft.io.schema import Schema
from lapcraft.model.sensors.sensor import Noise, Reflection, Sensor

MAX_RAYS = 2048
UNLIMITED_M = 1e6
"""The longest range, which is longer than any track is wide."""

Range = Annotated[float, Field(gt=0, le=UNLIMITED_M)]
Response = Literal["linear", "sqrt", "proximity", "none"]
Sees = Literal["all", "walls", "bodies"]


class EvenAngles(Schema):
    """Short for a list of evenly spaced angles."""

    first: float = Field(ge=-360, le=360)
    last: float = Field(ge=-360, le=360)
    count: int = Field(ge=2, le=MAX_RAYS)

    @property
    def listed(self) -> tuple[float, ...]:
        """Worked out from the middle, so that a symmetric fan is exactly its own mirror image."""
        middle, half, gaps = (
            (self.first + self.last) / 2,
            (self.last - self.first) / 2,
            self.count - 1,
        )
        between = (middle + half * ((2 * n - gaps) / gaps) for n in range(1, gaps))
        return self.first, *between, self.last


class Rays(Sensor):
    """A fan of rays from one point on the car. Each reads the metres to a wall, up to its range."""

    angles_deg: tuple[Annotated[float, Field(ge=-360, le=360)], ...] = Field(
        min_length=1, max_length=MAX_RAYS
    )
    """Each ray's angle from straight ahead, or `{ first = -135, last = 135, count = 1080 }`."""
    range_m: Range | tuple[Range, ...]
    """One range for all the rays, or one each. A ray that meets nothing reads its range."""
    x_m: float = Field(0.0, ge=-100, le=100)
    """How far the fan's origin is ahead of the body's centre."""
    y_m: float = Field(0.0, ge=-100, le=100)
    """How far it is to the left."""
    sees: Sees = "all"
    """Or only `"walls"`, or only `"bodies"`: obstacles and cars that no wall hides."""
    response: Response = "linear"
    """The input is reading / range, or its `"sqrt"`, or 1 minus it (`"proximity"`), or `"none"`."""
    noise: Noise = 0.0
    """The standard deviation of a reading, as a share of the range."""
    count: int | None = Field(None, ge=0, le=MAX_RAYS)
    """If given, only this many rays are cast, spread from the first angle to the last."""

    @field_validator("angles_deg", mode="before")
    @classmethod
    def _spelt_out(cls, angles: Any) -> Any:
        match angles:
            case (dict() as table) | [dict() as table]:  # A setting for a list is put in one.
                return EvenAngles.model_validate(table).listed
        return angles

    @model_validator(mode="after")
    def _a_range_for_each_angle(self) -> Self:
        if isinstance(self.range_m, tuple) and len(self.range_m) != len(self.angles_deg):
            raise ValueError(
                f"{len(self.angles_deg)} angles but {len(self.range_m)} ranges. "
                "Give one range, or one for each angle."
            )
        if (self.count or 0) > len(self.angles_deg):
            raise ValueError(
                f"a count of {self.count} but {len(self.angles_deg)} angles. "
                "Give an angle for each ray that could be in use."
            )
        return self

    @property
    def angles_in_use_deg(self) -> tuple[float, ...]:
        if self.count is None or self.count == len(self.angles_deg):
            return self.angles_deg
        first, last = self.angles_deg[0], self.angles_deg[-1]
        shares = [0.5] if self.count == 1 else [n / (self.count - 1) for n in range(self.count)]
        return tuple(first + share * (last - first) for share in shares)

    @property
    def full_scales(self) -> tuple[float, ...]:
        """Each ray's range."""
        ranges = self.range_m
        return ranges if isinstance(ranges, tuple) else (ranges,) * len(self.angles_deg)

    @property
    def parameters(self) -> dict[str, Any]:
        keys = "x_m", "y_m", "angles_deg", "range_m", "noise"
        return {key: getattr(self, key) for key in keys} | {"count": len(self.angles_in_use_deg)}

    @property
    def reflections(self) -> list[Reflection] | None:
        """A ray's twin may be in another fan."""
        if self.angles_in_use_deg != self.angles_deg:
            return None
        alike = self.x_m, self.response, self.sees
        return [
            Reflection(
                (self.y_m, angle % 360, range_m, *alike),
                (-self.y_m, -angle % 360, range_m, *alike),
                1.0,
            )
            for angle, range_m in zip(self.angles_deg, self.full_scales, strict=True)
            if self.response != "none"
        ]


def ray_name(number: int) -> str:
    """Of a reading. Rays are numbered through all of a car's fans."""
    return f"ray_{number}_m"


def is_ray(name: str) -> bool:
    return re.fullmatch(r"ray_\d+_m", name) is not None


def sides_of(fans: Sequence[Rays]) -> list[int]:
    """For each ray, 1 if it points left, −1 if right, and otherwise 0."""
    angles = (angle % 360 for fan in fans for angle in fan.angles_deg)
    return [(0 < angle < 180) - (angle > 180) for angle in angles]
