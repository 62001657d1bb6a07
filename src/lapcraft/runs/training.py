"""A training run in progress: its evolution, its history, and keeping both in its folder."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from lapcraft.drivers.driver import Driver
from lapcraft.files import write_text
from lapcraft.learn.evolution import Evolution
from lapcraft.recipes.load import Job
from lapcraft.report.training import write_report
from lapcraft.rules import RACE_SEED
from lapcraft.runs.folder import DRIVER_FILE, HISTORY_FILE, REPORT_FILE, RunFolder
from lapcraft.runs.heat import Heat
from lapcraft.runs.history import History, Row
from lapcraft.runs.problem import make_trials
from lapcraft.tracks.track import Track

SAVE_EVERY_S = 2.0
_MOST_TIME_SAVING = 0.2
"""In a run of hours the files grow, and are saved less often to keep to this share of the time."""
_EARLY_DRIVERS_SHOWN = 4


@dataclass(frozen=True)
class Run:
    """What `train` made."""

    driver: Driver
    """The best that was checked over whole laps from a standing start."""
    track: Track
    """The first that it was trained on."""
    best_lap_s: float | None
    """The driver's best flying lap there, or its time along an open road; None if it has none."""
    generations: int
    car_steps: int
    seconds: float
    """Of learning, over every sitting."""
    folder: Path | None
    history: list[Row] = field(repr=False)
    """The rows of history.csv."""


class Training:
    def __init__(self, job: Job, threads: int | None) -> None:
        self.job = job
        self.evolution = Evolution(make_trials(job, threads), job.recipe.optimiser)
        self.history = History()
        self.folder: RunFolder | None = None

    def restore(self, folder: RunFolder) -> None:
        state = folder.read_checkpoint()
        if state is not None:
            try:
                self.evolution.restore(state)
                self.history = History(state["history"])
            except (KeyError, TypeError, ValueError):
                raise folder.unusable_checkpoint("does not match the recipe beside it") from None

    def learn(self, stop: Callable[[], bool], progress: Callable[[Row, float], object]) -> None:
        """Evolve until the recipe's generations or seconds are reached, or `stop` says so."""
        evolution, trials = self.evolution, self.evolution.trials
        began = time.perf_counter() - self.history.seconds
        next_save = 0.0
        # BLAS gives other roundings on other numbers of threads, and its threads would fight ours.
        with threadpool_limits(1, "blas"):
            while self.share_done() < 1:
                scores = evolution.step()
                self.history.add(
                    evolution.generation,
                    trials.car_steps,
                    time.perf_counter() - began,
                    float(scores.max()),
                    float(np.median(scores)),
                    evolution.best_lap_s,
                )
                if (now := time.perf_counter()) >= next_save:
                    self.save()
                    spent = time.perf_counter() - now
                    next_save = now + max(SAVE_EVERY_S, spent / _MOST_TIME_SAVING)
                progress(self.history.rows[-1], min(self.share_done(), 1.0))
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
        return self.evolution.trials.genes.driver(self.evolution.champion)

    def save(self) -> None:
        if self.folder:
            self.folder.write_checkpoint(
                {**self.evolution.state(), "history": self.history.as_array()}
            )
            self.driver().save(self.folder.path / DRIVER_FILE)
            write_text(self.folder.path / HISTORY_FILE, self.history.as_csv())

    def write_report(self, folder: RunFolder) -> None:
        evolution, recipe, track = self.evolution, self.job.recipe, self.job.tracks[0]
        shown = [
            (f"generation {generation}", evolution.trials.genes.driver(genome))
            for generation, genome in list(evolution.milestones.items())[:_EARLY_DRIVERS_SHOWN]
            if not np.array_equal(genome, evolution.champion)
        ]
        drives = []
        for label, driver in [*shown, ("saved driver", self.driver())]:
            rules = driver.race_rules(track, recipe.trials.check_laps)
            entered = driver.model_copy(update={"rules": rules})
            drives.append(Heat(entered, track, RACE_SEED, traced=True).as_drive(label))
        lap_s = evolution.best_lap_s
        facts = [
            ("Best lap" if track.closed else "Best time", f"{lap_s:.2f} s" if lap_s else "none"),
            ("Car", recipe.car.name),
            ("Generations", f"{evolution.generation:,}"),
            ("Car-steps", f"{evolution.trials.car_steps / 1e6:,.1f} M"),
            ("Learning", f"{self.history.seconds:.1f} s"),
            ("Seed", str(recipe.seed)),
        ]
        write_report(folder.path / REPORT_FILE, track, drives, self.history.rows, facts)

    def result(self) -> Run:
        return Run(
            driver=self.driver(),
            track=self.job.tracks[0],
            best_lap_s=self.evolution.best_lap_s,
            generations=self.evolution.generation,
            car_steps=self.evolution.trials.car_steps,
            seconds=self.history.seconds,
            folder=self.folder.path if self.folder else None,
            history=self.history.rows,
        )
