"""Training a driver: starting a run or resuming one, and seeing it to its end."""

import logging
import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path, keeping_inputs, together
from lapcraft.io.interrupts import deferred_interrupt
from lapcraft.io.settings import first_difference, with_given
from lapcraft.learn.backends.cluster.backend import backend_at
from lapcraft.learn.backends.gpu.choice import backend_on
from lapcraft.learn.evolution.backend import HERE, Backend
from lapcraft.learn.recipes.builtin import DEFAULT
from lapcraft.learn.recipes.load import Job, load_job
from lapcraft.learn.recipes.recipe import GOAL_KEYS
from lapcraft.learn.recipes.tracks import TrackSources, announce
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.learn.runs.load import DriverSource, load_driver
from lapcraft.learn.training.run import Progress, Run, Training, identity
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.builtin import builtin_name

_log = logging.getLogger("lapcraft")


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped `train`. The best driver so far is in `run`, and in the run's folder."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


@dataclass(frozen=True)
class Request:
    """What to train. Whatever is left out is as the recipe has it."""

    recipe: Source | None = None
    tracks: TrackSources | None = None
    car: "CarSource | None" = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    track_options: Mapping[str, Any] = field(default_factory=dict)
    held_out: TrackSources | None = None
    start_from: DriverSource | None = None

    def load(self, usual_recipe: Source = DEFAULT) -> Job:
        recipe = self.recipe or usual_recipe
        return load_job(
            recipe,
            self.tracks,
            self.car,
            self.settings,
            self.track_options,
            held_out=self.held_out,
            start_from=None if self.start_from is None else load_driver(self.start_from),
        )

    def earlier_run(self) -> RunFolder | None:
        """The run that `start_from` names, if it is one."""
        source = self.start_from
        if not isinstance(source, str | os.PathLike) or builtin_name(source):
            return None
        return RunFolder(as_path(source)) if as_path(source).is_dir() else None

    def is_only_a_goal(self) -> bool:
        """Whether it says no more than how long to train for."""
        return self.settings.keys() <= GOAL_KEYS and replace(self, settings={}) == Request()


@dataclass(frozen=True)
class Destination:
    """Where a run is kept, and what becomes of one that is there already."""

    out: Source | None = None
    resume: bool = False
    overwrite: bool = False
    otherwise_under: Path | None = None
    """With no `out`, the run gets a new folder in this one, or else is not kept."""


def train(
    recipe: Source | None = None,
    *,
    track: TrackSources | None = None,
    track_options: Mapping[str, Any] | None = None,
    held_out: TrackSources | None = None,
    start_from: DriverSource | None = None,
    car: "CarSource | None" = None,
    seed: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    device: str = "cpu",
    settings: Mapping[str, Any] | None = None,
    out: Source | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Evolve a driver by a recipe, which is `racer` by default.

    `generations` is the total; `seconds` is how long to learn for in this call. `settings`
    changes the recipe by dotted key. Files are written only if `out` names a folder. After each
    generation, `progress` is given its row of the history and the share of the run that is done.
    `cluster` is the address of a Dask scheduler, whose workers then do the driving. With
    `device="cuda"` an NVIDIA GPU does.
    """
    changes = with_given(settings, seed=seed, generations=generations, seconds=seconds)
    request = Request(recipe, track, car, changes, track_options or {}, held_out, start_from)
    where = Destination(out, resume, overwrite)
    with backend_at(cluster, threads, backend_on(device, cluster)) as backend:
        return finish(prepare(request, where, threads, backend), progress)


@keeping_inputs()
def prepare(
    request: Request, where: Destination, threads: int | None, backend: Backend = HERE
) -> Training:
    """Check everything, warm the engine up and make the run's folder ready, and lock it."""
    folder = None if where.out is None else RunFolder(as_path(where.out))
    if where.resume:
        if where.overwrite:
            raise InputError("--resume keeps a run and --overwrite replaces it. Pass one of them.")
        if folder is None and request.recipe and as_path(request.recipe).is_dir():
            folder, request = RunFolder(as_path(request.recipe)), replace(request, recipe=None)
        if folder is None:
            raise InputError("--resume needs the run's folder. Name it with --out.")
        if folder.holds_run():
            folder.lock()
            try:
                return _resumed(request, folder, threads, backend)
            except BaseException:
                folder.unlock()
                raise
        if request.is_only_a_goal():
            raise InputError(
                f"{folder.path} holds no run to resume. Check the path, or leave out --resume.",
                code="not_found",
            )
        _log.warning("%s holds no run yet, so this one starts afresh.", folder.path)

    if folder:
        folder.check_free(overwrite=where.overwrite)
    job = request.load()
    for track in (*job.tracks, *job.held_out):
        announce(track)
    training = Training(job, threads, backend)
    earlier = request.earlier_run()
    if earlier:
        training.adopt(earlier)
    try:
        with together():
            if folder is None and where.otherwise_under:
                folder = RunFolder.claim(where.otherwise_under, job.tracks[0].name)
            if folder:
                folder.begin(job, training.opponents, overwrite=where.overwrite)
            training.folder = folder
            if earlier:
                training.save()  # Only the checkpoint holds that population, so a resume needs one.
    except BaseException:
        if folder:
            folder.unlock()
        raise
    return training


def _resumed(
    request: Request, folder: RunFolder, threads: int | None, backend: Backend
) -> Training:
    stored = load_job(folder.path)
    # The stored tracks have had their options applied, so a second --reverse would undo the first.
    asked = request.load(DEFAULT if request.track_options and not request.tracks else folder.path)
    if key := first_difference(identity(stored), identity(asked)):
        raise InputError(
            f'{folder.path} was started with other settings ("{key}" differs). To resume it, give '
            "only --out, and --generations or --seconds. For a new run, choose another --out."
        )
    training = Training(stored, threads, backend)
    training.restore(folder)
    if request.settings.keys() & GOAL_KEYS:
        seconds = asked.recipe.seconds and asked.recipe.seconds + training.history.seconds
        training.aim_for(asked.recipe.generations, seconds)
    if training.share_done() >= 1:
        _log.warning("This run has already got that far. Raise --generations, or pass --seconds.")
    else:
        folder.write_recipe(training.job.recipe)
    folder.sweep()
    return training


def finish(training: Training, progress: Progress | None) -> Run:
    """Learn, and leave the run's folder complete and unlocked."""
    with ExitStack() as afterwards, deferred_interrupt() as pressed:
        if folder := training.folder:
            afterwards.callback(folder.unlock)
        training.learn(pressed.is_set, progress or (lambda *_: None))
        if folder and training.share_done() >= 1:
            # The clock chose the last generation; recording it makes the run repeatable.
            training.aim_for(training.evolution.generation, 0.0)
            folder.write_recipe(training.job.recipe)
        run = training.report()
    if pressed.is_set():
        raise TrainingInterrupted(run)
    return run
