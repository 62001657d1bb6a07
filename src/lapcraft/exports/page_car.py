"""The page's car: the engine's whole step for one car, as a JavaScript class.

The public functions here are its methods, and run only once translated. `view/web/js/racer.js`
describes the class.
"""

import math
from typing import Any

import numpy as np

from lapcraft.compiler.lanes import load, store
from lapcraft.compiler.translate.flat import Bundle, FlatRecords
from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.primitives import Dialect
from lapcraft.compiler.translate.program import (
    ConstantTable,
    Known,
    Local,
    Member,
    Program,
    Storage,
)
from lapcraft.compiler.translate.values import Fields, Indexed, RecordField
from lapcraft.exports import page_walls
from lapcraft.exports.pace_easing import eased_pace
from lapcraft.sim.engine.bodies import BODIES
from lapcraft.sim.engine.body_collisions import collide_bodies
from lapcraft.sim.engine.bounce import bounce
from lapcraft.sim.engine.collide import touching_walls
from lapcraft.sim.engine.meeting import meet
from lapcraft.sim.engine.pace import decide_at_pace
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.progress import gate_after, score
from lapcraft.sim.engine.sense import sense
from lapcraft.sim.engine.setup import NEVER, Setup
from lapcraft.sim.engine.sight import see_bodies
from lapcraft.sim.engine.spotting import spot_rivals
from lapcraft.sim.engine.stages import recovery_of
from lapcraft.sim.engine.state import CARS
from lapcraft.sim.engine.traffic import apply_meetings, show_cars
from lapcraft.sim.program.layout import JOB
from lapcraft.sim.program.rays import FOR_ONE_LANE
from lapcraft.sim.program.stand_ins import OneCar, one_car
from lapcraft.sim.program.step import THE_CAR, choose_controls, move_and_collide, start_run

_DIALECT = Dialect(replaced=FOR_ONE_LANE | page_walls.REPLACED, specialised=True)
_WANTED_PACE = RecordField(Member("wanted_pace", "float", 1.0, public=True))
_SHORT_OF_A_GATE = 0.01
"""Of the way between two gates: far enough from one to be clearly on one side of it."""


def start(car: OneCar, run: int, laps: int) -> None:
    """Begin one of the runs, which ends after so many laps, or with 0 never."""
    JOB.laps = laps if laps > 0 else NEVER
    _begin(car, run)


def _begin(car: OneCar, run: int) -> None:
    start_run(car, run)
    store(load(_WANTED_PACE), car.block.parameters, car.setup.pace_row)


def turn_dial(car: OneCar, dial: int, value: float) -> None:
    """Set one of an ace's `DIALS`, for this run and any that follow. Pace has its own member."""
    store(value, car.block.parameters, car.setup.pace_row + dial)
    car.runs.values[0, car.setup.pace_row + dial] = value


def observe(car: OneCar) -> None:
    """Bring the readings up to date."""
    sense(car.course, car.setup, car.block, car.scratch, THE_CAR)


def consult_driver(car: OneCar) -> None:
    """Let the driver set the steering and pedal."""
    if car.block.cars.hold_steps[0] <= 0:
        pace = eased_pace(car.setup, car.block, load(_WANTED_PACE))
        store(pace, car.block.parameters, car.setup.pace_row)
    choose_controls(car)


def show(team: Any) -> None:
    """Put the car in the traffic, where others see and meet it, or take it out if it has ended."""
    place = team.blocks.cars[0].place[0]
    team.setup.around.traffic[0][place].number = place
    show_cars(team, 0, THE_CAR)


def meet_all(car: OneCar, round_: int) -> bool:
    """One round of meetings among all the cars in the traffic. Returns whether any met."""
    return meet(car.setup.around.traffic[0], car.setup.limits.rebound, round_)


def rebound(team: Any, car: OneCar) -> None:
    """Take what the last round of meetings did to this car."""
    apply_meetings(team, 0, car.scratch)


def score_step(car: OneCar) -> None:
    """Measure progress, and time a lap that has ended."""
    score(car.course, car.setup, car.block.cars, car.block.parameters, car.runs, car.scratch)


def lift_back(car: OneCar) -> bool:
    """Lift the car over the gate behind it, to the middle of the road. Returns if it fits there."""
    cars, short_m = car.block.cars, _SHORT_OF_A_GATE * car.course.gate_spacing_m
    cars.cosine[0] = cars.old_cosine[0] = cars.gate_along_x[0]
    cars.sine[0] = cars.old_sine[0] = cars.gate_along_y[0]
    cars.heading_rad[0] = math.atan2(cars.sine[0], cars.cosine[0])
    cars.x_m[0] = cars.old_x_m[0] = cars.gate_x_m[0] - short_m * cars.cosine[0]
    cars.y_m[0] = cars.old_y_m[0] = cars.gate_y_m[0] - short_m * cars.sine[0]
    cars.furthest_m[0], cars.clearance_m[0] = cars.lap_m[0], 0.0
    score_step(car)
    return not touching_walls(car.course.walls, cars, car.block.parameters, car.scratch, THE_CAR)


def restart_here(car: OneCar) -> None:
    """Begin a run from rest where the car is, keeping its laps, its progress and the clock."""
    cars, run, steps = car.block.cars, car.block.cars.run[0], car.block.cars.steps[0]
    entry, result = car.runs.entries[run], car.runs.results[run]
    entry.x_m, entry.y_m, entry.heading_rad = cars.x_m[0], cars.y_m[0], cars.heading_rad[0]
    entry.gate, entry.clock_steps = cars.gate[0], entry.clock_steps + steps
    began_s = result.lap_began_s - steps * car.setup.step_s
    counts = cars.laps[0], cars.gates_passed[0], cars.contacts[0], cars.touch_step[0] - steps
    with_cars = cars.car_contacts[0], cars.last_car_contact[0]
    share, goal_m, lap_m = cars.start_share[0], cars.goal_m[0], cars.lap_m[0]
    _begin(car, run)
    cars.laps[0], cars.gates_passed[0], cars.contacts[0], cars.touch_step[0] = counts
    cars.car_contacts[0], cars.last_car_contact[0] = with_cars
    cars.start_share[0], cars.goal_m[0], result.lap_began_s = share, goal_m, began_s
    cars.lap_m[0] = cars.furthest_m[0] = cars.milestone_m[0] = lap_m


def road_ahead(car: OneCar, distance_m: float) -> tuple[float, float, float, int]:
    """The x, y, heading and level of the road's middle so far ahead, or half a lap if less."""
    course, count = car.course, len(car.course.gates) - 1
    gates = 1 + int(min(distance_m / course.gate_spacing_m, 0.5 * count))
    gate = course.gates[gate_after(car.block.cars.gate[0], gates, count, course.closed)]
    level = car.setup.around.levels[gate.level]
    return gate.x_m, gate.y_m, math.atan2(gate.along_y, gate.along_x), level


def move_obstacle(car: OneCar, number: int, x: float, y: float, heading: float, level: int) -> None:
    """Put one of the obstacles somewhere else."""
    body = car.setup.around.obstacles[number]
    body.x_m, body.y_m, body.level = x, y, level
    body.cosine, body.sine = math.cos(heading), math.sin(heading)


def car_program(parameters: Parameters, setup: Setup, *, recovery: bool) -> Program:
    """Walls bounce, and the car meets obstacles and other cars, whatever the setup has."""
    stages = {"bounce": bounce, "see": see_bodies, "collide_bodies": collide_bodies}
    stages["pace"] = decide_at_pace
    if setup.lookout.most:
        stages["spot"] = spot_rivals
    if tactics := parameters.driver.driver.TACTICS:
        stages["tactics"] = tactics
    if recovery and (recover := recovery_of(parameters.driver)):
        stages["recover"] = recover
    obstacles, traffic = (
        FlatRecords(name, BODIES, Member(f"{name}_count", "int", public=True))
        for name in ("obstacles", "traffic")
    )
    around = Bundle(
        obstacles=obstacles,
        traffic=Indexed(lambda _: traffic),
        shift_m=(Known(0.0), Known(0.0)),
        levels=ConstantTable("levels", np.array(setup.around.levels)),
    )
    own = {
        "cars": Fields(CARS, public=True),
        "readings": Storage("readings", len(parameters.driver.car.sensor_names), public=True),
        "around": around,
    }
    car = one_car(parameters, setup, stages, unrolled=False, **own)
    blocks = Bundle(
        cars=Indexed(lambda _: car.block.cars), parameters=Indexed(lambda _: car.block.parameters)
    )
    team = Bundle(course=car.course, setup=car.setup, blocks=blocks)
    whole, number = Local("", "int"), Local("", "float")
    methods: dict[Any, Any] = {
        start: (car, whole, whole),
        turn_dial: (car, whole, number),
        observe: (car,),
        consult_driver: (car,),
        move_and_collide: (car,),
        show: (team,),
        meet_all: (car, whole),
        rebound: (team, car),
        score_step: (car,),
        lift_back: (car,),
        restart_here: (car,),
        road_ahead: (car, number),
        move_obstacle: (car, whole, number, number, number, whole),
    }
    return translate(methods, dialect=_DIALECT)
