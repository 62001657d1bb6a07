"""The units and axes of the game that a track came from, which its drivers remember."""

from collections.abc import Iterable
from contextlib import suppress

from pydantic import ValidationError

from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track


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


def in_game(driver: Driver, games: Iterable[Game | None]) -> Driver:
    """The driver, with the first of these games; unless its car was fitted to a game's own log."""
    game, own = next(filter(None, games), None), driver.car.game
    if game is None or not driver.has_car or (own and not own.from_track):
        return driver
    return driver.model_copy(update={"car": driver.car.model_copy(update={"game": game})})
