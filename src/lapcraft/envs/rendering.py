"""The options of `rgb_array` rendering, and which cars each frame shows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from gymnasium import logger
from numpy.typing import NDArray

from lapcraft.envs.circuits import Circuits
from lapcraft.envs.simulation import Simulation
from lapcraft.envs.task import check_choice
from lapcraft.io.errors import InputError, whole_number
from lapcraft.model.tracks.track import Track

if TYPE_CHECKING:
    from lapcraft.view.pictures.frames import FramePainter

Frame: TypeAlias = NDArray[np.uint8]

RENDER_MODES = ["rgb_array"]
RENDER_OPTIONS = ("render_view", "render_size")
VIEWS = ("car", "track")
VIEW, SIZE = "car", 400
"""The defaults."""
MAX_BYTES = 2**30


class Painter:
    """Draws the cars as they stand. North is up. Nothing is prepared before the first frame."""

    def __init__(
        self, circuits: Circuits, mode: str | None, view: str, size: int, frames: int = 1
    ) -> None:
        if mode is not None:
            check_choice("render_mode", mode, RENDER_MODES)
        check_choice("render_view", view, VIEWS)
        self._size = whole_number("render_size", size, 16, 2048)
        if mode and frames * 3 * self._size**2 > MAX_BYTES:
            raise InputError(
                f"{frames:,} frames of {size} pixels a side are over 1 GB. "
                "Lower render_size, or render fewer cars in an environment of their own."
            )
        self._circuits, self._mode, self._view = circuits, mode, view
        self._painters: dict[Track, FramePainter] = {}

    def race(self, followed: int) -> Frame | None:
        """One frame of all the cars."""
        [simulation] = self._circuits.simulations
        wanted = [(followed, range(simulation.cars))]
        return self._frames(simulation, wanted)[0] if self._draws() else None

    def each_alone(self) -> tuple[Frame, ...] | None:
        """A frame for each car, as if it had its track to itself."""
        if not self._draws():
            return None
        return tuple(
            frame
            for each in self._circuits.simulations
            for frame in self._frames(each, [(car, [car]) for car in range(each.cars)])
        )

    def _draws(self) -> bool:
        if self._mode is None:
            logger.warn('Nothing is drawn. Make the environment with render_mode="rgb_array".')
        return self._mode is not None

    def _frames(
        self, simulation: Simulation, scenes: Sequence[tuple[int, Sequence[int]]]
    ) -> list[Frame]:
        from lapcraft.view.pictures.frames import FramePainter

        track = simulation.track
        if track not in self._painters:
            following = self._view == "car"
            self._painters[track] = FramePainter(
                track, simulation.car, self._size, following=following
            )
        driving = simulation.ended == "driving"
        return self._painters[track].frames(
            scenes, simulation.poses, driving, simulation.obstacles, simulation.clock_s
        )
