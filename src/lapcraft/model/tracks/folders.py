"""The tracks in a folder, and the files that belong with each."""

import os
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from lapcraft.io.errors import InputError
from lapcraft.io.files import check_inside, note_input, read_text
from lapcraft.model.tracks.cones.map_pair import cone_map_pair
from lapcraft.model.tracks.readers import FORMATS

MAP_SUFFIXES, PICTURE_SUFFIXES = (
    next(each.suffixes for each in FORMATS if each.module.endswith(reader))
    for reader in (".ros_map", ".picture")
)
_NOTES = ("readme", "license", "licence", "source", "notes")
_IMAGE_LINE = re.compile(r"^[ \t]*image[ \t]*:.{1,1000}", re.MULTILINE)
_LONGEST_MAP_BYTES = 2**16


def picture_named_by(map_file: Path) -> str | None:
    """The file name on a ROS map's `image` line, even if the rest of the map is not valid."""
    import yaml

    with suppress(InputError, yaml.YAMLError, RecursionError):
        if line := _IMAGE_LINE.search(read_text(map_file, _LONGEST_MAP_BYTES)):
            keys = yaml.load(line[0].replace("\t", " "), yaml.BaseLoader)
            if isinstance(keys, dict) and isinstance(named := keys.get("image"), str):
                return PureWindowsPath(named).name
    return None


def pictures_of(path: Path) -> list[Path]:
    """The pictures beside a ROS map that it names, or that share its name. Others have none."""
    if path.suffix.lower() not in MAP_SUFFIXES or not path.is_file():
        return []
    names = {path.stem + suffix for suffix in PICTURE_SUFFIXES} | {picture_named_by(path) or ""}
    pictures = (path.parent / name for name in sorted(names) if name)
    return [
        each
        for each in pictures
        if each.suffix.lower() in PICTURE_SUFFIXES and os.path.isfile(each)  # noqa: PTH113 (Path's raises on a long name)
    ]


def track_files(folder: Path) -> list[Path]:
    """Its files of any track format, by name. A map's picture counts with its YAML file."""
    check_inside(folder)
    suffixes = {suffix for each in FORMATS for suffix in each.suffixes} - {"", ".log"}
    files = [
        path
        for path in sorted(folder.iterdir())
        if path.is_file()
        and path.suffix.lower() in suffixes
        and not path.name.startswith(".")
        and path.stem.lower() not in _NOTES
    ]
    note_input(*files)
    pictures = {picture for path in files for picture in pictures_of(path)}
    boundaries = {pair[1] for pair in map(cone_map_pair, files) if pair}
    files = [path for path in files if path not in pictures and path not in boundaries]
    if not files:
        nested = any(path.is_dir() for path in folder.iterdir())
        remedy = "Folders inside it are not searched; name one, or its files." * nested
        raise InputError(
            f"{folder}: this folder holds no track files. {remedy or 'Check the path.'}"
        )
    return files
