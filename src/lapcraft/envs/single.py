"""`Lapcraft/Race-v0`: one car, behind Gymnasium's interface."""

from typing import Any

import gymnasium

from lapcraft.envs.rendering import RENDER_MODES, RENDER_OPTIONS, SIZE, VIEW, Painter
from lapcraft.envs.simulation import Simulation
from lapcraft.envs.task import OPTIONS, RESET_OPTIONS, Info, Observations, Task, check_keys


class RaceEnv(gymnasium.Env[Observations, Any]):
    """The options are those of `Task`."""

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        render_view: str = VIEW,
        render_size: int = SIZE,
        **options: Any,
    ) -> None:
        check_keys("Options", options, (*OPTIONS, *RENDER_OPTIONS))
        self._task = Task(1, **options)
        self.render_mode = render_mode
        self._painter = Painter(self._task.circuits, render_mode, render_view, render_size)
        self.metadata = self.metadata | {"render_fps": 1 / self.simulation.step_s}
        self.action_space = self._task.action_space()
        self.observation_space = self._task.observation_space()

    @property
    def simulation(self) -> Simulation:
        return self._task.simulation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        check_keys("reset's options", options or (), RESET_OPTIONS)
        super().reset(seed=seed)
        return self._task.reset(self.np_random, **options or {})[0], self._task.info_of(0)

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        return self._task.step_alone(action)

    def render(self) -> Any:
        return self._painter.race(0)
