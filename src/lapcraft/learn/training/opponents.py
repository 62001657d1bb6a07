"""Loading the drivers that a recipe trains among."""

from collections.abc import Sequence

from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.opponent import LoadedOpponent, Opponent
from lapcraft.learn.evolution.randomised import Randomiser
from lapcraft.learn.racing.entrants import solid_entrant
from lapcraft.learn.recipes.load import Job
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.learn.runs.load import load_driver, with_car
from lapcraft.model.drivers.driver import MAX_DECISION_STEPS, Driver, with_settings
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.parameters import Parameters


def load_opponents(job: Job) -> tuple[Driver, ...]:
    """Before their settings. A built-in one drives the user's car, or suits the narrowest road."""
    car = job.recipe.car.model_dump(mode="json") if job.other_car else None
    narrowest, drivers = min(job.tracks, key=lambda track: track.width_min_m), []
    for number, opponent in enumerate(job.recipe.opponents):
        try:
            driver = load_driver(opponent.source)
        except InputError as error:
            raise InputError(f"opponents.{number}: {error}", code=error.code) from None
        drivers.append(with_car(driver, opponent.source, car, narrowest))
    return tuple(drivers)


def rivals_of(recipe: Recipe, drivers: Sequence[Driver], track: Track) -> list[LoadedOpponent]:
    """Those of the recipe's opponents that have any cars, under the rules of a race."""
    rivals = []
    for number, (opponent, driver) in enumerate(zip(recipe.opponents, drivers, strict=True)):
        try:
            entrant = solid_entrant(driver, track, 1, opponent.settings)
            rivals.append(_rival(opponent, entrant, recipe.car.step_s))
        except InputError as error:
            raise InputError(f"opponents.{number}: {error}", code=error.code) from None
    return [rival for rival in rivals if rival.cars]


def _rival(opponent: Opponent, driver: Driver, step_s: float) -> LoadedOpponent:
    """A race has one physics step, so the opponent takes that of the car that is learning."""
    if driver.car.step_s != step_s:
        steps = round(driver.decision_steps * driver.car.step_s / step_s)
        changes = {"car.step_s": step_s, "decision_steps": min(max(steps, 1), MAX_DECISION_STEPS)}
        driver = with_settings(driver, changes)
    parameters = Parameters(driver)
    randomiser = Randomiser(parameters, opponent.randomised)
    highest = randomiser.highest(parameters.defaults, parameters.defaults)
    return LoadedOpponent(opponent.count, opponent.path, parameters, randomiser, highest)
