"""KML, and KMZ, which is KML in a zip: Google Earth's paths and polygons, and recorded tracks."""

import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import MAX_FILE_BYTES, read_bytes
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.map_lines import MapLine, circuits_in_pieces, joined, read_map
from lapcraft.model.tracks.readers.safe_xml import Element, parse_xml
from lapcraft.model.tracks.track import Floats, Track

_FEWEST_FIXES = 30
"""Fewer lone points than this are landmarks, and no recording."""


def read(path: Path, options: TrackOptions) -> Track:
    return read_map(path, _lines_in, options)


def _lines_in(path: Path) -> list[MapLine]:
    root = parse_xml(_document(path), path, "kml")
    lines = []
    for placemark in root.iter("Placemark"):
        name = " ".join((placemark.findtext("name") or "").split())
        parts = _parts(placemark, f"{path}, line {placemark.sourceline}")
        lines += [MapLine(line, (name,) * bool(name)) for line in joined(parts)]
    if lines:
        return lines + circuits_in_pieces(lines)
    fixes = [place for point in root.iter("Point") for place in _places(point)]
    if len(fixes) < _FEWEST_FIXES:
        linked = " Links to other files are not followed." * (root.find(".//href") is not None)
        raise InputError(
            f"{path}: has {len(fixes)} points, but no path, polygon or track to drive along."
            f"{linked} Draw the road as a path, and save that."
        )
    note = f"The file has no path; joined its {len(fixes):,} points in their order."
    return [MapLine(_degrees(fixes, str(path)), notes=(note,))]


def _document(path: Path) -> bytes:
    """A KMZ's main document is its first .kml file at the top, which is usually doc.kml."""
    data = read_bytes(path)
    if not data.startswith(b"PK"):
        return data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith(".kml")]
            if names:
                with archive.open(min(names, key=lambda name: name.count("/"))) as file:
                    data = file.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # A damaged archive can raise anything as it is read.
        raise InputError(f"{path}: cannot be unzipped ({error!s:.100}). Save it again.") from None
    if not names:
        raise InputError(f"{path}: holds no .kml file. Check that it is the right file.")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"{path}: unzips to more than the limit of {MAX_FILE_BYTES >> 20} MB. Thin it out."
        )
    return data


def _parts(placemark: Element, source: str) -> list[Floats]:
    """Its lines. The tracks of a gx:MultiTrack are one recording, with pauses."""
    drawn = [_places(line) for line in placemark.iter("LineString", "LinearRing")]
    recorded = [[coord.text or "" for coord in placemark.iter("coord")]]
    lines = (_degrees([*filter(str.strip, places)], source) for places in drawn + recorded)
    return [line for line in lines if len(line) and np.ptp(line, axis=0).any()]


def _places(geometry: Element) -> list[str]:
    """Spaces part the points, though many files have them after the commas as well."""
    text = " ".join((geometry.findtext("coordinates") or "").split())
    return re.sub(" ?, ?", ",", text).split()


def _degrees(places: list[str], source: str) -> Floats:
    limits.check_point_count(len(places), source)
    degrees = np.full((len(places), 2), np.nan)
    for row, place in enumerate(places):
        numbers = place.replace(",", " ").split()
        with suppress(ValueError):
            if 2 <= len(numbers) <= 3:
                degrees[row] = float(numbers[0]), float(numbers[1])
    for row in np.flatnonzero(~(np.abs(degrees) <= (360, 90)).all(axis=1))[:1]:
        raise InputError(
            f'{source}, point {row + 1}: got "{places[row].strip()[:60]}"; expected longitude,'
            "latitude in degrees, such as 9.281,45.619. Fix that point, or delete it."
        )
    return degrees
