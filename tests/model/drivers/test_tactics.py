"""How `ace` races: among its own kind, and round cars and obstacles that take no notice of it."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.model.drivers import plan_table
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.sim.race import Race
from tests.sim.engine import rigs

WIDE, NARROW = (rigs.road([(0, 0), (1500, 0), (3000, 0)], m, closed=False) for m in (12, 3.6))
PARKLAND = lc.load_track("parkland")
FIELDS = "x_m", "y_m", "heading_rad", "speed_mps", "contacts", "car_contacts", "leg", "progress_m"


@cache
def ace_on(track):
    car = rigs.make_car(rays=[])
    driver = lc.Driver(car=car, driver=Ace(margin=0.4).prepared_for([track], car), decision_steps=2)
    return with_settings(endless_entrant(driver, solid=True), {"rules.stall_s": 0})


def dialled(track, **dials):
    return ace_on(track).model_copy(update=dials)


def raced(track, drivers, starts, seconds, script=None, **options):
    """Each field as (samples, cars), five times a second. `script` may take over car 0."""
    options = {"solid": True, "clear_queues": False} | options
    race, rows = Race.of_drivers(drivers, track, starts=starts, **options).start(), []
    for sample in range(round(5 * seconds)):
        if script and (controls := script(sample / 5, race.car(0))):
            race.car(0).set(steering=controls[0], pedal=controls[1], hold_steps=11)
        race.step(10)
        rows.append([race.field(name) for name in FIELDS])
    return dict(zip(FIELDS, np.swapaxes(rows, 0, 1), strict=True))


def parked(_, car):
    return 0, float(np.clip(-car.get("speed_mps"), -1, 1))


def reversals(places_m, least_m=0.5):
    """How often a car changed the way that it was moving across the road."""
    count, way, extreme = 0, 0, places_m[0]
    for place in places_m:
        if (place - extreme) * way > 0:
            extreme = place
        elif abs(place - extreme) > least_m:
            count, way, extreme = count + abs(way), np.sign(place - extreme), place
    return count


@pytest.mark.parametrize("car", ["gt", "arcade"])
def test_a_field_with_the_slowest_on_pole_ends_in_order_of_pace(car):
    paces = {f"{at + 1}.pace": pace for at, pace in enumerate([0.7, 0.76, 0.82, 0.88, 0.94, 1])}
    results = lc.race(["ace"] * 6, track=PARKLAND, car=car, laps=3, settings=paces)
    places = [each.place for each in results]
    assert sum(slower < quicker for slower, quicker in combinations(places, 2)) <= 1
    assert sum(each.contacts for each in results) <= 2


def test_it_laps_as_it_would_alone_when_nobody_is_near():
    far = [*PARKLAND.route.points_at(np.array([1500.0, 1501.0]))]
    starts = [PARKLAND.starts[0], (*far[0], np.arctan2(*(far[1] - far[0])[::-1]))]
    drivers = [ace_on(PARKLAND)] * 2
    alone, together = (raced(PARKLAND, drivers, starts, 80, solid=each) for each in (False, True))
    assert together["progress_m"][-1] == pytest.approx(alone["progress_m"][-1], rel=1e-4)


def test_a_pass_is_one_move_out_and_one_back():
    drivers = [dialled(WIDE, pace=0.5), dialled(WIDE)]
    seen = raced(WIDE, drivers, [(120, 0, 0), (20, 0, 0)], 40)
    assert seen["x_m"][-1, 1] > seen["x_m"][-1, 0] + 100
    assert not seen["contacts"].any()
    assert [reversals(each) <= 1 for each in seen["y_m"].T] == [True, True]


@pytest.mark.parametrize(
    ("ahead_m", "left_m", "heading"),
    [(900, 0, 0), (900, 1.5, 0), (900, -3, 0.5), (900, 0.5, 1.57), (900, 0, 3.14), (26, 0, 0)],
)
def test_it_goes_round_a_stopped_or_spun_car(ahead_m, left_m, heading):
    starts = [(ahead_m, left_m, heading), (20, 0, 0)]
    seen = raced(WIDE, [ace_on(WIDE)] * 2, starts, 50, parked)
    assert seen["x_m"][-1, 1] > ahead_m + 200
    assert not seen["contacts"].any()


@pytest.mark.parametrize("ahead_m", [28, 60, 900])
@pytest.mark.parametrize("heading", [0.8, 1.57])
def test_it_creeps_round_a_car_that_is_across_the_middle_of_the_road(ahead_m, heading):
    """That leaves 3.6 m on each side, which no edge line reaches."""
    seen = raced(WIDE, [ace_on(WIDE)] * 2, [(ahead_m, 0, heading), (20, 0, 0)], 50, parked)
    assert seen["x_m"][-1, 1] > ahead_m + 200
    assert not seen["contacts"].any()


@pytest.mark.parametrize(("ahead_m", "left_m"), [(14, 2.5), (40, 4)])
def test_from_rest_on_a_stopped_cars_shut_side_it_crosses_to_the_open_one(ahead_m, left_m):
    starts = [(100 + ahead_m, 2, 1.2), (100, left_m + 0.5, 0)]
    seen = raced(WIDE, [ace_on(WIDE)] * 2, starts, 45, parked)
    assert seen["x_m"][-1, 1] > 400
    assert not seen["contacts"].any()


def test_where_only_one_car_fits_they_queue_and_then_go_on():
    def waits(time_s, car):
        return parked(time_s, car) if time_s < 45 else (0, 1)

    starts = [(500, 0, 0), (60, 0, 0), (40, 0, 0), (20, 0, 0)]
    seen = raced(NARROW, [ace_on(NARROW)] * 4, starts, 60, waits)
    assert np.abs(seen["speed_mps"][5 * 40 : 5 * 45]).max() < 0.2
    assert seen["x_m"][5 * 44, -1] > 420
    assert seen["speed_mps"][-1].min() > 30
    assert not seen["contacts"].any() and not seen["leg"].any()


@pytest.mark.parametrize("aggression", [0, 1])
def test_it_stops_behind_a_car_that_brakes_fully(aggression):
    def brakes(time_s, car):
        return parked(time_s, car) if time_s > 25 else (0, 0.5)

    drivers = [ace_on(NARROW), dialled(NARROW, aggression=aggression)]
    seen = raced(NARROW, drivers, [(40, 0, 0), (20, 0, 0)], 35, brakes)
    assert seen["speed_mps"][5 * 24].min() > 35 and -np.diff(seen["x_m"][5 * 24]) < 40
    assert not seen["contacts"].any()


def test_a_spun_car_lets_another_by_before_it_turns_round():
    drivers = [dialled(WIDE)] * 2
    starts = [(400, 4, 3.0), (20, 0, 0)]
    seen = raced(WIDE, drivers, starts, 50, lambda t, car: t < 10.5 and parked(t, car))
    passed = np.argmax(seen["x_m"][:, 1] > 400)
    assert seen["leg"][passed - 15 : passed, 0].all()
    assert np.abs(seen["speed_mps"][passed - 15 : passed, 0]).max() < 0.5
    assert seen["x_m"][-1, 0] > 700 and not seen["car_contacts"].any()


@pytest.mark.parametrize("phase", [0, 0.2, 0.4, 0.6, 0.8])
def test_it_avoids_an_obstacle_that_crosses_the_road(phase):
    box = Obstacle(x_m=500, y_m=-5, length_m=2, travel_m=(0, 10), speed_mps=2, phase=phase)
    track = replace(WIDE, obstacles=(box,))
    seen = raced(track, [ace_on(WIDE)], [(20, 0, 0)], 45, solid=False)
    assert seen["x_m"][-1, 0] > 600 and not seen["contacts"].any()


def test_it_defends_with_one_move_to_the_inside():
    bend = [(900 + 40 * np.sin(a), 40 - 40 * np.cos(a)) for a in np.linspace(0, np.pi, 24)]
    track = rigs.road([(0, 0), (450, 0), *bend, (450, 80), (0, 80)], 12, closed=False)

    def leader_y_m(aggression):
        drivers = [dialled(track, pace=0.8, aggression=aggression), dialled(track)]
        for gap_m in range(60, 200, 10):  # One from which it is caught near the bend.
            seen = raced(track, drivers, [(20 + gap_m, 0, 0), (20, 0, 0)], 22)
            x_m = seen["x_m"][np.argmax(seen["x_m"][:, 0] > 860)]
            if x_m[1] < x_m[0] - 8:
                assert not seen["contacts"].any()
                before = seen["x_m"][:, 0].argmax()
                path = seen["x_m"][:before, 0], seen["y_m"][:before, 0]
                return np.interp(np.arange(500, 860, 10), *path)
        raise AssertionError("it was always passed on the straight")

    meek, firm = leader_y_m(0), leader_y_m(1)
    assert (firm - meek).max() > 1
    assert reversals(firm - meek) <= 1


@pytest.mark.parametrize(
    ("name", "margin"), [("parkland", 0.15), ("flyover", 0.15), ("random:3", 0.15), ("oval", 0.7)]
)
def test_the_edge_lines_are_near_the_walls_and_clear_of_them(name, margin):
    track = lc.load_track(name)
    ace = with_settings(ace_on(track), {"driver.margin": margin})
    table = ace.driver.table(ace.car, track, (0, 0))
    stations = plan_table.stations_of(table)
    edges = table[plan_table.STATIONS + int(table[plan_table.EDGES]) :].reshape(-1, 8)
    leftward = stations[:, [plan_table.ALONG_Y, plan_table.ALONG_X]] * (-1, 1)
    walls = [wall for wall in track.walls if wall.level in (None, 0)]
    low = track.route.levels_at(np.array(ace.driver.plans[0].route_m)) == 0
    for side, column in ((1, plan_table.LEFT_EDGE), (-1, plan_table.RIGHT_EDGE)):
        points = stations[:, :2] + side * edges[: len(stations), [column]] * leftward
        shapes = shapely.points(points[low]), shapely.MultiLineString([w.points for w in walls])
        gaps_m = shapely.distance(*shapes) - ace.car.width_m / 2
        assert gaps_m.min() > 0.9 * margin * ace.car.width_m
        assert np.median(gaps_m) < gaps_m.min() + ace.car.width_m


def test_a_race_does_not_depend_on_the_others_that_run_beside_it():
    noisy = with_settings(ace_on(PARKLAND), {"car.position_noise_m": 0.02, "mistakes": 0.5})
    drivers = [noisy.model_copy(update={"pace": pace}) for pace in (0.8, 0.9, 1)]
    among = raced(PARKLAND, drivers, None, 40, seeds=range(50), threads=2)
    alone = raced(PARKLAND, drivers, None, 40, seeds=[37])
    assert np.array_equal(among["x_m"][:, 3 * 37 : 3 * 38], alone["x_m"])


def lap_s(seed=1, **dials):
    (result,) = lc.race("ace", track=PARKLAND, laps=3, seed=seed, settings=dials)
    assert result.ended == "finished" and result.contacts <= 1
    return result.time_s


def test_mistakes_cost_time_and_follow_the_seed():
    times_s = [lap_s(mistakes=each) for each in (0, 0.3, 0.6, 1)]
    assert np.diff(times_s).min() > 1
    assert lap_s(mistakes=0.3) == times_s[1] != lap_s(2, mistakes=0.3)


def test_the_difficulties_are_in_order_and_a_dial_may_follow_one():
    easy, medium, hard = (lap_s(difficulty=each) for each in ("easy", "Medium", "hard"))
    assert easy > 1.1 * medium > 1.2 * hard
    assert lap_s(difficulty="easy", pace=1, mistakes=0) == hard
    with pytest.raises(lc.InputError, match='Did you mean "easy"'):
        lap_s(difficulty="eazy")


def test_only_an_ace_has_the_dials():
    with pytest.raises(lc.InputError, match="only an ace has aggression"):
        with_settings(lc.load_driver("steady"), {"aggression": 1})


def test_aggression_closes_the_gap():
    def gap_m(aggression):
        drivers = [dialled(NARROW, pace=0.6), dialled(NARROW, aggression=aggression)]
        return -np.diff(raced(NARROW, drivers, [(40, 0, 0), (20, 0, 0)], 40)["x_m"][-1])[0]

    assert np.diff([gap_m(each) for each in (0, 0.5, 1)]).max() < -0.2


@pytest.mark.parametrize(("player", "rivals"), [(0.6, 1.0), (0.85, 0.72)])
def test_catching_up_keeps_a_field_near_the_named_car_without_bunching_it(player, rivals):
    def leads_m(catch_up):
        field = [dialled(PARKLAND, pace=rivals, catch_up=catch_up, catch_up_to=3)] * 4
        field.insert(2, dialled(PARKLAND, pace=player))
        progress_m = raced(PARKLAND, field, None, 240)["progress_m"][600:].mean(axis=0)
        return np.delete(progress_m - progress_m[2], 2)

    assert np.abs(leads_m(0)).min() > 400
    assert np.abs(leads := leads_m(1)).min() < 60 and np.ptp(leads) > 50
