"""What a model's columns hold, and what a game needs to know to fill them."""

import math
from typing import Any, NamedTuple

from lapcraft.cars.game import Game
from lapcraft.drivers.columns import Column
from lapcraft.drivers.driver import Driver
from lapcraft.report.replay import rays_in_use

SPEEDS = ("speed_mps", "sideways_speed_mps", "yaw_rate_radps")


class Wiring(NamedTuple):
    inputs: tuple[Column, ...]
    outputs: tuple[Column, ...]


def _turn(game: Game) -> str:
    """The way that the game's angles grow, seen from above."""
    return "right" if game.axes in ("x,-y", "x,z") else "left"


def wiring_of(driver: Driver, game: Game) -> Wiring:
    """The rays in use, then the gauges, then any other speeds that pace or recovery needs."""
    if driver.columns and not driver.has_car:
        return Wiring(driver.columns.inputs, driver.columns.outputs)
    car, units, sign = driver.car, 1 / game.scale, 1 if _turn(game) == "left" else -1
    gauges = {
        "speed_mps": ("speed", units),
        "sideways_speed_mps": ("sideways_speed", sign * units),
        "yaw_rate_radps": ("yaw_rate", sign),
        "waypoint_bearing_rad": ("waypoint_bearing", sign),
    }
    speeds = SPEEDS if driver.pace < 1 or driver.recovery else SPEEDS[: bool(driver.held_speed_mps)]
    wanted = dict.fromkeys((*(gauge.reads for gauge in car.gauges), *speeds))
    rays = (
        Column(name=f"ray_{number}", means=car.sensor_names[at], scale=units)
        for number, at in enumerate(rays_in_use(car)[0])
    )
    others = (Column(name=gauges[x][0], means=x, scale=gauges[x][1]) for x in wanted if x in gauges)
    steering = Column(name="steering", means="steering", scale=game.steering_sign)
    pedal = Column(name="pedal", means="pedal", scale=game.pedal_sign)
    return Wiring((*rays, *others), (steering, pedal))


def described(driver: Driver, game: Game, memory: int) -> dict[str, Any]:
    """For people and for programs, as JSON."""
    wiring = wiring_of(driver, game)
    columns = {
        "readings": [column.name for column in wiring.inputs],
        "controls": [column.name for column in wiring.outputs],
        "memory": memory,
    }
    if not driver.has_car:
        return {"notes": ["The columns are the log's, in its units and signs."], **columns}
    rays = [
        {
            "ahead": (x_m - game.origin_x_m) / game.scale,
            "left": (y_m - game.origin_y_m) / game.scale,
            "left_deg": round(math.degrees(angle), 9),
            "range": range_m / game.scale,
        }
        for x_m, y_m, angle, range_m in rays_in_use(driver.car)[1].tolist()
    ]
    sees = [fan.sees for fan in driver.car.rays for _ in fan.angles_in_use_deg]
    period_s = driver.decision_steps * driver.car.step_s
    return {
        "notes": _notes(driver, game, period_s, memory),
        **columns,
        "period_s": period_s,
        "positive_turn": _turn(game),
        "rays": [ray | {"sees": each} for ray, each in zip(rays, sees, strict=True)],
    }


def _notes(driver: Driver, game: Game, period_s: float, memory: int) -> list[str]:
    car = driver.car
    notes = {
        f"Run it every {period_s:g} s, with a row for each car, and hold its controls.": True,
        f"Distances and speeds are in the game's units, of which {1 / game.scale:g} make a metre. "
        "A ray that met nothing is its range, infinity, NaN or negative.": True,
        f"Sideways speed, yaw rate (radians a second) and bearings (radians) are positive to the "
        f"{_turn(game)}.": True,
        f"Controls lie in -1..1. Positive steers {game.steering} and drives {game.pedal}.": True,
        "Give memory zeros when a car starts, and afterwards the last next_memory.": memory,
        f"Its pace is fixed at {driver.pace:g}. The source exports can change pace in play.": True,
        "It does not recover when stuck: set recovery = true and export it again.": (
            not driver.recovery
        ),
        f"It works the pedal to hold {driver.held_speed_mps * driver.pace / game.scale:g} units "
        "a second.": driver.held_speed_mps,
        f"It was made for answers that come {driver.latency_s:g} s late, give or take "
        f"{driver.jitter_s:g} s. The model answers at once.": driver.latency_s or driver.jitter_s,
        f"Its car takes each control as full beyond {car.control_threshold:g} either way, and "
        "otherwise as off. That is left to the game's car.": car.controls == "three_way",
    }
    return [note for note, applies in notes.items() if applies]
