"""Uploads that nothing has been able to read yet. They are not listed, and not kept."""

import contextlib
from pathlib import Path

_Identity = tuple[int, int, int]


class UnreadUploads:
    """Files are known by inode, size and time, since the Tracks room moves a ROS map's two."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: set[_Identity | None] = set()

    def add(self, path: Path) -> None:
        if identity := _identity(path):
            self._files.add(identity)

    def accept(self, *paths: Path) -> bool:
        """Keep these files, which have now been read. Returns whether any had not been before."""
        found = self._files.intersection(map(_identity, paths))
        self._files -= found
        return bool(found)

    def __contains__(self, path: object) -> bool:
        return bool(self._files) and isinstance(path, Path) and _identity(path) in self._files

    def remove_all(self) -> None:
        """Delete them. Each is only a copy of a file that the user has."""
        for path in list(self._folder.rglob("*")) if self._files else ():
            if path in self:
                with contextlib.suppress(OSError):
                    path.unlink()
                    path.parent.rmdir()


def _identity(path: Path) -> _Identity | None:
    with contextlib.suppress(OSError):
        found = path.lstat()
        return found.st_ino, found.st_size, found.st_mtime_ns
    return None
