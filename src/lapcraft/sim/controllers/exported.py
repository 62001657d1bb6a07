"""A model that `export` wrote. It names its own car, and speaks in a game's units and signs."""

import json
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema, check_format, parse, without_format
from lapcraft.model.cars.body import Body, rays_in_use
from lapcraft.model.cars.game import Game
from lapcraft.model.cars.models import Car
from lapcraft.model.drivers.driver import MAX_DECISION_STEPS, Driver
from lapcraft.model.rules import Rules
from lapcraft.sim.car_view import CarView

METADATA_KEY = "lapcraft"
FORMAT, VERSION = "lapcraft-onnx", 1
_MOTION = {
    "speed_mps": "speed_mps",
    "sideways_speed_mps": "sideways_mps",
    "yaw_rate_radps": "yaw_rate_radps",
}
"""Each gauge, and the field that holds the truth."""


class Exported(Schema):
    """What such a model keeps in its metadata."""

    car: Car | None
    """None for a driver that was fitted to another game's log."""
    decision_steps: int = Field(ge=1, le=MAX_DECISION_STEPS)
    rules: Rules
    game: Game
    side_sign: float = Field(ge=-1, le=1)
    """The game's angles, and whatever is sideways, are ours times this."""
    readings: tuple[str, ...]

    @classmethod
    def of(cls, driver: Driver, game: Game, side_sign: float, readings: list[str]) -> Self:
        return cls(
            car=driver.car if driver.has_car else None,
            decision_steps=driver.decision_steps,
            rules=driver.rules,
            game=game,
            side_sign=side_sign,
            readings=tuple(readings),
        )

    def as_text(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **self.model_dump(mode="json")})

    @classmethod
    def read(cls, text: str, source: object) -> Self:
        try:
            document = json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"{source}: its metadata is damaged. Export it again.") from None
        place = f"{source}, in its metadata"
        check_format(document, FORMAT, VERSION, place)
        exported = parse(cls, without_format(document, FORMAT, VERSION, place), place)
        if exported.car is None:
            raise InputError(
                f"{source}: it was fitted to a log from elsewhere, so it has no car to drive here. "
                "Run it in the game that wrote the log."
            )
        return exported

    def observer(self, car: Body, label: str) -> Callable[[CarView], NDArray[Any]]:
        """What gives its readings. A gauge, with its noise, wins over the truth."""
        game, side, cast = self.game, self.side_sign, rays_in_use(car)[0]
        gauges = {name: at for at, name in enumerate(car.sensor_names) if at >= car.ray_count}
        rays, others = self.readings[: len(cast)], self.readings[len(cast) :]
        measured = {
            each.exported_name: (at, each.game_factor(game.scale, side))
            for at, each in car.measured_readings.items()
        }
        known = {"speed", "sideways_speed", "turn_rate", *measured}
        if rays != tuple(f"ray_{n}" for n in range(len(cast))) or not known.issuperset(others):
            raise InputError(
                f"{label}: this car's sensors are not those that it was exported with. Leave "
                "them as they were."
            )

        def observe(cars: CarView) -> NDArray[Any]:
            readings = cars.readings
            speed, sideways, yaw = (
                readings[:, gauges[gauge]] if gauge in gauges else cars.field(truth)
                for gauge, truth in _MOTION.items()
            )
            columns = {
                "speed": (speed - game.origin_y_m * yaw) / game.scale,
                "sideways_speed": side * (sideways + game.origin_x_m * yaw) / game.scale,
                "turn_rate": side * yaw,
                **{name: readings[:, at] / factor for name, (at, factor) in measured.items()},
            }
            return np.column_stack([readings[:, cast] / game.scale, *(columns[n] for n in others)])

        return observe

    @property
    def signs(self) -> tuple[float, float]:
        """Our steering and pedal are its own times these."""
        return self.game.steering_sign, self.game.pedal_sign
