"""The plans that an exported `ace` holds, and where those lie in a game."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.exports.game_terms import up_sign
from lapcraft.io.errors import InputError
from lapcraft.learn.recipes.games import game_of, in_game, scale_remedy
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.plan import Plan
from lapcraft.model.drivers.plan_table import EDGES, STATION_SIZE, STATIONS
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Floats, Track

_DIGITS = 5


def without_sensors(driver: Driver) -> Driver:
    """An `ace` reads none, so a game has none to wire."""
    car = driver.car.model_copy(update={"rays": (), "gauges": ()})
    return driver.model_copy(update={"car": car})


def with_one_plan(driver: Driver, track: Track) -> Driver:
    """An `ace` with only its plan for `track`, which it must have."""
    ace = driver.driver
    assert isinstance(ace, Ace)
    number = ace.plan_number(track, driver.car)
    if number is None:
        raise InputError(f"This ace has no plan that suits {track.name}. Train it there.")
    notes = slice(ace.first_note(number), ace.first_note(number + 1))
    own = {
        "plans": (ace.plans[number],),
        "offsets": ace.offsets[notes],
        "speeds": ace.speeds[notes],
    }
    return driver.model_copy(update={"driver": ace.model_copy(update=own)})


def with_fewer_digits(table: Floats) -> NDArray[np.float32]:
    """A plan's table, with each column that only the tactics read rounded to suit its largest."""
    values = table.astype(np.float32)
    rows = values[STATIONS + int(values[EDGES]) :].reshape(-1, STATION_SIZE)
    unit = 10 ** (np.ceil(np.log10(np.abs(rows).max(axis=0) + 1e-30, dtype=float)) - _DIGITS)
    rounded = np.round(rows / unit) * unit + 0.0
    rows[:] = np.where((rows > 0).all(axis=0), np.maximum(rounded, unit), rounded)
    return values


def in_game_of(driver: Driver, track: Track, track_options: Mapping[str, Any]) -> Driver:
    """The driver, for a game whose coordinates are those of the track's file.

    A car that was fitted to a game keeps that game's units, so the track must have been read in
    them.
    """
    options, fitted = TrackOptions(**track_options), driver.car.game
    game = game_of(track, options)
    if game is None and options.scale:
        game = Game(scale=options.scale, from_track=True)
    if game and fitted and not fitted.from_track and not np.isclose(game.scale, fitted.scale):
        remedy = scale_remedy(track, driver.car, fitted) or (
            "give the level in the game's own coordinates, as walls or a middle line"
        )
        raise InputError(
            f"{track.name} was read with {game.scale:g} m to a unit, but the car was fitted with "
            f"{fitted.scale:g}. {remedy[0].upper()}{remedy[1:]}."
        )
    return in_game(driver, [game or Game(from_track=True)])


def game_zero_m(origin_m: tuple[float, float], y_down: bool, game: Game) -> Floats:
    """Where the game's (0, 0) lies on a track, from its frame's `game_origin`.

    That of a picture is its top left corner, or its bottom left if the game's second axis is up.
    """
    return np.array(origin_m if y_down == (up_sign(game) < 0) else (0.0, 0.0))


def in_game_units(plan: Plan, game: Game) -> Floats:
    """(stations, 2): the line in the game's own coordinates."""
    zero_m = game_zero_m(plan.file_origin_m, plan.file_y_down, game)
    return np.asarray((plan.points - zero_m) * (1, up_sign(game)) / game.scale)
