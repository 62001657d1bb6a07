"""How an exported class fills in the readings that follow the rays."""

import math
from typing import Any, NamedTuple

from lapcraft.compiler.lanes import store
from lapcraft.compiler.translate.primitives import number_in
from lapcraft.compiler.translate.program import Known, Local
from lapcraft.exports.game_terms import side_sign
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.game import Game
from lapcraft.model.sensors.motion import MOTION_READINGS, read_motion
from lapcraft.sim.engine.sense import derive_readings

LARGEST_READING = 1e30


class MotionRow(NamedTuple):
    row: Any
    which: Any
    """Of `MOTION_READINGS`."""


class MeasuredRow(NamedTuple):
    row: Any
    factor: Any
    """From the game's units and signs to the engine's."""
    wraps: Any


class GaugeRows(NamedTuple):
    """Where among the readings the car's own motion goes, and what the game measures."""

    motion: tuple[MotionRow, ...]
    measured: tuple[MeasuredRow, ...]


def gauge_rows(car: Body, game: Game) -> GaugeRows:
    motion, scale, sign = list(MOTION_READINGS), float(game.scale), side_sign(game)
    return GaugeRows(
        tuple(
            MotionRow(Known(row), Known(motion.index(name)))
            for row, name in enumerate(car.sensor_names)
            if name in motion
        ),
        tuple(
            MeasuredRow(Known(row), Known(each.game_factor(scale, sign)), Known(each.wraps))
            for row, each in car.measured_readings.items()
        ),
    )


def measured_parameters(car: Body) -> tuple[Local, ...]:
    """Of the class's decision: one for each reading that the game measures."""
    return tuple(Local(each.exported_name, "float") for each in car.measured_readings.values())


def take_gauges(setup: Any, block: Any, rows: GaugeRows, measured: Any) -> None:
    """The readings that follow the rays."""
    for number in range(len(rows.motion)):
        motion = rows.motion[number]
        store(read_motion(block.cars, motion.which), block.readings, motion.row)
    for number in range(len(measured)):
        place = rows.measured[number]
        reading = place.factor * or_zero(measured[number])
        if place.wraps:
            reading = math.atan2(math.sin(reading), math.cos(reading))
        store(reading, block.readings, place.row)
    derive_readings(setup, block)


def or_zero(value: float) -> float:
    """What is not a finite number counts as 0."""
    number: float = number_in(value)
    return number if abs(number) < LARGEST_READING else 0.0
