"""Trains the built-in reflexes: `python -m lapcraft.learn.ace.reflex_training [MODEL]...`.

It drives generated circuits only, over varied cars, paces, lines and starts. Other generated
circuits and cars choose the checkpoint.
"""

import json
import logging
import sys
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from lapcraft.io.files import write_text
from lapcraft.learn.ace.exercises import PRESETS, Exercise, exercises_for
from lapcraft.learn.optimisers.cma import Cma, CmaSettings
from lapcraft.model.drivers import reflexes
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.threads import on_threads, thread_count

GENERATIONS, _CHECK_EVERY = 1500, 100
_EXERCISES, _HELD_OUT_EXERCISES, _EXERCISES_AT_ONCE = 150, 41, 10
_UNIT = 0.1
_SEARCH = CmaSettings(
    population=48, sigma=0.5, narrowing=0.004, least_sigma=0.08, paired=True, averaging=0.1,
    covariance_speed=10,
)  # fmt: skip
_TOUCH, _TOUCH_COST, _DEPTH_COST, _WEAVING_COST = 0.005, 0.02, 0.2, 0.01
"""Costs are in shares of the pace. A run that oversteps by `_TOUCH` pays most of `_TOUCH_COST`.
The cost of depth levels off, or a few spins would drown out all else."""
_BRIEF_WORTH = 0.1
"""Two exercises in five are brief starts, in which pace counts for this much."""

_log = logging.getLogger("lapcraft")


def first_weights() -> Floats:
    """A linear controller that is set by hand, and hidden units that do nothing yet."""
    weights = np.zeros(reflexes.WEIGHTS)
    pairs = weights[reflexes.FIRST_PAIR :].reshape(reflexes.PAIRS, -1)
    pairs[:, : reflexes.INPUTS] = np.random.default_rng(0).normal(
        0, 0.3, (len(pairs), reflexes.INPUTS)
    )
    turn = {reflexes.OFFSET: -0.5, reflexes.DRIFT: -0.7, reflexes.YAW: -0.4, reflexes.BEND + 1: 1.0}
    turn[reflexes.WALL_AHEAD] = -0.3
    slide = {reflexes.YAW: -0.4, reflexes.SLIDE: 0.3, reflexes.DRIFT: -0.2}
    push = {reflexes.NEEDED: 0.5, reflexes.NEEDED + 1: 0.5, reflexes.BIAS: -0.15}
    for first, links in (
        (reflexes.TURN_LINKS, turn),
        (reflexes.SLIDE_LINKS, slide),
        (reflexes.PUSH_LINKS - reflexes.ODD, push),
    ):
        weights[first + np.array(list(links))] = list(links.values())
    return weights


def scores(exercises: Sequence[Exercise], weights: Floats, key: Sequence[int]) -> Floats:
    """Each driver's mean over the exercises."""
    parts, threads = np.zeros((len(exercises), len(weights))), thread_count(None)

    def work(thread: int) -> None:
        for at in range(thread, len(exercises), threads):
            brief = at % 5 >= 3
            share, overstep, weaving = exercises[at].drive(weights, (*key, at), brief=brief)
            touch = _TOUCH_COST * np.tanh(overstep / _TOUCH) + _DEPTH_COST * np.tanh(
                np.sqrt(overstep)
            )
            worth = _BRIEF_WORTH if brief else 1.0
            parts[at] = (worth * (share - _WEAVING_COST * weaving) - touch).mean(axis=1)

    on_threads(work, threads)
    return np.asarray(parts.mean(axis=0))


def train_reflexes(model: str, generations: int = GENERATIONS) -> Floats:
    made = exercises_for(model)
    exercises, held_out = (
        [next(made) for _ in range(n)] for n in (_EXERCISES, _HELD_OUT_EXERCISES)
    )
    first, search = first_weights(), Cma(_SEARCH, reflexes.WEIGHTS)
    best, best_score = first, -np.inf
    with threadpool_limits(1, "blas"):
        for generation in range(1, generations + 1):
            random = np.random.default_rng(generation)
            due = [
                exercises[at]
                for at in random.choice(len(exercises), _EXERCISES_AT_ONCE, replace=False)
            ]
            search.tell(scores(due, first + _UNIT * search.ask(random), [generation]), caution=0.3)
            if generation % _CHECK_EVERY == 0 or generation == generations:
                weights = first + _UNIT * search.members
                score = float(scores(held_out * 6, weights, [0])[0])
                _log.info("%s, generation %d: %.4f", model, generation, score)
                if score > best_score:
                    best, best_score = weights[0], score
    return best


def main(models: Sequence[str]) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for model in models or PRESETS:
        weights = train_reflexes(model).round(5).tolist()
        trained = json.loads(reflexes.TRAINED_FILE.read_bytes()) | {model: weights}
        write_text(reflexes.TRAINED_FILE, json.dumps(trained) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
