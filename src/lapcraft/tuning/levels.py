"""The levels to tune on, and the game's units: from the user, or from the game's first message."""

import json
import math
import reprlib
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.schema import parse
from lapcraft.learn.recipes.games import game_of
from lapcraft.learn.recipes.tracks import TrackSource, announce
from lapcraft.model.cars.game import Game
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track
from lapcraft.tuning.link import GameError


def read_levels(
    sources: Sequence[TrackSource], options: Mapping[str, Any]
) -> tuple[list[Track], Game]:
    tracks = [load_track(source, **options) for source in sources]
    chosen = parse(TrackOptions, options, "Track options")
    plain = Game(scale=chosen.scale or 1.0, axes=chosen.axes or "x,y")
    games = [game_of(track, chosen) or plain for track in tracks]
    for track, game in zip(tracks, games, strict=True):
        announce(track)
        if game.axes != games[0].axes or not math.isclose(game.scale, games[0].scale):
            raise InputError(
                f"{track.name} was read with another scale or other axes than {tracks[0].name}. "
                "Pass --scale and --axes."
            )
    return tracks, games[0].model_copy(update={"from_track": False})


def sent_level(first: Mapping[str, Any], options: Mapping[str, Any]) -> tuple[list[Track], Game]:
    """The user's options win over the game's."""
    if not isinstance(first.get("track"), dict):
        raise InputError('Name the level with --track, or have the game send it as "track".')
    sent = {key: first[key] for key in ("scale", "axes") if first.get(key) is not None}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "level.json"
        path.write_text(json.dumps(first["track"]))
        try:
            return read_levels([path], sent | dict(options))
        except InputError as error:
            raise GameError(str(error).replace(str(path), 'The game\'s "track"')) from None


def car_size_m(
    given_m: tuple[float | None, float | None], first: Mapping[str, Any], game: Game
) -> tuple[float, float]:
    def size_m(metres: float | None, key: str, most_m: float) -> float:
        flag, sent = f"--{key.replace('_', '-')}-m", first.get(key)
        if metres is None and sent is None:
            raise InputError(f'Give the car\'s size with {flag}, or have the game send "{key}".')
        value = sent * game.scale if metres is None and isinstance(sent, int | float) else metres
        if not isinstance(value, int | float) or not 0.01 <= value <= most_m:
            what = f'The game\'s "{key}"' if metres is None else flag
            raise InputError(
                f"{what} is {reprlib.repr(sent if metres is None else metres)}; expected from 0.01 "
                f"to {most_m} m. Check it, and --scale."
            )
        return float(value)

    return size_m(given_m[0], "car_length", 50), size_m(given_m[1], "car_width", 10)
