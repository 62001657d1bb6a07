"""Frames, checked against where the simulation says that things are."""

import copy

import gymnasium
import numpy as np
import pytest
import shapely

import lapcraft as lc

RACE = "Lapcraft/Race-v0"
ORANGE, BLUE, VIOLET = (255, 171, 31), (92, 188, 246), (217, 140, 255)
ROAD, GRASS = (85, 92, 104), (195, 223, 171)
PIXELS_PER_M = 5


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """A straight far from the origin, 20 m wide, so that the view of a car is 80 m across."""
    path = tmp_path_factory.mktemp("tracks") / "straight.csv"
    rows = "".join(f"{500_000 + x},4000000,10,10\n" for x in range(0, 301, 5))
    path.write_text("x_m,y_m,w_tr_right_m,w_tr_left_m\n" + rows)
    return {"track": lc.load_track(path), "car": "gt", "render_mode": "rgb_array"}


def pose(options, along_m, left_m, heading_rad=0.0):
    return [*options["track"].route.points[0] + (along_m, left_m), heading_rad]


def patch(frame, colour):
    """The middle and size of what has a colour: metres right of and above the frame's centre."""
    rows, columns = np.nonzero((frame == colour).all(axis=2))
    points = np.column_stack([columns - 199.5, 199.5 - rows]) / PIXELS_PER_M
    return (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)


def test_the_car_is_in_the_middle_to_scale_with_north_up(options):
    env = gymnasium.make(RACE, **options)
    env.reset(options={"pose": pose(options, 100, 5, np.pi / 2)})
    frame, car = env.render(), env.unwrapped.simulation.car
    assert (frame.shape, frame.dtype) == ((400, 400, 3), np.uint8)
    middle, size = patch(frame, ORANGE)
    assert middle == pytest.approx([0, 0], abs=0.2)
    assert size == pytest.approx([car.width_m, car.length_m], abs=0.7)
    middle, size = patch(frame, ROAD)
    assert (middle[1], size[1]) == pytest.approx((-5, 20), abs=0.8)
    assert tuple(frame[0, 0]) == GRASS
    assert (copy.deepcopy(env).render() == frame).all()


def test_a_moving_obstacle_is_drawn_where_the_rays_find_it(options):
    car = {"preset": "gt", "rays": [{"angles_deg": [0], "range_m": 50}]}
    env = gymnasium.make(RACE, **options | {"car": car}, observations="readings", decision_steps=25)
    x_m, y_m, _ = pose(options, 110, 0)
    moving = {"x_m": x_m, "y_m": y_m, "length_m": 4, "travel_m": [20, 0], "speed_mps": 12}
    env.unwrapped.simulation.obstacles = [moving]
    env.reset(options={"pose": pose(options, 100, 0)})
    for _ in range(6):
        ahead_m = env.step(np.zeros(2, np.float32))[0][0]
        assert patch(env.render(), VIOLET)[0] == pytest.approx([ahead_m + 2, 0], abs=0.2)


def test_a_race_shows_every_car_and_a_batch_each_alone(options):
    poses = {"pose": [pose(options, 100, 0), pose(options, 120, 4)]}
    race, batch = lc.parallel_env(2, **options), lc.make_vec(2, **options)
    race.reset(options=poses)
    assert patch(race.render(), BLUE)[0] == pytest.approx([20, 4], abs=0.2)
    batch.reset(options=poses)
    single = gymnasium.make(RACE, **options)
    for each, frame in zip(poses["pose"], batch.render(), strict=True):
        single.reset(options={"pose": each})
        assert (single.render() == frame).all()


def test_the_view_of_the_track_stays_put_and_keeps_no_trail(options):
    env = gymnasium.make(RACE, **options, render_view="track")
    across = []
    for along_m in (50, 250):
        env.reset(options={"pose": pose(options, along_m, 0)})
        middle, size = patch(env.render(), ORANGE)
        across.append(middle[0])
        assert size[0] < 3
    assert across[0] == pytest.approx(-across[1], abs=0.4)
    assert across[1] > 20


@pytest.mark.parametrize(
    "bad", [{"render_view": "cockpit"}, {"render_size": 0}, {"render_size": 2048, "num_envs": 100}]
)
def test_bad_options_are_refused(options, bad):
    with pytest.raises(lc.InputError, match=next(iter(bad))):
        lc.make_vec(**options, **bad)


@pytest.mark.parametrize("name", ["town", "arena-5"])
def test_the_whole_floor_between_the_walls_is_road_and_nothing_else(name):
    track = lc.load_track(name)
    env = gymnasium.make(RACE, track=track, render_mode="rgb_array", render_view="track")
    env.reset(seed=1)
    frame = env.render()
    outer, *holes = sorted((shapely.Polygon(w.points) for w in track.walls), key=lambda p: -p.area)
    floor = outer.difference(shapely.union_all(holes))
    low, high = np.reshape(floor.bounds, (2, 2))
    offsets = (np.arange(400) - 199.5) / 400 * 1.06 * (high - low).max()
    x_m, y_m = np.meshgrid(*((low + high)[:, None] / 2 + [offsets, -offsets]))
    inside = shapely.contains_xy(floor, x_m, y_m)
    assert (frame == ROAD).all(axis=2)[inside].mean() > 0.93
    assert (frame == GRASS).all(axis=2)[~inside].mean() > 0.95
