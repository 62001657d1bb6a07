"""Correcting an ace's notes for one level from what happened in the game, corner by corner.

Each corner has a share of its planned speed, which rises while laps leave room to spare and falls
when they do not, in ever smaller steps. Where the car came too near an edge, its line moves away.
"""

import copy
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats
from lapcraft.tuning.laps import Lap
from lapcraft.tuning.reach import half_breadth_m

MARGIN = 0.35
"""A plan's gap to the edges, in car widths, if the car reaches no further than its body."""
_WANTED_WIDTHS, _SAFE_WIDTHS, _CHECKED_WIDTHS = 0.22, 0.1, 0.04
"""The gap that the line is moved to keep, and the least that is safe in practice and in a check."""
_FIRST_STEP, _LEAST_STEP, _MOST_STEP = 0.06, 0.01, 0.06
_LEAST_SHARE, _LEAST_RESTART, _MOST_SHARE, _HEADROOM = 0.25, 0.65, 1.8, 1.12
_ASTRAY_WIDTHS, _ASTRAY_SHARE, _MOST_SLIP_RAD = 0.6, 0.25, 0.25
"""A car is strained if it is so far from its line, with this share of the road that it has left on
that side, or if it slides this much more than planned."""
_SLACK = 0.12
"""Reflexes may settle below the speed that is asked for, by this share of a beat at full grip."""
_UPSET_BEATS = 6.0
"""After a hit, a lap says nothing for this long."""


class Seen(NamedTuple):
    """What a lap showed. Each has a row for each of its steps."""

    station: np.ndarray
    left_m: Floats
    """Of the line."""
    gaps_m: Floats
    """(2, steps) from the body to the edge on its left, and on its right."""
    speed_mps: Floats
    slip_rad: Floats
    hits: np.ndarray
    """Only the first step of each."""
    telling: np.ndarray
    """Whether it was not still upset by one."""


def reach_of(driver: Driver) -> float:
    """How far beyond its body a tuned ace takes its car to reach, in metres."""
    assert isinstance(driver.driver, Ace)
    return max(driver.driver.margin - MARGIN, 0) * driver.car.width_m


class Corrections:
    def __init__(self, driver: Driver, share: float, step: float = _FIRST_STEP) -> None:
        """`driver` has the one plan, whose notes are where this starts from."""
        assert isinstance(driver.driver, Ace)
        self._driver, self._ace, self._car = driver, driver.driver, driver.car
        table = self._ace.table(driver.car, None, (0.0, 0.0))
        stations, self._spacing_m = layout.stations_of(table), float(table[layout.SPACING])
        self._plan, count = self._ace.plans[0], len(stations)
        self._mode = "wrap" if self._plan.closed else "nearest"
        self._line, self._ahead = stations[:, :2] @ (1, 1j), stations[:, 2:4] @ (1, 1j)
        self._room_m = stations[:, [layout.LEFT, layout.RIGHT]].T
        self._planned = np.sqrt(stations[:, layout.SPEED_SQUARED])
        self._braking = float(table[layout.BRAKING])
        self._notes_at = (
            np.arange(len(self._ace.speeds)) / table[layout.NOTES_PER_M] / self._spacing_m
        )
        period = count if self._plan.closed else None
        self._speeds, self._offsets_m = (
            np.interp(np.arange(count), self._notes_at, notes, period=period)
            for notes in (self._ace.speeds, np.multiply(self._ace.offsets, driver.car.width_m))
        )
        self.reach_m = reach_of(driver)
        self._wanted_m = np.full((2, count), _WANTED_WIDTHS * driver.car.width_m)
        self._corner = _corners(
            self._planned, stations[:, layout.CURVATURE], self._spacing_m, driver.car.length_m
        )
        self.shares = np.full(self._corner.max() + 1, share)
        self._steps = np.full(len(self.shares), step)
        self._ceilings = np.full(len(self.shares), _MOST_SHARE)
        self._reached_mps = np.zeros(count)
        """Little more than this is asked for, or a lower pace would not slow the car there."""
        self._slack_mps = _SLACK * driver.car.response.grip_mps2 * driver.car.response.beat_s

    @property
    def is_settled(self) -> bool:
        return bool((self._steps <= _LEAST_STEP).all())

    @property
    def planned_s(self) -> float:
        return float((self._spacing_m / self._wanted_mps().clip(0.05 * self._planned.max())).sum())

    def _wanted_mps(self) -> Floats:
        """No corner's share may need harder braking for the next than that one's own does."""
        shares = self.shares[self._corner]
        own_mps = self._planned * (1 + self._speeds) * shares
        reached = self._reached_mps if self._reached_mps.any() else self._car.top_speed_mps
        squared = (
            np.minimum(own_mps, np.maximum(_HEADROOM * reached, reached + 2 * self._slack_mps)) ** 2
        )
        shed = np.maximum(squared - np.roll(squared / shares**2, -1) * shares**2, 0)
        shed = np.maximum(shed, 0.8 * self._braking * self._spacing_m * np.minimum(shares, 1) ** 2)
        laps = 1 + self._plan.closed
        total = np.append(0, np.cumsum(np.tile(shed, laps)))[:-1]
        reachable = np.minimum.accumulate((np.tile(squared, laps) + total)[::-1])[::-1] - total
        return np.asarray(np.sqrt(reachable[: len(squared)].clip(0)))

    def driver(self) -> Driver:
        at = np.arange(len(self._planned))
        speeds = np.interp(self._notes_at, at, self._wanted_mps() / self._planned - 1).clip(-0.9, 1)
        offsets = np.interp(self._notes_at, at, self._offsets_m / self._car.width_m).clip(-10, 10)
        notes = {
            "speeds": tuple(speeds.round(4).tolist()),
            "offsets": tuple(offsets.round(4).tolist()),
        }
        return self._driver.model_copy(update={"driver": self._ace.model_copy(update=notes)})

    def see(self, lap: Lap) -> Seen:
        car, game, count = self._car, self._car.game, len(self._line)
        assert game
        facing = np.exp(1j * lap.headings)
        places = lap.places - complex(game.origin_x_m, game.origin_y_m) * facing
        route_m = np.array(self._plan.route_m)
        period = (route_m[-1] - route_m[0]) * count / (count - 1) if self._plan.closed else None
        along_m = (lap.route_m - route_m[0]) % period + route_m[0] if period else lap.route_m
        station = np.searchsorted(route_m, along_m).clip(0, count - 1)
        for _ in range(3):
            slid = ((places - self._line[station]) / self._ahead[station]).real / self._spacing_m
            station = station + np.round(slid).clip(-8, 8).astype(int)
            station = station % count if period else station.clip(0, count - 1)
        left_m = ((places - self._line[station]) / self._ahead[station]).imag
        askew = facing / self._ahead[station]
        half_m = half_breadth_m(askew, car.length_m, car.width_m) + self.reach_m
        gaps_m = self._room_m[:, station] - [left_m, -left_m] - half_m
        span = min(4, len(places) - 1)
        moves = np.pad(
            places[span:] - places[: -span or None], (span // 2, span - span // 2), "edge"
        )
        speed = np.abs(moves) / max(
            span * np.diff(lap.times_s, prepend=lap.times_s[0]).mean(), 1e-9
        )
        slip = np.abs(np.angle(moves / facing)) * (speed > 0.2 * self._planned[station])
        hits = lap.hits.copy()
        hits[-1] |= lap.lost and not lap.hits.any()
        last_hit_s = np.append(
            -np.inf, np.maximum.accumulate(np.where(hits, lap.times_s, -np.inf))[:-1]
        )
        telling = lap.times_s - last_hit_s > _UPSET_BEATS * car.response.beat_s
        return Seen(station, left_m, gaps_m, speed, slip, hits & telling, telling)

    def _astray_m(self, seen: Seen) -> Floats:
        """An offset may be there to cancel an error, so anywhere from the line to it is right."""
        offset_m = self._offsets_m[seen.station]
        nearest_m = seen.left_m.clip(np.minimum(offset_m, 0), np.maximum(offset_m, 0))
        return np.asarray(np.abs(seen.left_m - nearest_m))

    def _beat_s(self, speed_mps: Floats) -> Floats:
        response, period_s = self._car.response, self._driver.decision_steps * self._car.step_s
        return (
            response.beat_s + 3 * period_s + 2 * speed_mps * response.slip_rad / response.grip_mps2
        )

    def trouble(self, lap: Lap) -> float:
        """How far a lap was from its line, in car widths, with more for hits or giving up."""
        seen = self.see(lap)
        later = seen.telling & (lap.times_s > lap.times_s[0] + 8 * self._car.response.beat_s)
        off_m = self._astray_m(seen)[later]
        undone = 1 - (lap.route_m[-1] - lap.route_m[0]) / (
            self._plan.route_m[-1] - self._plan.route_m[0]
        )
        astray = float(np.quantile(off_m, 0.9)) / self._car.width_m if len(off_m) else 1.0
        return astray + 0.15 * int(seen.hits.sum()) + 2 * max(float(undone), 0) * lap.lost

    def copy(self) -> Self:
        other = copy.copy(self)
        vars(other).update(
            {k: v.copy() for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        )
        return other

    def keep_up_with(self, other: "Corrections") -> None:
        """Start each corner at about the speed that another, for the same level, has come to."""
        theirs = np.interp(self._plan.route_m, other._plan.route_m, other._wanted_mps())
        ratios = theirs / (self._planned * (1 + self._speeds))
        for corner in range(len(self.shares)):
            self.shares[corner] = np.clip(
                np.quantile(ratios[self._corner == corner], 0.3), _LEAST_RESTART, 1
            )

    def is_safe(self, lap: Lap, *, checking: bool = False) -> bool:
        """Clean, and with room to spare once it has left its start."""
        seen = self.see(lap)
        away = lap.flying | (lap.route_m > lap.route_m[0] + 3 * self._car.length_m)
        spare_m = seen.gaps_m - self._wanted_m[:, seen.station]
        least = (_CHECKED_WIDTHS if checking else _SAFE_WIDTHS) - _WANTED_WIDTHS
        return lap.is_clean and bool(spare_m[:, away].min(initial=0) > least * self._car.width_m)

    def learn(self, lap: Lap, *, daring: bool = True) -> None:
        """Unless it is `daring`, no corner gets quicker."""
        seen, car = self.see(lap), self._car
        telling = seen.telling & (lap.flying | (lap.route_m > lap.route_m[0] + 3 * car.length_m))
        telling |= seen.hits
        for step in np.flatnonzero(seen.hits):  # The game's edges may not be where the track's are.
            side = int(seen.gaps_m[:, step].argmin())
            near = (seen.station[step] + np.arange(-8, 9)) % len(self._line)
            gap_m = min(seen.gaps_m[side, step], 0.5 * car.width_m) + _WANTED_WIDTHS * car.width_m
            self._wanted_m[side, near] = np.maximum(self._wanted_m[side, near], gap_m)
        lacking_m = (self._wanted_m[:, seen.station] - seen.gaps_m) * telling
        free_m = np.where(seen.left_m > 0, seen.gaps_m[0], seen.gaps_m[1]).clip(0)
        astray = self._astray_m(seen) / (_ASTRAY_WIDTHS * car.width_m + _ASTRAY_SHARE * free_m)
        astray *= lap.flying | (lap.times_s > lap.times_s[0] + 8 * car.response.beat_s)
        sliding = seen.slip_rad / (car.response.slip_rad + _MOST_SLIP_RAD)
        strain = np.maximum(astray, sliding) * telling
        if lap.pace == 1:
            self._learn_speeds(seen, strain, lacking_m.max(axis=0), daring=daring)
        elif seen.hits.any():
            self._learn_speeds(seen, strain * 0, lacking_m.max(axis=0) * 0, daring=False)
        self._learn_line(seen, lacking_m)
        if lap.is_clean and lap.flying and lap.pace == 1:
            order = seen.station.argsort()
            reached = np.interp(range(len(self._line)), seen.station[order], seen.speed_mps[order])
            self._reached_mps = np.maximum(self._reached_mps, reached)

    def _learn_speeds(self, seen: Seen, strain: Floats, lacking_m: Floats, *, daring: bool) -> None:
        beat_m = self._beat_s(seen.speed_mps) * seen.speed_mps
        cause = (seen.station - np.round(beat_m / self._spacing_m).astype(int)) % len(self._line)
        width_m = self._car.width_m
        wanted = self._planned * (1 + self._speeds) * self.shares[self._corner]
        for corner in np.unique(self._corner[cause][seen.telling]):
            own = (self._corner[cause] == corner) & seen.telling
            share, step = self.shares[corner], self._steps[corner]
            hit, worst, tight = (
                seen.hits[own].any(),
                strain[own].max(),
                lacking_m[own].max() / width_m,
            )
            # A corner in which the car cannot keep up has nothing more to give.
            keeps_up = (
                np.quantile(((seen.speed_mps + self._slack_mps) / wanted[seen.station])[own], 0.85)
                > 0.96
            )
            if worst > 1.5 or (hit and worst > 0.5) or (worst > 1 and tight > 0):
                self._ceilings[corner] = share
                share, step = share * (1 - max(step, 0.04) * (1.5 if hit else 1)), step / 2
            elif hit:
                share *= 0.98
            elif daring and worst < 0.8 and tight < 0.1 and keeps_up:
                # Far below its planned speed and with no strain at all, it can be bolder.
                gain = step * (2 if worst < 0.5 and share < 0.9 and step == _MOST_STEP else 1)
                share = min(share * (1 + gain), 0.3 * share + 0.7 * 0.98 * self._ceilings[corner])
                step = min(1.3 * step, 2 * abs(share / self.shares[corner] - 1))
            elif daring:
                step *= 0.7
            self.shares[corner] = np.clip(share, _LEAST_SHARE, _MOST_SHARE)
            self._steps[corner] = np.clip(step, _LEAST_STEP, _MOST_STEP)

    def _learn_line(self, seen: Seen, lacking_m: Floats) -> None:
        """The line moves a little before the place, since the car takes a while to follow it."""
        count, car = len(self._line), self._car
        beat = self._beat_s(seen.speed_mps) * seen.speed_mps / self._spacing_m
        span = max(6, round(float(np.median(beat))))
        early = (seen.station - np.round(0.5 * beat).astype(int)) % count
        for side, sign in enumerate((-1, 1)):
            most_m = np.zeros(count)
            np.maximum.at(most_m, early, lacking_m[side].clip(0, 0.4 * car.width_m))
            most_m = maximum_filter1d(most_m, 2 * span + 1, mode=self._mode)
            self._offsets_m += sign * gaussian_filter1d(most_m, 0.8 * span, mode=self._mode)
        spare_m = (self._room_m - 0.5 * car.width_m - self.reach_m).clip(0)
        self._offsets_m = self._offsets_m.clip(
            -spare_m[1] - 0.2 * car.width_m, spare_m[0] + 0.2 * car.width_m
        )


def _corners(speeds: Floats, curvature: Floats, spacing_m: float, length_m: float) -> np.ndarray:
    """Each station's corner. One begins where the car would brake, or at a further bend."""
    pull = np.abs(curvature) * speeds**2
    slowing = np.diff(speeds, append=speeds[0]) < -1e-4 * speeds
    bending = (pull > 0.5 * pull.max()) * np.sign(curvature)
    begins = np.flatnonzero(slowing & ~np.roll(slowing, 1))
    changes = np.flatnonzero((bending != 0) & (bending != np.roll(bending, 1)) & ~slowing)
    kept = [0]
    for at in np.union1d(begins, changes).tolist():
        if (at - kept[-1]) * spacing_m > 6 * length_m:
            kept.append(at)
    corner = np.searchsorted(kept, np.arange(len(speeds)), "right") - 1
    return np.asarray(corner)
