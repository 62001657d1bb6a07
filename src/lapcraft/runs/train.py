"""Training a driver: starting a run or resuming one, and seeing it to its end."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lapcraft.cars.load import CarSource
from lapcraft.errors import InputError
from lapcraft.recipes.builtin import DEFAULT
from lapcraft.recipes.load import Job, Source, TrackSource, announce, load_job
from lapcraft.runs.folder import RunFolder, free_folder
from lapcraft.runs.history import Row
from lapcraft.runs.interrupts import deferred_interrupt
from lapcraft.runs.training import Run, Training
from lapcraft.settings import first_difference
from lapcraft.tracks.native import to_document

_log = logging.getLogger("lapcraft")


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped `train`. The best driver so far is in `run`, and in the run's folder."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


def train(
    recipe: "Source | None" = None,
    *,
    track: "TrackSource | Sequence[TrackSource] | None" = None,
    car: "CarSource | None" = None,
    seed: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    settings: Mapping[str, Any] | None = None,
    out: "Source | None" = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: Callable[[Row, float], object] | None = None,
) -> Run:
    """Evolve a driver by a recipe, which is `racer` by default.

    `generations` is the total; `seconds` is how long to learn for in this call. `settings`
    changes the recipe by dotted key. Files are written only if `out` names a folder. After each
    generation, `progress` is given its row of the history and the share of the run that is done.
    """
    changes = {"seed": seed, "generations": generations, "seconds": seconds}
    changes = {**(settings or {}), **{k: v for k, v in changes.items() if v is not None}}
    training = prepare(
        recipe, track, car, changes, {}, threads, out, resume=resume, overwrite=overwrite
    )
    return finish(training, progress)


def prepare(
    recipe: "Source | None",
    tracks: "TrackSource | Sequence[TrackSource] | None",
    car: "CarSource | None",
    settings: Mapping[str, Any],
    track_options: Mapping[str, Any],
    threads: int | None,
    out: "Source | None",
    *,
    resume: bool,
    overwrite: bool,
    always_keep: bool = False,
) -> Training:
    """Check everything and warm the engine up. With `always_keep`, no `out` means a new folder."""
    if resume and overwrite:
        raise InputError("--resume keeps a run and --overwrite replaces it. Pass one of them.")
    if resume and out is None:
        if recipe is None or not Path(recipe).is_dir():
            raise InputError("--resume needs the run's folder. Name it with --out.")
        out = recipe
    folder = None if out is None else RunFolder(Path(out))

    if folder and resume and folder.holds_run():
        job = load_job(recipe or folder.path, tracks, car, settings, track_options)
        return _resumed(folder, job, settings, threads)
    if folder and resume:
        if recipe is None and tracks is None and not settings:
            raise InputError(f"{folder.path} holds no run to resume. Check the path.")
        _log.warning("%s holds no run yet, so this one starts afresh.", folder.path)
    if folder:
        folder.check_free(overwrite=overwrite)
    job = load_job(recipe or DEFAULT, tracks, car, settings, track_options)
    for track in job.tracks:
        announce(track)
    training = Training(job, threads)
    if folder is None and always_keep:
        folder = RunFolder(free_folder(job.tracks[0].name))
    if folder:
        folder.begin(job)
    training.folder = folder
    return training


def _resumed(
    folder: RunFolder, asked: Job, settings: Mapping[str, Any], threads: int | None
) -> Training:
    stored = load_job(folder.path)
    before, after = (
        {
            **job.recipe.model_dump(exclude={"generations", "seconds", "description"}),
            "tracks": [to_document(track) for track in job.tracks],
        }
        for job in (stored, asked)
    )
    if key := first_difference(before, after):
        raise InputError(
            f'{folder.path} was started with another "{key}". To resume it, give only --out, and '
            "--generations or --seconds. For other settings, choose another --out."
        )
    training = Training(stored, threads)
    training.restore(folder)
    if "generations" in settings or "seconds" in settings:
        seconds = asked.recipe.seconds and asked.recipe.seconds + training.history.seconds
        goal = {"generations": asked.recipe.generations, "seconds": seconds}
        training.job = stored._replace(recipe=stored.recipe.model_copy(update=goal))
    if training.share_done() >= 1:
        _log.warning("This run has already got that far. Raise --generations, or pass --seconds.")
    else:
        folder.write_recipe(training.job.recipe)
    folder.sweep()
    training.folder = folder
    return training


def finish(training: Training, progress: Callable[[Row, float], object] | None) -> Run:
    """Learn, and leave the run's folder complete."""
    with deferred_interrupt() as pressed:
        training.learn(pressed.is_set, progress or (lambda *_: None))
        if folder := training.folder:
            if training.share_done() >= 1:
                # The clock chose the last generation; recording it makes the run repeatable.
                reached = {"generations": training.evolution.generation, "seconds": 0.0}
                folder.write_recipe(training.job.recipe.model_copy(update=reached))
            training.write_report(folder)
    if pressed.is_set():
        raise TrainingInterrupted(training.result())
    return training.result()
