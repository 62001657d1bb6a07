"""Scattered obstacles, measured with shapely."""

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.tracks.scatter import scatter


def test_each_obstacle_is_on_the_road_and_leaves_a_gap():
    track = lc.load_track("parkland")
    walls = np.array([shapely.LineString(wall.points) for wall in track.walls])
    road = shapely.symmetric_difference(*(shapely.Polygon(wall.points) for wall in track.walls))
    for seed in range(10):
        grounds = np.array([obstacle.ground() for obstacle in scatter(track, 20, seed)])
        assert len(grounds) == 20
        assert shapely.contains(road, shapely.centroid(grounds)).all()
        assert shapely.distance(grounds[:, None], walls).max(axis=1).min() > 3.8
        assert shapely.distance(grounds, shapely.Point(track.starts[0][:2])).min() > 30


def test_the_seed_decides_the_layout():
    track = lc.load_track("parkland")
    assert scatter(track, 5, 1) == scatter(track, 5, 1) != scatter(track, 5, 2)


def test_too_many_are_refused():
    with pytest.raises(lc.InputError, match="no room for 500 obstacles"):
        scatter(lc.load_track("parkland"), 500, 1)
