"""The conditions under which cars are bred, and what is kept of each run."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lapcraft.learn.evolution.fresh_runs import fresh_runs
from lapcraft.learn.evolution.prepared_track import StartSettings
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.tracks import shared_track
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.studies.braitenberg.layouts import BLOCKED, BRED_ON, OWN, UNSEEN, YARD, layout
from lapcraft.studies.driving import driven
from lapcraft.studies.lab import Lab
from lapcraft.view.reports.replay import ReplayedDrive

RECIPES = {"Reflex": "braitenberg", "Linear": "braitenberg-linear"}
LINE, RANDOM_STARTS, GENERATED = REGIMES = ("from the line", "random starts", "generated tracks")

PUBLISHED = f"Reflex, {LINE}"
UNBRED = "Random cars, full time"
COSTLY = "Own start, costly collisions"
UNTUNED = "Untuned schedule"
JUST_TOO_SHORT, FAR_TOO_SHORT = "Just too short at first", "Far too short at first"
RAW_DISTANCE = "Own start, raw distance"
BLOCKED_USUAL, BLOCKED_COSTLY = "Blocked start, usual cost", "Blocked start, costly collisions"
YARD_GATES, YARD_RAW = "Yard, gates", "Yard, raw distance"
AVERAGING, PICKING = "By chance, with averaging", "By chance, without averaging"
BRED_PICKING = "Bred without averaging"

COLLISION_COST = 1000
FIRST_LIMITS_S = {JUST_TOO_SHORT: 2.0, FAR_TOO_SHORT: 0.5}
"""The quickest car that the genes allow needs 2.2 s to reach the first gate."""
UNTUNED_SCHEDULE = {
    "schedule.first_time_limit_s": 4,
    "schedule.time_growth_s": 0.5,
    "rules.time_limit_s": 30,
    "rules.gates": 16,
}
"""Round figures that were set before any claim was measured. The recipe's were tuned."""
COSTLY_GENERATIONS = 20
"""Whether cars stay put is settled early."""
TRIAL_S = 10.0
TRIAL_STARTS = 36
_RANDOM_STARTS = {"trials.start": "standing"}
_NEAR_THE_LINE = StartSettings(start="line", start_noise_m=0.5, start_noise_deg=3)
_ANYWHERE = StartSettings(start="standing")


class BreedingResult(NamedTuple):
    """What one run of evolution left. The arrays have a row for each generation."""

    lapped: Floats
    """The share of the cars that finished."""
    furthest_m: Floats
    """How far along the route the median car got."""
    odometer_m: Floats
    genes: dict[str, Floats]
    """(generations, cars) for each gene that is one number."""
    best: Driver
    """The last generation's highest scorer, under that generation's time limit."""
    seed: int
    track: str


Runs: TypeAlias = Mapping[str, Sequence[BreedingResult]]


class DistanceGained(NamedTuple):
    """The metres that a driver gains in `TRIAL_S` from a standstill."""

    from_line_m: float
    elsewhere_m: Floats
    """From each of `TRIAL_STARTS` places, in their order round the lap."""
    unseen_m: float


def conditions(lab: Lab) -> dict[str, Callable[[int], BreedingResult]]:
    def job(
        settings: Mapping[str, Any],
        recipe: str = RECIPES["Reflex"],
        generations: int = 0,
        *,
        tracks: Sequence[str] = (OWN,),
    ) -> Callable[[int], BreedingResult]:
        generations = generations or load_job(recipe).recipe.generations
        return partial(
            evolve,
            recipe=recipe,
            settings=lab.size({}, {"optimiser.population": 16}) | dict(settings),
            generations=lab.size(generations, min(generations, 3)),
            tracks=tracks,
        )

    recipe = load_job(RECIPES["Reflex"]).recipe
    # No car gets anywhere in one step, so all score alike and parents are chosen by chance.
    unselected = {"schedule.first_time_limit_s": recipe.car.step_s, "schedule.time_growth_s": 0}
    varied = _RANDOM_STARTS | {"variety.per_generation": 1}
    jobs = {}
    for kind, name in reversed(RECIPES.items()):
        jobs[f"{kind}, {GENERATED}"] = job(varied, name, tracks=(OWN, *BRED_ON))
        jobs[f"{kind}, {RANDOM_STARTS}"] = job(_RANDOM_STARTS, name)
        jobs[f"{kind}, {LINE}"] = job({}, name)
    schedule = recipe.schedule
    for name, first_s in FIRST_LIMITS_S.items():
        catching_up = math.ceil((schedule.first_time_limit_s - first_s) / schedule.time_growth_s)
        jobs[name] = job(
            {"schedule.first_time_limit_s": first_s}, generations=recipe.generations + catching_up
        )
    picking = {"optimiser.crossover": "pick"}
    raw = {"rules.score": {"gates": 0, "finish": 0, "contacts": 0, "odometer": 1}}
    costly = {"rules.score.contacts": -COLLISION_COST}
    briefly = partial(job, generations=COSTLY_GENERATIONS)
    return jobs | {
        UNTUNED: job(UNTUNED_SCHEDULE),
        BRED_PICKING: job(picking),
        RAW_DISTANCE: job(raw),
        YARD_RAW: job(raw, tracks=[YARD]),
        YARD_GATES: job({}, tracks=[YARD]),
        COSTLY: briefly(costly),
        BLOCKED_COSTLY: briefly(costly, tracks=[BLOCKED]),
        BLOCKED_USUAL: briefly({}, tracks=[BLOCKED]),
        AVERAGING: job(unselected),
        PICKING: job(unselected | picking),
        UNBRED: job({"schedule.first_time_limit_s": 0}, generations=1),
    }


def evolve(
    seed: int,
    recipe: str,
    settings: Mapping[str, Any],
    generations: int,
    tracks: Sequence[str] = (OWN,),
) -> BreedingResult:
    search = InMemoryTraining(
        recipe, seed=seed, tracks=list(map(layout, tracks)), settings=settings
    )
    bred = search.run(generations)
    genes, last = [search.genes(generation) for generation in bred], bred[-1]
    best = search.driver(last.genomes[last.scores.argmax()])
    return BreedingResult(
        lapped=np.array([generation.results.lapped for generation in bred]),
        furthest_m=np.array([np.median(generation.results.furthest_m) for generation in bred]),
        odometer_m=np.array([np.median(generation.results.odometer_m) for generation in bred]),
        genes={
            name: np.array([each[name][:, 0] for each in genes])
            for name, values in genes[0].items()
            if values.shape[1] == 1
        },
        best=with_settings(best, {"rules.time_limit_s": last.time_limit_s}),
        seed=seed,
        track=tracks[0],
    )


def distance_gained(run: BreedingResult) -> DistanceGained:
    driver = with_settings(run.best, {"rules.time_limit_s": TRIAL_S})

    def gained_m(track: Track, starts: StartSettings, count: int) -> Floats:
        return np.asarray(
            fresh_runs(driver, shared_track(track), count, starts, run.seed).progress_m[0]
        )

    own = layout(OWN)
    return DistanceGained(
        float(gained_m(own, _NEAR_THE_LINE, 16).mean()),
        gained_m(own, _ANYWHERE, TRIAL_STARTS),
        float(np.mean([gained_m(layout(name), _ANYWHERE, 16) for name in UNSEEN])),
    )


def best_drive(label: str, run: BreedingResult) -> ReplayedDrive:
    return driven(label, run.best, layout(run.track), time_limit_s=run.best.rules.time_limit_s)


def circles(drive: ReplayedDrive, track: Track) -> int:
    """How many whole turns a car made, either way, besides those of the road."""
    ahead = directions_at(track.route, drive.progress_m % track.length_m)
    astray = np.unwrap(drive.heading_rad - np.arctan2(ahead[:, 1], ahead[:, 0])) / (2 * np.pi)
    count, last = 0, astray[0]
    for turns in astray:
        if abs(turns - last) >= 1:
            count, last = count + 1, last + np.sign(turns - last)
    return count
