"""A driver as a class with the engine's own units and signs, and the calls that work it."""

import math

from lapcraft.compiled.lanes import load, store
from lapcraft.engine.decide import choose
from lapcraft.engine.sense import respond
from lapcraft.engine.setup import NOT_FED
from lapcraft.exports.languages.csharp import CSharp
from lapcraft.exports.languages.gdscript import GDScript
from lapcraft.exports.languages.javascript import JavaScript
from lapcraft.exports.pace import eased_pace
from lapcraft.exports.path import lay_path, planner_for
from lapcraft.exports.recovery import RECKONING, forget_trouble, recover
from lapcraft.exports.stand_ins import stand_ins
from lapcraft.exports.translate.functions import translate
from lapcraft.exports.translate.program import Given, Known, Local, Member
from lapcraft.exports.translate.values import Field

LANGUAGES = {"js": JavaScript, "csharp": CSharp, "gdscript": GDScript}


def decide(setup, block, paces, reckoning, recovers, given, motion):
    cars, inputs = block.cars, 0
    store(motion[0], cars.speed_mps)
    store(motion[1], cars.sideways_mps)
    store(motion[2], cars.yaw_rate_radps)
    store(motion[3], cars.seen_x_m)
    store(motion[4], cars.seen_y_m)
    store(math.cos(motion[5]), cars.seen_cosine)
    store(math.sin(motion[5]), cars.seen_sine)
    store(eased_pace(setup, block, load(paces[0])), paces[1])
    for number in range(len(setup.sensors)):
        sensor = setup.sensors[number]
        store(given[number], block.readings, number)
        if sensor.response != NOT_FED:
            share = given[number] / load(block.parameters, sensor.scale_row)
            store(respond(sensor, share), block.signals, inputs)
            inputs += 1
    if recovers:  # noqa: SIM102 (a translated `and` works out both sides)
        if recover(setup, block, reckoning):
            return load(cars.steering), load(cars.pedal)
    return choose(setup, block, True)


def reset(block, reckoning):
    forget_trouble(block.cars, reckoning)
    store(0.0, block.cars.paced_steering)
    for row in range(len(block.memory)):
        store(0.0, block.memory, row)


def source_of(driver, track, target, *, recovery=False):
    wanted, eased = (
        Member("pace", "float", driver.pace, True),
        Member("eased", "float", driver.pace),
    )
    setup, block = stand_ins(driver, track, {"pace": eased})
    public = {reset: (block, RECKONING)}
    if driver.driver.FINDS_ITS_WAY:
        planner = planner_for(driver.car)
        setup = setup._replace(driver_table=planner.table)
        public[lay_path] = planner, Given("points"), Local("closed", "bool")
    paces, given = (Field(wanted), Field(eased)), (Given("given"), Given("motion"))
    public[decide] = setup, block, paces, RECKONING, Known(recovery), *given
    return LANGUAGES[target](translate(public)).file("Driver", [])


def path_call(points):
    return "lay_path", points.ravel().tolist(), True


def arguments(driver, readings, velocities, pose):
    """Of `decide`."""
    return [readings.tolist(), [*velocities.tolist(), *pose.tolist()]]
