"""Any Gymnasium environment's steps a second. It needs no Lapcraft, so that peers can run it.

As a script, it takes one round for each line of its input, and prints the rate.
"""

import sys
import time
from collections.abc import Callable

import gymnasium

ROUND_S = 1.0


def stepper(name: str) -> Callable[[], float]:
    """With its defaults and its wrappers, under random actions. Resets are part of the time."""
    env = gymnasium.make(name)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(1000)]
    env.reset(seed=0)
    env.step(actions[0])
    steps = 0

    def rate() -> float:
        nonlocal steps
        first, began = steps, time.process_time()
        while (taken_s := time.process_time() - began) < ROUND_S:
            # The clock costs a good part of a quick step, so it is read ever less often.
            for _ in range(1 + (steps - first) // 20):
                _, _, terminated, truncated, _ = env.step(actions[steps % len(actions)])
                steps += 1
                if terminated or truncated:
                    env.reset()
        return (steps - first) / taken_s

    return rate


if __name__ == "__main__":
    measure = stepper(sys.argv[1])
    for _ in sys.stdin:
        print("rate", measure(), flush=True)
