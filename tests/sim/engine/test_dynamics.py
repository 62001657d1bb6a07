"""The bicycle model against its equations, CommonRoad's model and closed forms."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from vehiclemodels.vehicle_dynamics_st import vehicle_dynamics_st

from lapcraft.model.cars.bicycle import Bicycle
from tests.oracle import bicycle as oracle
from tests.oracle.walls import turn_between
from tests.sim.engine import rigs

both_presets = pytest.mark.parametrize("preset", rigs.PRESETS)
short_and_long_steps = pytest.mark.parametrize("step_s", [0.02, 0.1])
FRONT_DRIVEN, REAR_DRIVEN = {"rear_drive": 0}, {"front_drive": 0}
OF_A_GAME = {"slip_speed_mps": 40, "drive_fade_per_mps": 0.1, "rolling_mps2": 1.5}


def on_a_field(car, speeds_mps, **options):
    poses = np.zeros((np.size(speeds_mps), 3))
    return rigs.simulate(rigs.field(), car, poses, speeds_mps, **options)


def wild_controls(random, cars, steps):
    """Each car holds its controls for a time of its own, and often at their ends."""
    choices = random.uniform(-2, 2, (steps, cars, 2)).clip(-1, 1)
    periods = np.geomspace(1, steps, cars).astype(int)
    return choices[np.arange(steps)[:, None] // periods, np.arange(cars)]


def ground_velocity(states):
    return (states[..., 3] + 1j * states[..., 4]) * np.exp(1j * states[..., 2])


def energy_per_kg(states, inertia_per_kg):
    return (np.abs(ground_velocity(states)) ** 2 + inertia_per_kg * states[..., 5] ** 2) / 2


@both_presets
@pytest.mark.parametrize("axles", [{}, FRONT_DRIVEN, REAR_DRIVEN, OF_A_GAME])
def test_one_step_agrees_with_the_equations(preset, axles):
    car, random, cars = rigs.make_car(preset, **axles), np.random.default_rng(1), 64
    speeds = random.uniform(0.3, 0.7, cars) * car.top_speed_mps
    controls = random.uniform(-1, 1, (cars, 2)) * [0.4, 0.6]
    states = rigs.hold(on_a_field(car, speeds), controls, 0.5)
    wheel = oracle.wheel_after(car, 0.0, controls[:, 0], 0.5 - car.step_s)
    expected = oracle.advance(car, states[-2].T, wheel, controls, car.step_s)[0].T
    error = np.abs(states[-1] - expected)
    error[:, 2] = np.abs(turn_between(states[-1], expected))
    # In a spin the forces swing round within one step; the next test covers those.
    error = error[np.abs(states[-2, :, 5]) * car.step_s < 0.05]
    assert len(error) > cars / 2
    # In units of the most that the tyres could change each in one step.
    most_mps = car.cornering_mps2 * car.step_s
    most_radps = most_mps * car.mass_kg * car.front_axle_m / car.inertia_kgm2
    most = np.array([most_mps, most_mps, most_radps])
    assert (error / np.r_[most * car.step_s, most]).max() < 0.03


@both_presets
@pytest.mark.parametrize("direction", [1, -1])
def test_small_steps_converge_on_the_equations(preset, direction):
    car, random = rigs.make_car(preset, reverse_speed_mps=100), np.random.default_rng(2)
    speeds = direction * random.uniform(0.4, 0.7, 32) * car.top_speed_mps
    controls = random.uniform(-1, 1, (4, 32, 2)) * [0.5, 0.6]
    state, wheel = np.outer([0, 0, 0, 1, 0, 0], speeds), np.zeros(32)
    for held in controls:
        state, wheel = oracle.advance(car, state, wheel, held, 0.1, part_s=0.002)

    def error(step_s):
        stepped = car.model_copy(update={"step_s": step_s})
        states = rigs.record(on_a_field(stepped, speeds), controls.repeat(round(0.1 / step_s), 0))
        return np.abs(states[-1] - state.T).max(axis=0) / np.ptp(state, axis=1)

    assert error(0.001).max() < min(0.02, 0.2 * error(0.01).max())


def commonroad_yaw_rates(car, times_s, wheel_rad, speeds_mps, acceleration_mps2):
    """Its single-track model. Speed is an input there: its tyres take none away in a bend."""
    free = SimpleNamespace(min=-9, max=9, v_min=-999, v_max=999, v_switch=999, a_max=99)
    figures = SimpleNamespace(
        tire=SimpleNamespace(p_dy1=car.friction, p_ky1=-car.front_stiffness_per_rad * car.friction),
        a=car.front_axle_m,
        b=car.rear_axle_m,
        h_s=car.mass_height_m,
        m=car.mass_kg,
        I_z=car.inertia_kgm2,
        steering=free,
        longitudinal=free,
    )

    def rates(time_s, state):
        wheel, speed = (np.interp(time_s, times_s, given) for given in (wheel_rad, speeds_mps))
        state = [*state[:2], wheel, speed, *state[4:]]
        return vehicle_dynamics_st(state, [0, acceleration_mps2], figures)

    start = [0, 0, 0, speeds_mps[0], 0, 0, 0]
    return solve_ivp(rates, times_s[[0, -1]], start, t_eval=times_s, max_step=0.02, rtol=1e-6).y[5]


def yaw_rate_error(preset, share_of_top_speed, manoeuvre):
    """The worst difference from CommonRoad, as a share of the greatest yaw rate."""
    stiffness = rigs.make_car(preset).front_stiffness_per_rad
    car = rigs.make_car(preset, rear_stiffness_per_rad=stiffness, drag_kgpm=0)
    speed = share_of_top_speed * car.top_speed_mps
    times = np.arange(151) * car.step_s
    shape = np.sin(2 * np.pi * times) if manoeuvre == "slalom" else np.minimum(times / 0.2, 1)
    acceleration = 0.02 * speed if manoeuvre == "speeding up" else 0.0
    wheelbase_m = car.front_axle_m + car.rear_axle_m
    # Just under a fifth of the grip, and within the small angles that CommonRoad assumes.
    wheel = shape * min(
        0.19 * car.cornering_mps2 * wheelbase_m / (speed + 3 * acceleration) ** 2, 0.2
    )
    pedal = np.full_like(wheel, acceleration / car.drive_mps2)
    controls = np.column_stack([wheel / np.radians(car.lock_deg), pedal])
    ours = rigs.record(on_a_field(car, speed), controls[1:])[:, 0]
    theirs = commonroad_yaw_rates(car, times, wheel, np.abs(ground_velocity(ours)), acceleration)
    return np.abs(ours[:, 5] - theirs).max() / np.abs(theirs).max()


@both_presets
@pytest.mark.parametrize("share_of_top_speed", [0.06, 0.15, 0.4, 0.9])
@pytest.mark.parametrize("manoeuvre", ["steady", "slalom", "speeding up"])
def test_yaw_rate_is_within_3_percent_of_commonroad(preset, share_of_top_speed, manoeuvre):
    assert yaw_rate_error(preset, share_of_top_speed, manoeuvre) < 0.03


@both_presets
def test_steady_understeer_follows_the_two_stiffnesses(preset):
    car = rigs.make_car(preset, drag_kgpm=0)
    speeds = np.array([0.2, 0.4, 0.6]) * car.top_speed_mps
    gradient = (
        1 / car.front_stiffness_per_rad - 1 / car.rear_stiffness_per_rad
    ) / car.cornering_mps2
    gains = speeds / (car.front_axle_m + car.rear_axle_m + gradient * speeds**2)
    yaw_rates = 0.05 * car.cornering_mps2 / speeds
    controls = np.column_stack([yaw_rates / gains / np.radians(car.lock_deg), np.zeros(3)])
    states = rigs.hold(on_a_field(car, speeds), controls, 3)
    np.testing.assert_allclose(states[-1, :, 5], yaw_rates, rtol=0.005)


@both_presets
@short_and_long_steps
@pytest.mark.parametrize("changes", [{}, REAR_DRIVEN, {"friction": 0.3}, {"drive_mps2": 200}])
def test_no_input_gets_more_than_the_grip_or_the_top_speed(preset, step_s, changes):
    car = rigs.make_car(preset, step_s=step_s, drag_kgpm=0, **changes)
    random, cars = np.random.default_rng(3), 256
    sim = on_a_field(car, random.uniform(-0.1, 1, cars) * car.top_speed_mps)
    states = rigs.record(sim, wild_controls(random, cars, 300))
    velocities = ground_velocity(states)
    used = np.abs(np.diff(velocities, axis=0)) / step_s / car.cornering_mps2
    assert 0.95 < used.max() < 1.001
    moment = np.abs(np.diff(states[..., 5], axis=0)) / step_s * car.inertia_kgm2
    assert moment.max() < car.mass_kg * car.cornering_mps2 * max(car.front_axle_m, car.rear_axle_m)
    assert np.abs(velocities).max() < 1.005 * car.top_speed_mps
    moved = np.diff(states[..., 0] + 1j * states[..., 1], axis=0)
    np.testing.assert_allclose(moved, (velocities[1:] + velocities[:-1]) * step_s / 2, atol=1e-3)


@both_presets
@short_and_long_steps
def test_steering_alone_adds_no_energy(preset, step_s):
    car, random = rigs.make_car(preset, step_s=step_s, drag_kgpm=0), np.random.default_rng(4)
    speeds = np.geomspace(0.01, car.top_speed_mps, 256) * random.choice([-1, 1], 256)
    controls = wild_controls(random, 256, 200)[:, random.permutation(256)] * [1, 0]
    states = rigs.record(on_a_field(car, speeds), controls)
    energy = energy_per_kg(states, car.inertia_kgm2 / car.mass_kg)
    assert (energy / np.minimum.accumulate(energy)).max() < 1.01


def test_full_pedal_against_drag():
    car = rigs.make_car("gt", top_speed_mps=200)
    states = rigs.hold(on_a_field(car, 0.0), [0, 1], 30)[:, 0]
    terminal = np.sqrt(5.3 * 1200 / 0.75)
    scaled = np.arange(len(states)) * car.step_s * 5.3 / terminal
    np.testing.assert_allclose(states[:, 3], terminal * np.tanh(scaled), rtol=1e-3)
    np.testing.assert_allclose(states[:, 0], 1200 / 0.75 * np.log(np.cosh(scaled)), rtol=1e-3)
    assert not states[:, [1, 2, 4, 5]].any()


def test_coasting_against_drag():
    states = rigs.hold(on_a_field(rigs.make_car("gt"), [70, -10]), [0, 0], 10)
    expected = np.array([70, -10]) / (1 + 0.75 / 1200 * np.array([70, 10]) * 10)
    np.testing.assert_allclose(states[-1, :, 3], expected, rtol=1e-3)


@both_presets
def test_top_speed_and_reverse_speed_are_reached_and_held(preset):
    car = rigs.make_car(preset)
    speeds = rigs.hold(on_a_field(car, [0, 0]), [[0, 1], [0, -1]], 20)[..., 3]
    shares = speeds / [car.top_speed_mps, -car.reverse_speed_mps]
    assert shares.max() < 1 + 1e-5
    np.testing.assert_allclose(shares[-20:], 1, rtol=1e-5)


@pytest.mark.parametrize(("friction", "slowing_mps2"), [(2, 12), (0.5, 0.5 * 9.81)])
def test_braking_distance_is_set_by_the_brakes_or_the_grip(friction, slowing_mps2):
    states = rigs.hold(on_a_field(rigs.make_car("gt", friction=friction), 60), [0, -1], 13)
    expected_m = 1200 / (2 * 0.75) * np.log(1 + 0.75 * 60**2 / (1200 * slowing_mps2))
    assert states[:, 0, 0].max() == pytest.approx(expected_m, rel=1e-3)


@pytest.mark.parametrize(("axles", "shift"), [(REAR_DRIVEN, -1), (FRONT_DRIVEN, 1)])
def test_one_driven_axle_pulls_with_its_own_share_of_the_weight(axles, shift):
    car = rigs.make_car("gt", front_axle_m=1.1, rear_axle_m=1.7, drive_mps2=50, **axles)
    speeds = rigs.hold(on_a_field(car, 0.0), [0, 1], 0.3)[:, 0, 3]
    lever_m = car.rear_axle_m if car.front_drive else car.front_axle_m
    expected = car.cornering_mps2 * lever_m / (2.8 + shift * car.friction * car.mass_height_m)
    assert (speeds[-1] - speeds[-2]) / car.step_s == pytest.approx(expected, rel=2e-3)


def test_power_in_a_bend_on_low_grip_drifts_a_rear_driven_car_only():
    def slip_deg(**changes):
        states = rigs.hold(on_a_field(rigs.make_car("gt", **changes), 12), [0.15, 0.6], 3)
        return np.degrees(np.abs(np.arctan2(states[..., 4], states[..., 3]))).max()

    assert slip_deg(friction=0.4, **REAR_DRIVEN) > 20
    assert slip_deg(friction=0.4, **FRONT_DRIVEN) < 5
    assert slip_deg(**REAR_DRIVEN) < 5


@both_presets
@short_and_long_steps
def test_a_car_at_rest_stays_there_however_it_steers(preset, step_s):
    sim = on_a_field(rigs.make_car(preset, step_s=step_s), np.zeros(16))
    assert not rigs.record(sim, wild_controls(np.random.default_rng(5), 16, 100) * [1, 0]).any()


@both_presets
@short_and_long_steps
def test_at_walking_pace_a_car_goes_where_its_wheels_point(preset, step_s):
    car = rigs.make_car(preset, step_s=step_s)
    speeds = np.array([0.05, 0.2, 0.5, -0.05, -0.2, -0.5])
    states = rigs.hold(on_a_field(car, speeds), [1, 0], 2)[-5:]
    bend = np.tan(np.radians(car.lock_deg)) / (car.front_axle_m + car.rear_axle_m)
    np.testing.assert_allclose(states[..., 5] / states[..., 3], bend, rtol=0.02)
    assert (states[-1, :, 3] / speeds > 0.8).all()


@both_presets
@short_and_long_steps
def test_a_twitch_of_the_wheel_dies_away_at_any_speed(preset, step_s):
    car = rigs.make_car(preset, step_s=step_s)
    sim = on_a_field(car, np.geomspace(0.05, car.top_speed_mps, 48))
    twitch = np.abs(rigs.hold(sim, [0.02, 0], 0.2)[..., 5]).max(axis=0)
    assert (np.abs(rigs.hold(sim, [0, 0], 4)[-3:, :, 5]) < 0.01 * twitch).all()


@both_presets
@short_and_long_steps
def test_reversing_flat_out_and_then_full_lock_stays_physical(preset, step_s):
    car = rigs.make_car(preset, step_s=step_s)
    sim = on_a_field(car, np.zeros(3))
    rigs.hold(sim, [0, -1], 4)
    states = rigs.hold(sim, [[1, -1], [-1, -1], [1, 0]], 15)
    assert np.abs(ground_velocity(states)).max() < 1.05 * car.reverse_speed_mps
    energy = energy_per_kg(states, car.inertia_kgm2 / car.mass_kg)
    assert (energy < 1.5 * energy[0]).all()
    assert states[5, 0, 5] < 0 < states[5, 1, 5]


@pytest.mark.parametrize("step_s", [0.001, 0.02, 0.1])
def test_the_extremes_that_a_car_file_allows_stay_finite_and_within_grip(step_s):
    random, cars = np.random.default_rng(6), 2048
    figures = rigs.extreme_figures(Bicycle, random, cars)
    sim = on_a_field(
        rigs.make_car(step_s=step_s),
        random.random(cars) * figures["top_speed_mps"],
        parameters={f"car.{name}": values for name, values in figures.items()},
    )
    states = rigs.record(sim, wild_controls(random, cars, 150))
    assert np.isfinite(states).all()
    assert np.isfinite(sim.progress_m).all()
    speeds = np.abs(ground_velocity(states))
    gained = np.diff(speeds, axis=0) - 1e-5 * speeds[1:]
    assert (
        gained < 1.001 * figures["friction"] * figures["traction"] * oracle.GRAVITY * step_s
    ).all()
    assert np.abs(states[..., 2]).max() < 3.1416


def test_a_car_with_its_own_figures_drives_like_one_built_with_them():
    halves = {"front_drive": 0.5, "rear_drive": 0.5, "drive_grip": 0.5, "wheel_stop_deg": 20}
    random, base = np.random.default_rng(7), rigs.make_car("gt", **halves)
    figures = {
        name: getattr(base, name) * random.uniform(0.6, 1.4, 19)
        for name in rigs.figure_names(Bicycle)
    }
    controls = wild_controls(random, 19, 100)
    parameters = {f"car.{name}": values for name, values in figures.items()}
    together = rigs.record(on_a_field(base, np.full(19, 9), parameters=parameters), controls)
    for which in (0, 7, 18):
        own = rigs.make_car("gt", **{name: values[which] for name, values in figures.items()})
        alone = rigs.record(on_a_field(own, 9), controls[:, which])
        np.testing.assert_array_equal(together[:, which], alone[:, 0])
