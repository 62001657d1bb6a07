"""Progress, laps, lap times and the ways in which a run ends."""

import numpy as np
import pytest
import shapely

import lapcraft as lc
from tests.oracle import progress as oracle
from tests.oracle import walls
from tests.sim.engine import rigs

RADIUS_M = 40
RING = rigs.road(rigs.circle(RADIUS_M), 12)
STRAIGHT = rigs.road([(0, 0), (100, 0), (200, 0)], 12, closed=False)
CAR = rigs.make_car(step_s=0.05)
SMALL_CAR = rigs.make_car("f1tenth", step_s=0.05)


def on_ring(angles, turned=0.0):
    angles = np.atleast_1d(angles)
    return np.column_stack([RADIUS_M * walls.unit(angles), angles + np.pi / 2 + turned])


def pose_on(path, index=0):
    dx, dy = np.subtract(path[index + 1], path[index])
    return [*path[index], np.arctan2(dy, dx)]


def assert_rises_without_a_jump(poses, progress_m, most_per_m=1.5):
    moved_m = np.linalg.norm(np.diff(poses[..., :2], axis=0), axis=-1)
    gained_m = np.diff(progress_m, axis=0)
    assert gained_m.min() >= 0
    assert (gained_m <= most_per_m * moved_m + 1e-3).all()


def test_progress_is_the_distance_along_the_route():
    track = rigs.load_track("parkland")
    at_m = np.linspace(0, track.length_m, 24, endpoint=False) - 50
    starts, _ = rigs.poses_on_road(track, np.random.default_rng(1), 24, 0.4, 0, at_m)
    sim = rigs.simulate(track, CAR, starts, 10)
    poses, progress_m = rigs.follow(sim, CAR, track.route.points, 10, 15)
    assert set(sim.ended) == {"driving"}
    for car in range(24):
        expected_m = oracle.progress_m(track, poses[:, car, :2])
        np.testing.assert_allclose(progress_m[:, car], expected_m, atol=0.15)


@pytest.mark.parametrize("step_s", [0.05, 0.1])
def test_three_laps_at_a_steady_speed_are_timed_within_a_step(step_s):
    car = rigs.make_car(step_s=step_s)
    starts = on_ring(np.r_[0, np.random.default_rng(2).uniform(0, 7, 7)])
    sim = rigs.simulate(RING, car, starts, 15, {"rules.laps": 3})
    poses, _ = rigs.follow(sim, car, RING.route.points, 15, 60, look_m=8)
    assert set(sim.ended) == {"finished"}
    assert sim.terminated.all() and not sim.truncated.any()
    np.testing.assert_allclose(sim.progress_m, 3 * RING.length_m, rtol=1e-6)
    for which in range(len(starts)):
        angles = np.unwrap(np.arctan2(poses[:, which, 1], poses[:, which, 0]))
        times_s = np.arange(len(angles)) * step_s
        expected_s = oracle.lap_times_s(times_s, angles - angles[0], 2 * np.pi)
        np.testing.assert_allclose(sim.laps_s(which), expected_s, atol=1e-3)
        np.testing.assert_allclose(sim.laps_s(which), [RING.length_m / 15] * 3, rtol=0.03)
    paces = 3 * RING.length_m / np.array([sum(sim.laps_s(which)) for which in range(8)])
    np.testing.assert_allclose(sim.scores, paces, rtol=1e-6)


def test_the_last_64_laps_of_an_endless_run_are_kept_in_order():
    track = rigs.road(rigs.circle(1.2), 2)
    sim = rigs.simulate(track, SMALL_CAR, [1.2, 0, np.pi / 2], 2, {"decision_steps": 8})
    seen_s = []
    while len(seen_s) < 70 and sim.ended[0] == "driving":
        sim.step([0.65, 0.1 * (2 + 0.005 * len(seen_s) - sim.velocities[0, 0])])
        if sim.laps[0] > len(seen_s):
            seen_s.append(sim.laps_s()[-1])
    assert sim.laps_s() == seen_s[6:70]
    assert sum(seen_s) == pytest.approx(sim.time_s[0], abs=sim.step_s)


CORNERS = {
    "square": [(0, 0), (60, 0), (60, 60), (0, 60)],
    "triangle": [(0, 0), (90, 0), (45, 70)],
    "dart": [(0, 0), (150, 35), (0, 70)],
    "needle": [(0, 0), (220, 20), (0, 40)],
    "zigzag": [(0, 0), (40, 0), (40, 25), (65, 25), (65, 0), (110, 0), (110, 70), (0, 70)],
}


def assert_a_lap_along_a_wall_counts_once(track, side, gap_m, backwards=False):
    """From all round the lap, a very small and nimble car keeps a set gap to one wall."""
    inner, outer = sorted((shapely.Polygon(w.points) for w in track.walls), key=shapely.area)[-2:]
    hugged = inner.buffer(gap_m) if side == "inner" else outer.buffer(-gap_m)
    clockwise = not shapely.LinearRing(track.route.points).is_ccw
    hugged = shapely.orient_polygons(hugged, exterior_cw=clockwise != backwards).exterior
    path = shapely.get_coordinates(hugged.segmentize(gap_m / 2))[:-1]
    starts = [pose_on(path, at) for at in range(5, len(path) - 1, len(path) // 12)]
    speed = 4 * gap_m
    nimble = {"friction": 10, "lock_deg": 50, "steering_rate_degps": 2000, "mass_height_m": 0}
    car = rigs.make_car("f1tenth", step_s=0.1, length_m=gap_m / 3, width_m=gap_m / 6, **nimble)
    sim = rigs.simulate(track, car, starts, speed, rigs.ENDLESS if backwards else {})
    rigs.follow(sim, car, path, speed, 1.2 * hugged.length / speed, look_m=1.5 * gap_m)
    assert set(sim.ended) == {"driving"}
    assert set(sim.laps) == {0 if backwards else 1}
    if backwards:
        assert (sim.progress_m < -track.length_m).all()
    else:
        laps_s = [sim.laps_s(which)[0] for which in range(len(starts))]
        np.testing.assert_allclose(laps_s, hugged.length / speed, rtol=0.08)


def sharp_track(shape):
    return rigs.road(shapely.LinearRing(CORNERS[shape]).segmentize(2).coords[:-1], 12)


@pytest.mark.parametrize("shape", CORNERS)
@pytest.mark.parametrize("side", ["inner", "outer"])
def test_a_lap_that_hugs_a_wall_round_sharp_corners_counts_once(shape, side):
    assert_a_lap_along_a_wall_counts_once(sharp_track(shape), side, 1.5)


@pytest.mark.parametrize("shape", ["triangle", "needle"])
def test_cutting_sharp_corners_backwards_only_loses_ground(shape):
    assert_a_lap_along_a_wall_counts_once(sharp_track(shape), "inner", 1.5, backwards=True)


def test_a_lap_along_the_inner_wall_of_a_small_circuit_counts_once(data):
    track = lc.load_track(data / "f1tenth/YasMarina/YasMarina_centerline.csv")
    assert_a_lap_along_a_wall_counts_once(track, "inner", 0.6)


def test_a_gap_that_leaves_out_a_whole_hairpin_is_no_corner_to_cut(data):
    """At this width two straights touch, and the hairpin beyond them goes round an island."""
    track = lc.load_track(data / "f1tenth/Montreal/Montreal_centerline.csv")
    path = [(-24.4, 88), (-24.5, 90), (-24.9, 93.5), (-24.2, 94.3), (-23.4, 93.4), (-19, 85)]
    car = rigs.make_car("f1tenth", lock_deg=45)
    sim = rigs.simulate(track, car, pose_on(path), 2, {})
    _, progress_m = rigs.follow(sim, car, path, 2, 7, look_m=0.6, closed=False)
    assert sim.ended[0] == "wrong_way"
    assert progress_m.max() < 7


def test_following_the_way_into_a_needle_to_its_apex_loses_no_ground():
    track = sharp_track("needle")
    heading = np.arctan2(20, 220)
    aside_m = np.linspace(-5, 5, 11)
    points = 100 * walls.unit(heading) + aside_m[:, None] * walls.unit(heading + np.pi / 2)
    sim = rigs.simulate(track, SMALL_CAR, np.column_stack([points, [heading] * 11]), 10, {})
    rigs.hold(sim, [0, 0], 10)
    np.testing.assert_allclose(sim.progress_m, 100, atol=0.01)


def test_turning_back_beside_a_hairpins_divider_is_the_wrong_way():
    track = hairpins()
    poses = np.column_stack([np.linspace(40, 49, 30), np.full(30, -0.4), np.full(30, np.pi)])
    sim = rigs.simulate(track, SMALL_CAR, poses, 3, {})
    rigs.hold(sim, [0, 0], 2)
    assert set(sim.ended) == {"wrong_way"}
    assert (sim.progress_m < 0).all()


def round_a_spine(radius_m):
    return shapely.LineString([(0, 0), (50, 0)]).buffer(radius_m).segmentize(0.5).reverse()


def hairpins():
    """The inner wall folds to a point, and the two straights share a thin divider."""
    return rigs.road(shapely.get_coordinates(round_a_spine(6.1))[:-1], 12)


@pytest.mark.parametrize("offset_m", [-4.5, 0, 4.5])
def test_hairpins_as_tight_as_the_road_is_wide(offset_m):
    track, driven = hairpins(), round_a_spine(6.1 + offset_m)
    path = shapely.get_coordinates(driven)[:-1]
    sim = rigs.simulate(track, SMALL_CAR, pose_on(path, 40), 3, {"rules.laps": 1})
    poses, progress_m = rigs.follow(sim, SMALL_CAR, path, 3, 70, look_m=1)
    assert sim.ended[0] == "finished"
    assert sim.laps_s()[0] == pytest.approx(driven.length / 3, rel=0.05)
    assert_rises_without_a_jump(poses, progress_m, most_per_m=6)


@pytest.mark.parametrize("crossing", ["flat", "bridge"])
def test_a_figure_of_eight_is_lapped_whole(crossing):
    track = rigs.road(rigs.eight(), 12, crossing=crossing)
    starts, _ = rigs.poses_on_road(track, np.random.default_rng(3), 6, 0, 0, np.arange(6) * 20.0)
    sim = rigs.simulate(track, CAR, starts, 12, {"rules.laps": 1})
    poses, progress_m = rigs.follow(sim, CAR, track.route.points, 12, 60, look_m=6)
    assert set(sim.ended) == {"finished"}
    np.testing.assert_allclose(sim.time_s, track.length_m / 12, rtol=0.03)
    assert_rises_without_a_jump(poses, progress_m)


@pytest.mark.parametrize("lobe", [1, -1])
def test_turning_off_at_a_flat_crossing_earns_no_lap(lobe):
    track = rigs.road(rigs.eight(40), 8, crossing="flat")
    half = track.route.points[lobe * track.route.points[:, 0] > 1]
    half = np.roll(half, -np.linalg.norm(half - np.roll(half, 1, 0), axis=1).argmax(), axis=0)
    car = rigs.make_car("f1tenth", step_s=0.1)
    sim = rigs.simulate(track, car, pose_on(half, 60), 4)
    _, progress_m = rigs.follow(sim, car, half, 4, 1.4 * track.length_m / 4, look_m=2)
    assert sim.ended[0] == "driving"
    assert sim.laps[0] == 0
    assert progress_m.max() < 0.75 * track.length_m


def test_both_ways_through_suzukas_bridge(data):
    track = lc.load_track(data / "tum/tracks/Suzuka.csv")
    at_m = np.arange(0, track.length_m, 100.0)
    starts, _ = rigs.poses_on_road(track, np.random.default_rng(4), len(at_m), 0.3, 0, at_m)
    sim = rigs.simulate(track, CAR, starts, 10, settings={})
    poses, progress_m = rigs.follow(sim, CAR, track.route.points, 10, 22)
    assert set(sim.ended) == {"driving"}
    np.testing.assert_allclose(sim.progress_m, 220, rtol=0.03)
    assert_rises_without_a_jump(poses, progress_m)


def test_a_car_put_beside_a_divider_is_on_its_own_side_of_it():
    """The other straight's centre line is the nearer one, but lies beyond the wall."""
    route = [(0, 0), (100, 0), (200, 0), (200, 12), (100, 12), (0, 12)]
    track = rigs.hand_made([rigs.box(-6, -3, 206, 15), [(10, 9), (190, 9)]], route, 3)
    track.route.left_m[:3] = 9
    sim = rigs.simulate(track, CAR, [[100, 7.8, 0], [100, 10.2, np.pi]], 10, settings={})
    rigs.hold(sim, [0, 0], 3)
    np.testing.assert_allclose(sim.progress_m, 30, rtol=0.02)


def test_rocking_over_the_line_is_no_lap():
    sim = rigs.simulate(RING, CAR, on_ring(0.0))
    sides = []
    for pedal in [1, -1] * 10:
        while pedal * sim.progress_m[0] < 0.5:
            sim.step([0, pedal * 1.5 - sim.velocities[0, 0]])
        sides.append(np.sign(sim.poses[0, 1]))
    assert sides == [1, -1] * 10
    assert (sim.laps[0], sim.laps_s(), sim.ended[0]) == (0, [], "driving")


def test_a_lap_backwards_is_no_lap():
    sim = rigs.simulate(RING, CAR, on_ring([0.0, 2.0], np.pi), 15)
    poses, _ = rigs.follow(sim, CAR, RING.route.points[::-1], 15, 40, look_m=8)
    assert not sim.laps.any()
    expected_m = [oracle.progress_m(RING, poses[:, car, :2])[-1] for car in range(2)]
    assert max(expected_m) < -2 * RING.length_m
    np.testing.assert_allclose(sim.progress_m, expected_m, atol=0.1)


def test_the_wrong_way_ends_a_run_after_the_lengths_allowed():
    sim = rigs.simulate(STRAIGHT, CAR, [100, 0, np.pi], 10, {"rules.wrong_way_lengths": 2})
    rigs.hold(sim, [0, 0], 3)
    assert sim.ended[0] == "wrong_way"
    assert -2 * 4.7 - 0.5 < sim.progress_m[0] < -2 * 4.7


def test_never_touching_the_pedal_stalls():
    sim = rigs.simulate(RING, CAR, on_ring(1.0), settings={"rules.stall_s": 2.5})
    rigs.hold(sim, [1, 0], 4)
    assert (sim.ended[0], sim.time_s[0], sim.terminated[0]) == ("stalled", 2.5, True)


def test_driving_in_circles_ends_soon():
    sim = rigs.simulate(RING, SMALL_CAR, on_ring([0.0, 1.0, 2.0]), 1, settings={})
    rigs.hold(sim, [1, 0.01], 8)
    assert set(sim.ended) <= {"stalled", "wrong_way"}


@pytest.mark.parametrize("name", ["hillclimb", None])
def test_reversing_off_the_start_of_an_open_road_ends_the_run(name):
    track = rigs.load_track(name) if name else STRAIGHT
    sim = lc.Simulation(track, car=rigs.car_table())
    rigs.hold(sim, [0, -1], 5)
    assert sim.terminated[0]
    assert sim.ended[0] != "finished"
    assert sim.progress_m[0] <= 0


def test_an_open_road_finishes_at_its_end_from_wherever_a_car_starts():
    car = rigs.make_car(step_s=0.1, drag_kgpm=0)
    starts_m = np.array([5, 61.3, 150, 199])
    sim = rigs.simulate(STRAIGHT, car, np.outer(starts_m, [1, 0, 0]), 33, {"rules.laps": 3})
    rigs.hold(sim, [0, 0], 7)
    assert set(sim.ended) == {"finished"}
    np.testing.assert_allclose(sim.progress_m, 200 - starts_m, atol=1e-3)
    np.testing.assert_allclose([*map(sim.laps_s, range(4))], (200 - starts_m[:, None]) / 33, 1e-4)


def test_endings_and_their_scores():
    weights = {"pace": 1, "distance": 0.1, "laps": 100, "crash": -7, "crash_speed": -0.5}
    poses = [[180, 0, 0], [50, 0, np.pi / 2], [50, 0, 0]]
    settings = {"rules.time_limit_s": 3, "rules.score": weights}
    sim = rigs.simulate(STRAIGHT, rigs.make_car(drag_kgpm=0), poses, 10, settings)
    last = rigs.hold(sim, [0, 0], 3)[-1]
    assert list(sim.ended) == ["finished", "crashed", "timeout"]
    assert list(sim.terminated) == [True, True, False]
    assert list(sim.truncated) == [False, False, True]
    assert sim.time_s[2] == pytest.approx(3)
    np.testing.assert_allclose(sim.scores, [10 + 2 + 100, -7 - 5, 10 + 3], atol=0.01)
    assert (rigs.hold(sim, [1, 1], 1) == last).all()


@pytest.mark.parametrize("name", ["parkland", "flyover", "hangar", "hillclimb"])
@pytest.mark.parametrize("start", ["standing", "moving"])
def test_spread_starts_cover_the_track_and_can_be_driven_from(name, start):
    track = rigs.load_track(name)
    car = rigs.make_car("f1tenth" if name == "hangar" else "gt")
    sim = lc.Simulation(track, 200, car=car.model_dump(), start=start, threads=1)
    line = shapely.LineString(track.route.path)
    along = np.sort(line.project(shapely.points(sim.poses[:, :2]), normalized=True))
    assert np.diff(along).max() < 0.03
    assert np.ptp(along) > 0.85
    assert ((sim.velocities[:, 0] > 0) == (start == "moving")).all()
    rigs.hold(sim, [0, 0.2], 0.1)
    assert set(sim.ended) == {"driving"}
    assert (sim.progress_m > 0).all()
