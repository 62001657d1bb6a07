"""The `ace` driver beside the quickest possible lap: built in, rehearsed, and under strain.

A benchmark of the real circuits takes their names, as in `ace5:Spa:Monza`. `ace5`, `ace-sturdy` and
`ace-untold` share their drivers when they are run by one command.
"""

import csv
import math
import os
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import lapcraft as lc
from benchmarks import scalar_loop
from benchmarks.laps import THREADS, reference_laps, seconds_to
from benchmarks.samples import sample_files
from benchmarks.speed import in_turn, ratio
from benchmarks.standard_job import DATA, GENOMES, Job, circuit, rate
from benchmarks.sturdy import PACES, STARTS
from lapcraft.learn.evaluation.jobs import seeded_entries
from lapcraft.learn.runs.load import with_car
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Floats
from lapcraft.model.tracks.transform import rescale
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries, standing_start

LAPS = 3
UNTOLD = {
    "3% less grip": {"car.traction": -0.03},
    "20 ms more delay": {"car.delay_s": 0.02},
    "5 cm of noise": {"car.position_noise_m": 0.05},
}
"""What is added to the `gt`'s figures."""
GOAL, PATIENCE_S = 1.02, 20
SOLVED = ("Spielberg", "Monza", "Spa")
"""The solver is slow, so it is given only these unless others are named."""
SOLVER = DATA.parent / "tools" / "min_time_lap.py"
PEER_PYTHON = Path(os.environ.get("MIN_TIME_PEER", ".peers/min_time")) / "bin" / "python"
MAKE_PEER = "python -m venv .peers/min_time && .peers/min_time/bin/pip install casadi scipy shapely"
_SOLVE = """
import runpy, sys, time
import numpy as np
solve = runpy.run_path(sys.argv[1])["min_time_lap"]
began = time.process_time()
lap = solve(*(np.loadtxt(path, delimiter=",") for path in sys.argv[2:]))
print(lap["lap_s"], time.process_time() - began)
"""


@cache
def limits() -> dict[str, float]:
    """The lap by optimal control, or the reference lap where that has no solution."""
    with (DATA / "min_time_laps.csv").open() as file:
        solved = {row["track"]: float(row["min_time_lap_s"]) for row in csv.DictReader(file)}
    return reference_laps() | solved


def _spread(figures: Iterable[float], form: str = ".3f", *, worst=max) -> str:
    figures = list(figures)
    return f"median {statistics.median(figures):{form}}, worst {worst(figures):{form}}"


def _is_clean(result: lc.RaceResult) -> bool:
    return result.ended == "finished" and not result.contacts


def _flying_lap_s(result: lc.RaceResult) -> float:
    """Infinity unless the whole race was clean."""
    return min(result.laps_s[1:] or result.laps_s) if _is_clean(result) else math.inf


def _how(result: lc.RaceResult) -> str:
    return "clean" if _is_clean(result) else f"{result.ended}, {result.contacts} contacts"


def _over_the_limit(entrants: Iterable[tuple[str, lc.Driver | str]], target: str) -> None:
    ratios = []
    for name, driver in entrants:
        (result,) = lc.race(driver, track=circuit(name), laps=LAPS)
        ratios.append(_flying_lap_s(result) / limits()[name])
        print(f"{name:14}{ratios[-1]:.4f}  {_how(result)}", flush=True)
    print(f"Clean on {np.isfinite(ratios).sum()} of {len(ratios)}.")
    print(f"Flying lap over the limit: {_spread(ratios, '.4f')}. Target: {target}.")


def built_in(*names: str) -> None:
    _over_the_limit(((name, "ace") for name in names or limits()), "1.03 at the median")


def _ready(track: lc.Track) -> lc.Driver:
    return with_car(lc.load_driver("ace"), "ace", None, track)


def preparing() -> None:
    """From a loaded track to a driver with its plan and its notes, on every core."""
    _ready(lc.load_track("parkland"))  # So that no import is timed.
    real = (lc.load_track(circuit(name)) for name in limits())
    tracks = [lc.load_track(f"random:{seed}", length_m=5000) for seed in range(5)]
    times_s = []
    for track in tracks + [each for each in real if 4500 < each.length_m < 5500]:
        began, cpu_began = time.perf_counter(), time.process_time()
        _ready(track)
        times_s.append(time.perf_counter() - began)
        took = f"{times_s[-1]:.2f} s ({time.process_time() - cpu_began:.2f} s of CPU)"
        print(f"{track.name:14}{track.length_m:6.0f} m  {took}", flush=True)
    print(f"Seconds: {_spread(times_s, '.2f')}. Target: 1 or less.")


@cache
def _trained(name: str) -> lc.Run:
    return lc.train("ace", track=circuit(name), seconds=5, threads=THREADS)


def five_seconds(*names: str) -> None:
    entrants = ((name, _trained(name).driver) for name in names or limits())
    _over_the_limit(entrants, "1.01 at the median, 1.02 at worst")


class Shares(NamedTuple):
    """Of races from standing starts round the track, and from the line at each pace."""

    starts_clean: float
    starts_finished: float
    paces_clean: float
    paces_finished: float


def shares(driver: lc.Driver, track: lc.Track, added: Mapping[str, float]) -> Shares:
    """The starts are `evaluate`'s. Each car is given `added`, so the plan knows nothing of it."""
    parameters = Parameters(driver)
    values = np.tile(parameters.defaults, (STARTS + len(PACES), 1))
    values[STARTS:, parameters.rows["pace"]] = PACES[:, None]
    for key, more in added.items():
        values[:, parameters.rows[key]] += more
    rules = driver.model_copy(update={"pace": PACES[0]}).race_rules(track, LAPS)
    group = Group(track, parameters, rules, values.max(axis=0))
    line = standing_start(track, group.course)
    entries = np.concatenate(
        [seeded_entries(track, group.course, driver.car, range(1, STARTS + 1))]
        + [make_entries(group.course, line, (seed,)) for seed in range(len(PACES))]
    )
    entries["values"] = np.arange(len(entries))
    outcome = group.roll_out(entries, values, THREADS)
    finished = outcome.ended == Ending.FINISHED
    both = np.column_stack([finished & (outcome.contacts == 0), finished])
    return Shares(*both[:STARTS].mean(axis=0), *both[STARTS:].mean(axis=0))


def _table_of_shares(names: Sequence[str], added: Mapping[str, float]) -> None:
    print(f"{'':14}" + "".join(f"{key.replace('_', ' '):>17}" for key in Shares._fields))

    def show(label: str, row: Floats | Shares) -> None:
        print(f"{label:14}" + "".join(f"{share:17.1%}" for share in row), flush=True)

    rows = []
    for name in names or limits():
        rows.append(shares(_trained(name).driver, _trained(name).track, added))
        show(name, rows[-1])
    for label, summary in (("All", np.mean), ("Median", np.median), ("Worst", np.min)):
        show(label, summary(rows, axis=0))


def starts_and_paces(*names: str) -> None:
    _table_of_shares(names, {})
    print(f"Target: 99% of {STARTS} starts clean, and all {len(PACES)} paces.")


def untold_changes(*names: str) -> None:
    for change, added in UNTOLD.items():
        print(f"With {change}:")
        _table_of_shares(names, added)
    print("Target: 95% finish.")


def cpu_seconds_to(lap_s: float, source: Path) -> float:
    """From reading the track until a driver has been checked over such a lap, on one thread."""
    began = time.process_time()
    learnt_s = seconds_to(lap_s, recipe="ace", track=source, seconds=PATIENCE_S, threads=1)
    return time.process_time() - began if learnt_s < math.inf else math.inf


def beside_the_solver(*names: str) -> None:
    """The solver is handed a racing line, and `ace` finds its own. Neither's imports are timed."""
    if not PEER_PYTHON.exists():
        print(f"The solver needs an environment of its own. Make it with:\n{MAKE_PEER}")
        return
    lc.train("ace", track="parkland", generations=1, threads=1)
    print(f"{'CPU time':14}{f'ace to {GOAL}':>12}{'solver':>10}{'ratio':>8}{'its lap':>11}")
    ratios = []
    for name in names or SOLVED:
        ours_s = cpu_seconds_to(GOAL * limits()[name], circuit(name))
        files = SOLVER, circuit(name), DATA / "tum" / "racelines" / f"{name}.csv"
        said = subprocess.check_output(
            [PEER_PYTHON, "-I", "-c", _SOLVE, *files],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        )
        lap_s, theirs_s = map(float, said.split()[-2:])
        ratios.append(ours_s / theirs_s)
        print(
            f"{name:14}{ours_s:10.2f} s{theirs_s:8.2f} s{ratios[-1]:8.3f}{lap_s:9.2f} s", flush=True
        )
    print(f"ace over the solver: {_spread(ratios)}. Target: 0.1 or less.")


def _count_clean(races: Iterable[tuple[str, lc.Track, str]]) -> None:
    """Each race is a label, a track and a car. Those that are not clean are listed."""
    clean, ratios = [], []
    for label, track, car in races:
        try:
            (result,) = lc.race("ace", track=track, car=car, laps=LAPS)
        except lc.InputError as error:
            clean.append(False)
            print(f"{label:46}refused: {error}", flush=True)
            continue
        clean.append(_is_clean(result))
        if not clean[-1]:
            print(f"{label:46}{_how(result)}", flush=True)
        elif result.ideal_lap_s:
            ratios.append(_flying_lap_s(result) / result.ideal_lap_s)
    print(f"Clean in {sum(clean)} of {len(clean)} races, or {np.mean(clean):.1%}. Target: 99%.")
    print(f"Their laps over the ideal: {_spread(ratios or [math.nan])}.", flush=True)


def sample_tracks(*parts: str) -> None:
    """Only those whose paths have one of `parts`, if any is given."""

    def races() -> Iterator[tuple[str, lc.Track, str]]:
        for path in sample_files():
            label = str(path.relative_to(DATA))
            if any(part in label for part in parts or [""]):
                try:
                    yield label, lc.load_track(path), "auto"
                except lc.InputError:
                    print(f"{label:46}not counted, since it does not load as it is")

    _count_clean(races())


def generated_tracks(count: str = "1000") -> None:
    sources = (f"random:{seed}" for seed in range(int(count)))
    _count_clean((source, lc.load_track(source), "gt") for source in sources)


def preset_cars(count: str = "5") -> None:
    """Each drives so many generated circuits, scaled so that it has as much room as the `gt`."""
    tracks = [lc.load_track(f"random:{seed}") for seed in range(int(count))]
    for car, figures in PRESETS.items():
        print(f"{car}:")
        scale = figures["width_m"] / PRESETS["gt"]["width_m"]
        _count_clean((each.name, rescale(each, scale, each.name), car) for each in tracks)


def speed() -> None:
    """The standard job's track, starts and length, with the walls in place, on one thread."""
    job = Job()
    standard, weights = job.problem(), job.weights()
    like_it = {
        "driver": _ready(job.track).driver.model_dump(mode="json"),
        "randomised": [],
        "rules": {"laps": 0, "time_limit_s": 30},
        "trials": {"starts": 4, "margin": 0, "wall_cost": 0, "probes": {"rounds": []}},
        "optimiser": {"kind": "cma"},
    }
    usual, every_step = (
        lc.Problem("ace", track=job.track, threads=1, settings=like_it | own)
        for own in ({}, {"decision_steps": 1})
    )
    notes = np.random.default_rng(0).normal(0, 0.03, (GENOMES, usual.size))
    rates = in_turn(
        standard=lambda: rate(standard, weights),
        ace=lambda: rate(usual, notes),
        every_step=lambda: rate(every_step, notes),
        scalar=lambda: scalar_loop.car_steps_per_second(job),
    )
    for name, values in rates.items():
        print(f"{name:12}M car-steps/s: {_spread(np.divide(values, 1e6), '.2f', worst=min)}")
    print(f"ace over the standard job: {ratio(rates['ace'], rates['standard'])}. Target: 2.5×.")
    print("Deciding at every step, as that does:", ratio(rates["every_step"], rates["standard"]))
    print("ace over that job as a scalar Numba loop:", ratio(rates["ace"], rates["scalar"]))
