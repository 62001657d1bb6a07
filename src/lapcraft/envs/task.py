"""What all the environments share: their options, spaces, rewards and `info`, over a batch."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from lapcraft.envs.actions import ACTIONS
from lapcraft.envs.arrays import Endings
from lapcraft.envs.circuits import Circuits, Randoms, load_tracks
from lapcraft.envs.observations import OBSERVATIONS, observation_space
from lapcraft.envs.simulation import Simulation
from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import parse
from lapcraft.io.settings import flattened
from lapcraft.learn.recipes.tracks import TrackSources
from lapcraft.model.cars.load import CarSource
from lapcraft.model.rules import Ending, Rules, Score
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.exchange import Status
from lapcraft.sim.simulation import ENDINGS

Info: TypeAlias = dict[str, Any]
Reward: TypeAlias = Callable[[Info, Any, Info], ArrayLike]
"""From the `info` before a step, the action, and the `info` after. Both have an "observation"."""
Observations: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

START_OPTIONS = ("pose", "speed_mps")
RESET_OPTIONS = (*START_OPTIONS, "track")
_DEFAULT_REWARD = {"distance": 1.0}
_NOT_OPTIONS = ("cars", "race_size")
_ENDINGS = ENDINGS.tolist()
_DRIVING, _TIMEOUT = int(Ending.DRIVING), int(Ending.TIMEOUT)


class Task:
    """A simulation as reinforcement learning sees it. Every array has a row for each car."""

    _status: Status
    _scores: Floats

    def __init__(
        self,
        cars: int,
        *,
        track: TrackSources = "parkland",
        track_options: Mapping[str, Any] | None = None,
        car: "CarSource | None" = None,
        rules: Rules | Mapping[str, Any] | None = None,
        actions: str = "continuous",
        observations: Literal["inputs", "readings"] = "inputs",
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
        self.circuits = Circuits(
            load_tracks(track, track_options),
            cars,
            car=car,
            start=start,
            settings={**shared, **(settings or {})},
            parameters=parameters,
            race_size=race_size,
            threads=threads,
        )
        self._actions, self._observed = ACTIONS[actions](self.circuits), observations
        self._ranges_vary = any("range_m" in name for name in parameters or ())
        self._reward = reward if callable(reward) else None
        self._look()

    @property
    def simulation(self) -> Simulation:
        """That of the track that the first car is on."""
        return self.circuits.simulations[0]

    def action_space(self) -> spaces.Space[Any]:
        """A new space, for one car."""
        return self._actions.space()

    def observation_space(self) -> spaces.Space[Any]:
        """A new space, for one car."""
        return observation_space(self.circuits.car, self._observed, ranges_vary=self._ranges_vary)

    def reset(self, randoms: Randoms, cars: Flags | None = None, **options: Any) -> Observations:
        """Restart some cars, or all. Their tracks, places and noise follow from `randoms`."""
        self.circuits.reset(randoms, cars, **options)
        self._look()
        return self.observations()

    def step(
        self, actions: Any, restart: tuple[Randoms, Flags] | None = None
    ) -> tuple[Observations, Floats, Flags, Flags]:
        """Observations, rewards, terminated and truncated.

        A car whose run had ended stays put and earns 0. So do those in the mask of `restart`,
        which begin new runs.
        """
        circuits, driving, scores = self.circuits, self._ended == _DRIVING, self._scores
        before = self._reward and self._look().info() | {"observation": self.observations()}
        self._status = circuits.advance(self._actions.controls(actions), self._observed)
        if restart and restart[1].any():
            driving &= ~restart[1]
            self._status = circuits.restart(*restart, self._status, self._observed)
        self._scores, observations, ended = circuits.scores, self.observations(), self._ended
        if self._reward and before:
            after = self.info() | {"observation": observations}
            earned = _checked(self._reward(before, actions, after), driving)
        else:
            earned = self._scores - scores
        truncated = ended == _TIMEOUT
        terminated = (ended != _DRIVING) ^ truncated
        return observations, np.where(driving, earned, 0.0), terminated, truncated

    def step_alone(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        """`step` and `info_of` for a task of one car, in plain numbers, which are quicker."""
        simulation, score = self.circuits.simulations[0], self._scores.item()
        before = self._reward and self._look().info_of(0) | {"observation": self.observations()[0]}
        self._status = simulation.advance(self._actions.controls(action), self._observed)
        self._scores, observation, info = simulation.scores, self.observations()[0], self.info_of(0)
        if not (self._reward and before):
            reward = self._scores.item() - score
        elif before["ended"] == "driving":
            earned = self._reward(before, action, info | {"observation": observation})
            reward = _checked(earned, np.ones(1, bool)).item()
        else:
            reward = 0.0
        truncated = info["ended"] == "timeout"
        return observation, reward, info["ended"] != "driving" and not truncated, truncated, info

    def observations(self) -> Observations:
        """Each step or reset makes new arrays, here and in `info`, which the user may keep."""
        observations: Observations = self._status.sensors
        return observations

    def info(self) -> Info:
        motion, measures, counts = self._status[:3]
        ended = ENDINGS.take(counts[2]).view(Endings)
        info = _info(motion[0], motion[1], measures, counts[:2], ended)
        if len(self.circuits.tracks) > 1:
            info["track"] = self.circuits.track_numbers.copy()
        return info

    def info_of(self, car: int) -> Info:
        """One car's row of `info`, in plain numbers but for its pose and velocity."""
        motion, measures, counts = self._status[:3]
        *tallies, ended = counts[:, car].tolist()
        figures = measures[:, car].tolist()
        info = _info(motion[0, car], motion[1, car], figures, tallies, _ENDINGS[ended])
        if len(self.circuits.tracks) > 1:
            info["track"] = int(self.circuits.track_numbers[car])
        return info

    @property
    def _ended(self) -> NDArray[np.int64]:
        return np.asarray(self._status.counts[2])

    def _look(self) -> Self:
        self._status, self._scores = self.circuits.status(self._observed), self.circuits.scores
        return self


OPTIONS = tuple(key for key in inspect.signature(Task).parameters if key not in _NOT_OPTIONS)
"""What a Gymnasium environment may be made with."""


def _info(pose: Any, velocity: Any, measures: Any, tallies: Any, ended: Any) -> Info:
    (progress_m, time_s, last_lap_s), (laps, contacts) = measures, tallies
    return {
        "pose": pose,
        "velocity": velocity,
        "progress_m": progress_m,
        "time_s": time_s,
        "laps": laps,
        "last_lap_s": last_lap_s,
        "contacts": contacts,
        "ended": ended,
    }


def _checked(rewards: Any, counted: Flags) -> Floats:
    """What the user's function gave. Those that are not counted may be anything."""
    try:
        numbers = np.broadcast_to(np.asarray(rewards, float), counted.shape)
        if np.isfinite(numbers[counted]).all():
            return numbers
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"reward: the function returned {reprlib.repr(rewards)}; "
        f"expected a finite number{' for each car' * (len(counted) > 1)}."
    )


def check_keys(name: str, given: Iterable[str], valid: Iterable[str]) -> None:
    for key in given:
        if key not in valid:
            raise InputError(f'{name}: there is no "{key}". {suggest(str(key), valid)}')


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
