"""Track files. A format is one module with a `read` function, and one line in `FORMATS`."""

import importlib
import re
from pathlib import Path
from typing import NamedTuple

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_bytes, read_text
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.source_check import first_fitting, with_doubts
from lapcraft.model.tracks.track import Track


class Format(NamedTuple):
    module: str
    """Has `read(path: Path, options: TrackOptions)`, which returns a Track with its `source`, or
    yields several, the likeliest first. Imported only when it is needed."""
    suffixes: tuple[str, ...]
    mark: str | None = None
    """A pattern in the text that tells this format from a later one with the same suffix."""
    only_tracks: bool = False
    """Whether any file with such a suffix may be offered as a track, as a picture may not."""
    stored: bool = False
    """Whether Lapcraft wrote the file, which then opens as it is, whatever looks wrong with it."""


_NATIVE = r'"format"\s*:\s*"\s*lapcraft'
_GEOJSON = r'(?s)\A(?=.*"(?:coordinates|features)"\s*:).*"type"\s*:\s*"(?:Feature|Multi|LineS|Po)'
_NMEA = r"\$[A-Z]{2}(?:RMC|GGA|GNS|GLL),"
_TILED = r'(?s)\A(?=.*"layers"\s*:).*"tilewidth"\s*:'
_NO_ROS_MAP = r"(?s)\A(?!.*\b(?:image|resolution)\W?[ \t]*:)"

FORMATS = (
    Format("lapcraft.model.tracks.native", (".json",), _NATIVE, stored=True),
    Format("lapcraft.model.tracks.readers.geojson", (".json",), _GEOJSON),
    Format("lapcraft.model.tracks.readers.tiled.reader", (".json",), _TILED),
    Format("lapcraft.model.tracks.readers.tiled.reader", (".tmx", ".tmj")),
    Format("lapcraft.model.tracks.readers.game_json", (".json",)),
    Format("lapcraft.model.tracks.readers.geojson", (".geojson",), only_tracks=True),
    Format("lapcraft.model.tracks.readers.nmea", (".nmea", ".nma"), only_tracks=True),
    Format("lapcraft.model.tracks.readers.nmea", (".txt", ".dat", ".log", ""), _NMEA),
    Format("lapcraft.model.tracks.readers.tables", (".csv", ".tsv", ".txt", ".dat", "")),
    Format("lapcraft.model.tracks.readers.gpx", (".gpx",), only_tracks=True),
    Format("lapcraft.model.tracks.readers.kml", (".kml", ".kmz"), only_tracks=True),
    Format("lapcraft.model.tracks.readers.vbo", (".vbo",), only_tracks=True),
    Format("lapcraft.model.tracks.readers.svg", (".svg",)),
    Format("lapcraft.model.tracks.readers.deepracer", (".npy",)),
    Format("lapcraft.model.tracks.readers.godot_path", (".tscn", ".tres")),
    Format("lapcraft.model.tracks.readers.mesh", (".obj", ".gltf", ".glb")),
    Format("lapcraft.model.tracks.readers.cones_yaml", (".yaml", ".yml"), _NO_ROS_MAP),
    Format("lapcraft.model.tracks.readers.ros_map", (".yaml", ".yml")),
    Format(
        "lapcraft.model.tracks.readers.picture",
        (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".pgm", ".ppm", ".tif", ".tiff"),
    ),
)


def read_track(path: Path, options: TrackOptions) -> Track:
    """Read a file with the first format that fits it."""
    for candidate in FORMATS:
        if path.suffix.lower() in candidate.suffixes and (
            candidate.mark is None or re.search(candidate.mark, read_text(path), re.IGNORECASE)
        ):
            readings = importlib.import_module(candidate.module).read(path, options)
            if candidate.stored:
                return with_doubts(readings, path)
            return first_fitting(readings, options, path)
    read_bytes(path)  # A missing or empty file is the likelier mistake, so say that first.
    known = ", ".join(sorted({suffix for row in FORMATS for suffix in row.suffixes if suffix}))
    raise InputError(
        f'{path}: cannot read a track from a "{path.suffix}" file. Save it as one of: {known}.',
        code="unknown_format",
    )
