"""Finishing an ace on one level: laps that correct its notes, and checks of what is to be kept."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lapcraft.exports.ace_class import ace_class
from lapcraft.model.drivers.driver import Driver
from lapcraft.tuning.corrections import Corrections
from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.laps import Lap, LapDriving

_CHECK = (1.0, 1.0, 0.6, 0.8, 1.0, 1.0, 1.0, 0.6, 0.8, 1.0, 1.0)
"""The paces of the last check's laps, as far as time allows. The first is from a standing start."""
_LOW_PACE = 0.6
_CHECKING_SHARE, _CHECKING_LAPS = 0.4, (5.6, 20.0)
"""The time that is kept back for it: a share of all, within so many laps at full pace."""
_MOST_ROUNDS = 30
_SAFETY = 0.99
"""The quickest notes were on the verge of trouble, so the last ones are this share as quick."""
_WORTH_KEEPING, _SURER = 0.88, 1.03
"""A driver is kept if its lap is such a share of the best so far: on the way, and at the end."""


class CheckedDriver(NamedTuple):
    """A driver that has lapped one level cleanly in the game, at full and low pace."""

    driver: Driver
    lap_s: float
    """Its best there at full pace: a flying lap, unless it had none."""


def _check_within(laps: float) -> tuple[float, ...]:
    paces: tuple[float, ...] = _CHECK
    while sum(1 / pace for pace in paces) > laps:
        paces = paces[:-1]
    return paces if _LOW_PACE in paces else (1.0, _LOW_PACE)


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
        self._lap_s = corrections.planned_s
        """The latest at full pace."""
        self._quickest = math.inf, corrections
        """The quickest safe practice, and the notes that drove it."""
        self.trouble = math.inf
        """How badly the last practice followed its plan."""

    def begin_afresh(self) -> None:
        """After others have driven the car."""
        self._driving.stop()

    def practise(self, most_s: float = math.inf) -> CheckedDriver | None:
        """One lap, which it learns from. If that was safe, it gives the driver, not yet checked."""
        self._driving.take_over(ace_class(driver := self.corrections.driver()))
        lap = self._lap(1.0, most_s)
        safe_s = lap.time_s if self.corrections.is_safe(lap) else None
        self.trouble = self.corrections.trouble(lap)
        if safe_s and safe_s < self._quickest[0]:
            self._quickest = safe_s, self.corrections.copy()
        self.corrections.learn(lap)
        return CheckedDriver(driver, safe_s) if safe_s else None

    def _lap(self, pace: float, most_s: float = math.inf) -> Lap:
        self._on_lap(lap := self._driving.lap(pace, most_s))
        self._lap_s = lap.time_s if lap.time_s and pace == 1 else self._lap_s
        return lap

    def _safe_lap_s(self, pace: float) -> float | None:
        """It learns from a lap that is not safe."""
        if self.corrections.is_safe(lap := self._lap(pace), checking=True):
            return lap.time_s
        self.corrections.learn(lap, daring=False)
        return None

    def run(
        self, until_s: float, best: CheckedDriver | None, keep: Callable[[CheckedDriver], None]
    ) -> None:
        """Until the notes have settled and passed a check, or the game's clock reaches a time."""
        whole_s, (fewest, most) = until_s - self._car.used_s, _CHECKING_LAPS
        for _ in range(_MOST_ROUNDS):
            kept_back = min(max(_CHECKING_SHARE * whole_s / self._lap_s, fewest), most)
            spare_laps = (until_s - self._car.used_s) / self._lap_s - kept_back
            if self.corrections.is_settled or spare_laps < 0.5:
                break
            # In case the game should fail, some are kept on the way, if that costs little.
            worth_s = (_WORTH_KEEPING * best.lap_s * (spare_laps > 12)) if best else math.inf
            safe = self.practise()
            if safe and safe.lap_s < worth_s and spare_laps > 6 and self._safe_lap_s(_LOW_PACE):
                keep(best := safe)
        if self._quickest[0] < math.inf:
            self.corrections = self._quickest[1]
        self.corrections.shares *= _SAFETY
        while self._car.used_s < until_s:
            if self._check((until_s - self._car.used_s) / self._lap_s, best, keep):
                return

    def _check(
        self, laps_left: float, best: CheckedDriver | None, keep: Callable[[CheckedDriver], None]
    ) -> bool:
        """It stops at the first lap that is not safe. There is time for a short one after that."""
        driver, laps_s = self.corrections.driver(), []
        self._driving.stop()
        self._driving.take_over(ace_class(driver))
        for pace in _check_within(max(0.6 * laps_left, min(0.95 * laps_left, 5))):
            if not (lap_s := self._safe_lap_s(pace)):
                return False
            laps_s.append(lap_s)
        if best is None or min(laps_s) < _SURER * best.lap_s:
            keep(CheckedDriver(driver, min(laps_s)))
        return True
