"""One PPO policy learns to drive every car of a race: PettingZoo, SuperSuit, Stable-Baselines3.

It needs: pip install torch stable-baselines3 supersuit ".[gym]"
"""

import argparse

import supersuit
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor

import lapcraft as lc

DECISION_STEPS = 5

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--track", default="oval")
    parser.add_argument("--decisions", type=int, default=150_000, help="of all the cars together")
    given = parser.parse_args()
    torch.set_num_threads(1)

    race = lc.parallel_env(
        4,
        track=given.track,
        car="arcade",
        start="moving",
        rules={"laps": 0, "time_limit_s": 20},
        reward={"distance": 0.1, "crash": -2, "stall": -2},
        decision_steps=DECISION_STEPS,
    )
    batch = supersuit.pettingzoo_env_to_vec_env_v1(supersuit.black_death_v3(race))
    batch = supersuit.concat_vec_envs_v1(batch, 8, base_class="stable_baselines3")
    model = PPO("MlpPolicy", VecMonitor(batch), n_steps=128, batch_size=512, learning_rate=1e-3)
    model.learn(given.decisions)

    def policy(inputs):
        return model.predict(inputs, deterministic=True)[0]

    driver = lc.Policy(policy, car="arcade", decision_steps=DECISION_STEPS)
    for result in lc.race([driver] * 4, track=given.track):
        print(result)
