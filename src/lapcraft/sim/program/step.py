"""The stages of `engine.step.drive` for one car, in the parts between which other cars may act."""

from typing import Any

from lapcraft.sim.engine.collide import collide
from lapcraft.sim.engine.controls import controls_in_effect
from lapcraft.sim.engine.decide import decide, hold_speed
from lapcraft.sim.engine.entries import place
from lapcraft.sim.engine.move import move_on_track
from lapcraft.sim.engine.sense import sense
from lapcraft.sim.engine.state import WAITING
from lapcraft.sim.program.stand_ins import OneCar

THE_CAR: Any = True
"""The mask of the one lane."""


def start_run(car: OneCar, run: int) -> None:
    """Put the car at the start of one of the runs."""
    car.block.cars.run[0], car.block.cars.ended[0] = run, WAITING
    place(car.course, car.placing_setup, car.placing_block, car.runs)


def choose_controls(car: OneCar) -> None:
    """Sense and decide, if a decision is due."""
    if car.block.cars.hold_steps[0] <= 0:
        sense(car.course, car.setup, car.block, car.scratch, THE_CAR)
        decide(car.course, car.setup, car.block, car.scratch, THE_CAR)
    hold_speed(car.setup, car.block, THE_CAR)


def move_and_collide(car: OneCar) -> None:
    """One physics step, among the walls and obstacles."""
    setup, block = car.setup, car.block
    controls = controls_in_effect(setup, block, car.scratch)
    move_on_track(car.course, setup, block.cars, block.parameters, car.scratch, controls, THE_CAR)
    collide(car.course.walls, setup, block.cars, block.parameters, car.scratch, THE_CAR)
