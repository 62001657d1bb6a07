"""A level: its track, laid as the game's car starts on it, and a car's progress round it."""

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import cross_sections
from lapcraft.model.tracks.placing import start_near
from lapcraft.model.tracks.track import Track
from lapcraft.model.tracks.transform import reverse

_POINTS_TO_A_WIDTH = 6
_MOST_POINTS = 40_000


class RoadMiddle:
    """Even points along the middle of a road, as x + iy."""

    def __init__(self, track: Track) -> None:
        route, self.closed = track.route, track.closed
        count = int(
            np.clip(_POINTS_TO_A_WIDTH * route.length_m / route.median_width_m, 64, _MOST_POINTS)
        )
        self.length_m, self.spacing_m = route.length_m, route.length_m / (count - (not self.closed))
        middles, ahead, self.half_m = cross_sections(
            route, np.arange(count, dtype=float) * self.spacing_m
        )
        self.points, self.ahead = middles @ (1, 1j), ahead @ (1, 1j)
        self._rows = list(zip(self.points.tolist(), self.ahead.conj().tolist(), strict=True))

    def number_at(self, along_m: float) -> int:
        number, count = round(along_m / self.spacing_m), len(self._rows)
        return number % count if self.closed else min(max(number, 0), count - 1)

    def nearest_m(self, place: complex, facing: complex = 0) -> float:
        """With nothing known of where a car was. The way that it faces settles a crossing."""
        askew = 1 - np.abs((self.ahead * np.conj(facing)).real)
        return float((np.abs(self.points - place) + askew * self.half_m).argmin() * self.spacing_m)

    def follow(self, place: complex, was_m: float) -> tuple[float, float]:
        """How far along a place is, counting whole laps, and how far to the left of the middle."""
        for _ in range(3):
            number = self.number_at(was_m)
            point, turn = self._rows[number]
            seen = (place - point) * turn
            at_m = round(was_m / self.spacing_m) if self.closed else number
            was_m = at_m * self.spacing_m + seen.real
            if abs(seen.real) < self.spacing_m:
                break
        return was_m, seen.imag


def check_on_road(track: Track, place: complex, in_game: tuple[float, float]) -> None:
    middle = RoadMiddle(track)
    number = middle.number_at(middle.nearest_m(place))
    if (off_m := abs(place - middle.points[number])) > middle.half_m[number] + middle.spacing_m:
        raise InputError(
            f"The game's car starts at ({in_game[0]:g}, {in_game[1]:g}), which is {off_m:.3g} m "
            f"from the middle of {track.name}'s road. The track's file must be in the game's own "
            "coordinates: check --scale and --axes, and the level."
        )


def as_driven(track: Track, place: complex, facing: complex) -> Track:
    """The track, running the way that the car faces, and starting where it stands."""
    middle = RoadMiddle(track)
    ahead = middle.ahead[middle.number_at(middle.nearest_m(place, facing))]
    track = reverse(track) if (ahead * np.conj(facing)).real < 0 else track
    return start_near(track, np.array([place.real, place.imag]))
