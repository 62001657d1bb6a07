"""What a track's patches do to a line: the surface along it, and which of them to go round."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.ideal.line import racing_line
from lapcraft.model.ideal.speed import Ground, speed_profile
from lapcraft.model.ideal.stations import Stations
from lapcraft.model.tracks.geometry import norm, path_of
from lapcraft.model.tracks.surfaces import Patch
from lapcraft.model.tracks.track import Floats, Track, Wall

_MOST_TRIED = 24
"""Each patch that is tried costs a racing line, and a boost two."""
_SLIPPERY_SHARE = 0.8
"""A driver whose reflexes are tuned for the road uses this share of a lesser grip."""
_INSET_WIDTHS = 0.25
"""How far within a boost the car's centre is aimed."""


def ground_along(
    patches: Sequence[Patch], points: Floats, levels: NDArray[np.int64], car: Body | None = None
) -> Ground | None:
    """None if there are no patches. A `car` that is to drive the line allows for straying."""
    if not patches:
        return None
    figures, least = np.tile([1.0, 0.0, 0.0], (len(points), 1)), np.full(len(points), np.inf)
    places, step_m = shapely.points(points), float(norm(np.diff(points, axis=0)).mean())
    for patch in patches:
        exists = patch.level is None or levels == patch.level
        figures[exists & shapely.contains_xy(patch.polygon, *points.T)] = patch.figures
        if car and patch.grip < 1:
            near = exists & shapely.dwithin(patch.polygon, places, car.width_m / 4)
            if not near.any():  # It may lie between two points.
                near = exists & shapely.dwithin(patch.polygon, places, step_m / 2)
                near &= patch.polygon.intersects(shapely.LineString(points))
            near |= np.roll(near, 1) | np.roll(near, -1)
            least[near] = np.minimum(least[near], _SLIPPERY_SHARE * patch.grip)
    return Ground(np.minimum(figures[:, 0], least), figures[:, 1], figures[:, 2])


def ground_under(track: Track, line: Stations, car: Body | None = None) -> Ground | None:
    return ground_along(track.patches, line.points, track.route.levels_at(line.route_m), car)


def guided_line(track: Track, car: Body) -> tuple[Stations, Track]:
    """The racing line, round each patch or over each boost wherever that is quicker.

    Also gives the track with the further walls that keep the line there.
    """
    line, tried = racing_line(track, car), 0
    least_s = _time_s(track, line, car) if track.patches else 0.0
    waiting = list(track.patches)
    # Going round one patch may take the line over another.
    while tried < _MOST_TRIED and (patch := next(_ill_met(waiting, track, line, car), None)):
        waiting.remove(patch)
        tried += 1
        before, around = track, [path_of(patch.outline, True)]
        for walls in [around, _funnel(patch, track, car)] if patch.boost_mps2 else [around]:
            guided = replace(before, walls=(*before.walls, *(Wall(w, patch.level) for w in walls)))
            with contextlib.suppress(InputError):  # There is no room to go that way.
                other = racing_line(guided, car)
                if (time_s := _time_s(before, other, car)) < least_s:
                    line, track, least_s = other, guided, time_s
    return line, track


def _ill_met(patches: Sequence[Patch], track: Track, line: Stations, car: Body) -> Iterator[Patch]:
    """The slow patches that the line touches, and the boosts on the road."""
    path, route = shapely.LineString(line.path), shapely.LineString(track.route.path)
    for patch in patches:
        if patch.boost_mps2:
            if patch.polygon.dwithin(route, track.width_max_m):
                yield patch
        elif (patch.grip < 1 or patch.drag_per_s) and patch.polygon.dwithin(path, car.width_m / 2):
            yield patch


def _funnel(patch: Patch, track: Track, car: Body) -> list[Floats]:
    """Walls from both edges of the road, whose gap puts the car's centre over the patch."""
    route, middle = track.route, patch.polygon.representative_point()
    at_m = shapely.LineString(route.path).project(middle) + car.length_m * np.array([-1, 0, 1])
    behind, beside, ahead = route.points_at(at_m)
    leftward = (ahead - behind)[::-1] * (-1, 1) / norm(ahead - behind)
    centre = shapely.get_coordinates(middle)[0]
    aside_m, off_m = (patch.outline - centre) @ leftward, (centre - beside) @ leftward
    inset_m = min(_INSET_WIDTHS * car.width_m, np.ptp(aside_m) / 3) - car.width_m / 2
    left_m, right_m = (route.sample(side, at_m)[1] for side in (route.left_m, route.right_m))
    spans_m = (aside_m.max() - inset_m, left_m - off_m), (aside_m.min() + inset_m, -right_m - off_m)
    return [
        centre + np.outer([inner_m, outer_m], leftward)
        for side, (inner_m, outer_m) in zip((1, -1), spans_m, strict=True)
        if side * (outer_m - inner_m) > 0
    ]


def _time_s(track: Track, line: Stations, car: Body) -> float:
    line = line.smoothly(min(float(line.steps_m.mean()), car.length_m / 2))
    ground = ground_under(track, line)
    speeds = speed_profile(
        line.steps_m, line.curvature_radpm, car, closed=line.closed, to_drive=True, ground=ground
    )
    return float(np.sum(line.steps_m / speeds[: len(line.steps_m)]))
