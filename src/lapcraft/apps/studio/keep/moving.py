"""Renaming and deleting. A thing moves with the files that belong to it, and replaces nothing."""

import os
from pathlib import Path
from typing import NamedTuple

from lapcraft.apps.studio.catalogue import home_file
from lapcraft.apps.studio.library import Library, safe_stem
from lapcraft.io.errors import InputError
from lapcraft.io.files import check_inside
from lapcraft.learn.logs.notes import notes_path
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.learn.runs.lock import FolderLock
from lapcraft.model.tracks.folders import pictures_of

TRASH = ".trash"


class Move(NamedTuple):
    old: Path
    new: Path


def rename(library: Library, name: str, wanted: str) -> str:
    """Returns its new name. It stays in its folder, and keeps its ending."""
    old = _movable(library, name)
    suffix = "" if old.is_dir() else old.suffix
    new = old.with_name(safe_stem(wanted.strip().removesuffix(suffix)) + suffix)
    if new != old:
        moves = [Move(old, new)]
        if notes := _notes_of(old):
            moves.append(Move(notes, notes_path(new)))
        if home := home_file(library.folder, old):
            moves.append(Move(home, home.with_name(new.name)))
        move_all(library, moves)
        library.renamed(name, library.name_of(new))
    return library.name_of(new)


def delete(library: Library, name: str) -> list[Move]:
    """Into a folder of its own in the trash. Returns the moves that would undo that."""
    old = _movable(library, name)
    parts = [old, _notes_of(old), home_file(library.folder, old), *pictures_of(old)]
    trash = library.new_path(TRASH, old.stem)
    moves = [Move(part, trash / library.name_of(part)) for part in parts if part]
    move_all(library, moves)
    library.renamed(name, None)
    return [Move(move.new, move.old) for move in moves]


def move_all(library: Library, moves: list[Move]) -> None:
    """The first is the thing itself, and the rest belong to it. All are checked before any."""
    for old, new in moves:
        check_inside(new, writing=True)
        # Where the disk ignores case, a name that differs only in that is the same file's.
        if os.path.lexists(new) and not (new.exists() and new.samefile(old)):
            raise InputError(f"{new} is there already. Choose another name.", code="exists")

    def work() -> None:
        if moves[0].old.is_dir():
            FolderLock(moves[0].old).release()  # No other training may be using it.
        for old, new in moves:
            new.parent.mkdir(parents=True, exist_ok=True)
            old.rename(new)

    library.moving(moves[0].old, work)
    library.refresh()


def _movable(library: Library, name: str) -> Path:
    path = library.path(name)
    if path.is_dir() and not RunFolder(path).holds_run():
        raise InputError(f"{name} is a folder, and holds no run. Choose something from the list.")
    return path


def _notes_of(path: Path) -> Path | None:
    notes = notes_path(path)
    return notes if path.is_file() and path.suffix != ".json" and notes.is_file() else None
