"""Cones in YAML, as FSSIM, PacSim, EUFS and teams' own maps list them."""

import math
import re
import reprlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_yaml
from lapcraft.model.tracks.cones.build import MAX_CONES, tag_of, tracks_from_cones
from lapcraft.model.tracks.cones.map_pair import cone_map_pair
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track

_MAX_BYTES = 2**22
_MOST_NODES, _DEEPEST = 10 * MAX_CONES, 8
_KEYS = {
    "other": r"\b(?:tk|time\w*|mid\w*|cent(?:er|re)\w*|orientation|covariance|earth|end|finish)\b",
    "car_start": r"\bstart",
    "big_orange": r"(?=.*orange).*(?:big|large)",
    "orange": r"orange",
    "blue": r"\b(?:blue|left)",
    "yellow": r"\b(?:yellow|right)",
    "unknown": r"\b(?:unknown|cones?|landmarks|inner|outer)\b",
}
"""What the words of a key say of all that lies under it. The first that matches counts."""
_PLACE_KEYS = ("position", "point", "pos", "location", "pose")
_CLASS_KEYS = ("class", "color", "colour", "type", "tag")


def read(path: Path, options: TrackOptions) -> Iterator[Track]:
    document, pair = read_yaml(path, _MAX_BYTES), cone_map_pair(path)
    if pair:
        places, sides = (document if f == path else read_yaml(f, _MAX_BYTES) for f in pair)
        document = _with_places(sides, places, *pair)
    elif _lists_ids(document):
        raise InputError(
            f"{path}: lists the ids of cones, but not their places. Put the map beside it, named "
            'as "cone_map_1.yaml" is for "boundaries_1.yaml".'
        )
    collector = _Collector(pair[0] if pair else path)
    is_bare = not isinstance(document, dict) or all(map(str.isdigit, document))
    collector.visit(document, "unknown" if is_bare else None, ())
    if sum(map(collector.tags.count, ("blue", "yellow", "unknown"))) < 2:
        raise InputError(
            f'{path}: not a ROS map, as it has no "image", and it lists no cones. Expected '
            '"image: map.pgm" and "resolution: 0.05", or points under "left" and "right".'
        )
    guesses = (
        (f"Took the cones from {pair[0].name}, and their sides from {pair[1].name}.",)
        if pair
        else ()
    )
    points = np.array(collector.points)
    return tracks_from_cones(points, collector.tags, options, path, guesses=guesses)


def _lists_ids(document: Any) -> bool:
    return isinstance(document, dict) and all(
        isinstance(ids := document.get(side), list) and {type(each) for each in ids} == {str}
        for side in ("left", "right")
    )


def _with_places(sides: Any, places: Any, map_file: Path, sides_file: Path) -> dict[str, Any]:
    """The cones of a map that its boundaries name. The others are false."""
    if not _lists_ids(sides) or not isinstance(places, dict):
        raise InputError(
            f'{sides_file}: expected lists of ids under "left" and "right", and "id: [x, y]" for '
            f"each in {map_file.name}. Fix that, or rename one to read it alone."
        )
    for name in (*sides["left"], *sides["right"]):
        if name not in places:
            raise InputError(
                f'{sides_file}: names the cone "{name:.30}", which {map_file.name} does not have. '
                "Check that the two belong together."
            )
    return {side: {name: places[name] for name in sides[side]} for side in ("left", "right")}


class _Collector:
    """Walks a document, taking each point as what the keys above it, or its class, say it is."""

    def __init__(self, path: Path) -> None:
        self.path, self.nodes = path, 0
        self.points: list[tuple[float, float]] = []
        self.tags: list[str] = []

    def visit(self, node: Any, tag: str | None, keys: tuple[str, ...]) -> None:
        self.nodes += 1
        if self.nodes > _MOST_NODES:  # Aliases can make a short file endless.
            raise InputError(f"{self.path}: has over {_MOST_NODES:,} entries. Thin them out.")
        if len(keys) > _DEEPEST or tag in ("other", "orange"):
            return
        if isinstance(node, list) and node and isinstance(node[0], str):
            self._cone(node, node[2:], tag, keys)
        elif isinstance(node, list):
            for index, item in enumerate(node):
                if tag and isinstance(item, str):
                    raise self._not_a_point(item, (*keys, str(index)))
                self.visit(item, tag, (*keys, str(index)))
        elif isinstance(node, dict):
            self._mapping({key.lower(): value for key, value in node.items()}, tag, keys)

    def _mapping(self, node: dict[str, Any], tag: str | None, keys: tuple[str, ...]) -> None:
        classes = [node[key] for key in _CLASS_KEYS if key in node]
        spot: Any = node
        for _ in range(2):  # A ROS pose holds a position.
            if isinstance(spot, dict):
                spot = next((spot[key] for key in _PLACE_KEYS if key in spot), spot)
        if isinstance(spot, dict) and "x" in spot:
            spot = [spot["x"], spot.get("y")]
        if isinstance(spot, dict) or not (tag or classes):
            own = next((tag_of(each) for each in classes if isinstance(each, str)), None)
            for key, value in node.items():
                words = re.sub(r"[\W_]", " ", key)
                named = next((t for t, names in _KEYS.items() if re.search(names, words)), None)
                inherits = named is None or (named == "unknown" and (own or tag))
                self.visit(value, own or tag if inherits else named, (*keys, key))
        elif isinstance(node.get("x"), list):  # A list of every x, and another of every y.
            columns = [*spot, *(each for each in classes if isinstance(each, list))]
            if {len(c) if isinstance(c, list) else -1 for c in columns} != {len(spot[0])}:
                raise InputError(f"{self._where(keys)}: its lists differ in length. Fix them.")
            self.visit(list(map(list, zip(*columns, strict=True))), tag, keys)
        else:
            self._cone(spot, classes, tag, keys)

    def _cone(self, spot: Any, classes: list[Any], tag: str | None, keys: tuple[str, ...]) -> None:
        own = next(filter(None, (tag_of(c) for c in classes[:8] if isinstance(c, str))), None)
        # The list that a cone is in gives its side, whatever its colour.
        tag = own or tag if tag in (None, "unknown") else tag
        if tag is None:
            return
        try:
            x, y = map(float, spot[:2] if isinstance(spot, list) else ())
        except (TypeError, ValueError):
            x = y = math.nan
        if not math.hypot(x, y) < 1e9:
            raise self._not_a_point(spot, keys)
        self.points.append((x, y))
        self.tags.append(tag)

    def _where(self, keys: tuple[str, ...]) -> str:
        return f"{self.path}, {'.'.join(keys):.80}".rstrip(", ")

    def _not_a_point(self, item: Any, keys: tuple[str, ...]) -> InputError:
        return InputError(
            f"{self._where(keys)}: got {reprlib.repr(item)}; expected a cone's place in metres, "
            "such as [12, 3.5]. Fix it, or remove it."
        )
