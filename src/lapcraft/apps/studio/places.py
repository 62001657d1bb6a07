"""Where a driver belongs: the track and boxes that go with it from view to view.

Its car is in its own file. A run's folder holds its place, and so does that of `imitate`. A driver
that the studio saves as `drivers/NAME.json` has its place in `drivers/tracks/NAME.json`.
"""

import contextlib
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from lapcraft.apps.studio.catalogue import home_file
from lapcraft.apps.studio.library import Library
from lapcraft.io.errors import InputError
from lapcraft.io.files import confined_to, together
from lapcraft.learn.recipes.games import game_of, in_game
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.native import save_track, to_document
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Track


class Place(NamedTuple):
    name: str | None
    """The track's name in the library, if it is listed there."""
    track: Track
    boxes: tuple[Obstacle, ...]
    """Every obstacle on the track. These replace the track's own."""

    @classmethod
    def named(cls, library: Library, name: str) -> Self:
        track = library.track(name)
        return cls(name, track, track.obstacles)

    @classmethod
    def of(cls, library: Library, track: Track) -> Self:
        """With the library's own copy of that road, if there is one under the track's name."""
        for name in (track.name, f"tracks/{track.name}.json"):
            with contextlib.suppress(InputError):
                if same_road(listed := library.track(name), track):
                    return cls(name, listed, track.obstacles)
        return cls(None, track, track.obstacles)

    def with_boxes(self) -> Track:
        return replace(self.track, obstacles=self.boxes)


def same_road(one: Track, other: Track) -> bool:
    """Whether they differ in nothing but their boxes."""
    first, second = (replace(each, obstacles=(), warnings=()) for each in (one, other))
    return one is other or to_document(first) == to_document(second)


def home_of(library: Library, driver: str) -> Place | None:
    """The place that was saved with a driver. A built-in or a file from elsewhere has none."""
    path = Path(library.source("drivers", driver))
    if not path.is_absolute():
        return None
    if run := _folder_of(path):
        with confined_to(library.folder):
            return Place.of(library, run.first_track())
    file = home_file(library.folder, path)
    return Place.of(library, library.track(library.name_of(file))) if file else None


def home_flags(library: Library, driver: str) -> list[str] | None:
    """What takes a command such as `race` to a driver's place. None if it has none."""
    path = Path(library.source("drivers", driver))
    if not path.is_absolute():
        return None
    if file := home_file(library.folder, path):
        return ["--track", library.name_of(file)]
    return [] if _folder_of(path) else None


def _folder_of(driver: Path) -> RunFolder | None:
    folder = RunFolder(driver if driver.is_dir() else driver.parent)
    return folder if folder.remembers_track_of(driver) else None


def save_at(library: Library, driver: Driver, place: Place, wanted: str) -> str:
    """Save a driver together with its place. Returns its name. Nothing is replaced."""
    path = library.new_path("drivers", wanted, ".json")
    while os.path.lexists(home := path.parent / "tracks" / path.name):
        path = library.new_path("drivers", wanted, ".json")
    with confined_to(library.folder), together(path):
        in_game(driver, [game_of(place.track)]).save(path)
        save_track(place.with_boxes(), home)
    library.refresh()
    return library.name_of(path)


def fits(driver: Driver, track: Track) -> bool:
    return driver.car.width_m < track.width_min_m


def check_fits(label: str, driver: Driver, track: Track) -> None:
    if not driver.has_car:
        raise InputError(f"{label} was fitted to another game's log, so it has no car to drive.")
    if not fits(driver, track):
        raise InputError(
            f"{label}: its car is {driver.car.width_m:.3g} m wide, too wide for {track.name}, "
            f"which narrows to {track.width_min_m:.3g} m. Choose another track or driver."
        )
