"""From a draft to the library and back.

A track file holds a road's line but not the points that it was drawn by. Those are kept in a hidden
folder under a hash of the line, so they survive a rename and never outlive a change to the file.
"""

import hashlib
import json
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.tracks.arena import ArenaDraft
from lapcraft.apps.studio.tracks.circuit import MAX_POINTS, CircuitDraft
from lapcraft.apps.studio.tracks.draft import Metres, Width
from lapcraft.io.errors import InputError
from lapcraft.io.files import read_json, write_text
from lapcraft.io.schema import Schema, parse
from lapcraft.model.tracks.track import Track
from lapcraft.model.tracks.writers import is_only_a_road


class _Points(Schema):
    rows: Annotated[list[tuple[Metres, Metres, Width]], Field(min_length=3, max_length=MAX_POINTS)]


def save(library: Library, track: Track, draft: object) -> str:
    """Returns its name."""
    if isinstance(draft, CircuitDraft):
        write_text(_points_file(library, track), json.dumps({"rows": draft.rows.tolist()}))
    return library.save_track(track)


def draft_of(library: Library, track: Track) -> CircuitDraft | ArenaDraft:
    """By its points if they describe it, or else by its walls."""
    path = _points_file(library, track)
    try:
        return CircuitDraft.like(track, np.array(parse(_Points, read_json(path), path).rows))
    except InputError:
        walled = track.waypoints is not None or track.paths or not is_only_a_road(track)
    return (
        ArenaDraft.like(track)
        if walled and not track.route.levels.any()
        else CircuitDraft.like(track)
    )


def _points_file(library: Library, track: Track) -> Path:
    route = track.route
    numbers = [route.points, route.left_m, route.right_m, *(wall.points for wall in track.walls)]
    if track.waypoints is not None:
        numbers.append(track.waypoints)
    digest = hashlib.sha256(b"".join(each.tobytes() for each in numbers)).hexdigest()
    return library.folder / "tracks" / ".points" / f"{digest[:24]}.json"
