"""What would trouble a car on a track, and where."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.apps.studio.tracks.draft import DrawingProblem, pair
from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import build_car
from lapcraft.model.cars.presets import preset_for
from lapcraft.model.tracks.crossings import find_meetings
from lapcraft.model.tracks.geometry import along_route_m, bends, norm, runs
from lapcraft.model.tracks.obstacles import Obstacle, box_corners
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.track import Floats, Pose, Route, Track, Wall

_MOST_OF_A_KIND = 8
_MOST_PROBES = 20_000
_FOLDED = 0.7
"""A bend whose radius is under this share of the room inside it is a kink."""


@cache
def _preset(name: str) -> Body:
    return build_car({"preset": name}, None, name)


def car_for(route: Route) -> Body:
    """The car that suits most of a road, which its narrow places and bends are judged by."""
    return _preset(preset_for(route.median_width_m))


def road_problems(track: Track, *, walled: bool = False) -> tuple[DrawingProblem, ...]:
    """A `walled` track's walls do not follow from its route, so they cannot fold or overlap."""
    route, car = track.route, car_for(track.route)
    levels = route.levels_at(along_route_m(route, np.array(track.starts)[:, :2]))
    return (
        *start_problems(track.starts, levels.tolist(), track.walls, track.obstacles, car),
        *_narrow(route, car),
        *_tight(route, car, walled),
        *(() if walled else _meetings(route)),
    )


def start_problems(
    starts: Sequence[Pose],
    levels: Sequence[int],
    walls: Sequence[Wall],
    obstacles: Sequence[Obstacle],
    car: Body,
) -> Iterator[DrawingProblem]:
    things: list[Wall | Obstacle] = [*walls, *obstacles]
    shapes = [shapely.LineString(wall.points) for wall in walls]
    tree = shapely.STRtree([*shapes, *(shapely.Polygon(each.outline()) for each in obstacles)])
    for number, ((x, y, heading), level) in enumerate(zip(starts, levels, strict=True), 1):
        corners = complex(x, y) + box_corners(car.length_m, car.width_m) * np.exp(1j * heading)
        body = shapely.Polygon(np.column_stack([corners.real, corners.imag]))
        hits = [things[i] for i in tree.query(body, "intersects")]
        if hits := [hit for hit in hits if hit.level in (None, level)]:
            what = "a wall" if isinstance(hits[0], Wall) else "an obstacle"
            text = f"Start {number} is in {what}. Move it clear."
            yield DrawingProblem(fault="start", text=text, at=(x, y), fatal=True)


def turns_back(route: Route) -> Iterator[DrawingProblem]:
    """Where a route that was found through waypoints returns the way that it came."""
    step_m = route.median_width_m / 2
    at_m = np.linspace(0, route.length_m, int(min(8 * route.length_m / step_m, _MOST_PROBES)))
    apart_m = norm(route.points_at(at_m + step_m) - route.points_at(at_m - step_m))
    for at in _worst(step_m / 2 - apart_m, route.closed):
        text = "The route turns back on itself. Add a waypoint further round, or move one."
        yield DrawingProblem(fault="tight", text=text, at=pair(route.points_at(at_m[[at]])[0]))


def _narrow(route: Route, car: Body) -> Iterator[DrawingProblem]:
    widths_m = route.widths_m
    suits = np.array([preset_for(width_m) for width_m in np.minimum(widths_m, np.median(widths_m))])
    cramped = (suits != car.name) | (widths_m < 2 * car.width_m)
    for at in _worst(cramped / widths_m, route.closed):
        text = f"Too narrow for the {car.name} car: {widths_m[at]:.3g} m. Widen it."
        yield DrawingProblem(fault="narrow", text=text, at=pair(route.points[at]))


def _tight(route: Route, car: Body, walled: bool) -> Iterator[DrawingProblem]:
    width_m = route.median_width_m
    count = int(np.clip(6 * route.length_m / width_m, 12, _MOST_PROBES))
    at_m = np.linspace(0, route.length_m, count, endpoint=not route.closed)
    points = route.points_at(at_m)
    # The turn over half a width, so that a recorded line's jitter is no bend.
    turns = np.convolve(np.pad(bends(points, route.closed)[1], 1, "wrap"), np.ones(3), "valid")
    radii_m = 3 * at_m[1] / np.maximum(np.abs(turns), 1e-9)
    half_m = route.sample(route.widths_m, at_m) / 2
    # A car can swing wide, as far as the outer wall.
    needs_m = 1 / car.curvature_radpm(0.0) - np.maximum(half_m - car.width_m, 0)
    if not walled:
        needs_m = np.maximum(needs_m, _FOLDED * np.minimum(half_m, width_m / 2))
    for at in _worst(needs_m - radii_m, route.closed):
        text = (
            f"Too tight: a radius of {radii_m[at]:.2g} m. Ease it to {needs_m[at]:.2g} m or more."
        )
        yield DrawingProblem(fault="tight", text=text, at=pair(points[at]))


def _meetings(route: Route) -> Iterator[DrawingProblem]:
    road = Road(route)
    try:
        meetings = find_meetings(road, "The road")
    except InputError:
        yield DrawingProblem(
            fault="crossing", text="The road meets itself in too many places to list."
        )
        return
    for meeting in meetings[:_MOST_OF_A_KIND]:
        cells = np.concatenate([leg.cells for leg in meeting.legs.values()])
        if np.ptp(route.levels_at(road.along_m[cells])):
            text = "The road crosses itself, on a bridge."
        elif meeting.crosses:
            text = "The road crosses itself, with no bridge."
        else:
            text = "Two parts of the road overlap, with no wall between. Move them apart."
        yield DrawingProblem(fault="crossing", text=text, at=pair(meeting.where))


def _worst(excess: Floats, closed: bool) -> NDArray[np.intp]:
    """The index of the peak of each of the worst stretches that are above zero."""
    shift = int(excess.argmin()) if closed else 0
    rolled = np.roll(excess, -shift)
    peaks = np.array([a + rolled[a:b].argmax() for a, b in runs(rolled > 0)], np.intp)
    worst = peaks[np.argsort(-rolled[peaks], kind="stable")[:_MOST_OF_A_KIND]]
    return np.sort((worst + shift) % len(excess))
