"""What came of some runs, and their scores."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.cars.body import Body
from lapcraft.engine.state import Runs
from lapcraft.rules import Ending, Rules
from lapcraft.tracks.track import Floats


class Outcome(NamedTuple):
    """How each run stands."""

    ended: NDArray[np.int64]
    steps: NDArray[np.int64]
    laps: NDArray[np.int64]
    laps_s: Floats
    """(runs, any): the time of lap k is in column k, modulo the number of columns."""
    progress_m: Floats
    furthest_m: Floats
    odometer_m: Floats
    contacts: NDArray[np.int64]
    score: Floats
    place: NDArray[np.int64]
    """1, unless it has been `placed` among opponents."""

    def lap_times(self, run: int) -> list[float]:
        """The times of a run's laps, or of as many of the last as are kept."""
        laps, kept = int(self.laps[run]), self.laps_s.shape[1]
        return [float(self.laps_s[run, lap % kept]) for lap in range(max(0, laps - kept), laps)]


class _Judged(NamedTuple):
    """Some runs, and what their terms are worked out from."""

    results: NDArray[Any]
    rules: Rules
    car: Body
    waypoint_count: int

    def ended(self, ending: Ending) -> Any:
        return self.results["ended"] == int(ending)

    def allowed_s(self) -> Any:
        limit_s = self.rules.time_limit_s or self.results["steps"] * self.car.step_s
        allowed_s = np.where(self.ended(Ending.FINISHED), self.results["lap_began_s"], limit_s)
        return np.maximum(allowed_s, self.car.step_s)

    def gates(self, worth: Callable[[Any], Any]) -> Any:
        """`worth` is that of all a lap's gates up to a number."""
        per_lap = max(self.rules.gates - 1, 0)
        last = np.floor(self.results["furthest_share"] * self.rules.gates).clip(0, per_lap)
        return self.results["laps"] * worth(per_lap) + worth(last * ~self.ended(Ending.FINISHED))


_TERMS: dict[str, Callable[[_Judged], Any]] = {
    "pace": lambda runs: runs.results["progress_m"] / runs.allowed_s(),
    "distance": lambda runs: runs.results["progress_m"],
    "odometer": lambda runs: runs.results["odometer_m"],
    "laps": lambda runs: runs.results["laps"],
    "gates": lambda runs: runs.gates(lambda number: number),
    "gate_numbers": lambda runs: runs.gates(lambda number: number * (number + 1) / 2),
    "waypoints": lambda runs: runs.results["waypoints"] / runs.waypoint_count,
    "finish": lambda runs: runs.ended(Ending.FINISHED),
    "time_left": lambda runs: (
        runs.ended(Ending.FINISHED) * np.maximum(runs.rules.time_limit_s - runs.allowed_s(), 0)
    ),
    "contacts": lambda runs: runs.results["contacts"],
    "crash": lambda runs: runs.ended(Ending.CRASHED),
    "crash_speed": lambda runs: runs.ended(Ending.CRASHED) * runs.results["speed_mps"],
    "stall": lambda runs: runs.ended(Ending.STALLED) | runs.ended(Ending.WRONG_WAY),
    "weaving": lambda runs: runs.car.top_speed_mps * runs.results["steered"] / runs.allowed_s(),
    "pumping": lambda runs: runs.car.top_speed_mps * runs.results["pedalled"] / runs.allowed_s(),
}


def scores_of(runs: Runs, rules: Rules, car: Body, waypoint_count: int) -> Floats:
    judged, weights = _Judged(runs.results, rules, car, waypoint_count), vars(rules.score)
    score = np.zeros(len(runs.results))
    for name, term in _TERMS.items():
        if weights[name]:
            score = score + weights[name] * term(judged)
    return score


def outcome_of(runs: Runs, score: Floats) -> Outcome:
    results = runs.results.copy()
    copied = {name: results[name] for name in Outcome._fields if name in results.dtype.names}
    return Outcome(**copied, laps_s=runs.laps_s, score=score, place=np.ones(len(score), np.int64))


def placed(outcome: Outcome, rules: Rules, leads_m: Floats, lap_m: float) -> Outcome:
    """Add places, and the score for them, given each run's (runs, opponents) lead at its end."""
    place = 1 + (leads_m <= 0).sum(axis=1)
    passed = np.where(leads_m > 0, 1 + leads_m // lap_m, 0).sum(axis=1)
    won = (place == 1) & np.isin(outcome.ended, (Ending.FINISHED, Ending.TIMEOUT))
    score = (
        outcome.score + rules.score.passed * passed + rules.score.win * won * leads_m.any(axis=1)
    )
    return outcome._replace(place=place, score=score)
