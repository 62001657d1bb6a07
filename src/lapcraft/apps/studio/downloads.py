"""The files that are made on request for a download."""

import json
import tempfile
from pathlib import Path

from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.places import home_of
from lapcraft.exports.export import export
from lapcraft.exports.targets import target_called
from lapcraft.io.errors import InputError
from lapcraft.learn.recipes.builtin import FILES
from lapcraft.learn.recipes.games import game_of, in_game
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.native import to_document
from lapcraft.model.tracks.readers import centre_line_csv
from lapcraft.model.tracks.track import Track

_OVALS_CAR_M = 4.7
"""The length of the car that the oval was drawn for."""


def in_own_format(library: Library, form: str, name: str) -> str:
    """A driver, track or built-in recipe as text. `form` is a `Form` of `file_routes.py`."""
    if form == "driver.json":
        return json.dumps(library.driver(name).to_document(), indent=1) + "\n"
    if form == "track.json":
        return json.dumps(to_document(library.track(name))) + "\n"
    if form == "track.csv":
        return centre_line_csv.to_text(library.track(name))
    if name not in FILES:
        raise InputError(f'No built-in recipe is called "{name[:100]}".', code="not_found")
    return FILES[name].read_text("utf-8")


def exported_files(library: Library, to: str, name: str) -> dict[str, bytes]:
    """What `lapcraft export --to` writes for a driver by default, by file name."""
    driver, target, track, title = library.driver(name), target_called(to), None, None
    if "track" in target.takes and driver.has_car:
        track, title = _track_of(library, name, driver), _page_name(name)
    elif isinstance(ace := driver.driver, Ace):
        track = None if len(ace.plans) == 1 else _track_of(library, name, driver)
    elif not driver.car.game and (home := home_of(library, name)):
        driver = in_game(driver, [game_of(home.track)])
    with tempfile.TemporaryDirectory() as folder:
        stem = title or ("Driver" if target.named_as_class else "driver")
        out = Path(folder, stem + target.suffixes[0])
        written = export(driver, to, out, name=title, track=track)
        return {path.name: path.read_bytes() for path in written}


def _page_name(name: str) -> str:
    """Each page is named after its driver, or after the run that the driver is in."""
    path = Path(name)
    return (path.stem == "driver" and path.parent.name) or path.stem


def _track_of(library: Library, name: str, driver: Driver) -> Track:
    """The driver's own track, with its boxes; or else the oval, scaled to its car."""
    if home := home_of(library, name):
        return home.with_boxes()
    oval = library.track("oval")
    share = driver.car.length_m / _OVALS_CAR_M
    return oval if share > 0.5 else library.track("oval", length_m=share * oval.length_m)
