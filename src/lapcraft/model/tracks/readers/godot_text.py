"""Godot's text scenes and resources, of versions 3 and 4, as sections with properties."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_text
from lapcraft.model.tracks.track import Floats

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# Strings are matched only to be passed over, since a script in one may hold any line.
_START = re.compile(
    rf'^[ \t]*+(?:\[(?P<kind>[a-z_]+)(?P<head>(?:[^"\n]++|{_STRING})*+)|(?P<key>[\w/]++)[ \t]*=)'
    rf"|^[ \t]*+;[^\n]*|{_STRING}",
    re.MULTILINE | re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\b(\w++)\s*=\s*({_STRING}|\w++\([^()]*\)|[^\s\]]+)")


@dataclass
class GodotSection:
    kind: str
    """Such as "node" or "sub_resource"."""
    head: dict[str, str]
    where: str
    """The file and line."""
    properties: dict[str, str] = field(default_factory=dict)
    """Each as the file spells it."""

    def numbers(self, key: str, *default: float, inside: str = "") -> Floats:
        """A property's numbers, as many as `default` has if it has any.

        `inside` is the key that holds them, if the property is a dictionary.
        """
        if (text := self.properties.get(key)) is None:
            return np.array(default, dtype=np.float64)
        if inside:
            text = text.partition(f'"{inside}"')[2]
        listed = re.match(r"[^()]*\(([^()]*)\)", text)
        cells = (listed[1] if listed else text.partition("\n")[0]).strip().removesuffix(",")
        try:
            values = np.array([float(cell) for cell in cells.split(",")] if cells else [])
        except ValueError:
            values = np.array([np.nan])
        if not (np.abs(values) < 1e12).all() or len(default) not in (0, len(values)):
            raise InputError(
                f"{self.where}: {key} is {text.strip()[:40]!r}; expected {len(default) or 'only'} "
                f"number{'s' * (len(default) != 1)}. Save it from Godot again."
            )
        return values

    def is_on(self, key: str) -> bool:
        return self.properties.get(key, "").lstrip().startswith("true")


def read_sections(path: Path) -> list[GodotSection]:
    text = read_text(path)
    starts = [match for match in _START.finditer(text) if match["kind"] or match["key"]]
    if not starts or starts[0]["kind"] not in ("gd_scene", "gd_resource"):
        raise InputError(
            f"{path}: does not begin with [gd_scene or [gd_resource. Save it from Godot as text."
        )
    sections: list[GodotSection] = []
    line, counted = 1, 0
    for match, end in zip(starts, [*(m.start() for m in starts[1:]), len(text)], strict=True):
        if match["kind"]:
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            head = {key: value.strip('"') for key, value in _ATTRIBUTE.findall(match["head"])}
            sections.append(GodotSection(match["kind"], head, f"{path}, line {line}"))
        else:
            sections[-1].properties[match["key"]] = text[match.end() : end]
    return sections
