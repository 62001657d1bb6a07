"""Suiting a recipe to a car that it was not written for."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from lapcraft.io.settings import Document
from lapcraft.learn.recipes.games import scale_remedy
from lapcraft.learn.recipes.kinds import with_model
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import build_car
from lapcraft.model.cars.resize import resized
from lapcraft.model.drivers.ace import decision_steps
from lapcraft.model.sensors.motion import MotionGauge
from lapcraft.model.tracks.track import Track

_SPEEDOMETER = MotionGauge(reads="speed_mps")
"""A car must have some sensor."""

_log = logging.getLogger("lapcraft")


def seeing_others(car: Body, written: Any, road_width_m: float) -> Body:
    """A recipe that has fans for other cars alone needs them in any car, at that car's size."""
    fans = written.get("rays") if isinstance(written, dict) else None
    needed = any(isinstance(f, dict) and f.get("sees") == "bodies" for f in fans or ())
    if not needed or any(fan.sees == "bodies" for fan in car.rays):
        return car
    own = build_car(with_model(written, road_width_m), road_width_m, "the recipe's car")
    scaled = resized(own, car.length_m / own.length_m).rays
    walls = [fan.model_copy(update={"sees": "walls"}) for fan in car.rays]
    # Stages and genes name a fan by its place, so the recipe's keep theirs.
    rays = [walls.pop(0) if walls and fan.sees != "bodies" else fan for fan in scaled]
    return car.model_copy(update={"rays": (*rays, *walls)})


def suit_reflexes(document: Document, changes: Document, *, other_car: bool) -> None:
    """Unless told otherwise, `ace` decides as often as its reflexes expect, and casts no rays."""
    car = document["car"]
    if other_car:
        document["car"] = car.model_copy(update={"rays": (), "gauges": (_SPEEDOMETER,)})
    timing = {
        key: changes[f"car.{key}"] for key in ("controls", "step_s") if f"car.{key}" in changes
    }
    with suppress(ValidationError):  # It is reported when the recipe is parsed.
        document.setdefault(
            "decision_steps", decision_steps(car.model_validate(dict(car) | timing))
        )


def limit_taper(driver: Any, car: Body) -> None:
    """A recipe's taper suits its own car. It must leave another the steering to use its grip."""
    taper = driver.get("steering_taper") if isinstance(driver, dict) else None
    top_mps = car.top_speed_mps
    most = round(max(car.curvature_radpm(top_mps) * top_mps**2 / car.cornering_mps2 - 1, 0.0), 2)
    if isinstance(taper, int | float) and taper > 2 * most:
        driver["steering_taper"] = most
        _log.info("driver.steering_taper is %g, since this car needs its steering at speed.", most)


def compare_frames(car: Body, tracks: Sequence[Track]) -> None:
    """A car and a track from one game are the wrong size for each other unless read alike."""
    if car.game is None or car.game.from_track:
        return
    for track in tracks:
        scale, upward = track.frame.scale
        drawn = track.frame.game or upward < 0  # In a picture, y grows downward.
        differs = drawn and abs(scale / car.game.scale - 1) > 0.01
        if differs and (remedy := scale_remedy(track, car, car.game)):
            _log.warning(
                "%s was read at %.4g m to a unit, but the car was fitted at %.4g. If they are from "
                "one game, %s.",
                *(track.name, scale, car.game.scale, remedy),
            )
            return
