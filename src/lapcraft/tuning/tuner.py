"""The course of a tuning: probe, explore, fit, practise, refit, and finish each level."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from lapcraft.exports.plan import game_zero_m
from lapcraft.io.errors import InputError
from lapcraft.model.cars.game import Game
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.tuning.car_choice import ace_for, fitted_cars
from lapcraft.tuning.corrections import Corrections, reach_of
from lapcraft.tuning.explore import explore
from lapcraft.tuning.finishing import CheckedDriver, Finishing
from lapcraft.tuning.folder import TuningFolder
from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.laps import Lap, LapDriving
from lapcraft.tuning.level import RoadMiddle, as_driven, check_on_road
from lapcraft.tuning.link import GameLink
from lapcraft.tuning.probe import probe, settle
from lapcraft.tuning.reach import extra_reach_m

_TRIAL_S = 30.0
"""The most time for which each of several fits is tried."""
_EXPLORING_S, _PRACTICE_SHARE, _PRACTICE_LAPS = 60.0, 0.25, 4
"""Laps on the first fit, which give the log for the second, end by this share of the time."""
_FIRST_SHARE, _RESUMING_STEP = 0.75, 0.02

_log = logging.getLogger("lapcraft")


class Tuner:
    def __init__(
        self,
        link: GameLink,
        tracks: Sequence[Track],
        game: Game,
        size_m: tuple[float, float],
        most_s: float,
        folder: TuningFolder,
        progress: Callable[[float, str], None],
    ) -> None:
        self.tracks, self._size_m, self._folder = list(tracks), size_m, folder
        self.car = GameCar(
            link, game, most_s, lambda: progress(self.car.used_s / most_s, self._doing)
        )
        self.best: dict[int, CheckedDriver] = {}
        """By level."""
        self.driver: Driver | None = None
        """The one that is in the folder."""
        self._doing, self._earlier_s = "probing the car", 0.0

    def run(self, seed: int) -> None:
        self._enter(0)
        probed = probe(self.car, self._size_m[0])
        game = self.car.game
        _log.info(
            "Positive steering turns %s, a whole left turn adds %g, and the controls are %s.",
            *(game.steering, game.heading_turn, "on or off" if probed.on_off else "continuous"),
        )
        self._lay(0)
        self._doing = "exploring"
        seconds, random = min(_EXPLORING_S, self.car.most_s / 5), np.random.default_rng(seed)
        explore(self.car, RoadMiddle(self.tracks[0]), self._size_m[0], probed, seconds, random)

        first = self._tried(fitted_cars(self.car, self._size_m, probed), None)
        for _ in range(_PRACTICE_LAPS):
            if self.car.used_s < _PRACTICE_SHARE * self.car.most_s / len(self.tracks):
                first.practise()
        second = self._tried(fitted_cars(self.car, self._size_m, probed), first)
        self._finish_levels(second.corrections.driver(), second)

    def resume(self) -> None:
        """With the folder's car, and its notes for the levels that it has."""
        self.driver, record = self._folder.read()
        assert self.driver.car.game
        self.car.game, self._earlier_s = self.driver.car.game, record.game_s
        for number in range(len(self.tracks)):
            self._lay(number)
        self.best = self._folder.checked_on(self.tracks)
        self._finish_levels(self.driver, None)

    def _enter(self, number: int) -> None:
        self.car.level = number if len(self.tracks) > 1 else None
        origin = self.tracks[number].frame.game_origin
        self.car.zero_m = complex(*game_zero_m(*origin, self.car.game))
        self.car.reset()
        check_on_road(self.tracks[number], self.car.place, self.car.ground)

    def _lay(self, number: int) -> None:
        """Turn a level's track to run from the car's start, the way that the car faces."""
        self._enter(number)
        settle(self.car)
        self.tracks[number] = as_driven(self.tracks[number], self.car.place, self.car.facing)

    def _finishing(self, number: int, corrections: Corrections) -> Finishing:
        driving = LapDriving(self.car, RoadMiddle(self.tracks[number]), self._size_m[0])
        return Finishing(self.car, driving, corrections, partial(self._tell, number))

    def _tell(self, number: int, lap: Lap) -> None:
        how = f"{lap.time_s:.2f} s" if lap.time_s else "not finished" if lap.lost else "cut short"
        how += f" at pace {lap.pace:g}" * (lap.pace < 1) + ", with a hit" * bool(lap.hits.any())
        best = f"; best kept {self.best[number].lap_s:.2f} s" if number in self.best else ""
        self._doing = f"{self.tracks[number].name}: last lap {how}{best}"
        _log.debug("%.0f s: %s", self.car.used_s, self._doing)

    def _tried(self, cars: Sequence[AnyModel], earlier: Finishing | None) -> Finishing:
        """Of aces for these cars, the one that follows its plan best in the game."""
        reach_m = extra_reach_m(self.car.log, RoadMiddle(self.tracks[0]), self._size_m)
        as_wide = earlier and reach_m < earlier.corrections.reach_m + 0.1 * self._size_m[1]
        tried = [earlier] if earlier and as_wide else []
        for body in cars:
            try:
                corrections = Corrections(ace_for(body, self.tracks[0], reach_m), _FIRST_SHARE)
            except InputError:  # One model's fit may be of a car that cannot lap at all.
                if not tried and body is cars[-1] and not earlier:
                    raise
                continue
            if earlier:
                corrections.keep_up_with(earlier.corrections)
            tried.append(self._finishing(0, corrections))
            tried[-1].practise(_TRIAL_S)
        _log.debug(
            "Reach %.2f m. Tried: %s",
            reach_m,
            [(each.corrections.driver().car.model, each.trouble) for each in tried],
        )
        best = min(tried, key=lambda each: each.trouble, default=earlier)
        assert best
        best.begin_afresh()
        return best

    def _finish_levels(self, like: Driver, first: Finishing | None) -> None:
        """The levels share the time that is left. Those with no driver yet come first."""
        order = sorted(range(len(self.tracks)), key=lambda number: number in self.best)
        for done, number in enumerate(order):
            if first and number == 0:
                finishing = first
            elif number in self.best:
                self._enter(number)
                finishing = self._finishing(
                    number, Corrections(self.best[number].driver, 1.0, _RESUMING_STEP)
                )
            else:
                self._lay(number)
                ace = ace_for(like.car, self.tracks[number], reach_of(like))
                finishing = self._finishing(number, Corrections(ace, _FIRST_SHARE))
            until_s = self.car.used_s + (self.car.most_s - self.car.used_s) / (len(order) - done)
            finishing.run(until_s, self.best.get(number), partial(self._keep, number))

    def _keep(self, number: int, checked: CheckedDriver) -> None:
        self.best[number] = checked
        levels = [(self.tracks[at], self.best[at]) for at in sorted(self.best)]
        self.driver = self._folder.save(levels, self._earlier_s + self.car.used_s)
