"""A track and its cars from above, as an array of pixels. It needs no display."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.view.pictures.track_layers import (
    REPLAY,
    car_layers,
    obstacle_layers,
    stroked,
    track_layers,
)
from lapcraft.view.track_shapes import TrackShapes

_GRASS = np.rint(255 * np.array(to_rgba("#c3dfab"))).astype(np.uint8).view(np.uint32)
_GREY = "#8890a0"
_CARS = ("#ffab1f", "#5cbcf6", "#1fc499", "#e58fc1", "#f3e84f", "#f0662e", "#8583ff", "#f2f4f7")
_VIEW_LENGTHS, _VIEW_WIDTHS = 16, 4
"""A view that follows a car spans at least this many of its lengths, and of the road's widths."""
_MARGIN = 1.06
_SMALLEST_CAR = 1 / 40
"""Of the frame. From afar a car is drawn larger than life."""
_MOST_DASHES = 20_000


class FramePainter:
    """Paints square frames of `size` pixels, y up, that follow a car or show the whole track."""

    def __init__(self, track: Track, car: Body, size: int, *, following: bool) -> None:
        shapes = TrackShapes(track)
        self._car, self._size, self._following = car, size, following
        self._middle, extent_m = shapes.extent
        wall_px = size / (200 if following else 800)
        self._track = track_layers(shapes, REPLAY, wall_px)
        self._background: NDArray[np.uint32] = _GRASS
        if following:
            self._span_m = max(_VIEW_LENGTHS * car.length_m, _VIEW_WIDTHS * shapes.width_m)
            self._track.append(stroked(_dashes(shapes), _GREY, wall_px / 2))
        else:
            self._span_m = _MARGIN * float(extent_m.max())
            self._background = self._paint(self._track, self._middle).view(np.uint32)
            self._track = []

    def frames(
        self,
        scenes: Sequence[tuple[int, Sequence[int]]],
        poses: Floats,
        driving: NDArray[np.bool_],
        obstacles: Sequence[Obstacle],
        time_s: float,
    ) -> list[NDArray[np.uint8]]:
        """A frame for each scene, which is the car to follow and the cars to show.

        A car that is not `driving` is grey, and lies under the others.
        """
        growth = max(1.0, _SMALLEST_CAR * self._span_m / self._car.length_m)
        scenery = self._track + obstacle_layers(obstacles, time_s, REPLAY)
        frames = []
        for followed, shown in scenes:
            layers = list(scenery)
            for order, car in sorted(enumerate(shown), key=lambda pair: bool(driving[pair[1]])):
                colour = _CARS[order % len(_CARS)] if driving[car] else _GREY
                layers += car_layers(self._car, poses[car], colour, REPLAY, growth)
            pixels = self._paint(layers, poses[followed, :2] if self._following else self._middle)
            # A channel at a time is several times quicker than a pixel at a time.
            frames.append(np.stack([pixels[..., channel] for channel in range(3)], axis=-1))
        return frames

    def _paint(self, layers: Sequence[PathPatch], middle: Floats) -> NDArray[np.uint8]:
        """(size, size, 4) red, green, blue and alpha."""
        # At 72 dots an inch, a point is a pixel.
        renderer: Any = RendererAgg(self._size, self._size, 72)  # type: ignore[no-untyped-call]
        pixels = np.asarray(renderer.buffer_rgba())
        pixels.view(np.uint32)[:] = self._background
        corner = middle - self._span_m / 2
        to_pixels = Affine2D().translate(*-corner).scale(self._size / self._span_m)
        for layer in layers:
            layer.set_transform(to_pixels)
            layer.draw(renderer)
        return pixels


def _dashes(shapes: TrackShapes) -> Floats:
    """(dashes, 2, 2) along the route. They show how fast the view moves."""
    route, width_m = shapes.track.route, shapes.width_m
    at_m = np.arange(0, route.length_m, max(0.75 * width_m, route.length_m / _MOST_DASHES))
    return np.stack([route.points_at(at_m), route.points_at(at_m + width_m / 4)], axis=1)
