"""How well the default recipe drives the real circuits after a given time, on two threads."""

import csv
import math
import statistics
from contextlib import suppress
from typing import Any

import lapcraft as lc
from benchmarks.standard_job import DATA, circuit
from lapcraft.learn.training.history import Row

THREADS = 2
FIVE = ("Spielberg", "Monza", "Suzuka", "Spa", "Norisring")


def reference_laps() -> dict[str, float]:
    with (DATA / "reference_laps.csv").open() as file:
        return {row["track"]: float(row["reference_lap_s"]) for row in csv.DictReader(file)}


def over_reference(name: str, seconds: float, seed: int) -> float:
    """The best flying lap of three clean ones over the reference; infinity if they are not."""
    run = lc.train(track=circuit(name), seconds=seconds, seed=seed, threads=THREADS)
    (result,) = lc.race(run.driver, track=run.track, laps=3)
    clean = result.ended == "finished" and not result.contacts
    return min(result.laps_s[1:]) / reference_laps()[name] if clean else math.inf


def five_seconds() -> None:
    ratios = []
    for name in reference_laps():
        ratios.append(over_reference(name, 5, seed=1))
        print(f"{name:14}{ratios[-1]:.3f}", flush=True)
    clean = sum(ratio < math.inf for ratio in ratios)
    print(
        f"Three clean laps on {clean} of {len(ratios)}; "
        f"median {statistics.median(ratios):.3f}, worst {max(ratios):.3f}"
    )


def _medians(seconds: float, seeds: range) -> None:
    ratios = {name: [over_reference(name, seconds, seed) for seed in seeds] for name in FIVE}
    for name, own in ratios.items():
        each = " ".join(f"{ratio:.3f}" for ratio in own)
        print(f"{name:14}median {statistics.median(own):.3f} ({each})")
    every = [ratio for own in ratios.values() for ratio in own]
    print(f"All five: median {statistics.median(every):.3f}, worst {max(every):.3f}")


def ten_seconds() -> None:
    _medians(10, range(1, 4))


def sixty_seconds() -> None:
    _medians(60, range(1, 2))


class _ReachedError(Exception):
    pass


def seconds_to(lap_s: float, **job: Any) -> float:
    """Of learning, until a driver has been checked over such a lap; infinity if none is."""
    reached = []

    def watch(row: Row, _share: float) -> None:
        if (row["best_lap_s"] or math.inf) <= lap_s:
            reached.append(row["seconds"])
            raise _ReachedError

    with suppress(_ReachedError):
        lc.train(**job, progress=watch)
    return reached[0] if reached else math.inf


def time_to_a_fast_lap() -> None:
    job = {"track": circuit("Spielberg"), "seconds": 30, "threads": THREADS}
    lap_s = 1.10 * reference_laps()["Spielberg"]
    times = [seconds_to(lap_s, **job, seed=seed) for seed in range(1, 12)]
    each = " ".join(f"{seconds:.2f}" for seconds in times)
    print(f"To 1.10 on Spielberg: median {statistics.median(times):.2f} s ({each})")
