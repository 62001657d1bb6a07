"""What `pace` does to clean races and lap times, and how often `recovery` rescues a car.

The drivers that it trains are kept in `runs/pace`, and used again.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import lapcraft as lc
from benchmarks.generalist import NOT_BLIND
from benchmarks.laps import reference_laps
from benchmarks.standard_job import circuit
from lapcraft.learn.racing.home_track import home_track
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import Starts, are_clear, make_entries, standing_start

KEPT = Path("runs/pace")
PACES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
SEEDS = range(11, 14)
CHARACTERS = ("cautious", "steady", "aggressive")
POSES = {"nose to a wall": (60, 120), "sideways": (70, 110), "backwards": (135, 225)}
"""Degrees from the route's direction, either way."""

Entrant = tuple[lc.Driver, lc.Track]


def recipes() -> dict[str, dict[str, Any]]:
    small = lc.load_track("random:5", length_m=250, width_m=2.2)
    return {
        "racer, parkland": {"generations": 300},
        "racer, Monza": {"track": circuit("Monza"), "generations": 300},
        "racer, Spa": {"track": circuit("Spa"), "generations": 300},
        "racer, f1tenth car": {"track": small, "car": "f1tenth", "generations": 150},
        "racer, arcade car": {"car": "arcade", "generations": 100},
        "neurocars": {"recipe": "neurocars"},
        "braitenberg": {"recipe": "braitenberg"},
        "togelius": {"recipe": "togelius"},
    }


def trained(name: str, seed: int, options: dict[str, Any]) -> Entrant:
    folder = KEPT / f"{name.replace(',', '').replace(' ', '-')}-{seed}"
    if not folder.exists():
        lc.train(**options, seed=seed, threads=1, out=folder)
    return lc.load_driver(folder), home_track([folder])


@cache
def circuits() -> list[lc.Track]:
    return [lc.load_track(circuit(name)) for name in reference_laps()]


def fields(seeds: range) -> Iterator[tuple[str, list[Entrant]]]:
    for name in ("generalist", *CHARACTERS):
        yield name, [(lc.load_driver(name), track) for track in circuits()]
    for name, options in recipes().items():
        yield name, [trained(name, seed, options) for seed in seeds]


def paced(driver: lc.Driver, track: lc.Track) -> tuple[Floats, Floats]:
    """Contacts and time over three laps, at full pace and then `PACES`; NaN if unfinished."""
    rules = with_settings(driver, {"pace": min(PACES)}).race_rules(track, 3)
    group = Group(track, Parameters(driver), rules)
    values = np.tile(group.parameters.defaults, (1 + len(PACES), 1))
    values[1:, group.setup.pace_row] = PACES
    entries = make_entries(group.course, standing_start(track, group.course), (1,))
    entries = entries.repeat(len(values))
    entries["values"] = np.arange(len(values))
    outcome = group.roll_out(entries, values, threads=1)
    finished = np.where(outcome.ended == Ending.FINISHED, 1, np.nan)
    return outcome.contacts * finished, outcome.laps_s.sum(axis=1) * finished


def main(seeds: range = SEEDS) -> None:
    print("Of those clean at full pace: clean races, and median time × pace / time at full pace")
    print(f"{'':20}" + "".join(f"{pace:>13}" for pace in PACES))
    for name, entrants in fields(seeds):
        contacts, times_s = np.array([paced(*each) for each in entrants]).transpose(1, 0, 2)
        clean = contacts == 0
        if not clean[:, 0].any():
            name, clean = f"{name} (finish)", contacts >= 0
        clean, times_s = clean[clean[:, 0]], times_s[clean[:, 0]]
        ratios = np.ma.median(np.ma.masked_invalid(times_s[:, 1:] * PACES / times_s[:, :1]), axis=0)
        cells = zip(clean[:, 1:].sum(axis=0), ratios.filled(np.nan), strict=True)
        row = "".join(f"{f'{count}/{len(clean)}':>8} {ratio:.2f}" for count, ratio in cells)
        print(f"{name:20}{row}", flush=True)
    print(NOT_BLIND)


def in_trouble(driver: lc.Driver, track: lc.Track, pose: str, count: int, seed: int) -> Starts:
    """Cars at rest at random places. Those nose to a wall are moved up until they nearly touch."""
    random, route, car = np.random.default_rng(seed), track.route, driver.car
    at_m = random.uniform(0, route.length_m, 4 * count)
    along = directions_at(route, at_m) @ [1, 1j]
    left_m, right_m = route.sample(route.left_m, at_m), route.sample(route.right_m, at_m)
    places = route.points_at(at_m) @ [1, 1j] + 1j * along * random.uniform(-right_m, left_m)
    turns = np.radians(random.uniform(*POSES[pose], len(at_m))) * random.choice([-1, 1], len(at_m))
    headings = np.angle(along) + turns

    def poses(places: Any) -> Floats:
        return np.column_stack([places.real, places.imag, headings])

    def clear(places: Any) -> Any:
        return are_clear(track, poses(places), car.length_m, car.width_m, at_m)

    usable = clear(places)
    if pose == "nose to a wall":
        for share in [0.5] * 16 + [0.25, 0.12, 0.06, 0.03, 0.015]:
            further = places + share * car.length_m * np.exp(1j * headings)
            places = np.where(clear(further), further, places)
        usable &= ~clear(places + 0.03 * car.length_m * np.exp(1j * headings))
    picks = np.flatnonzero(usable)[:count]
    return Starts(poses(places)[picks], np.zeros(len(picks)), at_m[picks])


def laps_finished(driver: lc.Driver, track: lc.Track, starts: Starts, recovery: bool) -> Any:
    driver = with_settings(driver, {"recovery": recovery, "rules.walls": "bounce"})
    rules = driver.race_rules(track, 1)
    rules = rules.model_copy(update={"stall_s": rules.stall_s or 30, "one_way_line": False})
    group = Group(track, Parameters(driver), rules)
    entries = make_entries(group.course, starts, (1,))
    return group.roll_out(entries, group.parameters.defaults[None], 1).ended == Ending.FINISHED


def recovery(seeds: range = SEEDS, poses_each: int = 120) -> None:
    print("The share that go on to finish a lap, with recovery (and without)")
    print(f"{'':20}" + "".join(f"{pose:>18}" for pose in POSES))
    for name, entrants in fields(seeds):
        row = ""
        for pose in POSES:
            count = poses_each // len(entrants)
            jobs = [
                (*each, in_trouble(*each, pose, count, seeds[0] + number))
                for number, each in enumerate(entrants)
            ]
            helped, alone = (
                np.concatenate([laps_finished(*job, on) for job in jobs]).mean()
                for on in (True, False)
            )
            row += f"{helped:11.1%} ({alone:4.0%})"
        print(f"{name:20}{row}", flush=True)
    print(NOT_BLIND)
