"""NMEA 0183, as a satellite receiver sends it: a sentence on each line, some with a position."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from pynmeagps import NMEAMessageError, NMEAParseError, NMEAReader, NMEATypeError

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_bytes
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.map_lines import MapLine, read_map
from lapcraft.model.tracks.track import Track

_SENTENCE = re.compile(r"(\$([A-Z]{2}(?:RMC|GGA|GNS|GLL)),[-+,.0-9A-Z]{0,200})(\*[0-9A-F]{2})?")
"""Wherever it stands: a logger may put its own time first, or binary messages between."""
_PLACE = re.compile(r",\d{4}\.\d+,[NS],\d{5}\.\d+,[EW],")


def read(path: Path, options: TrackOptions) -> Track:
    return read_map(path, _lines_in, options)


def _lines_in(path: Path) -> list[MapLine]:
    text = read_bytes(path).replace(b"\0", b"").decode("ascii", "replace").upper()
    sentences = [found for found in _SENTENCE.findall(text) if _PLACE.search(found[0])]
    # Each fix is sent in several kinds of sentence, so the commonest kind has them all.
    kind = next((kind for kind, _ in Counter(s[1] for s in sentences).most_common(1)), None)
    chosen = [(body, checksum) for body, its_kind, checksum in sentences if its_kind == kind]
    limits.check_point_count(len(chosen), path)
    checked = 2 * sum(bool(checksum) for _, checksum in chosen) > len(chosen)
    fixes, damaged = [], 0
    for body, checksum in chosen:
        try:
            fix = NMEAReader.parse(body + (checksum or "*00"), validate=int(checked))
        except (NMEAMessageError, NMEAParseError, NMEATypeError):
            fix = None
        said = vars(fix) if fix else {}
        if not all(isinstance(said.get(key), float) for key in ("lon", "lat")):
            damaged += 1
        elif said.get("status") != "V" and said.get("quality") != 0:
            fixes.append((said["lon"], said["lat"]))
    if len(fixes) < 2 or damaged > len(fixes):
        raise InputError(
            f"{path}: has {len(fixes):,} RMC, GGA, GNS or GLL sentences with a fix, and "
            f"{damaged:,} that are damaged or fail their checksum. Give a log that was recorded "
            "under open sky, as the receiver wrote it."
        )
    note = f"Left out {damaged:,} sentences that are damaged or fail their checksum."
    return [MapLine(np.array(fixes), notes=(note,) * bool(damaged))]
