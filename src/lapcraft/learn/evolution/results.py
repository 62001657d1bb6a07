"""What happened in trials."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Outcome


class Results(NamedTuple):
    """Each field is (drivers, runs). With several tracks, the runs are track by track."""

    score: Floats
    ended: NDArray[np.int64]
    """`Ending`s."""
    seconds: Floats
    laps: NDArray[np.int64]
    best_lap_s: Floats
    """Infinite for a run with no lap."""
    progress_m: Floats
    furthest_m: Floats
    odometer_m: Floats
    contacts: NDArray[np.int64]
    place: NDArray[np.int64]
    """Among the opponents, when the run ended; 1 is first."""

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], drivers: int, step_s: float) -> Self:
        """From an outcome for each track, in which each driver's runs are together."""
        tables = []
        for outcome in outcomes:
            kept = outcome.laps_s[:, : outcome.laps.max(initial=0)]
            driven = np.arange(kept.shape[1]) < outcome.laps[:, None]
            fields = outcome._asdict() | {
                "seconds": outcome.steps * step_s,
                "best_lap_s": kept.min(axis=1, where=driven, initial=np.inf),
            }
            tables.append([fields[name].reshape(drivers, -1) for name in cls._fields])
        return cls(*(np.concatenate(parts, axis=1) for parts in zip(*tables, strict=True)))

    @property
    def lapped(self) -> float:
        """The share of the runs that completed a lap."""
        return float((self.laps > 0).mean())
