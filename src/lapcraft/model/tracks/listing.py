"""The built-in tracks' names and sizes, stored so that listing them builds none.

`python -m lapcraft.model.tracks.listing` rewrites the file, and a test checks that it is current.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lapcraft.model.tracks.track import Track

_FILE = Path(__file__).with_suffix(".json")


def dimensions(track: "Track") -> dict[str, Any]:
    return {
        "name": track.name,
        "length_m": track.length_m,
        "closed": track.closed,
        "width_min_m": track.width_min_m,
        "width_max_m": track.width_max_m,
    }


def stored_listing() -> list[dict[str, Any]]:
    """Each track's `dimensions`, its `description`, and its `width` in words."""
    return list(json.loads(_FILE.read_text(encoding="utf-8")))


def built_listing() -> list[dict[str, Any]]:
    from lapcraft.model.tracks.builtin import DESIGNS
    from lapcraft.model.tracks.load import load_track

    tracks = ((load_track(name), design.summary) for name, design in DESIGNS.items())
    return [
        dimensions(track) | {"description": summary, "width": track.width_text}
        for track, summary in tracks
    ]


if __name__ == "__main__":
    _FILE.write_text("[\n" + ",\n".join(map(json.dumps, built_listing())) + "\n]\n", "utf-8")
