"""The `feeler_ratio` gauge: on which side the rays find more room."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from lapcraft.compiler.lanes import every, load, store
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.gauge import Gauge, GaugeInputs, Reading
from lapcraft.model.sensors.rays import Rays, sides_of
from lapcraft.model.tracks.track import Track


@Stage
def read_feeler_ratio(given: GaugeInputs) -> None:
    """(right − left) / (right + left), over the rays to each side."""
    difference, total = every(0.0), every(1e-20)
    for ray in range(int(given.table[0])):
        side = given.table[1 + ray]
        if side != 0.0:
            difference -= side * load(given.readings, ray)
            total += load(given.readings, ray)
    store(difference / total, given.readings, given.first)


class FeelerRatio(Gauge):
    KERNEL: ClassVar[Stage] = read_feeler_ratio
    FROM_RAYS: ClassVar[bool] = True

    reads: Literal["feeler_ratio"]

    @property
    def readings(self) -> tuple[Reading, ...]:
        return (Reading(self.reads, "The right rays less the left, over their sum", sideways=True),)

    def check_rays(self, fans: Sequence[Rays]) -> None:
        if not {-1, 1} <= set(sides_of(fans)):
            raise ValueError("feeler_ratio compares rays to the left and right. Add one to each.")

    def table(
        self, fans: Sequence[Rays], track: Track | None, origin: tuple[float, float]
    ) -> list[int]:
        """The number of rays, and then the side of each."""
        sides = sides_of(fans)
        return [len(sides), *sides]
