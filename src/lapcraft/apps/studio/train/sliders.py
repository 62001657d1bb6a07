"""The settings of a recipe that can be moved as it trains, and what moving each one changes."""

import math
from collections.abc import Iterator

from lapcraft.apps.studio.train.topics import RecipeSlider
from lapcraft.io.schema import plain_key
from lapcraft.io.settings import Document
from lapcraft.learn.evolution.gene import NOTES
from lapcraft.learn.optimisers.cma import CmaSettings
from lapcraft.learn.optimisers.genetic import GeneticSettings
from lapcraft.learn.optimisers.plus import PlusSettings
from lapcraft.learn.optimisers.rehearsal import RehearsalSettings
from lapcraft.learn.recipes.recipe import Recipe

MOST_CARS = 500
POPULATION, TIME_LIMIT, TRACTION = "optimiser.population", "rules.time_limit_s", "car.traction"

_LEAST_SIGMA = "optimiser.least_sigma"
_STEP, _RATE = "optimiser.mutation.step", "optimiser.mutation.rate"
_SCORE = "rules.score."
_WORDS = {
    POPULATION: ("Population", "How many cars each generation has."),
    _LEAST_SIGMA: ("Mutation", "The cars of a generation differ by at least this much."),
    _STEP: ("Mutation size", "How far a gene moves when it mutates."),
    _RATE: ("Mutation rate", "The chance that each gene of a child mutates."),
    TRACTION: ("Traction", "The road's grip: 1 is dry, and 0.3 is ice."),
    TIME_LIMIT: ("Time limit", "How long each car has to show what it can do."),
    f"{_SCORE}pace": ("Pace", "For each metre a second along the route."),
    f"{_SCORE}distance": ("Distance", "For each metre along the route."),
    f"{_SCORE}odometer": ("Odometer", "For each metre driven, in any direction."),
    f"{_SCORE}laps": ("Laps", "For each lap."),
    f"{_SCORE}gates": ("Gates", "For each gate passed."),
    f"{_SCORE}gate_numbers": ("Gate numbers", "Times the number of each gate passed."),
    f"{_SCORE}waypoints": ("Waypoints", "For each lap's worth of waypoints."),
    f"{_SCORE}finish": ("Finishing", "For finishing."),
    f"{_SCORE}time_left": ("Time left", "For each second left at the finish."),
    f"{_SCORE}contacts": ("Contacts", "For each touch of a wall, a box or a car."),
    f"{_SCORE}crash": ("Crashing", "For a crash."),
    f"{_SCORE}crash_speed": ("Crash speed", "For each metre a second at a crash."),
    f"{_SCORE}stall": ("Stalling", "For stopping, or going the wrong way."),
    f"{_SCORE}weaving": ("Weaving", "For sawing at the steering."),
    f"{_SCORE}pumping": ("Pumping", "For stamping on the pedal."),
    f"{_SCORE}passed": ("Passing", "For each opponent passed."),
    f"{_SCORE}win": ("Winning", "For ending ahead of every opponent."),
}
_REACH = 4
"""A slider goes up to this many times the recipe's own value."""


def label_of(key: str) -> str:
    return _WORDS[key][0] if key in _WORDS else key


def sliders_of(
    recipe: Recipe, own: Recipe, generation: int, population: int, time_limit_s: float
) -> list[RecipeSlider]:
    """`own` is the recipe before any change. It sets the ranges, which therefore stay still."""
    sliders = []
    for group, rows in (
        ("Evolution", _evolution(recipe, own, generation, population)),
        ("World", _world(recipe, own, time_limit_s)),
        ("Score", _score(recipe, own)),
    ):
        for key, value, low, high, step in rows:
            label, words = _WORDS.get(key, (key, ""))
            ends = {"low": min(low, value), "high": max(high, value), "step": step}
            names = {"key": key, "label": label, "group": group, "help": words}
            unit = "s" * (key == TIME_LIMIT)
            sliders.append(
                RecipeSlider.model_validate({**names, **ends, "value": value, "unit": unit})
            )
    return sliders


def settings_for(key: str, value: float, recipe: Recipe) -> Document:
    """A slider's own setting, and any others that must go with it."""
    optimiser = recipe.optimiser
    if key == _LEAST_SIGMA and isinstance(optimiser, CmaSettings) and optimiser.narrowing:
        return {key: value, "optimiser.sigma": value}  # From both sides, so it stays there.
    if key != POPULATION:
        return {key: value}
    if isinstance(optimiser, RehearsalSettings):
        return {key: 2 * round(value / 2)}  # Its cars come in opposite pairs.
    settings: Document = {key: round(value)}
    if isinstance(optimiser, CmaSettings) and optimiser.growth:
        settings["optimiser.growth"] = 0.0
    if isinstance(optimiser, PlusSettings) and optimiser.parents:
        parents = int(optimiser.parents / optimiser.population * round(value))
        settings["optimiser.parents"] = max(parents, 1)
    return settings


_Row = tuple[str, float, float, float, float]
"""A key, its value, and its slider's ends and step."""


def _evolution(recipe: Recipe, own: Recipe, generation: int, population: int) -> Iterator[_Row]:
    optimiser = recipe.optimiser
    elites = optimiser.elites if isinstance(optimiser, GeneticSettings) else 0
    in_pairs = isinstance(optimiser, RehearsalSettings)
    yield POPULATION, population, max(4, elites + 1), MOST_CARS, 1 + in_pairs
    if isinstance(optimiser, CmaSettings):
        high, step = _span(own.optimiser.sigma or optimiser.sigma)
        if optimiser.narrowing:
            spread = float(f"{optimiser.narrowed_at(generation - 1):.2g}")
            yield _LEAST_SIGMA, spread, step, high, step
        else:
            yield _LEAST_SIGMA, optimiser.least_sigma, 0, high, step
    elif isinstance(optimiser, RehearsalSettings):
        yield _LEAST_SIGMA, optimiser.least_sigma, 0, *_span(optimiser.sigma)
    elif isinstance(own.optimiser, GeneticSettings | PlusSettings):
        yield _STEP, optimiser.mutation.step, 0, *_span(own.optimiser.mutation.step or 0.1)
        yield _RATE, optimiser.mutation.rate, 0, 1, 0.01


def _world(recipe: Recipe, own: Recipe, time_limit_s: float) -> Iterator[_Row]:
    varied = [name for gene in recipe.genes for name in (gene.name, *gene.also)]
    varied += [each.name for each in recipe.randomised if not each.relative]
    if TRACTION not in map(plain_key, varied):
        yield TRACTION, recipe.car.traction, 0.1, 2, 0.05
    yield TIME_LIMIT, round(time_limit_s, 2), 2, max(120, 2 * own.rules.time_limit_s), 1


def _score(recipe: Recipe, own: Recipe) -> Iterator[_Row]:
    """The recipe's own terms, and one for hitting things if it has none."""
    only_notes = all(gene.key in NOTES for gene in recipe.genes)
    if only_notes and isinstance(recipe.optimiser, RehearsalSettings):
        return  # A note is credited with the time that it saves, whatever the score.
    usual = dict(own.rules.score)
    hit = "crash" if recipe.rules.walls == "end" else "contacts"
    usual[hit] = usual[hit] or -max(map(abs, usual.values())) * 5 or -1
    for term, value in recipe.rules.score:
        if weight := usual[term] or value:
            reach, step = _span(abs(weight))
            low, high = (0, reach) if weight > 0 else (-reach, 0)
            yield f"{_SCORE}{term}", value, low, high, step


def _span(value: float) -> tuple[float, float]:
    """An upper end, and a round step that is fine enough to reach `value` again."""
    return float(f"{_REACH * value:.3g}"), 10.0 ** (math.floor(math.log10(value)) - 1)
