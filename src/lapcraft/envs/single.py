"""`Lapcraft/Race-v0`: one car, behind Gymnasium's interface."""

from typing import Any

import gymnasium
import numpy as np

from lapcraft.envs.task import Info, Observations, Task


class RaceEnv(gymnasium.Env[Observations, Any]):
    """The options are those of `Task`."""

    metadata = {"render_modes": []}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._task = Task(1, **options)
        self.simulation, self.render_mode = self._task.simulation, render_mode
        self.action_space = self._task.action_space()
        self.observation_space = self._task.observation_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        return self._task.reset(self.np_random, **options or {})[0], self._task.info_of(0)

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        seen, rewards, terminated, truncated = self._task.step(np.asarray(action)[None])
        return seen[0], rewards.item(), terminated.item(), truncated.item(), self._task.info_of(0)
