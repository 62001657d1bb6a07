"""An exported `ace` gets going again from its poses alone, whatever its track said of the edges."""

from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from benchmarks.surfaces import beside
from lapcraft.exports.source import source_of
from lapcraft.model.tracks.geometry import directions_at

CARS, LIMIT_S = 20, 10.0
RACING_MPS = 10.0


@cache
def exported(edges):
    driver = lc.load_driver("ace")
    ace = driver.driver.prepared_for([lc.load_track("parkland", edges=edges)], driver.car)
    names = {}
    exec(source_of(driver.model_copy(update={"driver": ace}), "python"), names)
    return names["Driver"]


def mishaps(track):
    """Half are backwards. The rest face a wall, or any way off a road with none."""
    random = np.random.default_rng(1)
    at_m, sides = random.uniform(0, track.length_m, CARS), random.choice([-1, 1], CARS)
    if track.off_road:
        shares, turns = sides * random.uniform(1.4, 2.4, CARS), random.uniform(-np.pi, np.pi, CARS)
    else:
        shares, turns = sides * 0.5, sides * np.pi / 2 + random.uniform(-0.3, 0.3, CARS)
    shares[::2], turns[::2] = 0, np.pi + random.uniform(-0.4, 0.4, CARS // 2)
    headings = np.angle(directions_at(track.route, at_m) @ (1, 1j)) + turns
    return np.column_stack([beside(track, at_m, shares), headings])


@pytest.mark.parametrize(
    ("told", "edges", "reverse_mps"),
    [("walls", "open", 8), ("walls", "open", 0), ("open", "walls", 8), ("walls", "walls", 8)],
)
def test_it_races_again_within_ten_seconds(told, edges, reverse_mps):
    track, drivers = lc.load_track("parkland", edges=edges), [exported(told)() for _ in range(CARS)]
    settings = {"car.reverse_speed_mps": reverse_mps, "rules.walls": "bounce"}
    settings |= {"rules.stall_s": 0, "rules.wrong_way_lengths": 0}
    game = lc.Simulation(track, CARS, car="gt", settings=settings, threads=1)
    game.reset(poses=mishaps(track))
    racing = np.zeros(CARS, bool)
    for step in range(round(LIMIT_S / game.step_s)):
        before_m, poses = game.progress_m.copy(), zip(drivers, game.poses.tolist(), strict=True)
        game.step([each.drive(step * game.step_s, *pose) for each, pose in poses])
        quick = game.progress_m - before_m > RACING_MPS * game.step_s
        racing |= quick & (game._fleet.field("excursion") == 0)
    assert racing.mean() >= 0.95
