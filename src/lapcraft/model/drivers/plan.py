"""A plan: the line that a car is to take round one track, and the room on each side of it."""

import contextlib
from typing import Annotated, Self
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field, model_validator

from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema
from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.geometry import norm, path_of
from lapcraft.model.tracks.surfaces import MAX_PATCHES, Patch, Surface
from lapcraft.model.tracks.track import Floats, Track

MAX_STATIONS = 40_000
_FEWEST_STATIONS, _LEAST_STEP_M = 16, 1e-6
_STATIONS_TO_A_LENGTH = 2
STATIONS_TO_A_NOTE = 6
_MOST_NOTES = 2000
_MARGIN_SHARES = (1.0, 0.5, 0.0)
"""Where the road is too narrow for the whole margin, these shares of it are tried in turn."""
_NEAR_WIDTHS = 1.2
"""Notes and slides take a car no further than this from its line."""
_LANDMARKS = 3
_DIGITS = 6
"""Places are stored to about a millionth of the car's length, since curvature magnifies errors."""

_Metres = Annotated[float, Field(ge=-1e9, le=1e9)]
_Point = tuple[_Metres, _Metres]


class Plan(Schema):
    """Each list but the landmarks has an entry for each station. Stations are evenly spaced."""

    track: str = Field("", max_length=1000)
    """The track's name, for people to read."""
    landmarks: tuple[_Point, ...] = Field(min_length=_LANDMARKS, max_length=_LANDMARKS)
    """Places a third of the route apart, by which the track is recognised."""
    file_origin_m: _Point = (0.0, 0.0)
    """Where the (0, 0) of a game's file or of a picture lies, for exports."""
    file_y_down: bool = False
    """Whether that file's second axis points down."""
    closed: bool
    """Whether the last station leads back to the first."""
    x_m: tuple[_Metres, ...] = Field(min_length=_FEWEST_STATIONS, max_length=MAX_STATIONS)
    """The x of each station."""
    y_m: tuple[_Metres, ...]
    """The y of each."""
    route_m: tuple[_Metres, ...]
    """How far along the track's route each station is."""
    left_m: tuple[_Metres, ...]
    """The room from each station to the nearest wall or fixed obstacle on its left."""
    right_m: tuple[_Metres, ...]
    """The same on the right."""
    off_road: Surface | None = None
    """The track's, if its edges are open."""
    patches: tuple[Patch, ...] = Field((), max_length=MAX_PATCHES)
    """The track's."""
    levels: tuple[Annotated[int, Field(ge=0, le=1000)], ...] = ()
    """The level of each station, if any patch has one."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        lists = self.y_m, self.route_m, *self.room_m, self.levels or self.x_m
        if any(len(each) != len(self.x_m) for each in lists):
            raise ValueError("its lists differ in length. Remove this plan, or train again.")
        steps_m = np.hypot(*np.diff(path_of(self.points, self.closed), axis=0).T)
        if not _LEAST_STEP_M < steps_m.max() < 2 * steps_m.min():
            raise ValueError("its stations are not evenly spaced. Remove it, or train again.")
        return self

    @property
    def points(self) -> Floats:
        return np.column_stack([self.x_m, self.y_m])

    @property
    def room_m(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        return self.left_m, self.right_m

    def speeds_along(self, points: Floats, curvature: Floats, car: Body) -> Floats:
        """The speeds to drive at on a line that has a point beside each station."""
        from lapcraft.model.ideal.patches import ground_along
        from lapcraft.model.ideal.speed import speed_profile

        steps_m = norm(np.diff(path_of(points, self.closed), axis=0))
        ground = ground_along(self.patches, points, np.array(self.levels or [0], np.int64), car)
        return speed_profile(
            steps_m, curvature, car, closed=self.closed, to_drive=True, ground=ground
        )

    @property
    def note_count(self) -> int:
        return min(len(self.x_m) // STATIONS_TO_A_NOTE, _MOST_NOTES)

    def suits(self, track: Track, car: Body) -> bool:
        """Whether it was made for this track, and nothing now stands in the car's way."""
        known = _suited.setdefault(track, {})
        if (key := (self, car.length_m, car.width_m)) not in known:
            known[key] = self._suits(track, car)
        return known[key]

    def _suits(self, track: Track, car: Body) -> bool:
        from lapcraft.model.ideal.barriers import Barriers
        from lapcraft.model.ideal.stations import Stations

        off_m = np.abs(_landmarks(track) - self.landmarks).max()
        if self.closed != track.closed or off_m > 0.1 * car.width_m:
            return False
        if (self.off_road, self.patches) != (track.off_road, track.patches):
            return False
        line = Stations(self.points, np.array(self.route_m), track.route)
        barriers, near_m = Barriers(track), np.minimum(self.room_m, _NEAR_WIDTHS * car.width_m)
        room_m = barriers.beside(line, 0.45 * car.length_m, near_m.max(axis=0))
        as_roomy = (room_m > near_m - 0.1 * car.width_m).all()
        return bool(as_roomy) and not barriers.touched(line, 0.4 * car.width_m).any()


_suited: WeakKeyDictionary[Track, dict[tuple[Plan, float, float], bool]] = WeakKeyDictionary()
_made: WeakKeyDictionary[Track, dict[tuple[Body, float], Plan]] = WeakKeyDictionary()


def plan_for(track: Track, car: Body, margin: float) -> Plan:
    """The quickest line with `margin` car widths to spare. Raises InputError if there is none."""
    own = _made.setdefault(track, {})
    if (car, margin) not in own:
        own[car, margin] = new_plan(track, car, margin)
    return own[car, margin]


def new_plan(track: Track, car: Body, margin: float, stations: int = 0) -> Plan:
    """With so many stations, or else with two to the car's length."""
    from lapcraft.model.ideal.barriers import Barriers
    from lapcraft.model.ideal.patches import guided_line
    from lapcraft.model.ideal.quickest import quickened

    # A car that slides sweeps more of the road than its width.
    spare_m = 2 * margin * car.width_m + 0.5 * min(car.response.slip_rad, 0.3) * car.length_m
    for share in _MARGIN_SHARES:
        wider = car.model_copy(update={"width_m": car.width_m + share * spare_m})
        with contextlib.suppress(InputError) if share else contextlib.nullcontext():
            line, guided = guided_line(track, wider)
            break
    barriers = Barriers(track)
    line = quickened(line, guided, wider)
    step_m = max(car.length_m / _STATIONS_TO_A_LENGTH, line.distances_m[-1] / (MAX_STATIONS - 1))
    step_m = line.distances_m[-1] / stations if stations else min(step_m, line.steps_m.mean())
    line = line.smoothly(step_m)
    reach_m = track.route.sample(track.route.widths_m, line.route_m) + car.width_m
    room_m = barriers.beside(line, max(car.length_m, step_m) / 2, reach_m)
    digits = _DIGITS - int(np.log10(car.length_m) // 1)
    x_m, y_m = line.points.round(digits).T.tolist()
    route_m, left_m, right_m = np.round([line.route_m, *room_m], digits - 3).tolist()
    origin_m, y_down = track.frame.game_origin
    has_levels = any(patch.level is not None for patch in track.patches)
    return Plan(
        track=track.name[:1000],
        landmarks=_landmarks(track).tolist(),
        file_origin_m=origin_m,
        file_y_down=y_down,
        closed=bool(track.closed),
        off_road=track.off_road,
        patches=track.patches,
        levels=track.route.levels_at(line.route_m).tolist() if has_levels else (),
        **{"x_m": x_m, "y_m": y_m, "route_m": route_m, "left_m": left_m, "right_m": right_m},
    )


def _landmarks(track: Track) -> Floats:
    return track.route.points_at(np.arange(_LANDMARKS) * track.length_m / _LANDMARKS)
