"""The units and axes of the game that a track came from, which its drivers remember."""

from collections.abc import Iterable
from contextlib import suppress

from pydantic import ValidationError

from lapcraft.model.cars.body import Body
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track

_WIDEST_ROAD_CARS = 15
"""No road is as wide as this many of its cars are long."""


def game_of(track: Track, options: TrackOptions | None = None) -> Game | None:
    """A game's walls and a painted picture have one. So has a drawing that `options` place in one.

    A drawing or a picture always has y down, so only the options can give its game other axes.
    """
    frame, options = track.frame, options or TrackOptions()
    scale, upward = frame.scale
    painted = upward < 0 < frame.offset_m[1]  # Its corner is the top one, and the track's is not.
    drawn = upward < 0 and (options.scale or options.axes)
    axes = f"x,{'-' * (upward < 0)}{frame.axes[1]}"
    if frame.game or painted or drawn:
        with suppress(ValidationError):  # A track file may have a frame that no game has.
            keys = {"scale": scale, "axes": options.axes or axes, "from_track": True}
            return Game.model_validate(keys)
    return None


def scale_remedy(track: Track, car: Body, fitted: Game) -> str | None:
    """How to bring a track to the units of the game that a car was fitted to, if it is in them.

    A picture's pixels are not the units of a game in metres or in three dimensions. And if at the
    car's scale the road would dwarf it, that scale is the wrong one of the two.
    """
    scale, upward = track.frame.scale
    if upward < 0 and not track.frame.game and (fitted.scale == 1 or "z" in fitted.axes):
        return None
    if track.route.median_width_m * fitted.scale / scale > _WIDEST_ROAD_CARS * car.length_m:
        return f"fit the car again with --scale {scale:g}"
    return f"pass --scale {fitted.scale:g} --axes {fitted.axes}"


def in_game(driver: Driver, games: Iterable[Game | None]) -> Driver:
    """The driver, with the first of these games; unless its car was fitted to a game's own log."""
    game, own = next(filter(None, games), None), driver.car.game
    if game is None or not driver.has_car or (own and not own.from_track):
        return driver
    return driver.model_copy(update={"car": driver.car.model_copy(update={"game": game})})
