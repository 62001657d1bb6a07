"""GPX: a recorded track or a planned route. Waypoints are landmarks, not the path."""

import math
from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import MAX_FILE_BYTES
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.map_lines import MapLine, read_map
from lapcraft.model.tracks.readers.safe_xml import Element, read_xml
from lapcraft.model.tracks.track import Floats, Track


def read(path: Path, options: TrackOptions) -> Track:
    return read_map(path, _lines_in, options)


def _lines_in(path: Path) -> list[MapLine]:
    root = read_xml(path, "gpx", MAX_FILE_BYTES)
    lines = []
    for tag in ("trk", "rte"):
        for element in root.findall(tag):
            points = list(element.iter(f"{tag}pt"))
            limits.check_point_count(len(points), path)
            if len(points) > 1:
                name = " ".join((element.findtext("name") or "").split())
                lines.append(MapLine(_degrees(points, f"{path}, <{tag}pt>"), (name,) * bool(name)))
    if not lines:
        raise InputError(
            f"{path}: has {len(root.findall('wpt'))} waypoints, but no track or route of two "
            "points or more. Export the recording itself, with its <trkpt> points."
        )
    return lines


def _degrees(points: list[Element], source: str) -> Floats:
    degrees = np.empty((len(points), 2))
    for row, point in enumerate(points):
        for column, (key, most) in enumerate((("lon", 360), ("lat", 90))):
            text = point.get(key, "")
            try:
                value = float(text.replace(",", "."))
            except ValueError:
                value = math.nan
            if not abs(value) <= most:
                seen = f'"{text[:40]}"' if text else "missing"
                raise InputError(
                    f"{source} {row + 1}: {key} is {seen}; expected degrees, such as 50.3356. "
                    "Fix that point, or delete it."
                )
            degrees[row, column] = value
    return degrees
