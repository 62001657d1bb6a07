"""`tune`: checks its options, links to the game, and says what came of it."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.files import Source, as_path, keeping_inputs
from lapcraft.learn.recipes.tracks import TrackSource
from lapcraft.model.drivers.driver import Driver
from lapcraft.tuning.folder import MAX_LEVELS, TuningFolder
from lapcraft.tuning.game_car import OutOfTimeError
from lapcraft.tuning.levels import car_size_m, read_levels, sent_level
from lapcraft.tuning.link import GameError, GameLink
from lapcraft.tuning.process_link import ProcessLink
from lapcraft.tuning.tuner import Tuner

_LEAST_MINUTES, _MOST_MINUTES = 2, 600


@dataclass(frozen=True)
class TuneResult:
    driver: Driver
    driver_path: Path
    best_lap_s: float
    """Driven in the game, on the first level."""
    laps_s: dict[str, float]
    """The same for every level, by name."""
    game_s: float
    """The game's time that this used."""


@keeping_inputs()
def tune(
    *,
    game: str | Sequence[str | os.PathLike[str]] | None = None,
    port: int | None = None,
    key: str | None = None,
    track: TrackSource | Sequence[TrackSource] | None = None,
    track_options: Mapping[str, Any] | None = None,
    car_length_m: float | None = None,
    car_width_m: float | None = None,
    out: Source = "runs/tuned",
    game_minutes: float = 20.0,
    seed: int = 1,
    resume: bool = False,
    overwrite: bool = False,
    progress: Callable[[float, str], None] | None = None,
) -> TuneResult:
    """Finish an `ace` in a real game, and keep it in the folder `out`.

    `game` is the command that starts the game; or else `port` waits for it on a WebSocket that
    needs `key`. `track` is its level, or a list of them, unless the game sends its own. `progress`
    is called with the share of `game_minutes` that is used, and a few words.
    """
    if (game is None) == (port is None):
        raise InputError(
            'Give either --game "COMMAND" to start the game, or --port to wait for it.'
        )
    if key is not None and port is None:
        raise InputError("--key is for --port. Leave it out.")
    if not (
        isinstance(game_minutes, int | float) and _LEAST_MINUTES <= game_minutes <= _MOST_MINUTES
    ):
        raise InputError(
            f"--game-minutes is {game_minutes}; expected {_LEAST_MINUTES} to {_MOST_MINUTES}."
        )
    several = isinstance(track, Sequence) and not isinstance(track, str)
    sources: list[Any] = list(track) if several else [] if track is None else [track]  # type: ignore[arg-type]
    whole_number("levels", len(sources), 0, MAX_LEVELS)
    seed, options = whole_number("seed", seed, 0), track_options or {}
    levels = read_levels(sources, options) if sources else None

    with ExitStack() as stack:
        folder = TuningFolder(
            as_path(out), max(len(sources), 1), resume=resume, overwrite=overwrite
        )
        stack.callback(folder.release)
        link = stack.enter_context(closing(_link(game, port, key)))
        link.begin()
        tracks, units = levels or sent_level(link.first, options)
        size_m = car_size_m((car_length_m, car_width_m), link.first, units)
        tuner = Tuner(
            link, tracks, units, size_m, 60 * game_minutes, folder, progress or (lambda *_: None)
        )
        try:
            with suppress(OutOfTimeError):
                tuner.resume() if resume else tuner.run(seed)
        except (GameError, KeyboardInterrupt) as error:
            kept = f"The best driver so far is in {folder.path}, and --resume goes on with it."
            kept = kept if tuner.driver else "No driver had lapped cleanly yet, so none was kept."
            if isinstance(error, GameError):
                raise GameError(f"{error}\n{kept}") from None
            error.add_note(kept)
            raise
    return _result(tuner, folder.driver_path)


def _link(
    game: str | Sequence[str | os.PathLike[str]] | None, port: int | None, key: str | None
) -> GameLink:
    if game is not None:
        return ProcessLink(game)
    from lapcraft.tuning.socket_link import SocketLink

    return SocketLink(whole_number("port", port, 0, 65535), key or os.environ.get("LAPCRAFT_KEY"))


def _result(tuner: Tuner, path: Path) -> TuneResult:
    names = [track.name for track in tuner.tracks]
    if lacking := [name for at, name in enumerate(names) if at not in tuner.best]:
        kept = f" The other levels are in {path.parent}; add --resume." if tuner.driver else ""
        raise InputError(
            f"No driver lapped {', '.join(lacking)} cleanly, at full and low pace, in "
            f"{tuner.car.used_s / 60:.0f} minutes of the game. Check the car's size, and that the "
            f'track\'s edges are where "hit" becomes true; or raise --game-minutes.{kept}',
            code="no_clean_lap",
        )
    assert tuner.driver
    unique = [name + f" #{at + 1}" * (names.count(name) > 1) for at, name in enumerate(names)]
    laps_s = {name: round(tuner.best[at].lap_s, 3) for at, name in enumerate(unique)}
    return TuneResult(tuner.driver, path, laps_s[unique[0]], laps_s, round(tuner.car.used_s, 3))
