"""The experiments: the teacher is recorded, and pupils are fitted to its log and made to drive."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from lapcraft.learn.imitation.dataset import Dataset, make_dataset
from lapcraft.learn.imitation.holdout_errors import baseline_rmse, holdout_errors
from lapcraft.learn.imitation.models import MODELS, fit
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.roles import choose
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recording.stretches import drive
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from lapcraft.studies.imitation.laps import LapMeasures, drive_laps

RECIPE = "imitation"
STEERING = "stering"
NUDGES = 6
SHORT_RAYS_M = (2.0, 4.0, 8.0)
LATENCIES_S = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5)
JITTER_SHARE = 0.25
_GENERATED_WIDTH_M = 7.0


class Budget(NamedTuple):
    minutes: tuple[float, ...]
    """The lengths of log that are compared, in rising order."""
    usual_minutes: float
    """The one of those that every other experiment uses."""
    exam_minutes: float
    """Further driving, on which every error is measured."""
    generated_minutes: float
    converges: bool = True
    """Whether the network is trained until it gains no more."""


class Pupil(NamedTuple):
    rmse: float
    """Of its steering, in the log's units."""
    laps: LapMeasures


class ImitationExperiments(NamedTuple):
    """All that is done with one seed. Where no model is named, it is the trees."""

    teacher_lap_s: float
    constant_rmse: float
    drivers: dict[str, Driver]
    models: dict[str, Pupil]
    by_ray_m: dict[float, Pupil]
    by_minutes: dict[float, Pupil]
    by_latency_s: dict[float, LapMeasures]
    with_pedals: Pupil
    unseen: dict[str, LapMeasures]
    """Each model on a generated map."""
    taught_there: LapMeasures
    """On that map, after a log from it."""
    plain_unseen: LapMeasures
    """On a map as wide as the generator likes, after a log of the drawn one with no nudges."""


@cache
def game() -> tuple[Driver, Track]:
    job = load_job(RECIPE)
    return job.recipe.first_driver(), job.tracks[0]


def taught(track: Track, minutes: float, seed: int, nudges: float = NUDGES) -> tuple[Log, float]:
    """The teacher's log, and the time that a lap takes at its mean speed along the route."""
    recorder, _, progress_m = drive(None, game()[0], track, minutes, nudges=nudges, seed=seed)
    log = Log(recorder.names, recorder.values, notes=recorder.notes())
    return log, 60 * minutes * track.length_m / progress_m


def dataset_of(log: Log, seed: int, *, ray_m: float = 0.0, pedals: bool = False) -> Dataset:
    """With every sensor as an input, as in the article.

    A ray that is short reads the least of its range and what a long one would.
    """
    assert log.notes
    roles = choose(log, [column.name for column in log.notes.columns.inputs], pedals=pedals)
    if ray_m and roles.notes:
        car = with_settings(game()[0], {"car.rays.0.range_m": ray_m}).car
        roles = replace(roles, notes=roles.notes.model_copy(update={"car": car}))
    return make_dataset(log, roles, seed=seed)


def run_experiments(seed: int, budget: Budget) -> ImitationExperiments:
    track, longest = game()[1], budget.minutes[-1]
    whole, teacher_lap_s = taught(track, longest + budget.exam_minutes, seed)
    rows_a_minute = len(whole.values) / (longest + budget.exam_minutes)
    unseen_rows = replace(whole, values=whole.values[round(longest * rows_a_minute) :])

    def first(minutes: float) -> Log:
        return replace(whole, values=whole.values[: round(minutes * rows_a_minute)])

    def exam(ray_m: float = 0.0, *, pedals: bool = False) -> Dataset:
        dataset = dataset_of(unseen_rows, seed, ray_m=ray_m, pedals=pedals)
        return replace(
            dataset, split=dataset.split._replace(held_out=(range(len(dataset.readings)),))
        )

    def examined(driver: Driver, paper: Dataset) -> Pupil:
        return Pupil(holdout_errors(driver, paper).rmse[STEERING], drive_laps(driver, track, seed))

    def trees(minutes: float, ray_m: float = 0.0, *, pedals: bool = False) -> Pupil:
        dataset = dataset_of(first(minutes), seed, ray_m=ray_m, pedals=pedals)
        return examined(fit("trees", dataset).driver, exam(ray_m, pedals=pedals))

    usual, paper = budget.usual_minutes, exam()
    dataset = dataset_of(first(usual), seed)
    options = {"network": {"converge": budget.converges}}
    drivers = {model: fit(model, dataset, **options.get(model, {})).driver for model in MODELS}
    models = {model: examined(driver, paper) for model, driver in drivers.items()}
    other = load_track(f"random:{seed}", length_m=track.length_m, width_m=_GENERATED_WIDTH_M)
    there = dataset_of(taught(other, budget.generated_minutes, seed)[0], seed)
    plain = fit("trees", dataset_of(taught(track, usual, seed, nudges=0)[0], seed)).driver
    any_width = load_track(f"random:{seed}", length_m=track.length_m)
    return ImitationExperiments(
        teacher_lap_s=teacher_lap_s,
        constant_rmse=baseline_rmse(paper)[STEERING],
        drivers=drivers,
        models=models,
        by_ray_m={ray_m: trees(usual, ray_m) for ray_m in SHORT_RAYS_M},
        by_minutes={m: models["trees"] if m == usual else trees(m) for m in budget.minutes},
        by_latency_s={s: drive_laps(late(drivers["trees"], s), track, seed) for s in LATENCIES_S},
        with_pedals=trees(usual, pedals=True),
        unseen={model: drive_laps(driver, other, seed) for model, driver in drivers.items()},
        taught_there=drive_laps(fit("trees", there).driver, other, seed),
        plain_unseen=drive_laps(plain, any_width, seed),
    )


def late(driver: Driver, latency_s: float) -> Driver:
    return driver.model_copy(update={"latency_s": latency_s, "jitter_s": JITTER_SHARE * latency_s})
