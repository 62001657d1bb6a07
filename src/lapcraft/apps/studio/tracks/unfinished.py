"""Drawings that cannot be driven yet, and so fit no track file."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.tracks.arena import MAX_CORNERS, MAX_STARTS, MAX_WAYPOINTS, ArenaDraft
from lapcraft.apps.studio.tracks.circuit import MAX_POINTS, CircuitDraft
from lapcraft.apps.studio.tracks.draft import Metres, Width
from lapcraft.apps.studio.tracks.surfaces import SurfaceDraft
from lapcraft.io.files import read_json, write_text
from lapcraft.io.schema import Schema, parse
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Frame, Pose, Route

SUFFIX = ".draft"

_Place = tuple[Metres, Metres]


class _Circuit(Schema):
    kind: Literal["circuit"] = "circuit"
    rows: Annotated[list[tuple[Metres, Metres, Width]], Field(max_length=MAX_POINTS)]
    crossing: Literal["bridge", "flat"]


class _Path(Schema):
    rows: Annotated[list[tuple[Metres, Metres, Metres, Metres]], Field(min_length=2)]
    """x, y, and the room to the left and the right."""
    closed: bool


class _Arena(Schema):
    kind: Literal["arena"] = "arena"
    walls: Annotated[
        list[Annotated[list[_Place], Field(min_length=1)]], Field(max_length=MAX_CORNERS)
    ]
    waypoints: Annotated[list[_Place], Field(max_length=MAX_WAYPOINTS)]
    starts: Annotated[list[tuple[Metres, Metres, float]], Field(max_length=MAX_STARTS)]
    paths: list[_Path]


class _Document(Schema):
    name: str
    shape: Annotated[_Circuit | _Arena, Field(discriminator="kind")]
    closed: bool
    obstacles: tuple[Obstacle, ...]
    frame: Frame
    surfaces: SurfaceDraft = Field(default_factory=SurfaceDraft)


def names(library: Library) -> list[str]:
    return sorted(map(library.name_of, (library.folder / "tracks").glob(f"[!.]*{SUFFIX}")))


def save(
    library: Library, draft: CircuitDraft | ArenaDraft, name: str, surfaces: SurfaceDraft
) -> str:
    """Returns its name in the library."""
    shape: _Circuit | _Arena
    if isinstance(draft, CircuitDraft):
        shape = _Circuit(rows=draft.rows.tolist(), crossing=draft.crossing)
    else:
        paths = [
            _Path(rows=np.column_stack([p.points, p.left_m, p.right_m]).tolist(), closed=p.closed)
            for p in draft.paths
        ]
        walls, waypoints = [wall.tolist() for wall in draft.walls], draft.waypoints.tolist()
        shape = _Arena(walls=walls, waypoints=waypoints, starts=list(draft.starts), paths=paths)
    document = _Document(
        name=name,
        shape=shape,
        closed=draft.closed,
        obstacles=draft.obstacles,
        frame=draft.frame,
        surfaces=surfaces,
    )
    path = library.new_path("tracks", name, SUFFIX)
    write_text(path, document.model_dump_json() + "\n")
    return library.name_of(path)


def read(path: Path) -> tuple[CircuitDraft | ArenaDraft, str, SurfaceDraft]:
    """The drawing, its name and its surfaces."""
    it = parse(_Document, read_json(path), path)
    if isinstance(shape := it.shape, _Circuit):
        rows = _table(shape.rows, 3)
        circuit = CircuitDraft(rows, it.closed, shape.crossing, it.obstacles, it.frame)
        return circuit, it.name, it.surfaces
    walls, starts = tuple(_table(w, 2) for w in shape.walls), tuple(Pose(*s) for s in shape.starts)
    rest = it.obstacles, tuple(map(_route, shape.paths)), it.frame
    arena = ArenaDraft(walls, _table(shape.waypoints, 2), starts, it.closed, None, *rest)
    return arena, it.name, it.surfaces


def _route(path: _Path) -> Route:
    rows = _table(path.rows, 4)
    return Route(rows[:, :2], path.closed, rows[:, 2], rows[:, 3], np.zeros(len(rows), np.int64))


def _table(rows: object, columns: int) -> Floats:
    return np.array(rows, np.float64).reshape(-1, columns)
