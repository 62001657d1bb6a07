"""Plans against shapely and closed forms, and finding a car's place on one."""

import math
from collections import namedtuple
from dataclasses import replace
from functools import cache

import numba
import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.compiler.lanes import LANES, every, store
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.plan_table import follow, plan_table, stations_of
from lapcraft.model.tracks.transform import mirrored, reverse
from tests.model.ideal.courses import AWKWARD, car, circle, road
from tests.model.tracks.shapes import bean
from tests.oracle.walls import unit

GT = car()
CRATE = lc.Obstacle(x_m=100, y_m=12, length_m=6, width_m=20)
TRACKS = {
    **{name: AWKWARD[name] for name in ("a thin divider", "far from the origin")},
    "open": AWKWARD["a corridor with closed ends"],
    "bean": lambda: road(bean(), 12),
    "crate": lambda: replace(AWKWARD["arena"](), obstacles=(CRATE,)),
    "bridge": lambda: lc.load_track("flyover", crossing="bridge"),
    "crossroads": lambda: lc.load_track("flyover", crossing="flat"),
}


def plan_of(track, body=GT, **keys):
    return Ace(**keys).prepared_for([track], body).plans[0]


@cache
def planned(name):
    track = TRACKS[name]()
    return track, plan_of(track)


def solid_on(track, level):
    walls = [wall.points for wall in track.walls if wall.level in (None, level)]
    boxes = [shapely.Polygon(each.outline()).exterior.coords for each in track.obstacles]
    return shapely.MultiLineString(walls + boxes)


def headings(plan):
    points = np.array([plan.x_m, plan.y_m]).T @ [1, 1j]
    return np.angle(
        np.roll(points, -1) - np.roll(points, 1) if plan.closed else np.gradient(points)
    )


@pytest.mark.parametrize("name", TRACKS)
def test_stations_are_evenly_spaced_along_the_whole_route(name):
    track, plan = planned(name)
    path = np.vstack([plan.points, plan.points[: plan.closed]])
    steps_m = np.linalg.norm(np.diff(path, axis=0), axis=1)
    assert plan.closed == track.closed
    assert steps_m == pytest.approx(steps_m.mean(), rel=0.02)
    assert steps_m.max() < GT.length_m
    assert (np.diff(plan.route_m) >= 0).all()
    assert np.ptp(plan.route_m) == pytest.approx(track.length_m, abs=2 * GT.length_m)


@pytest.mark.parametrize("name", TRACKS)
def test_the_room_is_how_far_the_car_could_slide_sideways_on_its_own_level(name):
    track, plan = planned(name)
    at = np.arange(len(plan.x_m))[slice(None) if plan.closed else slice(3, -3)]
    points, ahead = plan.points[at, None], unit(headings(plan))[at, None]
    route_m = np.array(plan.route_m)[at]
    solids = np.array([solid_on(track, level) for level in range(track.route.levels.max() + 1)])
    solids = solids[track.route.levels_at(route_m)]
    spine = points + ahead * [[-GT.length_m / 2], [GT.length_m / 2]]
    for way, side_m in ((1, plan.left_m), (-1, plan.right_m)):
        aside, room_m = way * ahead[..., ::-1] * [-1, 1], np.array(side_m)[at]
        swept = (
            np.hstack([spine, spine[:, ::-1] + aside * (room_m + more_m)[:, None, None]])
            for more_m in (-0.1, 0.1)
        )
        short, over = (shapely.intersects(shapely.polygons(each), solids) for each in swept)
        assert room_m.min() > GT.width_m / 2
        assert not short.any()
        # Where the road opens out, there is no wall to find.
        assert (over | (room_m > track.route.sample(track.route.widths_m, route_m))).all()


def test_the_margin_is_kept_where_there_is_room_and_given_up_where_there_is_none():
    for width_m, gap_m in ((12, 1), (2.3, 0)):
        track = road(circle(100), width_m)
        line = shapely.LinearRing(plan_of(track, margin=0.5).points)
        assert line.distance(solid_on(track, 0)) - 1 == pytest.approx(gap_m, abs=0.15)
    with pytest.raises(lc.InputError, match="2 m wide and does not fit"):
        plan_of(road(circle(100), 1.9))


def test_a_plan_is_used_again_only_on_its_own_track_and_with_its_way_clear():
    track, plan = planned("bean")
    ace = Ace().prepared_for([track], GT)

    def with_box(x_m, y_m, **keys):
        return replace(track, obstacles=(lc.Obstacle(x_m=x_m, y_m=y_m, length_m=1, **keys),))

    same = [road(bean(), 12), replace(track, name="renamed"), with_box(0, 0)]
    same.append(with_box(*plan.points[50], travel_m=(5, 5), speed_mps=1))
    others = [reverse(track), mirrored(track), road(bean() + 1, 12), road(bean(), 8)]
    others.append(with_box(*plan.points[50]))
    assert [ace.plan_number(each, GT) for each in same] == [0] * len(same)
    assert [ace.plan_number(each, GT) for each in others] == [None] * len(others)


def test_the_table_of_a_ring_has_its_curvature_and_the_speed_that_uses_the_grip():
    body, origin = car(drag_kgpm=0), (30.0, -20.0)
    plan = plan_of(road(circle(100), 10), body)
    stations = stations_of(plan_table(plan, body, origin, None, 0.15))
    places = (stations[:, [layout.X, layout.Y]] + origin) @ [1, 1j]
    along = stations[:, [layout.ALONG_X, layout.ALONG_Y]] @ [1, 1j]
    np.testing.assert_allclose(along, 1j * places / abs(places), atol=0.005)
    np.testing.assert_allclose(stations[:, layout.CURVATURE], 1 / abs(places), rtol=0.02)
    np.testing.assert_allclose(stations[:, layout.SPEED_SQUARED], 12 * abs(places), rtol=0.03)


Seen = namedtuple("Seen", "seen_x_m seen_y_m seen_cosine seen_sine speed_mps")
Given = namedtuple("Given", "table cars memory due period_s")
PERIOD_S = 0.1


@numba.njit
def _follow(table, states, places):
    memory = np.zeros((layout.ALONG + 1, LANES), np.float32)
    for step, state in enumerate(states):
        cars = Seen(state[0], state[1], state[2], state[3], state[4])
        place = follow(Given(table, cars, memory, every(1.0) > 0.0, PERIOD_S))
        store(place.along_m, places, step, 0)
        store(place.left_m, places, step, 1)
        store(place.sine, places, step, 2)


def followed(plan, stations, left_m, turned_rad=0.0, speed_mps=0.0):
    """Cars are put beside (steps, 16) stations. Gives the errors of place, side and heading."""
    origin, heading = plan.points[0], headings(plan)[stations]
    table = plan_table(plan, GT, tuple(origin), None, 0.15).astype(np.float32)
    left_m = np.broadcast_to(left_m, stations.shape)
    points = plan.points[stations] - origin + left_m[..., None] * unit(heading + np.pi / 2)
    facing, speeds = unit(heading + turned_rad), np.full(stations.shape, speed_mps)
    states = np.dstack([points, facing, speeds]).transpose(0, 2, 1).astype(np.float32, order="C")
    _follow(table, states, places := np.full((len(stations), 3, LANES), np.nan, np.float32))
    count = len(plan.x_m)
    ahead = (places[:, 0] / table[layout.SPACING] - stations + count / 2) % count - count / 2
    errors = ahead * table[layout.SPACING], places[:, 1] - left_m, places[:, 2] - np.sin(turned_rad)
    return np.abs(errors).max(axis=(1, 2))


@pytest.mark.parametrize("name", TRACKS)
@pytest.mark.parametrize("stride", [1, -2], ids=["onwards", "backwards"])
def test_a_car_that_weaves_is_followed_over_the_line_and_through_crossings(name, stride):
    _, plan = planned(name)
    count, steps = len(plan.x_m), np.arange(2 * len(plan.x_m))[:, None]
    stations = np.linspace(0, count - 1, LANES).astype(int) + stride * steps
    stations = stations % count if plan.closed else stations.clip(0, count - 1)
    sway = np.sin(0.3 * steps + np.arange(LANES))
    assert (followed(plan, stations, sway, 0.5 * sway, 20.0) < [0.15, 0.05, 0.03]).all()


def test_a_car_that_strays_nearer_to_the_road_beside_its_own_does_not_jump_to_it():
    _, plan = planned("a thin divider")
    own = np.flatnonzero((np.abs(np.array(plan.x_m) - 50) < 20) & (np.array(plan.y_m) > 10))
    stations = np.tile(own[:, None], LANES)
    left_m = np.linspace(0, 1, len(own))[:, None] * np.linspace(0, 18, LANES)
    other = shapely.LineString(plan.points[np.array(plan.y_m) < 10][5:])
    assert other.distance(shapely.Point(plan.points[own[-1]] - [0, 18])) < 9
    assert (followed(plan, stations, left_m, math.pi) < 0.3).all()


@pytest.mark.parametrize("name", TRACKS)
def test_a_car_is_found_from_nothing_at_either_edge_of_its_own_stretch(name):
    """On the inside of a bend, every station is about as near, so those places are left out."""
    _, plan = planned(name)
    bends = stations_of(plan_table(plan, GT, (0.0, 0.0), None, 0.15))[:, layout.CURVATURE]
    for way, side_m in ((1, plan.left_m), (-1, plan.right_m)):
        left_m = way * (np.minimum(side_m, 10) - GT.width_m / 2)
        usable = np.flatnonzero(left_m * bends < 0.3)
        for stations in np.resize(usable, (-(-len(usable) // LANES), 1, LANES)):
            assert followed(plan, stations, left_m[stations])[0] < 1
