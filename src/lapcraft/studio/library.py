"""Tracks, drivers, recipes, runs and logs by name. Nothing outside the working folder has one."""

import re
import threading
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any

from lapcraft.errors import InputError, suggest
from lapcraft.files import check_inside, fenced
from lapcraft.studio.catalogue import Catalogue, Kind, builtins, scan

if TYPE_CHECKING:
    from lapcraft.drivers.driver import Driver
    from lapcraft.tracks.track import Track

_LONGEST_NAME = 1000
_LONGEST_STEM = 56
"""At four bytes a letter, a file name still fits."""
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.I)


class Library:
    """Any thread may use it."""

    def __init__(self, folder: Path, publish: Callable[[Catalogue], None]) -> None:
        self.folder, self._publish = folder, publish
        self._scanning, self._naming = threading.Lock(), threading.Lock()
        self._promised: set[Path] = set()

    def refresh(self) -> Catalogue:
        """Look through the folder again, and tell the pages. Call it after writing there."""
        with self._scanning:
            catalogue = scan(self.folder)
            self._publish(catalogue)
        return catalogue

    def path(self, name: str) -> Path:
        """The file or folder of this name, which exists in the working folder."""
        parts = PurePosixPath(name).parts
        odd = not name.isprintable() or "\\" in name or len(name) > _LONGEST_NAME
        if odd or not parts or PureWindowsPath(name).anchor or any(p[0] == "." for p in parts):
            raise InputError(
                f"{name[:100]!r} is not a name in the working folder. Choose one from the list.",
                code="outside",
            )
        path = self.folder.joinpath(*parts)
        with fenced(self.folder):
            check_inside(path, writing=True)
        try:
            if path.is_file() or path.is_dir():
                return path
        except OSError:
            pass
        raise InputError(f'The working folder has no "{name}". Choose another.', code="not_found")

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def source(self, kind: Kind, name: str) -> str:
        """What the rest of Lapcraft takes for it: a built-in name, random:SEED or a whole path."""
        names = [entry.name for entry in builtins()[kind]]
        if name in names or (kind == "tracks" and re.fullmatch(r"random:[0-9]{1,18}", name)):
            return name
        try:
            return str(self.path(name))
        except InputError as error:
            if error.code != "not_found" or not names or re.search("[/.]", name):
                raise
            problem = f'No {kind[:-1]} is called "{name}". {suggest(name, names)}'
            raise InputError(problem, code="not_found") from None

    def track(self, name: str, **options: Any) -> "Track":
        """With `load_track`'s options. A run's name gives the track that it was trained on."""
        from lapcraft.recipes.load import shared_track
        from lapcraft.runs.folder import TRACK_FILE

        source = self.source("tracks", name)
        if Path(source).is_absolute() and Path(source).is_dir():
            source = str(Path(source) / TRACK_FILE)
        with fenced(self.folder):
            return shared_track(source, **options)

    def driver(self, name: str) -> "Driver":
        from lapcraft.runs.load import load_driver

        with fenced(self.folder):
            return load_driver(self.source("drivers", name))

    def new_path(self, shelf: str, wish: str, suffix: str = "") -> Path:
        """An unused path in a subfolder such as "logs", named as near to `wish` as is safe."""
        stem = re.sub(r"[^\w-]+", "-", wish).strip("-")[:_LONGEST_STEM] or "untitled"
        stem += "_" if _DEVICES.fullmatch(stem) else ""
        with self._naming, fenced(self.folder):
            check_inside(self.folder / shelf, writing=True)
            path, number = self.folder / shelf / f"{stem}{suffix}", 1
            while path in self._promised or path.is_symlink() or path.exists():
                number += 1
                path = path.with_name(f"{stem}-{number}{suffix}")
            self._promised.add(path)
        return path

    def save_driver(self, driver: "Driver", wish: str) -> str:
        """Returns its name. Nothing is replaced."""
        path = self.new_path("drivers", wish, ".json")
        driver.save(path)
        self.refresh()
        return self.name_of(path)

    def save_track(self, track: "Track", wish: str | None = None) -> str:
        """Returns its name. Nothing is replaced."""
        from lapcraft.tracks.native import save_track

        path = self.new_path("tracks", wish or track.name, ".json")
        save_track(track, path)
        self.refresh()
        return self.name_of(path)
