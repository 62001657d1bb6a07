"""A folder of tracks."""

from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import check_inside, note_input
from lapcraft.model.tracks.readers import FORMATS

_NOTES = ("readme", "license", "licence", "source", "notes")
_MAP_SUFFIXES = (".yaml", ".yml")


def track_files(folder: Path) -> list[Path]:
    """Its files of any track format, by name. A map's picture counts with its YAML file."""
    check_inside(folder)
    suffixes = {suffix for each in FORMATS for suffix in each.suffixes if suffix}
    files = [
        path
        for path in sorted(folder.iterdir())
        if path.is_file()
        and path.suffix.lower() in suffixes
        and not path.name.startswith(".")
        and path.stem.lower() not in _NOTES
    ]
    note_input(*files)
    maps = {path.stem for path in files if path.suffix.lower() in _MAP_SUFFIXES}
    files = [p for p in files if p.stem not in maps or p.suffix.lower() in _MAP_SUFFIXES]
    if not files:
        nested = any(path.is_dir() for path in folder.iterdir())
        remedy = "Folders inside it are not searched; name one, or its files." * nested
        raise InputError(
            f"{folder}: this folder holds no track files. {remedy or 'Check the path.'}"
        )
    return files
