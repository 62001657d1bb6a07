"""The ideal lap of a car on a track."""

from dataclasses import dataclass

import numpy as np

from lapcraft.model.cars.body import Body
from lapcraft.model.ideal.patches import ground_under, guided_line
from lapcraft.model.ideal.speed import speed_profile
from lapcraft.model.tracks.track import Floats, Track


@dataclass(frozen=True, eq=False)
class IdealLap:
    """Arrays have an entry per point. On a circuit the last point repeats the first."""

    time_s: float
    """A flying lap of a circuit, or an open road from a standing start."""
    points: Floats
    """(n, 2) the car's centre, in the track's metres."""
    distances_m: Floats
    """Along this line, not along the route."""
    headings_rad: Floats
    """Anticlockwise from +x."""
    curvature_radpm: Floats
    """Positive to the left."""
    speed_mps: Floats
    acceleration_mps2: Floats
    """Along the line, from each point to the next."""
    closed: bool

    @property
    def length_m(self) -> float:
        return float(self.distances_m[-1])

    def __repr__(self) -> str:
        return f"<IdealLap: {self.time_s:.2f} s over {self.length_m:.0f} m>"


def ideal_lap(track: Track, car: Body) -> IdealLap:
    """A yardstick for lap times, not a bound: a better line could beat it by a little.

    Raises InputError if the car cannot get round: it does not fit, or has no drive.
    """
    line = guided_line(track, car)[0]
    order = np.arange(len(line.steps_m) + 1) % len(line.points)
    bends, ground = line.curvature_radpm, ground_under(track, line)
    speed = speed_profile(line.steps_m, bends, car, closed=line.closed, ground=ground)[order]
    acceleration = np.diff(speed**2) / (2 * line.steps_m)
    return IdealLap(
        time_s=float(np.sum(2 * line.steps_m / (speed[:-1] + speed[1:]))),
        points=line.points[order],
        distances_m=line.distances_m,
        headings_rad=line.headings_rad[order],
        curvature_radpm=line.curvature_radpm[order],
        speed_mps=speed,
        acceleration_mps2=np.r_[acceleration, acceleration[0] if line.closed else 0],
        closed=line.closed,
    )
