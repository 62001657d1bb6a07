"""What all the environments share: their options, spaces, rewards and `info`, over a batch."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from lapcraft.cars.load import CarSource
from lapcraft.envs.actions import ACTIONS
from lapcraft.envs.observations import OBSERVATIONS, observation_space
from lapcraft.errors import InputError, suggest
from lapcraft.recipes.load import TrackSource
from lapcraft.rules import Rules, Score
from lapcraft.runs.simulation import Simulation
from lapcraft.schema import parse
from lapcraft.settings import flattened
from lapcraft.tracks.track import Floats

Info: TypeAlias = dict[str, Any]
Reward: TypeAlias = Callable[[Info, Any, Info], ArrayLike]
"""From the `info` before a step, the action, and the `info` after. Both have an "observation"."""
Observations: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

_DEFAULT_REWARD = {"distance": 1.0}


class Task:
    """A simulation as reinforcement learning sees it. Every array has a row for each car."""

    def __init__(
        self,
        cars: int,
        *,
        track: TrackSource = "parkland",
        car: "CarSource | None" = None,
        rules: Rules | Mapping[str, Any] | None = None,
        actions: str = "continuous",
        observations: str = "inputs",
        reward: Mapping[str, float] | Reward | None = None,
        start: Literal["line", "standing", "moving"] = "line",
        decision_steps: int = 1,
        settings: Mapping[str, Any] | None = None,
        parameters: Mapping[str, ArrayLike] | None = None,
        race_size: int = 1,
        threads: int | None = None,
    ) -> None:
        check_choice("actions", actions, ACTIONS)
        check_choice("observations", observations, OBSERVATIONS)
        shared = {"decision_steps": decision_steps, **_rule_settings(rules, reward)}
        self.simulation = Simulation(
            track,
            cars,
            car=car,
            start=start,
            settings={**shared, **(settings or {})},
            parameters=parameters,
            race_size=race_size,
            threads=threads,
        )
        self._actions, self._observed = ACTIONS[actions](self.simulation), observations
        self._ranges_vary = any("range_m" in name for name in parameters or ())
        self._reward = reward if callable(reward) else None
        self._scores = self.simulation.scores

    def action_space(self) -> spaces.Space[Any]:
        """A new space, for one car."""
        return self._actions.space()

    def observation_space(self) -> spaces.Box:
        """A new space, for one car."""
        return observation_space(self.simulation.car, self._observed, ranges_vary=self._ranges_vary)

    def reset(
        self,
        random: np.random.Generator,
        cars: ArrayLike | None = None,
        *,
        pose: ArrayLike | None = None,
        speed_mps: ArrayLike | None = None,
    ) -> Observations:
        """Restart some cars, or all. Their places and noise follow from `random`."""
        seed = int(random.integers(2**63))
        self.simulation.reset(cars, seed=seed, poses=pose, speed_mps=speed_mps)
        self._scores = self.simulation.scores
        return self.observations()

    def step(self, actions: Any) -> tuple[Observations, Floats, Flags, Flags]:
        """Observations, rewards, terminated and truncated. An ended car stays so, and earns 0."""
        simulation = self.simulation
        before = self._reward and self.info() | {"observation": self.observations()}
        simulation.step(self._actions.controls(actions))
        observations = self.observations()
        if self._reward and before:
            given = self._reward(before, actions, self.info() | {"observation": observations})
            rewards = np.where(before["ended"] == "driving", given, 0.0)
        else:
            scores = simulation.scores
            rewards, self._scores = scores - self._scores, scores
        return observations, rewards, simulation.terminated, simulation.truncated

    def observations(self) -> Observations:
        return self.simulation.inputs if self._observed == "inputs" else self.simulation.readings

    def info(self) -> Info:
        simulation = self.simulation
        return {
            "pose": simulation.poses,
            "velocity": simulation.velocities,
            "progress_m": simulation.progress_m,
            "time_s": simulation.time_s,
            "laps": simulation.laps,
            "contacts": simulation.contacts,
            "ended": simulation.ended,
        }

    def info_of(self, car: int) -> Info:
        """One car's row of `info`, in plain numbers."""
        return {key: v[car] if v.ndim > 1 else v.item(car) for key, v in self.info().items()}


def check_choice(name: str, given: object, valid: Iterable[str]) -> None:
    if given not in list(valid):
        raise InputError(f'{name}: got "{given}". {suggest(str(given), valid)}')


def _rule_settings(
    rules: Rules | Mapping[str, Any] | None, reward: Mapping[str, float] | Reward | None
) -> dict[str, Any]:
    """One lap, unless the rules say otherwise; and only those terms of the score that are named."""
    if isinstance(rules, Rules):
        rules = rules.model_dump(mode="json")
    if not isinstance(rules, Mapping | None):
        raise InputError('rules: expected a dict, such as {"laps": 3, "walls": "bounce"}.')
    if not (reward is None or callable(reward) or isinstance(reward, Mapping)):
        raise InputError('reward: expected a function, or weights such as {"distance": 1}.')
    given = {"laps": 1} | flattened(rules or {})
    terms = {key[6:]: given.pop(key) for key in list(given) if key.startswith("score.")}
    weights = reward if isinstance(reward, Mapping) else terms or _DEFAULT_REWARD
    score = parse(Score, {"pace": 0.0, **weights}, "reward")
    return {f"rules.{key}": value for key, value in given.items()} | {
        "rules.score": score.model_dump()
    }
