"""The eight arenas are what the Togelius study takes them to be."""

import numpy as np
import pytest
import shapely

from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.native import from_document, to_document

CAR_REACH_M = np.hypot(0.15, 0.075) / 2
WAYPOINT_RADIUS_M = 0.225


def solid(track):
    return shapely.MultiLineString([wall.points for wall in track.walls])


@pytest.mark.parametrize("number", range(1, 9))
def test_an_arena_can_be_driven_from_every_start(number):
    track = load_track(f"arena-{number}")
    assert solid(track).bounds == (0, 0, 3, 2.25)
    assert from_document(to_document(track), "arena").warnings == ()
    assert solid(track).distance(shapely.LineString(track.route.path)) > 1.5 * CAR_REACH_M
    starts = shapely.points(np.array(track.starts)[:, :2])
    assert len(starts) > 2
    assert shapely.distance(solid(track), starts).min() > 2 * CAR_REACH_M


@pytest.mark.parametrize("number", [1, 3, 5, 7, 8])
def test_a_waypoint_is_passed_on_the_route_and_never_through_a_wall(number):
    track = load_track(f"arena-{number}")
    outer, island = (shapely.Polygon(wall.points) for wall in track.walls)
    for waypoint in shapely.points(track.waypoints):
        near = waypoint.buffer(WAYPOINT_RADIUS_M)
        assert near.intersects(shapely.LineString(track.route.path))
        assert near.intersection(outer - island).geom_type == "Polygon"


@pytest.mark.parametrize("number", [1, 3, 5])
def test_the_next_arena_is_the_same_one_reversed(number):
    there, back = load_track(f"arena-{number}"), load_track(f"arena-{number + 1}")
    assert solid(there).equals(solid(back))
    np.testing.assert_array_equal(back.waypoints, there.waypoints[::-1])
    turns = [shapely.LinearRing(each.route.path).is_ccw for each in (there, back)]
    assert sorted(turns) == [False, True]
