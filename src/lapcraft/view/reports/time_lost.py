"""Where a driver that follows a plan is slower or quicker than that plan."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.results import CarRun

_CORNERING = 0.5
"""A corner needs at least this share of the greatest sideways acceleration in the plan."""
_SHORTEST_CORNER_S = 0.3
_PROJECTIONS = 4
_MOST_NODES = 2000


class Corner(NamedTuple):
    """A corner runs from where the plan brakes for it to where the plan brakes for the next."""

    first: int
    last: int
    apex: int
    planned_s: float
    lost_s: float | None
    """None if the car did not get through it."""


@dataclass(frozen=True)
class TimeLost:
    """One lap, as evenly spaced places on the plan's line from the start to the finish."""

    points: Floats
    """(n, 2) in the track's frame. The fields down to `sideways_mps2` are (n,)."""
    along_m: Floats
    planned_s: Floats
    lost_s: Floats
    """Since the start of the lap. It is negative ahead of the plan, and NaN where no car came."""
    speeds_mps: Floats
    sideways_mps2: Floats
    """The plan's, as are the speeds."""
    flying: bool
    touched: bool
    """Whether the car hit anything in this lap."""

    @classmethod
    def of(cls, run: CarRun) -> Self:
        """From a recorded run of an `ace` from the line: its second lap, or else its first."""
        from lapcraft.model.ideal.speed import speed_profile

        table, closed = run.group.setup.driver_table.astype(float), run.group.track.closed
        stations, spacing_m = layout.stations_of(table), table[layout.SPACING]
        count, places = len(stations), _places(run, stations, spacing_m)
        flying = closed and len(run.laps_s) > 1
        steps = count if closed else max(int(count - 1 - places[0]), 1)
        marks = places[0] + count * flying + np.arange(steps + 1)

        def column(number: int) -> Floats:
            period = count if closed else None
            return np.asarray(
                np.interp(marks, np.arange(count), stations[:, number], period=period)
            )

        curvature, speeds = column(layout.CURVATURE), np.sqrt(column(layout.SPEED_SQUARED))
        if not flying:
            steps_m = np.full(steps, spacing_m)
            from_rest = speed_profile(steps_m, curvature, run.driver.car, closed=False)
            speeds = np.minimum(speeds, from_rest)
        points = np.column_stack([column(layout.X), column(layout.Y)]) + run.group.course.origin
        planned_s = np.append(0, np.cumsum(2 * spacing_m / (speeds[1:] + speeds[:-1])))
        driven_s = np.interp(marks, places, np.arange(run.rows) * run.driver.car.step_s)
        driven_s -= driven_s[0] if flying else 0.0
        reached = (marks <= places[-1]) | bool(run.laps_s)
        return cls(
            points=points,
            along_m=np.arange(steps + 1) * spacing_m,
            planned_s=planned_s,
            lost_s=np.where(reached, np.append(0, (driven_s - planned_s)[1:]), np.nan),
            speeds_mps=speeds,
            sideways_mps2=speeds**2 * curvature,
            flying=flying,
            touched=bool(np.ptp(np.interp(marks, places, run.columns()["contacts"]))),
        )

    def corners(self) -> list[Corner]:
        """In order. Together they cover the lap, so their losses add up to the lap's."""
        apexes = self._apexes()
        entries = [one + int(self.speeds_mps[one:two].argmax()) for one, two in pairwise(apexes)]
        # Where the car gathers speed from one to the next, the least sideways force parts them.
        entries = [
            at if one < at < two - 1 else one + int(np.abs(self.sideways_mps2[one:two]).argmin())
            for at, (one, two) in zip(entries, pairwise(apexes), strict=True)
        ]
        corners = []
        for apex, (first, last) in zip(
            apexes, pairwise([0, *entries, len(self.points) - 1]), strict=True
        ):
            planned_s = float(self.planned_s[last] - self.planned_s[first])
            lost_s = float(self.lost_s[last] - self.lost_s[first])
            corners.append(
                Corner(first, last, apex, planned_s, None if np.isnan(lost_s) else lost_s)
            )
        return corners

    def data(self, origin: Floats) -> dict[str, object]:
        """The `TimedLap` of `view/web/js/time-lost.js`, with places measured from `origin`."""
        points, stride = (self.points - origin).round(3), 1 + len(self.points) // _MOST_NODES
        corners = [
            {
                "nodes": points[[*range(first, last, stride), last]].tolist(),
                "apex": points[apex].tolist(),
                "plannedS": round(planned_s, 3),
                "lostS": lost_s and round(lost_s, 3),
            }
            for first, last, apex, planned_s, lost_s in self.corners()
        ]
        return {"flying": self.flying, "touched": self.touched, "corners": corners}

    def _apexes(self) -> list[int]:
        """The middle of each stretch of hard cornering one way. A straight road has one."""
        force = np.abs(self.sideways_mps2)
        side = np.sign(self.sideways_mps2) * (force > _CORNERING * force.max())
        ends: NDArray[np.intp] = np.flatnonzero(np.diff(side, prepend=np.nan, append=np.nan) != 0)
        return [
            (first + last) // 2
            for first, last in pairwise(ends.tolist())
            if side[first] and self.planned_s[last - 1] - self.planned_s[first] > _SHORTEST_CORNER_S
        ] or [len(side) // 2]


def _places(run: CarRun, stations: Floats, spacing_m: float) -> Floats:
    """For each row of the trace, the furthest station reached, counting on from lap to lap."""
    group, columns, count = run.group, run.columns(), len(stations)
    track, points = group.track, np.column_stack([columns["x_m"], columns["y_m"]])
    points -= group.course.origin
    heading_rad = columns["heading_rad"][0]
    ways = stations[:, [layout.ALONG_X, layout.ALONG_Y]]
    # Heading settles which stretch it starts on, where the road crosses or doubles back.
    facing = ways @ [np.cos(heading_rad), np.sin(heading_rad)] > 0
    gaps_m = np.hypot(*(stations[:, [layout.X, layout.Y]] - points[0]).T)
    place, places = float(np.argmin(np.where(facing, gaps_m, np.inf))), []
    rows = np.column_stack([stations[:, [layout.X, layout.Y]], ways / spacing_m]).tolist()
    for x, y in points.tolist():
        for _ in range(_PROJECTIONS):
            near = round(place) if track.closed else min(max(round(place), 0), count - 1)
            at_x, at_y, along_x, along_y = rows[near % count]
            place = near + (x - at_x) * along_x + (y - at_y) * along_y
            if abs(place - near) <= 0.5:
                break
        places.append(place)
    return np.maximum.accumulate(places)
