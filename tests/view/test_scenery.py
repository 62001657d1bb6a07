"""Kerbs and trees."""

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.view.web.scene import origin_of
from lapcraft.view.web.scenery import scenery_data
from tests.view.test_page_data import unpack


@pytest.mark.parametrize("name", ["flyover", "hillclimb", "oval"])
def test_kerbs_lie_along_the_walls_and_trees_clear_of_the_road(name):
    track = lc.load_track(name)
    data, origin, route = scenery_data(track), origin_of(track), track.route
    kerbs, trees = (
        shapely.points(np.column_stack([unpack(data[part][axis]) for axis in "xy"]) + origin)
        for part in ("kerbs", "trees")
    )
    walls = shapely.MultiLineString([wall.points for wall in track.walls])
    assert shapely.distance(kerbs, walls).max() < 0.05 * track.width_min_m
    assert len(trees) > 10
    assert (shapely.distance(trees, walls) > unpack(data["trees"]["radiusM"])).all()
    assert shapely.distance(trees, shapely.LineString(route.path)).min() > track.width_min_m / 2


def test_an_arena_has_neither():
    data = scenery_data(lc.load_track("arena-1"))
    assert len(unpack(data["kerbs"]["x"])) == len(unpack(data["trees"]["x"])) == 0


def test_a_town_has_no_kerbs_across_its_junctions():
    assert len(unpack(scenery_data(lc.load_track("town"))["kerbs"]["x"])) == 0
