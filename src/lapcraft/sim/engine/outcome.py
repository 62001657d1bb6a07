"""What came of some runs, and their scores."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.cars.body import Body
from lapcraft.model.rules import Ending, Rules
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.state import RESULT, Runs

Results = NDArray[Any]
"""(runs,) RESULT."""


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
    car_contacts: NDArray[np.int64]
    """Those of the contacts in which it touched another car."""
    excursions: NDArray[np.int64]
    """The times that its centre left the road."""
    off_road_steps: NDArray[np.int64]
    steered: Floats
    """The total of the changes in steering."""
    pedalled: Floats
    score: Floats
    place: NDArray[np.int64]
    """1, unless it has been `placed` among opponents."""

    def lap_times(self, run: int) -> list[float]:
        return kept_lap_times(self.laps_s[run], int(self.laps[run]))


def kept_lap_times(ring_s: Floats, laps: int) -> list[float]:
    """The times of a run's laps, or of as many of the last as its row of `laps_s` keeps."""
    kept = len(ring_s)
    return [float(ring_s[lap % kept]) for lap in range(max(0, laps - kept), laps)]


class Scoring:
    """The terms that some rules weigh. It is made once, since an environment scores each step."""

    def __init__(self, rules: Rules, car: Body, waypoint_count: int) -> None:
        self._rules, self._step_s = rules, car.step_s
        top_mps = car.top_speed_mps
        terms: dict[str, Callable[[Results], Any]] = {
            "pace": lambda runs: runs["progress_m"] / self._allowed_s(runs),
            "distance": lambda runs: runs["progress_m"],
            "odometer": lambda runs: runs["odometer_m"],
            "laps": lambda runs: runs["laps"],
            "gates": lambda runs: self._gates(runs, lambda number: number),
            "gate_numbers": lambda runs: self._gates(runs, lambda n: n * (n + 1) / 2),
            "waypoints": lambda runs: runs["waypoints"] / waypoint_count,
            "finish": lambda runs: _ended(runs, Ending.FINISHED),
            "time_left": self._time_left_s,
            "contacts": lambda runs: runs["contacts"],
            "crash": lambda runs: _ended(runs, Ending.CRASHED),
            "crash_speed": lambda runs: _ended(runs, Ending.CRASHED) * runs["speed_mps"],
            "stall": lambda runs: _ended(runs, Ending.STALLED) | _ended(runs, Ending.WRONG_WAY),
            "weaving": lambda runs: top_mps * runs["steered"] / self._allowed_s(runs),
            "pumping": lambda runs: top_mps * runs["pedalled"] / self._allowed_s(runs),
        }
        weights = rules.score.model_dump()
        self._weighed = [(weights[name], term) for name, term in terms.items() if weights[name]]

    def scores(self, runs: Runs) -> Floats:
        score = np.zeros(len(runs.results))
        for weight, term in self._weighed:
            score = score + weight * term(runs.results)
        return score

    def _allowed_s(self, runs: Results) -> Any:
        limit_s = self._rules.time_limit_s or runs["steps"] * self._step_s
        allowed_s = np.where(_ended(runs, Ending.FINISHED), runs["lap_began_s"], limit_s)
        return np.maximum(allowed_s, self._step_s)

    def _time_left_s(self, runs: Results) -> Any:
        left_s = np.maximum(self._rules.time_limit_s - self._allowed_s(runs), 0)
        return _ended(runs, Ending.FINISHED) * left_s

    def _gates(self, runs: Results, worth: Callable[[Any], Any]) -> Any:
        """`worth` is that of all a lap's gates up to a number."""
        per_lap = max(self._rules.gates - 1, 0)
        last = np.floor(runs["furthest_share"] * self._rules.gates).clip(0, per_lap)
        return runs["laps"] * worth(per_lap) + worth(last * ~_ended(runs, Ending.FINISHED))


def _ended(runs: Results, ending: Ending) -> Any:
    return runs["ended"] == int(ending)


_COPIED = [name for name in Outcome._fields if name in (RESULT.names or ())]


def outcome_of(runs: Runs, score: Floats) -> Outcome:
    results = runs.results.view(np.uint8).copy().view(RESULT)  # Field by field is far slower.
    copied = {name: results[name] for name in _COPIED}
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
