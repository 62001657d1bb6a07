import numpy as np
import pytest
import shapely

from lapcraft import InputError
from lapcraft.model.tracks.pictures import routes_between_walls
from tests.model.tracks.pictures.painting import CIRCUIT, SNAKE

EDGES = [shapely.get_coordinates(ring) for ring in shapely.get_rings(CIRCUIT.buffer(20))]


def route(walls, closed=None, road=None):
    return next(routes_between_walls(walls, closed=closed, road=road, source="walls.csv"))


def assert_on(found, line, within=1.5):
    assert shapely.distance(line, shapely.points(found.points)).max() < within
    assert np.median(found.left_m + found.right_m) == pytest.approx(40, rel=0.02)


@pytest.mark.parametrize(
    "walls",
    [
        EDGES,
        [edge[:-3] for edge in EDGES],
        [edge[at : at + 2] for edge in EDGES for at in range(len(edge) - 1)],
        [edge[at : at + 9] for edge in EDGES for at in range(0, len(edge) - 2, 9)],
    ],
    ids=["rings", "not quite closed", "single segments", "barriers with gaps"],
)
def test_a_circuit(walls):
    found = route(walls)
    assert found.closed
    assert found.length_m == pytest.approx(CIRCUIT.length, rel=0.01)
    assert shapely.LinearRing(found.points).is_ccw
    assert_on(found, CIRCUIT)


def test_two_sides_of_an_open_road():
    found = route([shapely.get_coordinates(SNAKE.offset_curve(side)) for side in (-20, 20)])
    assert not found.closed
    assert found.length_m > SNAKE.length - 110
    assert_on(found, SNAKE)


def test_an_arena_with_one_barrier_down_its_middle():
    box = shapely.get_coordinates(shapely.box(0, 0, 200, 80))
    found = route([box, np.array([[40.0, 40], [160, 40]])])
    assert found.closed
    assert found.length_m == pytest.approx(240 + 40 * np.pi, rel=0.05)


def test_a_fence_round_the_circuit_is_not_the_road():
    fence = shapely.get_coordinates(shapely.box(-20, -20, 980, 560))
    assert_on(route([fence, *EDGES]), CIRCUIT)
    assert route([fence, *EDGES], road=np.array([0.0, 0.0])).length_m > CIRCUIT.length


def test_an_empty_box_is_refused():
    with pytest.raises(InputError, match=r"walls\.csv: no road between the walls.*like a room"):
        route([shapely.get_coordinates(shapely.box(0, 0, 100, 80))])
