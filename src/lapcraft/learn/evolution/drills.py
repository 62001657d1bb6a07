"""Learning from failed probes.

Each becomes a *drill*, which later generations start from. So the few places where a driver
crashes get the training that random starts would seldom give them. While many fail, the optimiser
is also told to be more cautious, and while none do, to go for speed.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from lapcraft.model.drivers.driver import LEAST_PACE
from lapcraft.model.rules import MAX_SECONDS
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.starts import Starts

_KEPT = 32
"""The latest drills of each track."""
_LEAST_CAUTION = 0.15
_FAILURES, _CAUTION_STEPS = (0, 1, 4), (-0.08, 0.0, 0.12)
"""What a check's new drills, on each track, add to the caution."""
_FURTHEST_M = 1e9


class Drill(NamedTuple):
    """Only numbers, so that a checkpoint can hold it."""

    track: int
    x_m: float
    y_m: float
    heading_rad: float
    along_m: float
    pace: float
    noise_share: float
    seconds: float

    @property
    def is_sound(self) -> bool:
        shares = LEAST_PACE <= self.pace <= 1 and 0 <= self.noise_share <= 1
        return shares and self.seconds <= MAX_SECONDS and max(map(abs, self)) < _FURTHEST_M

    def leading(self, starts: Starts) -> Starts:
        """This in place of the first start."""
        own = Starts(np.array([self[1:4]]), np.zeros(1), np.array([self.along_m]))
        return Starts(*(np.concatenate([a, b[1:]]) for a, b in zip(own, starts, strict=True)))


class Drilling(NamedTuple):
    """What a run has made of its failed probes."""

    drills: tuple[Drill, ...] = ()
    caution: float = 0.0

    def after_check(self, found: Sequence[Drill], track_count: int) -> "Drilling":
        by_track: dict[int, list[Drill]] = {}
        for drill in (*self.drills, *found):
            by_track.setdefault(drill.track, []).append(drill)
        step = float(np.interp(len(found) / track_count, _FAILURES, _CAUTION_STEPS))
        return Drilling(
            tuple(drill for own in by_track.values() for drill in own[-_KEPT:]),
            min(max(self.caution + step, _LEAST_CAUTION), 1.0),
        )

    def state(self) -> dict[str, Floats]:
        drills = np.array(self.drills, float).reshape(-1, len(Drill._fields))
        return {"drills": drills, "caution": np.array(self.caution)}

    @classmethod
    def restored(cls, state: Mapping[str, Floats]) -> Self:
        """Raises ValueError for what no run could have stored."""
        drills = tuple(Drill(int(track), *rest) for track, *rest in state["drills"].tolist())
        if not 0 <= state["caution"] <= 1 or not all(drill.is_sound for drill in drills):
            raise ValueError("a drill is out of range")
        return cls(drills, float(state["caution"]))
