"""Run by `ppo.py` in an environment that has Stable-Baselines3: one training, on one thread.

It prints a line of JSON for each check: the CPU seconds of learning, and the best flying lap of
three clean ones. The checks are not charged.
"""

import json
import math
import sys
import time

import torch

import lapcraft as lc
from examples.ppo import make_ppo

CHECKS = 25


def flying_lap_s(driver: lc.Policy, track: lc.Track) -> float:
    (result,) = lc.race(driver, track=track, laps=3)
    clean = result.ended == "finished" and not result.contacts
    return min(result.laps_s[1:]) if clean else math.inf


def main(source: str, car: dict, seconds: float, seed: int) -> None:
    torch.set_num_threads(1)
    track, spent_s, checks = lc.load_track(source), 0.0, 0
    model, driver = make_ppo(track, seed, lambda: max(0.0, 1 - spent_s / seconds), car)

    def go_on(*_: object) -> bool:
        nonlocal spent_s, began, checks
        spent_s += time.process_time() - began
        if spent_s >= seconds * (checks + 1) / CHECKS:
            checks += 1
            print(json.dumps([spent_s, flying_lap_s(driver, track)]), flush=True)
        began = time.process_time()
        return checks < CHECKS

    model.env.reset()
    model.env.step(torch.zeros(model.n_envs, 2).numpy())  # Nor is compiling.
    began = time.process_time()
    model.learn(10**12, callback=go_on)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
