"""How well the default recipe drives the real circuits after a given time, on two threads."""

import csv
import statistics

import lapcraft as lc
from benchmarks.standard_job import DATA, circuit

THREADS = 2
SEEDS = range(1, 6)


def reference_laps() -> dict[str, float]:
    with (DATA / "reference_laps.csv").open() as file:
        return {row["track"]: float(row["reference_lap_s"]) for row in csv.DictReader(file)}


def over_reference(name: str, seconds: float, seed: int) -> float:
    """The best flying lap of three clean ones over the reference; infinity if they are not."""
    run = lc.train(track=circuit(name), seconds=seconds, seed=seed, threads=THREADS)
    (result,) = lc.race(run.driver, track=run.track, laps=3)
    clean = result.ended == "finished" and not result.contacts
    return min(result.laps_s[1:]) / reference_laps()[name] if clean else float("inf")


def five_seconds() -> None:
    ratios = []
    for name in reference_laps():
        ratios.append(over_reference(name, 5, seed=1))
        print(f"{name:14}{ratios[-1]:.3f}", flush=True)
    clean = sum(ratio < float("inf") for ratio in ratios)
    print(
        f"Three clean laps on {clean} of {len(ratios)}; "
        f"median {statistics.median(ratios):.3f}, worst {max(ratios):.3f}"
    )


def sixty_seconds() -> None:
    for name in ("Suzuka", "Monza", "Spielberg"):
        ratios = [over_reference(name, 60, seed) for seed in SEEDS]
        each = " ".join(f"{ratio:.3f}" for ratio in ratios)
        print(
            f"{name:14}median {statistics.median(ratios):.3f}, worst {max(ratios):.3f} ({each})",
            flush=True,
        )
