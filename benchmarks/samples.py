"""Every sample track file: driven cleanly after ten seconds of learning, or refused, and why."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import lapcraft as lc
from benchmarks.standard_job import DATA
from lapcraft.learn.training.run import Run
from lapcraft.model.tracks.folders import track_files

SECONDS = 10


class _Lapped(Exception):
    pass


def first_clean(track: lc.Track) -> Run:
    """Train until a driver has finished its check, or for `SECONDS`.

    A driver that has finished is only ever replaced by another that has, so training on to the end
    would be clean too.
    """
    reached = []

    def watch(row: dict[str, float | None], _: float) -> None:
        if row["best_lap_s"]:
            reached.append(int(row["generation"]))
            raise _Lapped

    try:
        return lc.train(track=track, seconds=SECONDS, threads=2, progress=watch)
    except _Lapped:
        return lc.train(track=track, generations=reached[0], threads=2)


def sample_files() -> Iterator[Path]:
    folders = {path.parent for path in DATA.rglob("*") if path.is_file()} - {DATA, DATA / "logs"}
    for folder in sorted(folders):
        with suppress(lc.InputError):
            yield from track_files(folder)


def main() -> None:
    for path in sample_files():
        try:
            track = lc.load_track(path)
            run = first_clean(track)
            laps = run.results[0].ended.replace("finished", "clean")
            outcome = f"{laps} after {run.seconds:.1f} s in the {run.driver.car.name}"
        except lc.InputError as error:
            outcome = f"refused: {str(error).removeprefix(str(path)).lstrip(':, ')}"
        print(f"{path.relative_to(DATA)!s:46}{outcome}", flush=True)
