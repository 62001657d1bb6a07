"""What every gauge has. A gauge is any sensor other than rays, and may give several readings.

A new kind is a subclass in a file of its own, and a line in `kinds.py`. Drivers, logs, services,
environments and exports ask it for all that they need to know.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from lapcraft.compiler.lanes import Array, Lanes, Record
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.nearby import NO_LOOKOUT, Lookout
from lapcraft.model.sensors.rays import Rays
from lapcraft.model.sensors.sensor import Noise, Reflection, Sensor
from lapcraft.model.tracks.track import Track
from lapcraft.model.units import UNITS, Unit, unit_of


class Reading(NamedTuple):
    """One of the numbers that a gauge gives."""

    name: str
    """It ends in one of `UNITS`, by which it follows a car's size and pace, and a game's scale."""
    about: str
    """A phrase for a service's description and an export's header, with no unit or sign in it."""
    sideways: bool
    """It is positive to the left or anticlockwise, and so changes sign in a mirror."""
    twin: str = ""
    """The reading that it swaps with in a mirror, if any: room to the left has one."""
    scale_key: str = "full_scale"
    """The gauge's key that holds its full scale. Readings in different units need one each."""
    wraps: bool = False
    """It is an angle within ±π."""
    argument: str = ""
    """Its name in an export, if that is not its own name without the unit."""

    @property
    def unit(self) -> Unit:
        return UNITS[self.name.rpartition("_")[2]]

    @property
    def exported_name(self) -> str:
        return self.argument or self.name.rpartition("_")[0]

    def game_factor(self, metres_per_unit: float, side_sign: float) -> float:
        """The reading is this × the same thing in a game's units and signs."""
        return metres_per_unit**self.unit.metres * (side_sign if self.sideways else 1.0)


class GaugeInputs(NamedTuple):
    """All that a gauge's kernel reads sixteen cars from.

    Every lane is computed, even one with no car, so an index must be clamped to its array.
    """

    readings: Array
    """(readings, 16) float32: the rays, and then room for the gauges' own, before noise."""
    first: int
    """The gauge stores its readings in the rows from this one on."""
    reading_count: int
    parameters: Array
    """(parameters, 16) float32: every number of the cars, sensors and drivers."""
    row: int
    """The first of `Gauge.PARAMETERS`."""
    table: Array
    """(any,) float32, from `Gauge.table`. Zeros may follow it."""
    cars: Record
    """The engine's record of the cars. Its `seen_` fields are the pose with noise."""
    length_m: Lanes
    width_m: Lanes
    along_m: Lanes
    """From the route's first point, by the engine's progress, which never jumps to another stretch.
    It is within a lap on a circuit, and may pass either end of an open road."""
    around: Any
    """The engine's `Surroundings`: obstacles, and the solid cars of each race."""
    rivals: Array
    """The list that `nearby` describes. It is as long as the car's longest `Gauge.lookout` asks."""
    step_s: float


class Gauge(Sensor):
    """Forwards, left and anticlockwise are positive."""

    KERNEL: ClassVar[Stage | None]
    """It is given `GaugeInputs`. Only the car's own motion has none: the engine holds that."""
    PARAMETERS: ClassVar[tuple[str, ...]] = ()
    """Keys that the kernel reads from each car's own copy, in the order of their rows. They can be
    genes, so neither the table nor the readings' names may depend on their values."""
    FROM_RAYS: ClassVar[bool] = False
    """It needs only the rays' readings, so an export or a service works it out for itself."""
    USES_WAYPOINTS: ClassVar[bool] = False
    """The engine keeps each car's next waypoint up to date only if something needs it."""

    reads: str
    """The quantity that it measures."""
    full_scale: float = Field(1.0, ge=1e-6, le=1e6)
    """The reading that gives an input of 1."""
    response: Literal["linear", "centred"] = "linear"
    """`"centred"` maps readings from 0 to the full scale onto −1..1."""
    noise: Noise = 0.0
    """The standard deviation of a reading, as a share of the full scale."""

    @property
    def readings(self) -> tuple[Reading, ...]:
        raise NotImplementedError

    @property
    def lookout(self) -> Lookout:
        """Which rivals the engine must list for it."""
        return NO_LOOKOUT

    def check_rays(self, fans: Sequence[Rays]) -> None:
        """Raises ValueError if it cannot work on a car with these."""

    def table(
        self, fans: Sequence[Rays], track: Track | None, origin: tuple[float, float]
    ) -> ArrayLike:
        """Numbers that all its cars share. The engine measures places from `origin`.

        Only a gauge that is `FROM_RAYS` is ever asked with no track.
        """
        return ()

    @property
    def is_measured(self) -> bool:
        """Whether a game must measure it and pass it on, besides the rays and the car's speeds."""
        return self.KERNEL is not None and not self.FROM_RAYS

    @property
    def scale_units(self) -> dict[str, Unit]:
        """The unit of each key that holds a full scale."""
        return {each.scale_key: each.unit for each in self.readings}

    @property
    def full_scales(self) -> tuple[float, ...]:
        return tuple(getattr(self, each.scale_key) for each in self.readings)

    @property
    def parameters(self) -> dict[str, Any]:
        shared = (key for key in (*self.scale_units, "noise") if key not in self.PARAMETERS)
        return {key: getattr(self, key) for key in (*shared, *self.PARAMETERS)}

    @property
    def reflections(self) -> list[Reflection] | None:
        if self.response == "centred" and any(each.sideways for each in self.readings):
            return None  # Its input is not 0 where its reading is.
        return [
            Reflection(
                (each.name, scale, self.response),
                (each.twin or each.name, scale, self.response),
                -1.0 if each.sideways else 1.0,
            )
            for each, scale in zip(self.readings, self.full_scales, strict=True)
        ]

    def in_proportion(self, size: float, speed: float) -> dict[str, Any]:
        """Its numbers that have units, for a car whose lengths and speeds are these multiples."""
        units = {key: unit_of(key) for key in type(self).model_fields} | self.scale_units
        factors = {
            key: speed**-seconds / size ** -(metres + seconds)
            for key, (_, metres, seconds, _) in units.items()
            if (metres or seconds) and getattr(self, key) is not None
        }
        return {key: np.multiply(getattr(self, key), by).tolist() for key, by in factors.items()}

    def measures_as(self, other: "Gauge") -> bool:
        """Whether the two give the same readings but for noise, whatever inputs they make."""
        aside = {"full_scale", "response", "noise", *self.scale_units}.difference(self.PARAMETERS)
        return self.model_dump(exclude=aside) == other.model_dump(exclude=aside)
