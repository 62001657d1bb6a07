"""A waypoint driver's path, with a few nodes to drag it by."""

import numpy as np

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.waypoint import Waypoint
from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.track import Floats, Track

_APART_LENGTHS = 5.0
_MOST_NODES = 80
_POINTS_PER_NODE = 10


class EditablePath:
    """A path of many points has a node at every few, and the points between follow smoothly."""

    def __init__(self, driver: Driver, track: Track) -> None:
        kind, apart_m = driver.driver, _APART_LENGTHS * driver.car.length_m
        assert isinstance(kind, Waypoint)
        self.loop = kind.loop if kind.path else track.closed
        if kind.path:
            self.points = np.array(kind.path)
            length_m = float(norm(np.diff(self.points, axis=0)).sum())
            count = len(self.points) if len(self.points) <= _MOST_NODES else length_m / apart_m
        else:
            count = int(np.clip(track.length_m / apart_m, 4, _MOST_NODES))
            points = count * _POINTS_PER_NODE + (not self.loop)
            at_m = np.linspace(0, track.length_m, points, endpoint=not self.loop)
            self.points = track.route.points_at(at_m)
        self._stride = max(1, round(len(self.points) / np.clip(count, 2, _MOST_NODES)))

    @property
    def nodes(self) -> Floats:
        return self.points[:: self._stride]

    def moved(self, node: int, to: Floats) -> Floats:
        """The points with one node in a new place, and the other nodes where they were."""
        count, at = len(self.points), node * self._stride
        away = np.abs(np.arange(count) - at)
        if self.loop:
            away = np.minimum(away, count - away)
        shares = np.cos(np.pi / 2 * np.minimum(away / self._stride, 1)) ** 2
        shares[:: self._stride], shares[at] = 0, 1
        return np.asarray(self.points + np.outer(shares, to - self.points[at])).round(4)
