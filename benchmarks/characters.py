"""The waypoint characters: alone, past obstacles, out of trouble, and against each other."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

import lapcraft as lc
from benchmarks.laps import reference_laps
from benchmarks.standard_job import circuit
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.scatter import scatter
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import Starts, are_clear, make_entries, standing_start
from lapcraft.sim.race import Race

CHARACTERS = ("cautious", "steady", "aggressive")
UNSEEN_SEEDS = range(1000, 1100)
OBSTACLES = 20
ESCAPE_S, ESCAPE_M = 30.0, 50.0


def values_of(names: Sequence[str]) -> NDArray[np.float32]:
    return np.array([Parameters(lc.load_driver(name)).defaults for name in names])


@cache
def circuits() -> dict[str, Group]:
    """Ready for any of the characters, since they differ only in their values."""
    driver, highest = lc.load_driver("steady"), values_of(CHARACTERS).max(axis=0)
    return {
        name: Group(lc.load_track(circuit(name)), Parameters(driver), driver.rules, highest)
        for name in reference_laps()
    }


def in_turn(seed: int) -> Group:
    return list(circuits().values())[seed % len(circuits())]


def over(group: Group, laps: int) -> Group:
    return group.with_rules(group.parameters.driver.race_rules(group.track, laps))


def from_the_start(group: Group, values: NDArray[np.float32], seed: int = 0) -> Outcome:
    """A ghost for each row of values."""
    entry = make_entries(group.course, standing_start(group.track, group.course), (seed,))
    entries = np.repeat(entry, len(values))
    entries["values"] = np.arange(len(values))
    return group.roll_out(entries, values, threads=1)


def alone() -> None:
    runs = [from_the_start(over(each, 3), values_of(CHARACTERS)) for each in circuits().values()]
    clean = np.array([(run.ended == Ending.FINISHED) & (run.contacts == 0) for run in runs])
    best_s = np.array([run.laps_s[:, 1:].min(axis=1) for run in runs])
    for name, laps, own_s in zip(CHARACTERS, clean.T, best_s.T, strict=True):
        ratios = own_s / list(reference_laps().values())
        print(
            f"{name:11}three clean laps on {laps.sum()} of {len(laps)}; over the ideal lap: "
            f"median {np.median(ratios):.3f}, worst {ratios.max():.3f}"
        )


def past_obstacles(seeds: range = UNSEEN_SEEDS) -> None:
    values = values_of([*CHARACTERS, "steady"])
    values[-1, in_turn(0).parameters.find("driver.avoidance")] = 0
    runs = []
    for seed in seeds:
        group = over(in_turn(seed), 1)
        group = group.with_obstacles(scatter(group.track, OBSTACLES, seed))
        runs.append(from_the_start(group, values, seed))
    finished = np.sum([run.ended == Ending.FINISHED for run in runs], axis=0)
    contacts = np.sum([run.contacts for run in runs], axis=0)
    lap_s = np.median([run.laps_s[:, 0] for run in runs], axis=0)
    for row, name in enumerate([*CHARACTERS, "steady, with avoidance off"]):
        print(
            f"{name:27}{finished[row]} of {len(seeds)} laps past {OBSTACLES} obstacles, "
            f"{contacts[row]} contacts, median {lap_s[row]:.0f} s"
        )


def noses_to_the_wall(group: Group, count: int, random: np.random.Generator) -> Starts:
    """At rest, within 60° of square to either wall, and within 10 cm of touching it."""
    route, car = group.track.route, group.parameters.driver.car
    at_m, side = random.uniform(0, route.length_m, count), random.choice([-1, 1], count)
    ahead = (route.points_at(at_m + 1) - route.points_at(at_m - 1)) @ [1, 1j]
    heading = np.angle(ahead) + side * np.radians(90 + random.uniform(-60, 60, count))
    step = 0.1j * side * ahead / abs(ahead)
    poses, clear = np.column_stack([route.points_at(at_m), heading]), np.ones(count, bool)
    while clear.any():
        further = poses + np.column_stack([step.real, step.imag, np.zeros(count)])
        clear &= are_clear(group.track, further, car.length_m, car.width_m, at_m)
        poses[clear] = further[clear]
    return Starts(poses, np.zeros(count), at_m)


def out_of_trouble(seed: int = UNSEEN_SEEDS[0], count: int = 32) -> None:
    random, gone = np.random.default_rng(seed), []
    for group in circuits().values():
        timed = group.with_rules(group.rules.model_copy(update={"time_limit_s": ESCAPE_S}))
        entries = make_entries(group.course, noses_to_the_wall(group, count, random), (seed,))
        runs = [timed.roll_out(entries, values_of([name]), threads=1) for name in CHARACTERS]
        gone.append([run.progress_m > ESCAPE_M for run in runs])
    for name, own in zip(CHARACTERS, np.concatenate(gone, axis=1), strict=True):
        print(
            f"{name:11}nose to a wall, {ESCAPE_M:g} m on within {ESCAPE_S:g} s: "
            f"{own.sum()} of {len(own)}"
        )


def racing(seeds: range = UNSEEN_SEEDS[:30]) -> None:
    """Two of each, in a random order on one grid, over three laps."""
    finished, contacts, places = 0, [], []
    for seed in seeds:
        group, order = over(in_turn(seed), 3), np.random.default_rng(seed).permutation(6) % 3
        car = group.parameters.driver.car
        starts, line = starting_grid(group.track, group.course, 6, car.length_m, car.width_m)
        entries = make_entries(group.course, starts, (seed,), line)
        batch = CarBatch(group, range(6), values_of(CHARACTERS)[order], entries)
        (run,) = Race([batch], solid=True, clear_queues=False).finish()
        done = run.ended == Ending.FINISHED
        place = np.argsort(np.argsort(np.where(done, run.steps, np.inf))) + 1
        finished += done.sum()
        contacts.append(run.contacts)
        places.append([place[order == kind].mean() for kind in range(3)])
    mean_places = zip(CHARACTERS, np.mean(places, axis=0), strict=True)
    print(
        f"{len(seeds)} races of six: {finished} of {6 * len(seeds)} finish, "
        f"{np.mean(contacts):.2f} contacts a car; mean place "
        + ", ".join(f"{name} {place:.1f}" for name, place in mean_places)
    )


def main() -> None:
    alone()
    past_obstacles()
    out_of_trouble()
    racing()
