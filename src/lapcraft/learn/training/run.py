"""A training run in progress: its evolution, its history, and keeping both in its folder."""

import hashlib
import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from lapcraft.io.errors import InputError, naming
from lapcraft.io.files import FileHeldError
from lapcraft.io.settings import Document
from lapcraft.learn.evolution.backend import HERE, Backend
from lapcraft.learn.evolution.evolution import Evolution
from lapcraft.learn.evolution.schedule import Change
from lapcraft.learn.racing.standings import TrackResult, track_result
from lapcraft.learn.recipes.games import game_of, in_game
from lapcraft.learn.recipes.load import Job
from lapcraft.learn.recipes.recipe import GOAL_KEYS, TRACK_LISTS
from lapcraft.learn.runs.folder import CHECKPOINT_FILE, DRIVER_FILE, REPORT_FILE, RunFolder
from lapcraft.learn.training.audit import Audit, audit
from lapcraft.learn.training.history import History, Row
from lapcraft.learn.training.opponents import load_opponents
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.learn.training.report import write_run_report
from lapcraft.model.drivers.driver import Driver, read_driver
from lapcraft.model.tracks.native import to_document
from lapcraft.model.tracks.track import Floats, Track

SAVE_EVERY_S = 2.0
_MOST_TIME_SAVING = 0.2
"""In a run of hours the files grow, and are saved less often to keep to this share of the time."""
_POPULATION = "population."
"""In a checkpoint, before a gene's name: its values, for another run to go on from."""

Progress: TypeAlias = Callable[[Row, float], object]
"""Given each generation's row of the history, and the share of the run that is done."""


@dataclass(frozen=True)
class Run:
    """What `train` made."""

    driver: Driver
    """The best that was checked, over whole laps or by the rules' score."""
    track: Track
    """The first of those that it was last trained on."""
    best_lap_s: float | None
    """The driver's best flying lap there, or its time along an open road; None if it has none."""
    score: float | None
    """If the recipe keeps its driver by score: that driver's, in its last check."""
    generations: int
    car_steps: int
    seconds: float
    """Of learning, over every sitting."""
    folder: Path | None
    history: list[Row] = field(repr=False)
    """The rows of history.csv."""
    results: tuple[TrackResult, ...] = field(repr=False)
    """A race on each track that it was trained on, and then on each that was held out."""
    audit: Audit | None
    """How it did in fresh probes; None if the recipe has none, or it has not finished a race."""


def identity(job: Job, *, exclude_defaults: bool = False) -> Document:
    """All that decides how a run goes, which leaves out only when it stops."""
    free = {*GOAL_KEYS, "description"}
    settings = job.recipe.model_dump(exclude=free, exclude_defaults=exclude_defaults)
    for table, driver in zip(settings.get("opponents", ()), load_opponents(job), strict=True):
        table["source"] = driver.model_dump(mode="json", exclude_defaults=exclude_defaults)
    lists = zip(TRACK_LISTS, (job.tracks, job.held_out), strict=True)
    return settings | {key: [to_document(track) for track in tracks] for key, tracks in lists}


def _with(job: Job, **keys: Any) -> Job:
    return job._replace(recipe=job.recipe.model_copy(update=keys))


def _fingerprint(job: Job, generation: int) -> Floats:
    """Of all that has shaped a run so far, so a change that is still to come may be added.

    Defaults are left out, so that it stays the same when recipes gain a key.
    """
    so_far = _with(job, schedule=job.recipe.schedule.until(generation))
    text = json.dumps(identity(so_far, exclude_defaults=True), sort_keys=True)
    return np.array(list(hashlib.sha256(text.encode()).digest()), float)


class Training:
    def __init__(self, job: Job, threads: int | None, backend: Backend = HERE) -> None:
        self.job = job
        self.plan = RecipePlan(job, threads, backend)
        with naming(job.file):
            self.opponents, self.evolution = self.plan.opponents, Evolution(self.plan)
        self._games = list(map(game_of, job.tracks, job.recipe.tracks))
        self.history = History()
        self.folder: RunFolder | None = None
        self._fingerprints = {0: _fingerprint(job, 0)}
        """The latest, by the number of changes that had been made."""
        self._began = self._next_save = 0.0

    def _fingerprint_at(self, generation: int) -> Floats:
        changes = self.plan.schedule.changes_by(generation)
        if changes not in self._fingerprints:
            self._fingerprints = {changes: _fingerprint(self.job, generation)}
        return self._fingerprints[changes]

    def restore(self, folder: RunFolder) -> None:
        """Go on from the folder's checkpoint, if it has one, and keep the run there."""
        self.folder, state = folder, folder.read_checkpoint()
        if state is None:
            return
        with suppress(InputError):  # A stored picture does not keep the --axes that it was given.
            self._games.insert(0, read_driver(folder.path / DRIVER_FILE).car.game)
        generation = len(np.atleast_1d(state.get("history", ())))
        if not np.array_equal(state.get("fingerprint", ()), self._fingerprint_at(generation)):
            raise folder.unusable_checkpoint("was made before its recipe or tracks were changed")
        try:
            self.evolution.restore(state)
            if np.isinf(state["history"]).any() or self.evolution.generation != generation:
                raise ValueError("the history is not this run's")
            self.history = History(state["history"])
        except (LookupError, TypeError, ValueError):
            why = "is damaged, or is from another version of Lapcraft"
            raise folder.unusable_checkpoint(why) from None

    def adopt(self, folder: RunFolder) -> None:
        """Begin with another run's population, in the genes that it shares with this one."""
        state = folder.read_checkpoint() if (folder.path / CHECKPOINT_FILE).exists() else None
        named = {
            key.removeprefix(_POPULATION): values
            for key, values in (state or {}).items()
            if key.startswith(_POPULATION)
        }
        sizes = {values.shape[:1] for values in named.values()}
        if len(sizes) > 1 or not all(np.isfinite(values).all() for values in named.values()):
            raise InputError(
                f"{folder.path / CHECKPOINT_FILE}: its population is damaged. To start round its "
                f"driver, pass --from {folder.path / DRIVER_FILE}"
            )
        genes = self.evolution.trials.genes
        if (members := genes.genomes(named)) is not None:
            # Its driver, which this recipe now holds, comes first.
            self.evolution.optimiser.adopt(np.vstack([np.zeros(genes.size), members]))

    def aim_for(self, generations: int, seconds: float) -> None:
        self.job = _with(self.job, generations=generations, seconds=seconds)

    def amend(self, change: Change) -> None:
        """Add a change, for a generation that is still to come, to the plan and the recipe."""
        self.plan.amend(change, self.evolution.due)
        self.job = _with(self.job, schedule=self.plan.schedule)

    @contextmanager
    def learning(self) -> Iterator[None]:
        """The time in which to `advance`, which counts towards the run's seconds."""
        self.evolution.trials.backend.expect(self.evolution.trials)
        self._began = time.perf_counter() - self.history.seconds
        # BLAS gives other roundings on other numbers of threads, and its threads would fight ours.
        with threadpool_limits(1, "blas"):
            yield

    def advance(self) -> None:
        """Evolve a generation, record it, and save the run if that is due."""
        evolution = self.evolution
        scores = evolution.step().tolist()
        self.history.add(
            evolution.generation,
            evolution.trials.car_steps,
            time.perf_counter() - self._began,
            max(scores),
            statistics.median(scores),
            evolution.best_lap_s,
        )
        if (now := time.perf_counter()) >= self._next_save:
            with suppress(FileHeldError):  # The next save tries again.
                self.save()
            spent = time.perf_counter() - now
            self._next_save = now + max(SAVE_EVERY_S, spent / _MOST_TIME_SAVING)

    def learn(self, stop: Callable[[], bool], progress: Progress) -> None:
        """Evolve until the recipe's generations or seconds are reached, or `stop` says so."""
        with self.learning():
            while self.share_done() < 1:
                self.advance()
                progress(self.history.row(-1), min(self.share_done(), 1.0))
                if stop():
                    break
        self.save()

    def share_done(self) -> float:
        recipe = self.job.recipe
        return max(
            self.evolution.generation / recipe.generations if recipe.generations else 0.0,
            self.history.seconds / recipe.seconds if recipe.seconds else 0.0,
        )

    def driver(self) -> Driver:
        champion = self.evolution.trials.genes.driver(self.evolution.champion.genome)
        return in_game(champion, self._games)

    def save(self) -> None:
        if not (folder := self.folder):
            return
        with folder.saving():
            try:
                folder.write_checkpoint(self._state())
            except (OSError, FileHeldError):
                # The driver is far smaller, and an earlier checkpoint still resumes to it.
                if (folder.path / CHECKPOINT_FILE).exists():
                    with suppress(OSError, FileHeldError):
                        self.driver().save(folder.path / DRIVER_FILE)
                raise
            self.driver().save(folder.path / DRIVER_FILE)
            folder.write_history(self.history.as_csv())

    def _state(self) -> dict[str, Floats]:
        fingerprint = self._fingerprint_at(self.evolution.generation)
        own = {"history": self.history.as_array(), "fingerprint": fingerprint}
        if len(members := self.evolution.members) > 1:
            named = self.evolution.trials.genes.named(members)
            own |= {_POPULATION + key: values for key, values in named.items()}
        return self.evolution.state() | own

    def report(self) -> Run:
        """The result, whose report is written too if the run has a folder."""
        run = self.result()
        if self.folder:
            path = self.folder.path / REPORT_FILE
            write_run_report(path, self.evolution, self.history, run.results, run.audit)
        return run

    def result(self) -> Run:
        driver, trials = self.driver(), self.evolution.trials
        laps, first = trials.settings.check_laps, trials.tracks[0]
        tracks = self.plan.tracks(self.evolution.position)
        trained = sorted(tracks, key=lambda track: track is not first)
        return Run(
            driver=driver,
            track=first,
            best_lap_s=self.evolution.best_lap_s,
            score=self.evolution.champion.merit if trials.settings.keep == "score" else None,
            generations=self.evolution.generation,
            car_steps=self.evolution.trials.car_steps,
            seconds=self.history.seconds,
            folder=self.folder.path if self.folder else None,
            history=self.history.rows,
            results=tuple(
                track_result(driver, track, laps, held_out=held_out)
                for some, held_out in ((trained, False), (self.job.held_out, True))
                for track in some
            ),
            audit=audit(self.evolution),
        )
