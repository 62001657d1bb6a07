"""Open edges and patches: against closed forms, shapely, and the same car on a plain road."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.tracks.surfaces import Patch, Surface
from tests.oracle import walls as oracle
from tests.sim.engine import rigs

PUCK = rigs.make_car("arcade", linear_friction_per_s=0, drag_per_m=0, top_speed_mps=20)
STRAIGHT = rigs.road([(0, 0), (500, 0), (1000, 0)], 10, closed=False)
RING = replace(
    rigs.road(50 * oracle.unit(np.linspace(0, 2 * np.pi, 90, endpoint=False)), 10),
    off_road=Surface(),
)
"""Its grass is as quick as its road."""


def covered(**figures):
    everywhere = [(-500, -500), (1500, -500), (1500, 500), (-500, 500)]
    return replace(STRAIGHT, off_road=Surface(), patches=(Patch(points=everywhere, **figures),))


def test_drag_slows_a_car_exponentially():
    states = rigs.hold(rigs.simulate(covered(drag_per_s=0.5), PUCK, (10, 0, 0), 16), (0, 0), 2)
    assert states[-1, 0, 3] == pytest.approx(16 / np.e, rel=1e-3)
    assert states[-1, 0, 0] == pytest.approx(10 + 32 * (1 - 1 / np.e), rel=1e-2)


def test_a_boost_pushes_only_cars_that_go_forwards_and_only_so_far():
    cars = rigs.simulate(covered(boost_mps2=8), PUCK, [(10, 0, 0)] * 3, [10, 0, -3])
    speeds = rigs.hold(cars, (0, 0), 4)[:, :, 3]
    assert speeds[50] == pytest.approx([18, 0, -3], abs=1e-3)
    assert speeds[-1] == pytest.approx([30, 0, -3], abs=1e-3)


def test_grip_multiplies_the_cars_traction():
    car, slick = rigs.make_car(traction=0.8), rigs.make_car(traction=0.4)
    states = rigs.hold(rigs.simulate(covered(grip=0.5), car, (10, 0, 0), 20), (0.2, -0.2), 1)
    wanted = rigs.hold(rigs.simulate(covered(), slick, (10, 0, 0), 20), (0.2, -0.2), 1)
    assert states.tolist() == wanted.tolist()


def test_each_car_feels_the_last_patch_that_it_is_over_or_else_the_road_or_grass():
    random, track = np.random.default_rng(2), rigs.load_track("parkland")
    turns = oracle.unit(np.linspace(0, 2 * np.pi, 9, endpoint=False))
    patches = [
        Patch(points=(at + turns * random.uniform(5, 60, (9, 1))).tolist(), drag_per_s=number + 2)
        for number, at in enumerate(track.route.points_at(np.arange(12) * 40.0))
    ]
    track = replace(track, off_road=Surface(drag_per_s=1), patches=tuple(patches))
    places = track.route.points_at(random.uniform(0, track.length_m, 2000))
    places += random.normal(0, 12, places.shape)
    outer, inner = sorted((shapely.Polygon(w.points) for w in track.walls), key=lambda p: -p.area)
    on_road = shapely.contains_xy(outer - inner, *places.T)
    wanted = np.where(on_road, 0.0, 1.0)
    for patch in patches:
        wanted[shapely.contains_xy(patch.polygon, *places.T)] = patch.drag_per_s

    cars = rigs.simulate(track, PUCK, np.column_stack([places, np.zeros(2000)]), 10)
    cars.step((0, 0))
    assert np.log(10 / cars.velocities[:, 0]) / cars.step_s == pytest.approx(wanted, abs=0.02)
    assert cars._fleet.field("excursions").tolist() == (~on_road).tolist()
    assert len(set(wanted)) == 14


def test_a_patch_on_a_bridge_is_not_felt_below_it():
    turn = np.linspace(0, 2 * np.pi, 200, endpoint=False) + 1
    track = rigs.road(np.column_stack([200 * np.sin(turn), 100 * np.sin(2 * turn)]), 10)
    square = [(-9, -9), (9, -9), (9, 9), (-9, 9)]
    track = replace(track, patches=(Patch(points=square, drag_per_s=2, level=1),))
    cars = rigs.simulate(track, PUCK, [(0, 0, np.pi / 4), (0, 0, 3 * np.pi / 4)], 10)
    levels = cars._fleet.field("level").copy()
    cars.step((0, 0))
    assert sorted(levels) == [0, 1]
    assert (cars.velocities[:, 0] < 9.9).tolist() == (levels == 1).tolist()


def test_a_car_crosses_an_open_edge_and_its_time_off_the_road_is_counted():
    cars = rigs.simulate(replace(STRAIGHT, off_road=Surface()), PUCK, (50, -15, np.pi / 2), 10)
    rigs.hold(cars, (0, 0), 4)
    outcome = cars._fleet.outcome()
    assert cars.poses[0, 1] == pytest.approx(25, abs=0.01)
    assert (outcome.contacts[0], outcome.excursions[0]) == (0, 2)
    assert outcome.off_road_steps[0] * cars.step_s == pytest.approx(3, abs=0.05)


def test_rays_see_open_edges_from_both_sides():
    random, track = np.random.default_rng(3), lc.load_track("parkland", edges="open")
    angles_deg = np.arange(-180, 180, 30).tolist()
    car = rigs.make_car(rays=[{"angles_deg": angles_deg, "range_m": 60}], gauges=[])
    places = track.route.points_at(random.uniform(0, track.length_m, 600))
    poses = np.column_stack([places + random.normal(0, 9, (600, 2)), random.uniform(-3, 3, 600)])
    rays, readings = oracle.rays_of(poses, angles_deg), rigs.simulate(track, car, poses).readings
    assert not np.any(oracle.ray_faults(oracle.solid(track), *rays, readings, 60))


def test_progress_beside_the_road_is_measured_along_it():
    cars = rigs.simulate(replace(STRAIGHT, off_road=Surface()), PUCK, (50, 40, 0.3), 10)
    rigs.hold(cars, (0, 0), 10)
    assert cars.progress_m[0] == pytest.approx(100 * np.cos(0.3), abs=0.05)


def test_circling_the_middle_of_the_infield_earns_only_the_distance_driven():
    cars = rigs.simulate(RING, rigs.make_car(), (5, 0, np.pi / 2), 4)
    states = rigs.hold(cars, (0.8, 0.02), 30)[:, 0]
    turned = np.unwrap(np.arctan2(states[:, 1], states[:, 0]))[-1]
    driven_m = np.hypot(*np.diff(states[:, :2], axis=0).T).sum()
    assert 50 * turned > RING.length_m > driven_m
    assert cars.progress_m[0] == pytest.approx(driven_m, rel=0.02)


def test_a_car_that_cuts_across_is_counted_from_where_it_rejoins():
    cars = rigs.simulate(RING, PUCK, (50, 0, np.radians(170)), 10)
    rigs.hold(cars, (0, 0), 9.85)
    gate = cars._fleet.group.course.gates[cars._fleet.field("gate")[0]]
    assert np.hypot(*(cars.poses[0, :2] - (gate["x_m"], gate["y_m"]))) < 5
    assert cars.progress_m[0] == pytest.approx(90, abs=4)  # Of 140 m along the road.


def test_a_track_with_no_surfaces_links_no_stage_for_them():
    plain, grassy = (lc.Simulation(t, 1)._fleet.group.setup for t in (STRAIGHT, covered()))
    assert not plain.stages.surfaces and not plain.surface_table.size
    assert grassy.stages.surfaces
