"""Environments and scripted driving, through Gymnasium's interface alone."""

import gymnasium
import numpy as np

from tests.sim.engine import rigs

RACE = "Lapcraft/Race-v0"
RADIUS_M = 30
RING = rigs.road(rigs.circle(RADIUS_M), 12)
CAR = {"preset": "gt", "step_s": 0.1}
ENDLESS = {"stall_s": 0, "wrong_way_lengths": 0}


def make(**options):
    return gymnasium.make(RACE, **{"track": RING, "car": CAR, **options})


def make_vec(count, **options):
    return gymnasium.make_vec(RACE, count, **{"track": RING, "car": CAR, "threads": 1, **options})


def on_ring(angle, radius_m=RADIUS_M, turned=0.0):
    return [radius_m * np.cos(angle), radius_m * np.sin(angle), angle + np.pi / 2 + turned]


def circling(speed_mps, radius_m=RADIUS_M, way=1):
    """Pure pursuit of a circle about the ring's centre."""

    def act(info):
        x, y, heading = info["pose"]
        aim = np.arctan2(y, x) + way * 8 / radius_m
        dx, dy = radius_m * np.cos(aim) - x, radius_m * np.sin(aim) - y
        bend = 2 * np.sin(np.arctan2(dy, dx) - heading) / np.hypot(dx, dy)
        return [np.arctan(2.8 * bend) / 0.5, speed_mps - info["velocity"][0]]

    return act


def episode(env, act, most_steps=2000, seed=0, **options):
    """Each step's (observation, reward, terminated, truncated, info). `act` may be a constant."""
    steps, (_, info) = [], env.reset(seed=seed, options=options)
    while len(steps) < most_steps and not (steps and any(steps[-1][2:4])):
        steps.append(env.step(act(info) if callable(act) else act))
        info = steps[-1][4]
    return steps


def column(steps, key):
    return np.array([step[4][key] for step in steps])
