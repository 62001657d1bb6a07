"""A file that was dropped in, read with whatever the user has corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import Field

from lapcraft.apps.studio.catalogue import UPLOADS
from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.tracks.corrections import options_named
from lapcraft.apps.studio.tracks.draft import Built, DrawingProblem, unbuilt
from lapcraft.apps.studio.tracks.problems import road_problems
from lapcraft.apps.studio.wording import with_controls, without_flags
from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema
from lapcraft.model.tracks.folders import (
    MAP_SUFFIXES,
    PICTURE_SUFFIXES,
    picture_named_by,
)
from lapcraft.model.tracks.readers.tiled import TILED_PARTS
from lapcraft.model.tracks.track import Track
from lapcraft.model.tracks.writers import is_only_a_road

_LONGEST_NAME_BYTES = 200


class Upload(Schema):
    name: Annotated[str, Field(max_length=1000)]
    """In the library."""
    original: Annotated[str, Field(max_length=1000)]
    """What the user's file was called."""


class Guess(Schema):
    text: str
    options: list[str]
    """The fields of `TrackOptions` that correct it."""


@dataclass(frozen=True, eq=False)
class FileDraft:
    source: str
    """Its name in the library."""
    options: dict[str, Any]
    built: Built
    guesses: tuple[Guess, ...] = ()

    @classmethod
    def of(cls, source: str, options: dict[str, Any], track: Track) -> "FileDraft":
        warnings = (
            DrawingProblem(fault="other", text=with_controls(each)) for each in track.warnings
        )
        problems = (*road_problems(track, walled=not is_only_a_road(track)), *warnings)
        guesses = (Guess(text=without_flags(g), options=options_named(g)) for g in track.guesses)
        return cls(source, options, Built(track, problems), tuple(guesses))

    @classmethod
    def unread(cls, source: str, options: dict[str, Any], reason: str) -> "FileDraft":
        """It stays open, since an option may be all that it needs."""
        return cls(source, options, unbuilt(reason))

    @property
    def unit(self) -> Literal["pixel", "unit"]:
        """What its scale gives the metres of."""
        source = self.built.track and self.built.track.source
        drawn = Path(self.source).suffix.lower() in (*MAP_SUFFIXES, *PICTURE_SUFFIXES)
        return "pixel" if drawn and not (source and source.what == "cones") else "unit"

    def build(self, name: str) -> Built:
        track = self.built.track
        return replace(self.built, track=track and replace(track, name=name))


def collect_uploads(library: Library, uploads: Sequence[Upload], before: str | None) -> str:
    """The name of the track among files that were dropped together, or after the file `before`.

    A map names its picture or tilesets, so they get their own folder, and their own names back.
    """
    paths = {library.path(upload.name): _plain_name(upload) for upload in uploads}
    if any(path.parent != library.folder / UPLOADS or path.is_dir() for path in paths):
        raise InputError("Only files that were just uploaded can be taken. Drop them in again.")
    maps = [path for path in paths if path.suffix in MAP_SUFFIXES]
    pictures = [path for path in paths if path.suffix in PICTURE_SUFFIXES]
    parts = [p for p, name in paths.items() if p.suffix in TILED_PARTS or _is_boundaries(name)]
    mains = [p for p in paths if p not in parts and not (maps and p in pictures[:1])]
    if len(paths) > 1 and (len(mains) != 1 or len(set(paths.values())) < len(paths)):
        raise InputError(
            "Drop one track at a time, with any picture, boundaries or tilesets that it needs."
        )
    if len(paths) == 1 and not maps and not pictures:
        return uploads[0].name
    main = (mains or parts)[0]
    earlier = _other_half(library, before, main, paths[main]) if len(paths) == 1 else None
    folder = earlier.parent if earlier else library.new_path(UPLOADS, Path(paths[main]).stem)
    folder.mkdir(exist_ok=True)
    for path, name in paths.items():
        path.rename(folder / name)
    library.refresh()
    return library.name_of(earlier if earlier and not maps else folder / paths[main])


def _is_boundaries(name: str) -> bool:
    return "boundaries" in name and Path(name).suffix.lower() in MAP_SUFFIXES


def _plain_name(upload: Upload) -> str:
    name, safe = PureWindowsPath(upload.original).name, Path(upload.name)
    fits = name.isprintable() and len(name.encode()) <= _LONGEST_NAME_BYTES and name[:1] != "."
    return name if fits and Path(name).suffix.lower() == safe.suffix else safe.name


def _other_half(library: Library, before: str | None, path: Path, name: str) -> Path | None:
    """The file dropped before, if it is alone in its folder and makes a ROS map with this one."""
    try:
        earlier = library.path(before or "")
        if earlier.parents[1] != library.folder / UPLOADS or len([*earlier.parent.iterdir()]) > 1:
            return None
        if path.suffix in MAP_SUFFIXES and earlier.suffix.lower() in PICTURE_SUFFIXES:
            named = earlier.name == picture_named_by(path)
        elif path.suffix in PICTURE_SUFFIXES and earlier.suffix.lower() in MAP_SUFFIXES:
            named = name == picture_named_by(earlier)
        else:
            return None
    except (InputError, IndexError):
        return None
    return earlier if named or earlier.stem == Path(name).stem else None
