"""Every driver on every track with every seed."""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, fields
from typing import Any

from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.files import Source, keeping_inputs
from lapcraft.io.tables.write import write_csv
from lapcraft.learn.backends.cluster.cluster import Cluster
from lapcraft.learn.backends.cluster.connect import connect
from lapcraft.learn.backends.workers import Workers
from lapcraft.learn.evaluation.jobs import DriveJob, Ideal
from lapcraft.learn.evaluation.plan import EvaluationPlan, check_size
from lapcraft.learn.evaluation.rows import Evaluation
from lapcraft.learn.racing.entrants import Entrants, EntrantSource, listed
from lapcraft.learn.racing.home_track import home_track
from lapcraft.learn.recipes.recipe import MAX_TRACKS
from lapcraft.learn.recipes.tracks import TrackSources, announce, track_sources
from lapcraft.learn.runs.outputs import output_path
from lapcraft.model.cars.load import CarSource
from lapcraft.model.rules import MAX_LAPS
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.threads import thread_count
from lapcraft.sim.remote.address import is_url

MAX_SEEDS = 1000
_JOBS_PER_WORKER = 12
"""With fewer, a process takes longer to start than it saves."""
_JOBS_PER_REHEARSAL = 4


@keeping_inputs()
def evaluate(
    drivers: EntrantSource | Sequence[EntrantSource],
    *,
    track: TrackSources | None = None,
    seeds: int = 10,
    first_seed: int = 1,
    laps: int = 3,
    car: "CarSource | None" = None,
    settings: Mapping[str, Any] | None = None,
    csv: Source | None = None,
    threads: int | None = 1,
    cluster: str | None = None,
    track_options: Mapping[str, Any] | None = None,
    progress: Callable[[float], object] | None = None,
) -> list[Evaluation]:
    """Drive each driver alone on each track, once for each seed. Gives a row for each such pair.

    A seed chooses the start and the sensors' noise. `track` may be a list or a folder. `drivers`,
    `car` and `settings` are as for `race`. More `threads` than one, or None for all the cores,
    are processes, so a script must then guard its work with `if __name__ == "__main__":`.
    `cluster` is the address of a Dask scheduler, whose workers then do the driving.
    """
    sources, options = listed(drivers), track_options or {}
    first = whole_number("first seed", first_seed, 0, 10**9)
    count, laps = (
        whole_number("seeds", seeds, 1, MAX_SEEDS),
        whole_number("laps", laps, 1, MAX_LAPS),
    )
    workers = thread_count(threads)
    for source in sources:
        if is_url(source):
            raise InputError("A service drives in real time, so only race takes one. Use race.")
    given = track if isinstance(track, Sequence) and not isinstance(track, str) else [track]
    named = [each for one in given if one is not None for each in track_sources(one)]
    if track is not None:
        check_size(len(sources), whole_number("tracks", len(named), 1, MAX_TRACKS), count)
    path = output_path("csv", csv)
    tracks = [load_track(each, **options) for each in named] or [home_track(sources, **options)]
    for each in tracks:
        announce(each)
    with _each_remark_once():
        plan = EvaluationPlan(
            Entrants(sources, car, settings), tracks, range(first, first + count), laps
        )
    results: dict[int, Any] = {}
    with (
        connect(cluster, workers) as far,
        closing(_run_on(far, plan.jobs) if far else _run(plan.jobs, workers)) as finished,
    ):
        for index, result in finished:
            results[index] = result
            if progress:
                progress(len(results) / len(plan.jobs))
    rows = plan.rows(results)
    if path:
        write_csv(path, [[field.name for field in fields(Evaluation)], *map(astuple, rows)])
    return rows


def _run(jobs: Sequence[DriveJob | Ideal], workers: int) -> Generator[tuple[int, Any], None, None]:
    """Each job's index and result. A user's function stays in this process.

    So does each driver's first job, which finds its faults early and compiles what it needs once.
    """
    rehearsals = sum(isinstance(job, DriveJob) and job.rehearses for job in jobs)
    workers = min(workers, (len(jobs) + _JOBS_PER_REHEARSAL * rehearsals) // _JOBS_PER_WORKER)
    first = [isinstance(job, DriveJob) and job.track is jobs[0].track for job in jobs]
    sent = {at for at, job in enumerate(jobs) if workers > 1 and job.portable and not first[at]}
    for at in sorted(set(range(len(jobs))) - sent, key=lambda at: (not first[at], at)):
        yield at, jobs[at]()
    if order := sorted(sent):
        with closing(Workers(workers)) as pool:
            for number, result in pool.each([jobs[at] for at in order]):
                yield order[number], result


def _run_on(
    cluster: Cluster, jobs: Sequence[DriveJob | Ideal]
) -> Generator[tuple[int, Any], None, None]:
    """As `_run`. A track's jobs are sent side by side, so that it travels and is indexed once."""
    by_track: dict[Track, list[int]] = {}
    for at, job in enumerate(jobs):
        if job.portable:
            by_track.setdefault(job.track, []).append(at)
        else:
            yield at, job()
    order = [at for some in by_track.values() for at in some]
    for number, result in cluster.in_batches([jobs[at] for at in order]):
        yield order[number], result


@contextmanager
def _each_remark_once() -> Iterator[None]:
    """What is said of a driver's car would otherwise be said again for each track."""
    log, said = logging.getLogger("lapcraft"), set()

    def is_new(record: logging.LogRecord) -> bool:
        known = record.getMessage() in said
        said.add(record.getMessage())
        return not known

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
