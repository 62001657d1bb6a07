"""Sensors. Each gives raw *readings* in SI units, which its response turns into *inputs*."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from lapcraft.io.schema import Schema

MAX_RAYS = 2048
UNLIMITED_M = 1e6
"""The longest range, which is longer than any track is wide."""

Range = Annotated[float, Field(gt=0, le=UNLIMITED_M)]
Noise = Annotated[float, Field(ge=0, le=1)]
Response = Literal["linear", "sqrt", "proximity", "none"]
Sees = Literal["all", "walls", "bodies"]
Quantity = Literal[
    "speed_mps", "sideways_speed_mps", "yaw_rate_radps", "feeler_ratio", "waypoint_bearing_rad"
]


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


class Rays(Schema):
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


class Gauge(Schema):
    """One number about the car's motion or place. Forwards, left and anticlockwise are positive."""

    reads: Quantity
    """The quantity that it measures."""
    full_scale: float = Field(1.0, ge=1e-6, le=1e6)
    """The reading that gives an input of 1."""
    response: Literal["linear", "centred"] = "linear"
    """`"centred"` maps readings from 0 to the full scale onto −1..1."""
    noise: Noise = 0.0
    """The standard deviation of a reading, as a share of the full scale."""
