"""Stable-Baselines3's PPO beside evolution: the same track, car and CPU time, on one thread.

Lapcraft does not depend on PyTorch, so first: pip install torch stable-baselines3 ".[gym]"

PPO's settings are not tuned, while `racer` is tuned for this simulator and builds in left-right
symmetry. So this compares two ways to spend the time, not the best that each algorithm can do.
"""

import argparse
import signal
import time

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

import lapcraft as lc

DECISION_STEPS = 3  # As in the default recipe.


class Batch(VecEnv):
    """The native vector environment behind Stable-Baselines3's own interface."""

    def __init__(self, cars, **options):
        self.envs = lc.make_vec(cars, autoreset_mode="SameStep", **options)
        super().__init__(cars, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self):
        return self.envs.reset(seed=self._seeds[0])[0]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, terminated, truncated, info = self.envs.step(self.actions)
        over, infos = terminated | truncated, [{} for _ in rewards]
        for car in np.flatnonzero(over):
            infos[car]["terminal_observation"] = info["final_obs"][car]
            infos[car]["TimeLimit.truncated"] = truncated[car]
        return observations, rewards, over, infos

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False for _ in self._get_indices(indices)]

    def set_attr(self, *args, **kwargs):
        raise NotImplementedError("The cars of a batch share their attributes.")

    env_method = set_attr

    def close(self):
        self.envs.close()


def budget(seconds):
    """A function that gives the share of this much CPU time that is left."""
    end = time.process_time() + seconds
    return lambda: max(0.0, end - time.process_time()) / seconds


def make_ppo(track, seed, left, car=None):
    """The learner, whose rate falls with `left()`, and a driver that takes its mean actions."""
    cars = Batch(
        128,
        track=track,
        car=car,
        start="moving",
        rules={"laps": 0, "time_limit_s": 40},
        reward={"distance": 1, "crash": -50, "stall": -50},
        decision_steps=DECISION_STEPS,
        threads=1,
    )
    scaled = VecNormalize(cars)
    model = PPO(
        "MlpPolicy",
        scaled,
        learning_rate=lambda _: 1e-3 * left(),
        n_steps=64,
        batch_size=512,
        n_epochs=5,
        policy_kwargs={"log_std_init": -1},
        seed=seed,
        device="cpu",
    )

    def act(inputs):
        return model.predict(scaled.normalize_obs(inputs), deterministic=True)[0]

    return model, lc.Policy(act, car=car, decision_steps=DECISION_STEPS)


def reinforce(track, seconds, seed):
    left = budget(seconds)
    model, driver = make_ppo(track, seed, left)
    model.learn(10**12, callback=lambda *_: left() > 0)
    return driver, model.num_timesteps * DECISION_STEPS


def evolve(track, seconds, seed):
    left = budget(seconds)

    def stop_when_spent(row, share):  # `train`'s own `seconds` are by the wall clock.
        if not left():
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        run = lc.train(track=track, seconds=10**5, seed=seed, threads=1, progress=stop_when_spent)
    except lc.TrainingInterrupted as stopped:
        run = stopped.run
    return run.driver, run.car_steps


METHODS = {"ppo": reinforce, "evolution": evolve}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--track", default="parkland")
    parser.add_argument("--seconds", type=float, default=180, help="of CPU time, for each")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=METHODS)
    given = parser.parse_args()
    torch.set_num_threads(1)
    track = lc.load_track(given.track)
    for name in [given.only] if given.only else METHODS:
        METHODS[name](track, 0.01, given.seed)  # Imports and compiling are not charged.
        driver, steps = METHODS[name](track, given.seconds, given.seed)
        [result] = lc.race(driver, track=track, laps=3)
        laps = ", ".join(f"{lap_s:.2f}" for lap_s in result.laps_s)
        print(
            f"{name}: {steps:,} physics steps; {result.ended} after {result.distance_m:,.0f} m; "
            f"laps [{laps}] s; ideal {result.ideal_lap_s:.2f} s",
            flush=True,
        )
