"""From what a user names to a list of jobs, and from their results to rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.learn.evaluation.jobs import DriveJob, Ideal
from lapcraft.learn.evaluation.rows import Evaluation, summarise
from lapcraft.learn.racing.entrants import Entrants, told_apart
from lapcraft.model.tracks.track import Track

MAX_RUNS = 1_000_000
MAX_ROWS = 20_000
_NO_PART_IN_THE_IDEAL = {"name", "hue_deg", "rays", "gauges", "spread", "game"}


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
        self, entrants: Entrants, tracks: Sequence[Track], seeds: range, laps: int
    ) -> None:
        names = told_apart([track.name for track in tracks])
        fields = [entrants.on(track, laps, rehearse=False) for track in tracks]
        self.jobs: list[DriveJob | Ideal] = []
        self._cells: list[tuple[str, str, DriveJob, int, int]] = []
        ideals: dict[tuple[Track, str], int] = {}
        for place, label in enumerate(entrants.labels):
            for name, track, drivers in zip(names, tracks, fields, strict=True):
                entrant, policy = drivers[place], entrants.policies.get(place)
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
