"""A log of a game, to fit a car to."""

import numpy as np

from lapcraft.learn.fitting.options import FitOptions
from tests.games.follower import Follower


def write_log(game, seed, line, settings, seconds, path):
    """The baseline's driving, with spells of other steering and pedal. A mishap resets it."""
    random, rows, until = np.random.default_rng(seed), [], 0.0
    with game.linked(seed) as ask:
        state, follower, hits = ask(reset=True), Follower(game, line, settings), 0
        while state["time"] < seconds:
            if state["time"] >= until:
                until, offset = state["time"] + random.uniform(0.2, 0.7), random.normal(0, 0.2)
                pedal = random.uniform(-1, 1) if random.random() < 0.3 else None
            controls = follower.controls(state)
            controls["steering"] = max(-1.0, min(controls["steering"] + offset, 1.0))
            controls["pedal"] = pedal or controls["pedal"]
            rows.append([*(state[key] for key in ("time", "x", "y", "heading", "hit"))])
            rows[-1] += controls.values()
            state = ask(**controls)
            if (hits := hits + state["hit"]) > 10:
                state, follower, hits = ask(reset=True), Follower(game, line, settings), 0
    np.savetxt(path, rows, "%.5f", ",", header="time,x,y,heading,hit,steering,pedal", comments="")


def fit_options(level):
    flags = dict(zip(level["flags"][::2], level["flags"][1::2], strict=True))
    sizes = {f"{key}_m": float(flags[f"--car-{key}-m"]) for key in ("length", "width")}
    return FitOptions(scale=float(flags["--scale"]), axes=flags["--axes"], **sizes)
