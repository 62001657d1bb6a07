"""Finishing an ace on one level: laps that correct its notes, and checks of what is to be kept."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lapcraft.model.drivers.driver import Driver
from lapcraft.tuning.corrections import Corrections
from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.laps import Lap, LapDriving, exported_class

LOW_PACES = (0.6, 0.8)
_SHORT_CHECK, _CHECK = (1.0, 0.6), (1.0, 1.0, *LOW_PACES)
_LONG_CHECK = (*_CHECK, 1.0, 1.0, 1.0, *LOW_PACES, 1.0, 1.0)
"""The paces of a check's laps, of which the first is from a standing start."""
_MOST_ROUNDS = 30
_SAFETY = 0.985
"""The quickest notes were on the verge of trouble, so the last ones are this share as quick."""
_WORTH_CHECKING = 0.88
"""Before the end, a driver is checked only if its lap is this share of the best so far."""


class Checked(NamedTuple):
    """A driver that has lapped one level cleanly in the game, at full and low pace."""

    driver: Driver
    lap_s: float
    """Its best there at full pace: a flying lap, unless it had none."""


def _cost(paces: tuple[float, ...]) -> float:
    return sum(1 / pace for pace in paces)


class Finishing:
    def __init__(
        self,
        car: GameCar,
        driving: LapDriving,
        corrections: Corrections,
        on_lap: Callable[[Lap], None],
    ) -> None:
        self._car, self._driving, self.corrections = car, driving, corrections
        self._on_lap = on_lap
        self.lap_s: float | None = None
        """The latest at full pace."""
        self._quickest = math.inf, corrections
        """The quickest safe practice, and the notes that drove it."""
        self.trouble = math.inf
        """How badly the last practice followed its plan."""

    def begin_afresh(self) -> None:
        """After others have driven the car."""
        self._driving.stop()

    def practise(self) -> bool:
        """One lap, which it learns from. Gives whether that was safe."""
        self._driving.take_over(exported_class(self.corrections.driver()))
        lap = self._lap(1.0)
        safe = self.corrections.is_safe(lap)
        self.trouble = self.corrections.trouble(lap)
        if safe and lap.time_s and lap.time_s < self._quickest[0]:
            self._quickest = lap.time_s, self.corrections.copy()
        self.corrections.learn(lap)
        return safe

    def _lap(self, pace: float) -> Lap:
        self._on_lap(lap := self._driving.lap(pace))
        self.lap_s = lap.time_s if lap.time_s and pace == 1 else self.lap_s
        return lap

    def check(self, paces: tuple[float, ...]) -> Checked | None:
        """It stops at the first lap that is not safe, and learns from that."""
        driver, laps = self.corrections.driver(), []
        self._driving.stop()
        self._driving.take_over(exported_class(driver))
        for pace in paces:
            laps.append(lap := self._lap(pace))
            if not self.corrections.is_safe(lap):
                self.corrections.learn(lap, daring=False)
                return None
        return Checked(driver, min(lap.time_s or 0 for lap in laps if lap.pace == 1))

    def run(self, until_s: float, best: Checked | None, keep: Callable[[Checked], None]) -> None:
        """Until the notes have settled and passed a check, or the game's clock reaches a time."""
        rounds, safe, ending = 0, False, False
        while self._car.used_s < until_s:
            laps_left = (until_s - self._car.used_s) / (self.lap_s or 1e-9)
            settled = self.corrections.is_settled or rounds >= _MOST_ROUNDS
            if not ending and self.lap_s and (settled or laps_left < 3 * _cost(_CHECK)):
                ending = True
                quickest_s, quickest = self._quickest
                self.corrections = quickest if quickest_s < math.inf else self.corrections
                self.corrections.shares *= _SAFETY
            worth_it = best is None or (self.lap_s or 0) < _WORTH_CHECKING * best.lap_s
            if ending:
                fitting = (each for each in (_LONG_CHECK, _CHECK) if laps_left > 2 * _cost(each))
                paces = next(fitting, _CHECK if laps_left > _cost(_CHECK) else _SHORT_CHECK)
            elif safe and worth_it and laps_left > 4 * _cost(_CHECK):
                paces, safe = _SHORT_CHECK, False
            else:
                rounds, safe = rounds + 1, self.practise()
                continue
            checked = self.check(paces)
            if checked and (best is None or checked.lap_s < (1.03 if ending else 1) * best.lap_s):
                keep(best := checked)  # The last check is the surest, so it is worth a little time.
            if checked and ending:
                return
