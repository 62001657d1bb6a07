"""A driver practises in another car, on generated circuits, until it laps them cleanly.

It learns nothing of the track that it will race on, but whether that is far too wide for the car.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lapcraft.learn.evolution.evolution import Evolution, UnchangingPlan
from lapcraft.learn.evolution.fresh_runs import fresh_runs
from lapcraft.learn.evolution.genes import Genes
from lapcraft.learn.evolution.prepared_track import StartSettings
from lapcraft.learn.evolution.probes import failed
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.transfer.scaling import proportions, scaled_to
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.drivers.ace import Ace, decision_steps
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.rules import Rules
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.track import Track
from lapcraft.model.tracks.transform import rescale, widened

_RECIPE = Path(__file__).with_name("practice.toml")
_CIRCUITS = ((2002, 1.0, 1.0), (2006, 0.9, 1.0), (2016, 0.85, 1.4), (2012, 0.75, 1.3))
"""The seed and size of each, and how much it is widened, which gives hairpins a pointed tip."""
_SMALLEST, _USUAL_CAR_WIDTHS = 0.01, 6.5
_TRIAL_S, _TRIAL_STEPS = 25.0, 2500
"""A trial's length in the driver's own car, and its limit in a slow one."""
_ROUNDS, _GENERATIONS, _SIGMA, _STARTS = 5, 15, 0.15, 32
_CHECK_STEPS = 15_000
"""A slow car need not drive the whole lap."""
_SPARE_WIDTH, _SPARE_GRIP = 1.2, 0.95
"""A lap is clean if it would be in a car that is so much wider, with that share of the grip."""
_NEARLY_CLEAN = 0.7
"""With this share, it fails only in the tightest bends, which the car may not be able to take."""
_SLIGHT = 0.01
_NO_PART_IN_DRIVING = {"name", "hue_deg", "rays", "gauges", "spread", "game"}
_CAUTION = {"speed": 0.9, "cornering": 0.85, "braking_distance": 1.15, "look_ahead": 1.2}
"""What each round multiplies a hand-set driver's values by."""

_log = logging.getLogger("lapcraft")


def drives_alike(one: Body, other: Body) -> bool:
    first, second = (each.model_dump(exclude=_NO_PART_IN_DRIVING) for each in (one, other))
    return first == second


def in_car(driver: Driver, car: Body, name: str, track: Track | None) -> Driver:
    """The built-in driver of that name, ready to drive `car` with its own sensors and rules."""
    if isinstance(driver.driver, Ace):  # Its reflexes suit any car of their dynamics model.
        keys: dict[str, Any] = {
            "car": car.model_copy(update={"rays": (), "gauges": driver.car.gauges})
        }
        keys |= {"driver": Ace(margin=driver.driver.margin), "decision_steps": decision_steps(car)}
        return Driver(**dict(driver) | keys)
    if drives_alike(driver.car, car):
        return scaled_to(driver, car, 1)
    room = 1
    if track and driver.driver.kind == "network":  # The others suit a road of any width.
        room = 2 ** int(math.log2(max(track.width_min_m / car.width_m / _USUAL_CAR_WIDTHS, 1)))
    return _practised(driver, car, name, room)


@lru_cache(maxsize=64)
def _practised(driver: Driver, car: Body, name: str, room: int) -> Driver:
    """On roads that are `room` times as wide as is usual for the car."""
    best = scaled_to(driver, car, room)
    tracks = _circuits(max(room * car.width_m / PRESETS["gt"]["width_m"], _SMALLEST))
    share = _clean_share(best, tracks)
    if share < 1 and best.driver.kind == "network":
        _log.info('%s practises in the car "%s" for a few seconds.', name, car.name)
        size, speed = proportions(driver.car, car, room)
        pupils = _evolving(best, tracks, min(_TRIAL_S * size / speed, _TRIAL_STEPS * car.step_s))
        best, share = _cleanest(best, share, pupils, tracks)
    best, share = _cleanest(best, share, _slowing(best), tracks)
    if share < _NEARLY_CLEAN:
        _log.warning("%s cannot lap cleanly in that car. Try train with --car.", name)
    return best


def _cleanest(
    best: Driver, best_share: float, pupils: Iterator[Driver], tracks: Sequence[Track]
) -> tuple[Driver, float]:
    """The first that is clean, or else the nearest to it. It is not slowed for a slight gain."""
    for _ in range(_ROUNDS):
        if best_share == 1:
            break
        share = _clean_share(pupil := next(pupils), tracks)
        if share >= min(best_share + _SLIGHT, 1):
            best, best_share = pupil, share
    return best, best_share


@lru_cache(maxsize=2)
def _circuits(scale: float) -> list[Track]:
    tracks = []
    for seed, size, widening in _CIRCUITS:
        track = generate_track(seed, difficulty=1)
        track = widened(track, widening, tip_share=1.1) if widening > 1 else track
        tracks.append(rescale(track, scale * size, track.name))
    return tracks


def _evolving(driver: Driver, tracks: Sequence[Track], trial_s: float) -> Iterator[Driver]:
    """The middle of the search after each round, slowed a little, since that ends at the limit."""
    settings = {"rules.time_limit_s": trial_s, "optimiser.sigma": _SIGMA}
    recipe = load_job(_RECIPE, tracks, None, settings, start_from=driver).recipe
    genes, varied = Genes(recipe.first_driver(), recipe.genes), recipe.randomised_figures()
    trials = Trials(
        tracks, genes, recipe.rules, recipe.trials, recipe.seed, 1, recipe.variety, varied
    )
    evolution = Evolution(UnchangingPlan(trials, recipe.optimiser))
    while True:
        with threadpool_limits(1, "blas"):
            for _ in range(_GENERATIONS):
                evolution.breed()
        evolved = genes.driver(evolution.members[0])
        yield next(_slowing(driver.model_copy(update={"driver": evolved.driver})))


def _slowing(driver: Driver) -> Iterator[Driver]:
    """More careful after each round. A network is told that it is faster than it is."""
    while True:
        own = {f"driver.{key}": x * _CAUTION[key] for key, x in driver.driver if key in _CAUTION}
        own["held_speed_mps"] = driver.held_speed_mps * _CAUTION["speed"]
        for number, gauge in enumerate(driver.car.gauges):
            if gauge.reads == "speed_mps":
                own[f"car.gauges.{number}.full_scale"] = gauge.full_scale * _CAUTION["speed"]
        yield (driver := with_settings(driver, own))


def _clean_share(driver: Driver, tracks: Sequence[Track]) -> float:
    """Of a lap, on average, that it drives from a standing start before it touches anything."""
    car = driver.car
    spare = {"width_m": _SPARE_WIDTH * car.width_m, "traction": _SPARE_GRIP * car.traction}
    rules = Rules(laps=1, time_limit_s=_CHECK_STEPS * car.step_s)
    strict = {"car": car.model_copy(update=spare), "rules": rules, "recovery": False}
    driver, shares = driver.model_copy(update=strict), []
    for track in tracks:
        with _quietly():
            came = fresh_runs(driver, track, _STARTS, StartSettings(start="standing"), seed=1)
        shares += np.where(failed(came), came.progress_m / track.length_m, 1.0)[0].tolist()
    return float(sum(shares) / len(shares))


@contextmanager
def _quietly() -> Iterator[None]:
    """What a driver has to say of these circuits is not about the user's track."""

    def matters(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO

    _log.addFilter(matters)
    try:
        yield
    finally:
        _log.removeFilter(matters)
