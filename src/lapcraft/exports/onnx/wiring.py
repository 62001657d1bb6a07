"""What a model's columns hold, and what a game needs to know to fill them."""

from typing import Any

import numpy as np

from lapcraft.compiler.translate.program import Program
from lapcraft.exports.game_terms import describe, period_s, positive_side
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import Driver

FORMAT, VERSION = "lapcraft-onnx-wiring", 1


def reading_names(driver: Driver, program: Program) -> list[str]:
    """The arguments of the class's decision, in a row."""
    if driver.columns and not driver.has_car:
        return [column.name for column in driver.columns.inputs]
    rays = sum(len(fan.angles_in_use_deg) for fan in driver.car.rays)
    others = program.functions[0].parameters[1:]
    return [*(f"ray_{number}" for number in range(rays)), *(each.name for each in others)]


def described(driver: Driver, game: Game, program: Program, memory: int) -> dict[str, Any]:
    """For people and for programs, as JSON."""
    notes, controls = ["The columns are the log's, in its units and signs."], ["steering", "pedal"]
    if driver.has_car:
        notes = _notes(driver, game, memory)
    elif driver.columns:
        controls = [column.name for column in driver.columns.outputs]
    return {
        "format": FORMAT,
        "version": VERSION,
        "notes": notes,
        "readings": reading_names(driver, program),
        "controls": controls,
        "memory": memory,
        **{fact.name: np.asarray(fact.value).tolist() for fact in program.facts},
    }


def _notes(driver: Driver, game: Game, memory: int) -> list[str]:
    car = driver.car
    notes = {
        f"Run it every {period_s(driver):g} s, a row to a car, and hold its controls.": True,
        f"Distances and speeds are in the game's units. One unit is {game.scale:g} m. "
        "A ray that met nothing is its range, infinity, NaN or negative.": True,
        f"Angles are in radians. They, the turn rate and anything sideways are positive to the "
        f"{positive_side(game)}.": True,
        **{
            f"{each.exported_name}: {describe(each, game)}": True
            for each in car.measured_readings.values()
        },
        f"Controls lie in -1..1. Positive steers {game.steering} and drives {game.pedal}.": True,
        "Give memory zeros when a car starts, and afterwards the last next_memory.": memory,
        f"Its pace is fixed at {driver.pace:g}. The source exports can change pace in play.": True,
        "It does not recover when stuck: export it with --set recovery=true for that.": (
            not driver.recovery
        ),
        f"It works the pedal to hold {driver.held_speed_mps * driver.pace / game.scale:g} units "
        "a second.": driver.held_speed_mps,
        f"It was made for answers that come {driver.latency_s:g} s late, give or take "
        f"{driver.jitter_s:g} s. The model answers at once.": driver.latency_s or driver.jitter_s,
        "Its car takes only -1, 0 or 1, and so it gives only those.": car.controls == "three_way",
    }
    return [note for note, applies in notes.items() if applies]
