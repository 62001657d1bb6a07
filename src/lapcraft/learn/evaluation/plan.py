"""From what a user names to a list of jobs, and from their results to rows."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from lapcraft.io.errors import InputError, naming
from lapcraft.io.settings import combined
from lapcraft.learn.evaluation.jobs import DriveJob, Ideal
from lapcraft.learn.evaluation.rows import Evaluation, summarise
from lapcraft.learn.racing.entrants import (
    labels_of,
    lone_entrant,
    policies_among,
    split_settings,
    told_apart,
)
from lapcraft.learn.runs.load import load_driver, with_car
from lapcraft.model.cars.load import CarSource
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.placeholder import check_left_alone

MAX_RUNS = 1_000_000
MAX_ROWS = 20_000
_NO_PART_IN_THE_IDEAL = {"name", "hue_deg", "rays", "gauges", "spread", "game"}

_log = logging.getLogger("lapcraft")


def check_size(drivers: int, tracks: int, seeds: int) -> None:
    if drivers * tracks > MAX_ROWS or drivers * tracks * seeds > MAX_RUNS:
        raise InputError(
            f"{drivers:,} drivers on {tracks:,} tracks with {seeds:,} seeds is over the limit of "
            f"{MAX_ROWS:,} rows or {MAX_RUNS:,} runs. Evaluate them in parts.",
            code="too_large",
        )


class EvaluationPlan:
    """Run the `jobs` anywhere and in any order, and give their results to `rows`."""

    def __init__(
        self,
        sources: Sequence[Any],
        tracks: Sequence[Track],
        seeds: range,
        laps: int,
        car: "CarSource | None" = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`sources` are as `listed` gives them."""
        policies = policies_among(sources, car)
        loaded = {at: load_driver(each) for at, each in enumerate(sources) if at not in policies}
        shared, own = split_settings(settings or {}, len(sources))
        labels, names = labels_of(sources), told_apart([track.name for track in tracks])
        self.jobs: list[DriveJob | Ideal] = []
        self._cells: list[tuple[str, str, DriveJob, int, int]] = []
        ideals: dict[tuple[Track, str], int] = {}
        for place, (label, source) in enumerate(zip(labels, sources, strict=True)):
            for name, track in zip(names, tracks, strict=True):
                policy = policies.get(place)
                driver = policy.placeholder(track, car) if policy else loaded[place]
                driver = with_car(driver, source, car, track)
                with naming(label):
                    if not driver.has_car:
                        raise InputError("it was fitted to a log from elsewhere, and has no car.")
                    entrant = lone_entrant(driver, track, laps, combined(shared, own[place]))
                if policy:
                    check_left_alone(entrant, driver, label, "policy")
                if entrant.car.width_m >= track.width_min_m:
                    _log.warning("%s: its car is too wide for %s.", label, track.summary)
                alike = track, entrant.car.model_dump_json(exclude=_NO_PART_IN_THE_IDEAL)
                if alike not in ideals:
                    ideals[alike] = len(self.jobs)
                    self.jobs.append(Ideal(entrant.car, track))
                drive = DriveJob(entrant, track, seeds, policy)
                self._cells.append((label, name, drive, len(self.jobs), ideals[alike]))
                self.jobs.append(drive)

    def rows(self, results: Mapping[int, Any]) -> list[Evaluation]:
        """Driver by driver, from each job's result by its index."""
        return [
            summarise(label, name, drive, results[at], results[ideal])
            for label, name, drive, at, ideal in self._cells
        ]
