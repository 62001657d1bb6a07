"""The one race: its controllers, its copies, and the ways to drive it."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.racing.entrants import solid_entrant
from lapcraft.sim.controllers.controller import Controller
from lapcraft.sim.race import Race
from tests.view.scripted import ring

RING = ring(60, width_m=16)


def entrants(*names, **settings):
    return [solid_entrant(lc.load_driver(name), RING, 1, settings) for name in names]


class Scripted(Controller):
    """It holds a pedal, and notes when it is called and for which cars."""

    def __init__(self, pedal, period):
        self.pedal, self.period, self.begun, self.calls = pedal, period, [], []

    def begin(self, driver, cars):
        self.begun.append(len(cars.numbers))
        return self.control

    def control(self, cars):
        self.calls.append(cars.field("steps").tolist())
        cars.set(steering=0, pedal=self.pedal, hold_steps=self.period)
        return self.period


@pytest.mark.parametrize("solid", [False, True])
def test_each_controller_is_called_when_due_however_the_steps_are_divided(solid):
    slow, quick = Scripted(0.5, 7), Scripted(1.0, 3)
    race = Race.of_drivers(
        entrants(*["steady"] * 3), RING, solid=solid, controllers={0: quick, 2: slow}
    ).start()
    for steps in (1, 0, 5, 11, 4):
        race.step(steps)
    assert quick.calls == [[step] for step in range(0, 21, 3)]
    assert slow.calls == [[step] for step in range(0, 21, 7)]
    assert race.field("steps").tolist() == [21] * 3
    assert race.field("steering")[1] != 0  # The engine drives the car between them.


def test_a_controller_drives_as_a_caller_who_holds_the_same_controls():
    (driver,) = entrants("generalist")
    race = Race.of_drivers([driver], RING, controllers={0: Scripted(0.4, 5)}).start()
    race.step(50)
    simulation = lc.Simulation(RING, driver=driver, settings={"decision_steps": 50})
    simulation.step([0, 0.4])
    pose = [race.field(name)[0] for name in ("x_m", "y_m", "heading_rad")]
    assert pose == simulation.poses[0].tolist()


def test_like_cars_of_every_copy_are_controlled_together_and_others_apart():
    shared, drivers = Scripted(1.0, 10), entrants("steady", "generalist", "steady")
    controllers = dict.fromkeys(range(3), shared)
    Race.of_drivers(drivers, RING, solid=True, seeds=range(5), controllers=controllers).start()
    assert shared.begun == [10, 5]


def test_a_controller_begins_again_with_its_car_but_outlasts_a_change_of_driver():
    scripted, drivers = Scripted(1.0, 4), entrants("steady", "steady")
    race = Race.of_drivers(drivers, RING, solid=True, controllers={1: scripted}).start()
    race.step(6)
    race.set_drivers({0: entrants("generalist")[0]})
    race.enter(race.car(0), race.entry_of(0))
    race.step(4)
    assert (scripted.begun, scripted.calls) == ([1], [[0], [4], [8]])
    race.enter(race.car(1), race.entry_of(1))
    race.step(5)
    assert (scripted.begun, scripted.calls[3:]) == ([1, 1], [[0], [4]])


def test_a_controller_is_left_alone_once_its_cars_have_ended():
    scripted = Scripted(1.0, 1)
    drivers = entrants("steady", **{"rules.time_limit_s": 1}) + entrants("steady")
    short, whole = Race.of_drivers(drivers, RING, solid=True, controllers={0: scripted}).run()
    assert (short.ended, whole.ended) == ("timeout", "finished")
    assert len(scripted.calls) == short.rows - 1


@pytest.mark.parametrize("solid", [False, True])
def test_running_recording_and_stepping_agree_on_every_car_of_every_copy(solid):
    drivers = entrants("steady", "generalist", "cautious", **{"car.rays.0.noise": 0.02})
    race = Race.of_drivers(drivers, RING, solid=solid, seeds=[3, 4])
    plain, recorded = race.run(), race.run(record=True)
    assert [run.laps_s for run in plain] == [run.laps_s for run in recorded]
    assert [run.driver.driver for run in plain] == [driver.driver for driver in drivers] * 2
    assert all(len(run.trace) == run.rows for run in recorded)
    race.start().step(100)
    for name in ("x_m", "y_m", "progress_m"):
        assert race.field(name) == pytest.approx([run.columns()[name][100] for run in recorded])
    assert [race.car(n).get("speed_mps") for n in range(6)] == race.field("speed_mps").tolist()
    assert len(np.unique(race.field("x_m")[[1, 4]])) == 2


def test_a_retuned_driver_is_the_one_that_the_race_reports_and_restarts_with():
    (steady,) = entrants("steady")
    (slow,) = entrants("steady", **{"driver.speed": 0.05})
    race = Race.of_drivers([steady, steady], RING).start()
    fleets = race.fleets
    race.set_drivers({1: slow})
    assert race.fleets is fleets
    assert (race.driver_of(0), race.driver_of(1)) == (steady, slow)
    assert [run.laps_s for run in race.run()] == [
        Race.of_drivers([driver], RING).run()[0].laps_s for driver in (steady, slow)
    ]
