"""Cones whose places are in one file, and whose sides are in another."""

import os
import re
from pathlib import Path


def cone_map_pair(path: Path) -> tuple[Path, Path] | None:
    """A map of cones and its boundaries, such as cone_map_1.yaml and boundaries_1.yaml, if this
    is either and both are there."""
    names = (re.sub("cone_map|boundaries", word, path.name) for word in ("cone_map", "boundaries"))
    cones, sides = map(path.with_name, names)
    is_pair = path.suffix.lower() in (".yaml", ".yml") and cones != sides
    return (cones, sides) if is_pair and all(map(os.path.isfile, (cones, sides))) else None
