"""Which of a level's parts are its road: those that the user picks, or by name, or by shape."""

from collections.abc import Iterable

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import place
from lapcraft.model.tracks.meshes.ground import LevelGround
from lapcraft.model.tracks.meshes.level_faces import Faces, level_faces, normals_of
from lapcraft.model.tracks.meshes.parts import Part
from lapcraft.model.tracks.meshes.roads import RIVAL_SHARE, MeshRoad, roads_on
from lapcraft.model.tracks.options import TrackOptions

_NARROWEST_M = 2.0
"""A narrower strip is a kerb or a wall, unless it is picked, called a road, or all there is."""
_MOST_KINDS = 12
_MOST_LISTED = 8


def picked(parts: list[Part], pick: str, source: object) -> list[Part]:
    """Those with one of the names in `pick`, or failing that, with a name that holds it."""
    names = [[name.casefold() for name in part.names] for part in parts]
    whole = pick.strip().casefold()
    chosen: set[int] = set()
    for wanted in [whole] if any(whole in each for each in names) else whole.split(","):
        wanted = wanted.strip()
        found = [i for i, each in enumerate(names) if wanted in each] or [
            i for i, each in enumerate(names) if any(wanted in name for name in each)
        ]
        if not (found and wanted):
            raise InputError(
                f'{source}: no object or material matches --pick "{wanted}". {_names_of(parts)}'
            )
        chosen.update(found)
    return [parts[index] for index in sorted(chosen)]


def find_road(
    parts: list[Part], options: TrackOptions, source: object
) -> tuple[MeshRoad, list[str]]:
    """The road, and what was guessed. The parts have their height last."""
    search = _Search(parts, options, source)
    if options.pick:
        return search.only(search.among(parts, by_kind=False)), []
    likeness = [part.likeness for part in parts]
    others = [part for part, like in zip(parts, likeness, strict=True) if like >= 0]
    named = [part for part, like in zip(parts, likeness, strict=True) if like == 2]
    tracks = [part for part, like in zip(parts, likeness, strict=True) if like == 1]
    roads = search.among(named, by_kind=False) or search.among(tracks, by_kind=True)
    if roads and not any(road.closed for road in roads) and len(others) > len(named or tracks):
        # A bridge or a ramp with another name may be what joins it up.
        best = max(roads, key=lambda road: road.area)
        longer = [
            road
            for road in search.among(others, by_kind=False)
            if road.length > best.length + best.width / 2 and road.covers(best.line).mean() > 0.9
        ]
        roads = longer or roads
    if not roads and not named and len(others) > len(tracks):
        roads = search.among(others, by_kind=True)
    road = search.only(roads)
    used = search.parts_of(road)
    if len(search.kinds) == 1 or all(part.likeness == 2 for part in used):
        return road, []
    return road, [
        f"Guessed that the road is {_listed(used) or 'the longest strip'}. Pass --pick with the "
        "name of its objects or its material if not."
    ]


class _Search:
    def __init__(self, parts: list[Part], options: TrackOptions, source: object) -> None:
        self.parts, self.source, self.scale = parts, source, options.scale or 1.0
        self.near = None if options.road is None else np.array(options.road)
        self.kinds = {kind: n for n, kind in enumerate(dict.fromkeys(p.kind for p in parts))}
        self.forked: list[MeshRoad] = []
        """The roads that leave too much of their strips unexplained."""

    def parts_of(self, road: MeshRoad) -> list[Part]:
        return [part for part in self.parts if self.kinds[part.kind] in road.kinds]

    def among(self, parts: list[Part], *, by_kind: bool) -> list[MeshRoad]:
        """The roads that the parts make together, and `by_kind`, those of each kind alone."""
        if not parts:
            return []
        kinds = np.repeat([self.kinds[p.kind] for p in parts], [len(p.triangles) for p in parts])
        faces = level_faces(np.concatenate([part.triangles for part in parts]), kinds)
        roads = self._on(faces)
        if not by_kind:
            return roads
        areas = np.bincount(faces.kinds, faces.areas)
        for kind in np.argsort(-areas)[: _MOST_KINDS * (np.count_nonzero(areas) > 1)]:
            if areas[kind] > RIVAL_SHARE * max((road.area for road in roads), default=0):
                roads += self._on(faces.only(faces.kinds == kind))
        plan = sum(np.abs(normals_of(part.triangles)[:, 2]).sum() for part in self.parts)
        return [r for r in roads if r.width * self.scale >= _NARROWEST_M or r.area > plan / 3]

    def _on(self, faces: Faces) -> list[MeshRoad]:
        roads = roads_on(LevelGround(faces, self.source), self.near) if len(faces.areas) else []
        good = [road for road in roads if road.explains_its_strip or self.near is not None]
        self.forked += [road for road in roads if road not in good]
        return good

    def only(self, roads: list[MeshRoad]) -> MeshRoad:
        """The one road, if the others are small, or are parts or undersides of it."""
        best = max(roads, key=lambda road: road.area, default=None)
        forked = max(self.forked, key=lambda road: road.area, default=None)
        if forked and (best is None or best.area < RIVAL_SHARE * forked.area):
            what = _listed(self.parts_of(forked)) or "the mesh"
            raise InputError(
                f"{self.source}: no one road explains {what}: {forked.missed:.0%} of it is left "
                f"over, as at {place(forked.missed_at)}. Pass --pick with the names of the road's "
                "parts, or --road X,Y to follow it from there."
            )
        if best is None:
            where = "" if self.near is None else f" at --road {place(self.near)}"
            raise InputError(
                f"{self.source}: found no long strip that could be a road{where}. Give the road "
                "its own object or material, and name that with --pick. Pass --axes x,-z if y is "
                f"up, or --axes x,y if z is. {_names_of(self.parts)}".strip()
            )
        large = [road for road in roads if road.area >= RIVAL_SHARE * best.area]
        within = [
            road
            for road in large
            if road.width > 0.7 * best.width and best.covers(road.line).mean() > 0.95
        ]
        if len(within) < len(large):
            rivals = dict.fromkeys(map(self._described, sorted(large, key=lambda road: -road.area)))
            raise InputError(
                f"{self.source}: more than one strip could be the road: "
                f"{'; '.join(list(rivals)[:4])}. Pass --pick with a name, or --road X,Y with a "
                "point on it. If they are one road, close the gaps between them."
            )
        whole = [
            road
            for road in within
            if road.closed == best.closed and road.length > 0.97 * best.length
        ]
        return min(whole, key=lambda road: (len(road.kinds), -road.line[:, 2].mean()))

    def _described(self, road: MeshRoad) -> str:
        return (
            f"{_listed(self.parts_of(road)) or 'one'} through "
            f"{place(road.line[len(road.line) // 2])}, {road.length:.0f} by {road.width:.3g}"
        )


def _listed(parts: list[Part]) -> str:
    labels = {part.kind: part.label for part in parts[::-1]}
    return _quoted(list(labels.values())[::-1])


def _quoted(names: Iterable[str]) -> str:
    shown = [f'"{name[:40]}"' for name in dict.fromkeys(names) if name]
    rest = len(shown) - _MOST_LISTED
    return ", ".join(shown[:_MOST_LISTED]) + (f" and {rest} more" if rest > 0 else "")


def _names_of(parts: list[Part]) -> str:
    lists = {"objects": _listed(parts), "materials": _quoted(part.names[0] for part in parts)}
    return " ".join(f"Its {what} are {names}." for what, names in lists.items() if names)
