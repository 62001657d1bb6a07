"""A race of solid cars, behind PettingZoo's parallel interface."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from lapcraft.envs.rendering import RENDER_MODES, RENDER_OPTIONS, SIZE, VIEW, Frame, Painter
from lapcraft.envs.simulation import Simulation
from lapcraft.envs.task import OPTIONS, RESET_OPTIONS, Info, Observations, Task, check_keys
from lapcraft.io.errors import InputError, whole_number
from lapcraft.sim.limits import MAX_RACE_SIZE

_Seen: TypeAlias = dict[str, Observations]
_Infos: TypeAlias = dict[str, Info]

_CHECKERS_OPTION = "options"
"""PettingZoo's own checker resets with this key, which means nothing."""
_STATE_COLUMNS = 8


class RaceParallelEnv(ParallelEnv[str, Observations, Any]):  # type: ignore[misc]
    """Each car is an agent, which leaves when its run ends. The options are those of `Task`."""

    agents: list[str]
    metadata: dict[str, Any] = {"name": "lapcraft_race_v0", "render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        cars: int = 2,
        *,
        render_mode: str | None = None,
        render_view: str = VIEW,
        render_size: int = SIZE,
        **options: Any,
    ) -> None:
        check_keys("Options", options, (*OPTIONS, *RENDER_OPTIONS, "cars", "render_mode"))
        cars = whole_number("cars", cars, 1, MAX_RACE_SIZE)
        self._task = Task(cars, race_size=cars, **options)
        self.render_mode = render_mode
        self._painter = Painter(self._task.circuits, render_mode, render_view, render_size)
        self.metadata = self.metadata | {"render_fps": 1 / self.simulation.step_s}
        self._rows = {f"car_{row}": row for row in range(cars)}
        self.possible_agents, self.agents = list(self._rows), []
        self.action_spaces = {agent: self._task.action_space() for agent in self._rows}
        self.observation_spaces = {agent: self._task.observation_space() for agent in self._rows}
        most = float(np.finfo(np.float32).max)
        self.state_space = spaces.Box(-most, most, (cars * _STATE_COLUMNS,), np.float32)
        self._random: np.random.Generator | None = None
        """None until it is seeded, so that its copies do not all draw the same starts."""

    @property
    def simulation(self) -> Simulation:
        return self._task.simulation

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Seen, _Infos]:
        given = {key: value for key, value in (options or {}).items() if key != _CHECKERS_OPTION}
        check_keys("reset's options", given, RESET_OPTIONS)
        poses, cars = given.get("pose"), len(self._rows)
        if poses is not None and np.asarray(poses, object).shape != (cars, 3):
            raise InputError(f"pose: expected x, y and heading for each car, of shape ({cars}, 3).")
        if seed is not None:
            self._random = np.random.default_rng(whole_number("seed", seed, 0))
        observations = self._task.reset(self._random or np.random.default_rng(), **given)
        self.agents = list(self._rows)
        return self._by_agent(observations), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[_Seen, dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        if not self.agents:
            if actions:
                raise InputError("No car is driving. Call reset() to start a race.")
            return {}, {}, {}, {}, {}
        observations, rewards, terminated, truncated = self._task.step(self._batch(actions))
        answer = (
            self._by_agent(observations),
            self._by_agent(rewards.tolist()),
            self._by_agent(terminated.tolist()),
            self._by_agent(truncated.tolist()),
            self._infos(),
        )
        over = terminated | truncated
        self.agents = [agent for agent in self.agents if not over[self._rows[agent]]]
        return answer

    def state(self) -> NDArray[np.float32]:
        """For each car in turn: its pose, velocity and progress, and 1 if it is still driving."""
        info = self._task.info()
        columns = info["pose"], info["velocity"], info["progress_m"], info["ended"] == "driving"
        return np.column_stack(columns).astype(np.float32).ravel()

    def render(self) -> Frame | None:
        """A view of a car follows the first agent that is left, or at the end the winner."""
        followed = self._rows[self.agents[0]] if self.agents else int(self._places().argmin())
        return self._painter.race(followed)

    def _batch(self, actions: Mapping[str, Any]) -> NDArray[Any]:
        """A row for each car. That of a car that has left is ignored."""
        if not isinstance(actions, Mapping):
            raise InputError('actions: expected a dict by agent, such as {"car_0": action}.')
        check_keys("actions", actions, self._rows)
        space = self.action_spaces[self.agents[0]]
        rows = [np.zeros(space.shape or (), space.dtype)] * len(self._rows)
        for agent in self.agents:
            if agent not in actions:
                raise InputError(f'actions: "{agent}" has none. Give one for each of env.agents.')
            if np.asarray(actions[agent], object).shape != space.shape:
                raise InputError(f'actions: that of "{agent}" is not of shape {space.shape}.')
            rows[self._rows[agent]] = actions[agent]
        return np.asarray(rows)

    def _by_agent(self, rows: Any) -> dict[str, Any]:
        return {agent: rows[self._rows[agent]] for agent in self.agents}

    def _infos(self) -> _Infos:
        places = self._places().tolist()
        return {
            agent: self._task.info_of(self._rows[agent]) | {"place": places[self._rows[agent]]}
            for agent in self.agents
        }

    def _places(self) -> NDArray[np.intp]:
        """Those that have finished come first, by time, and then the rest, by distance."""
        info = self._task.info()
        finish_s = np.where(info["ended"] == "finished", info["time_s"], np.inf)
        return 1 + np.lexsort((-info["progress_m"], finish_s)).argsort()
