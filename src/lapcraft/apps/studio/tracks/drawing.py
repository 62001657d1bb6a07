"""One state of the editor, and what the page is told of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from pydantic import BaseModel

from lapcraft.apps.studio.tracks.arena import ArenaDraft
from lapcraft.apps.studio.tracks.circuit import CircuitDraft
from lapcraft.apps.studio.tracks.draft import Built, DrawingProblem, Handle, pair
from lapcraft.apps.studio.tracks.file_draft import FileDraft, Guess
from lapcraft.apps.studio.tracks.problems import car_for
from lapcraft.apps.studio.tracks.surfaces import SurfaceDraft
from lapcraft.model.tracks.surfaces import SURFACES, Surface
from lapcraft.view.web.scene import origin_of, scene_data

Draft: TypeAlias = CircuitDraft | ArenaDraft | FileDraft

_BLANK_SHEET_M = np.array([(0.0, 0.0), (560.0, 400.0)])


@dataclass(eq=False)
class EditorState:
    draft: Draft
    name: str
    number: int
    """The page is sent this as `Drawing.sheet`."""
    edited: bool = False
    saved_as: str | None = None
    resumes: str | None = None
    """The unfinished drawing that it carries on, whose file its own takes the place of."""
    surfaces: SurfaceDraft = field(default_factory=SurfaceDraft)

    @cached_property
    def built(self) -> Built:
        built = self.draft.build(self.name)
        return replace(built, track=built.track and replace(built.track, **dict(self.surfaces)))

    @property
    def is_unsaved(self) -> bool:
        """Whether it holds work that no file does."""
        if not self.edited or self.saved_as:
            return False
        return bool(self.built.track if isinstance(self.draft, FileDraft) else self.draft.handles())

    @property
    def fatal_problem(self) -> str | None:
        """Why it cannot be saved."""
        return next((problem.text for problem in self.built.problems if problem.fatal), None)


class Figures(BaseModel):
    length_m: float
    width: str
    car: str


class FileRead(BaseModel):
    source: str
    guesses: list[Guess]
    options: dict[str, Any]
    unit: Literal["pixel", "unit"]


class Drawing(BaseModel):
    """Places are in the track's own metres, except in `scene`, which is measured from `origin`."""

    kind: Literal["circuit", "arena", "file"]
    name: str
    sheet: int
    """This changes when another track is opened, and the page then aims its camera afresh."""
    bounds: tuple[tuple[float, float], tuple[float, float]]
    problems: list[DrawingProblem]
    can_undo: bool
    can_redo: bool
    saved_as: str | None
    scene: dict[str, Any] | None = None
    origin: tuple[float, float] = (0, 0)
    figures: Figures | None = None
    arrow: tuple[float, float, float] | None = None
    """The first start's x, y and heading."""
    outlines: list[list[tuple[float, float]]] = []
    handles: list[Handle] = []
    closed: bool = True
    crossing: Literal["bridge", "flat"] = "bridge"
    width_m: float | None = None
    file: FileRead | None = None
    off_road: Surface | None = None
    patches: list[Surface] = []
    named_surfaces: dict[str, Surface] = SURFACES


def drawing_of(state: EditorState, *, can_undo: bool, can_redo: bool) -> Drawing:
    draft, track = state.draft, state.built.track
    parts: dict[str, Any] = {}
    if isinstance(draft, FileDraft):
        parts |= {"kind": "file", "file": FileRead.model_validate(draft, from_attributes=True)}
    else:
        parts |= {"kind": "arena", "handles": draft.handles(), "closed": draft.closed}
        if track is None:
            parts["outlines"] = [line.round(4).tolist() for line in draft.outlines()]
    if isinstance(draft, CircuitDraft):
        parts |= {"kind": "circuit", "crossing": draft.crossing, "width_m": draft.width_m}
    parts["handles"] = [*parts.get("handles", ()), *state.surfaces.handles()]
    places = np.array([handle.at for handle in parts["handles"]]).reshape(-1, 2)
    if track is not None:
        car = car_for(track.route).name
        parts["figures"] = Figures(length_m=track.length_m, width=track.width_text, car=car)
        parts |= {"scene": scene_data(track), "origin": origin_of(track).tolist()}
        parts["arrow"] = tuple(track.starts[0])
        places = np.vstack([places, *(wall.points for wall in track.walls)])
    if not len(places) or np.ptp(places, axis=0).max() < 1:
        places = _BLANK_SHEET_M
    return Drawing(
        name=state.name,
        sheet=state.number,
        bounds=(pair(places.min(axis=0)), pair(places.max(axis=0))),
        problems=sorted(state.built.problems, key=lambda problem: not problem.fatal),
        can_undo=can_undo,
        can_redo=can_redo,
        saved_as=state.saved_as,
        off_road=state.surfaces.off_road,
        patches=[
            Surface(**each.model_dump(exclude={"points", "level"}))
            for each in state.surfaces.patches
        ],
        **parts,
    )
