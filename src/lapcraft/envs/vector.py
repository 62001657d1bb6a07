"""`Lapcraft/Race-v0` as a native vector environment: ghost cars in one batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from lapcraft.envs.arrays import FinalObservations
from lapcraft.envs.rendering import RENDER_MODES, RENDER_OPTIONS, SIZE, VIEW, Painter
from lapcraft.envs.simulation import Simulation
from lapcraft.envs.task import (
    OPTIONS,
    START_OPTIONS,
    Flags,
    Info,
    Observations,
    Task,
    check_choice,
    check_keys,
)
from lapcraft.io.errors import InputError, whole_number
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.limits import MAX_CARS


class RaceVectorEnv(VectorEnv[Observations, Any, Any]):
    """It answers as `SyncVectorEnv` would over `RaceEnv`s, but a lone seed is for all cars."""

    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        render_view: str = VIEW,
        render_size: int = SIZE,
        **options: Any,
    ) -> None:
        check_keys(
            "Options", options, (*OPTIONS, *RENDER_OPTIONS, "autoreset_mode", "max_episode_steps")
        )
        if not isinstance(autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._most_steps = None
        if max_episode_steps not in (None, -1):
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1)
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_CARS)
        self._task = Task(self.num_envs, **options)
        self.render_mode = render_mode
        self._painter = Painter(
            self._task.circuits, render_mode, render_view, render_size, self.num_envs
        )
        self.metadata = self.metadata | {
            "autoreset_mode": self.autoreset_mode,
            "render_fps": 1 / self.simulation.step_s,
        }
        self.single_action_space = self._task.action_space()
        self.single_observation_space = self._task.observation_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._all = np.ones(self.num_envs, bool)
        self._over = np.zeros(self.num_envs, bool)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._randoms: list[np.random.Generator] = []
        """One for each car, after a list of seeds."""

    @property
    def simulation(self) -> Simulation:
        return self._task.simulation

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, Info]:
        given = dict(options or {})
        check_keys("reset's options", given, (*START_OPTIONS, "reset_mask"))
        mask = np.asarray(given.pop("reset_mask", self._all))
        if mask.dtype != bool or mask.shape != self._all.shape:
            raise InputError(f"reset_mask: expected an array of {self.num_envs} booleans.")
        for key, dimensions in (("pose", 2), ("speed_mps", 1)):
            value = np.asarray(given.get(key), object)
            if value.ndim == dimensions and len(value) == self.num_envs:
                given[key] = value[mask]
        if np.ndim(np.asarray(seed, object)):
            self._seed_each(seed, mask)
        elif seed is not None:
            super().reset(seed=whole_number("seed", seed, 0))
            self._randoms = []
        return self._restart(mask, **given), _masked(self._task.info(), mask)

    def step(self, actions: Any) -> tuple[Observations, Floats, Flags, Flags, Info]:
        if np.shape(actions) != self.action_space.shape:
            raise InputError(
                f"actions: got shape {np.shape(actions)}; expected {self.action_space.shape}."
            )
        next_step = self.autoreset_mode is AutoresetMode.NEXT_STEP
        restart = (self._randoms or self.np_random, self._over) if next_step else None
        observations, rewards, terminated, truncated = self._task.step(actions, restart)
        if self._most_steps:
            self._steps = np.where(self._over & next_step, 0, self._steps + 1)
            truncated |= self._steps >= self._most_steps
        self._over, final = terminated | truncated, {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._over.any():
            over = self._over.copy()
            last = np.full(self.num_envs, None, object).view(FinalObservations)
            last[over] = np.fromiter(observations[over], object)
            final = {"final_obs": last, "final_info": _masked(self._task.info(), over)}
            final = _masked(final, over)
            observations = self._restart(over)
        info = _masked(self._task.info(), self._all) | final
        return observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        return self._painter.each_alone()

    def _seed_each(self, given: Any, mask: Flags) -> None:
        """A car whose seed is None, or that is not being reset, keeps its generator."""
        if len(given) != self.num_envs:
            raise InputError(f"seed: got {len(given)}; expected one, or a list of {self.num_envs}.")
        seeds = [None if each is None else whole_number("seed", each, 0) for each in given]
        kept = self._randoms or self.np_random.spawn(self.num_envs)
        self._randoms = [
            np.random.default_rng(seed) if resets and seed is not None else random
            for seed, resets, random in zip(seeds, mask, kept, strict=True)
        ]

    def _restart(self, mask: Flags, **options: Any) -> Observations:
        observations = self._task.reset(self._randoms or self.np_random, mask, **options)
        self._over[mask], self._steps[mask] = False, 0
        return observations


def _masked(info: Info, mask: Flags) -> Info:
    """Beside each key, Gymnasium has `_key`, which says which environments it holds for."""
    return info | {f"_{key}": mask.copy() for key in info}
