"""From the log so far to an ace for the game's car."""

import tempfile
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.learn.fitting.fit import fit_car
from lapcraft.learn.fitting.options import FitOptions
from lapcraft.learn.runs.load import load_driver, ready_for
from lapcraft.model.cars.arcade import Arcade
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.drivers.ace import Ace, decision_steps
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.tuning.corrections import MARGIN
from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.probe import Probed

_FAR_WORSE = 2.5


def fitted_cars(car: GameCar, size_m: tuple[float, float], probed: Probed) -> list[AnyModel]:
    """One for each dynamics model that fits nearly as well as the best, which is first."""
    options = FitOptions(scale=1, axes="x,y", length_m=size_m[0], width_m=size_m[1], our_signs=True)
    with tempfile.TemporaryDirectory() as folder:
        car.write_log(log := Path(folder) / "drive.csv")
        try:
            candidates = fit_car(log, options, "game").candidates
        except InputError as error:
            cause = str(error).removeprefix(f"{log}: ").partition(". ")[0].rstrip(".")
            raise InputError(
                f"No car could be fitted to the drive in the game: {cause}. Check --scale, the "
                'car\'s size, and that "hit" is false while it is on the road.',
                code="no_clean_lap",
            ) from None
    cars, enough = [], _FAR_WORSE * candidates[0].solution.misfit
    for each in (each.car for each in candidates if each.solution.misfit <= enough):
        assert each.game
        origin = {"origin_x_m": each.game.origin_x_m, "origin_y_m": each.game.origin_y_m}
        own = {"game": car.game.model_copy(update=origin), "rays": (), "gauges": each.gauges[:1]}
        own["controls"] = "three_way" if probed.on_off else "continuous"
        # The drive was all forwards.
        own["reverse_speed_mps"] = each.reverse_speed_mps * probed.reverses
        if isinstance(each, Arcade) and probed.swaps_sides:
            own["full_turn_speed_mps"] = max(each.full_turn_speed_mps, 0.01 * each.top_speed_mps)
        cars.append(each.model_copy(update=own))
    return cars


def ace_for(body: AnyModel, track: Track, reach_m: float) -> Driver:
    """With a plan for the track, rehearsed on the fit. It keeps `reach_m` more from the edges."""
    rules, steps = load_driver("ace").rules, decision_steps(body)
    ace = Ace(margin=min(round(MARGIN + reach_m / body.width_m, 2), 2))
    return ready_for(
        Driver(car=body, driver=ace, decision_steps=steps, recovery=True, rules=rules), track
    )
