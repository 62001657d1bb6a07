"""Telling what a file holds from its name and a few of its bytes, without loading it."""

import os
import re
from functools import cache, lru_cache
from typing import BinaryIO, Literal

Kind = Literal["tracks", "drivers", "recipes", "runs", "logs"]

_SAMPLE_BYTES = 4096
_TABLES = (".csv", ".tsv")
_PERHAPS_TABLES = (".txt", ".dat")
_NATIVE_KINDS: dict[bytes, Kind] = {b"track": "tracks", b"driver": "drivers"}
_NATIVE = re.compile(rb'"format"\s*:\s*"lapcraft-([\w-]+)"')
_RECIPE = re.compile(
    rb"lapcraft-recipe|^\s*(?:(?:extends|tracks|generations|seconds)\s*="
    rb"|\[*(?:optimiser|genes|rules|driver|trials|tracks|car)[.\]])",
    re.M,
)
_HEADING = re.compile(rb"[A-Za-z][\w .()/-]{0,60}")


def kind_of(file: BinaryIO, suffix: str, *, expected: bool) -> Kind | None:
    """None if it is nothing of ours. A picture, say, is a track only where one is `expected`."""
    suffix = suffix.lower()
    if suffix == ".toml":
        return "recipes" if _RECIPE.search(_sample(file, 0)) else None
    if suffix in _TABLES or (expected and suffix in _PERHAPS_TABLES):
        return "logs" if _names_a_control(_sample(file, 0)) else "tracks"
    if suffix == ".json":
        end = max(file.seek(0, os.SEEK_END) - _SAMPLE_BYTES, 0)
        if native := _NATIVE.search(_sample(file, 0) + _sample(file, end)):
            return _NATIVE_KINDS.get(native[1])
    from lapcraft.model.tracks.readers import FORMATS
    from lapcraft.model.tracks.readers.tiled import TILED_PARTS

    if expected and suffix in TILED_PARTS:
        return "tracks"
    formats = (each for each in FORMATS if expected or each.only_tracks)
    return "tracks" if any(suffix in each.suffixes for each in formats) else None


@cache
def suffixes() -> frozenset[str]:
    """The endings of all the files that the studio can read."""
    from lapcraft.model.tracks.readers import FORMATS
    from lapcraft.model.tracks.readers.tiled import TILED_PARTS

    return frozenset({".toml", *TILED_PARTS, *(s for each in FORMATS for s in each.suffixes)})


@lru_cache(maxsize=256)
def _names_a_control(sample: bytes) -> bool:
    from lapcraft.learn.logs.vocabulary import NameHint, control_named

    controls = (control_named(name.decode()) for name in set(_HEADING.findall(sample)))
    return any(control and control.hint >= NameHint.PLAIN for control in controls)


def _sample(file: BinaryIO, at: int) -> bytes:
    """The patterns are ASCII, so they match in any encoding once UTF-16 has lost its zeros."""
    file.seek(at)
    return file.read(_SAMPLE_BYTES).replace(b"\0", b"")
