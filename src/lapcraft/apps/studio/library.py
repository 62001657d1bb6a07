"""Tracks, drivers, recipes, runs and logs by name. Nothing outside the working folder has one."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from lapcraft.apps.studio.catalogue import UPLOADS, Catalogue, builtins, name_in, scan
from lapcraft.apps.studio.file_kinds import Kind
from lapcraft.apps.studio.unread_uploads import UnreadUploads
from lapcraft.io.errors import InputError, suggest
from lapcraft.io.files import check_inside, confined_to

if TYPE_CHECKING:
    from lapcraft.model.drivers.driver import Driver
    from lapcraft.model.tracks.track import Track

_LONGEST_NAME = 1000
_LONGEST_STEM = 56
"""At four bytes a letter, a file name still fits."""
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.I)

T = TypeVar("T")


class LiveRun(Protocol):
    """A run that is training. Its folder may be out of date, and is locked against moves."""

    def holds(self, path: Path) -> bool: ...

    def reading(self, work: Callable[[], T]) -> Future[T]: ...

    def moving(self, work: Callable[[], None]) -> Future[None]: ...


class Library:
    """The built-ins and the working folder. Any thread may use it."""

    def __init__(
        self,
        folder: Path,
        publish: Callable[[Catalogue], None],
        renamed: Callable[[str, str | None], None],
    ) -> None:
        self.folder, self._publish, self.renamed = folder, publish, renamed
        self.unread = UnreadUploads(folder / UPLOADS)
        self.live_runs: set[LiveRun] = set()
        self._scanning, self._naming = threading.Lock(), threading.Lock()
        self._promised: set[Path] = set()

    def refresh(self) -> Catalogue:
        """Look through the folder again, and tell the pages. Call it after writing there."""
        with self._scanning:
            catalogue = scan(self.folder, self.unread)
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
        with confined_to(self.folder):
            check_inside(path, writing=True)
        try:
            if path.is_file() or path.is_dir():
                return path
        except OSError:
            pass
        raise InputError(f'The working folder has no "{name}". Choose another.', code="not_found")

    def name_of(self, path: Path) -> str:
        return name_in(self.folder, path)

    def live_run(self, path: Path) -> LiveRun | None:
        """The training whose folder is this path, or holds this file."""
        return next((run for run in tuple(self.live_runs) if run.holds(path)), None)

    def reading(self, name: str, work: Callable[[], T]) -> T:
        """Do `work`. If the name is in a run that is training, that is brought up to date first."""
        try:
            run = self.live_run(self.path(name))
        except InputError:  # It is built in, or `work` will say what is wrong.
            run = None
        return run.reading(work).result() if run else work()

    def moving(self, path: Path, work: Callable[[], None]) -> None:
        """Do `work`, which moves a path. A run that is training there unlocks it meanwhile."""
        run = self.live_run(path)
        return run.moving(work).result() if run else work()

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
        """The options are those of `load_track`."""
        from lapcraft.learn.recipes.tracks import shared_track
        from lapcraft.model.tracks.folders import pictures_of

        source = self.source("tracks", name)
        with confined_to(self.folder):
            track = shared_track(source, **options)
        if (path := Path(source)).is_absolute() and self.unread.accept(path, *pictures_of(path)):
            self.refresh()
        return track

    def driver(self, name: str) -> "Driver":
        from lapcraft.learn.runs.load import load_driver

        with confined_to(self.folder):
            return load_driver(self.source("drivers", name))

    def new_path(self, subfolder: str, wanted: str, suffix: str = "") -> Path:
        """An unused path in a subfolder such as "logs", named as near to `wanted` as is safe."""
        stem = safe_stem(wanted)
        with self._naming, confined_to(self.folder):
            check_inside(self.folder / subfolder, writing=True)
            path, number = self.folder / subfolder / f"{stem}{suffix}", 1
            while path in self._promised or path.is_symlink() or path.exists():
                number += 1
                path = path.with_name(f"{stem}-{number}{suffix}")
            self._promised.add(path)
        return path

    def save_track(self, track: "Track", wanted: str | None = None) -> str:
        """Returns its name. Nothing is replaced."""
        from lapcraft.model.tracks.native import save_track

        path = self.new_path("tracks", wanted or track.name, ".json")
        save_track(track, path)
        self.refresh()
        return self.name_of(path)


def safe_stem(wanted: str) -> str:
    """A file's name, without its ending, that every system takes."""
    stem = re.sub(r"[^\w-]+", "-", wanted).strip("-")[:_LONGEST_STEM] or "untitled"
    return f"{stem}_" if _DEVICES.fullmatch(stem) else stem


def as_argument(name: str) -> str:
    """A name as a printed command gives it, so that it is not taken for a flag or a home folder."""
    return f"./{name}" if name[0] in "-~" else name


def renamed(name: str, old: str, new: str) -> str:
    """What a name becomes when `old`, which may be its folder, is renamed."""
    path = PurePosixPath(name)
    return "/".join([new, *path.relative_to(old).parts]) if path.is_relative_to(old) else name
