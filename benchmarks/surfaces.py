"""How `ace` does with open edges and patches."""

from dataclasses import replace
from unittest import mock

import numpy as np
from numpy.typing import NDArray

import lapcraft as lc
from lapcraft.learn.ace.rehearsed import rehearsed
from lapcraft.learn.runs.load import with_car
from lapcraft.model.drivers.plan import Plan
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.surfaces import SURFACES, Patch

CASES = (("gt", "parkland"), ("arcade", "parkland"), ("gt", "random:3"), ("f1tenth", "hangar"))
POSES, SEEDS, LAPS = 320, 3, 3
LIMIT_S = 10.0


def beside(track: lc.Track, at_m: NDArray[np.float64], shares: object) -> NDArray[np.float64]:
    """Places across the road, where 1 is its left edge and −1 its right."""
    route = track.route
    left_m, right_m = route.sample(route.left_m, at_m), route.sample(route.right_m, at_m)
    aside_m = (left_m - right_m + np.asarray(shares) * (left_m + right_m)) / 2
    return route.points_at(at_m) + aside_m[:, None] * directions_at(route, at_m)[:, ::-1] * (-1, 1)


def patch(
    track: lc.Track, kind: str, span_m: tuple[float, float], right: float, left: float
) -> Patch:
    at_m = np.linspace(*span_m, 9)
    points = np.vstack([beside(track, at_m, right), beside(track, at_m, left)[::-1]])
    return Patch(points=points.tolist(), **dict(SURFACES[kind]))


def rejoining_s(track: lc.Track, car: str, poses: int) -> NDArray[np.float64]:
    """From rest, facing anywhere and up to 1.5 widths off the road, until it races on the road."""
    random = np.random.default_rng(1)
    shares = random.uniform(1, 4, poses) * random.choice([-1, 1], poses)
    places = beside(track, random.uniform(0, track.length_m, poses), shares)
    cars = lc.Simulation(track, poses, driver="ace", car=car, threads=1)
    cars.reset(poses=np.column_stack([places, random.uniform(-np.pi, np.pi, poses)]))
    astray_s, field = np.zeros(poses), cars._fleet.field
    for step in range(1, round(2 * LIMIT_S / cars.step_s) + 1):
        cars.step()
        astray = (field("excursion") > 0) | (field("rejoining") > 0) | (field("leg") != 0)
        astray_s[astray | (field("ended") > 0)] = step * cars.step_s
    return astray_s


def with_patches(track: lc.Track, seed: int) -> lc.Track:
    """Six, each four widths long, over half or all of the road."""
    random, length_m = np.random.default_rng(seed), 4 * track.route.median_width_m
    begins_m = (np.arange(6) + random.uniform(0.2, 0.7, 6)) * track.length_m / 6
    sides = [(-1.1, 1.1), (-1.1, 0.0), (0.0, 1.1)]
    patches = (
        patch(track, kind, (at_m, at_m + length_m), *sides[random.integers(3)])
        for kind, at_m in zip(["ice", "boost", "mud"] * 2, begins_m, strict=True)
    )
    return replace(track, patches=tuple(patches))


def race_unwarned(track: lc.Track, car: str, laps: int) -> lc.RaceResult:
    """An `ace` that planned and rehearsed without the patches."""
    driver = with_car(lc.load_driver("ace"), "ace", car, track)
    driver = rehearsed(driver, replace(track, patches=()), threads=1)
    with mock.patch.object(Plan, "suits", return_value=True):
        return lc.race(driver, track=track, laps=laps)[0]


def main() -> None:
    for car, name in CASES:
        track = lc.load_track(name, edges="open")
        times_s = rejoining_s(track, car, POSES)
        print(
            f"{car} on {name}: {np.mean(times_s <= LIMIT_S):.1%} race again within {LIMIT_S:g} s, "
            f"after {np.median(times_s):.1f} s at the median"
        )
        for seed in range(SEEDS):
            patchy = with_patches(track, seed)
            (warned,) = lc.race("ace", track=patchy, car=car, laps=LAPS)
            unwarned = race_unwarned(patchy, car, LAPS)
            times = (warned.time_s or np.inf, unwarned.time_s or np.inf)
            print(
                f"  with patches: {times[0]:.1f} s and {warned.excursions} excursions; unwarned, "
                f"{times[1]:.1f} s and {unwarned.excursions}; {times[0] / times[1]:.3f}"
            )
