"""The Tracks room's commands and topics."""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, ClassVar, Literal, TypeAlias, TypeVar

import numpy as np
from pydantic import Field

from lapcraft.apps.studio.room import Room, UnsavedWork, command
from lapcraft.apps.studio.tracks import saved, unfinished
from lapcraft.apps.studio.tracks.arena import ArenaDraft
from lapcraft.apps.studio.tracks.circuit import CircuitDraft
from lapcraft.apps.studio.tracks.corrections import typed_option
from lapcraft.apps.studio.tracks.draft import Grip, Metres, Width
from lapcraft.apps.studio.tracks.drawing import Draft, Drawing, EditorState, drawing_of
from lapcraft.apps.studio.tracks.file_draft import FileDraft, Upload, collect_uploads
from lapcraft.apps.studio.tracks.history import UndoHistory
from lapcraft.apps.studio.tracks.surfaces import PATCH_PARTS, SurfaceDraft
from lapcraft.apps.studio.wording import with_controls
from lapcraft.io.errors import InputError
from lapcraft.io.files import remove
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.surfaces import Surface
from lapcraft.model.tracks.track import Track

Point: TypeAlias = tuple[Metres, Metres]
Pixel: TypeAlias = Annotated[float, Field(gt=0, le=1e5)]
"""The size of one of the screen's pixels, in metres."""
Gesture: TypeAlias = Annotated[str, Field(max_length=64)] | None
"""Edits in a row that name the same one are undone together."""
Name: TypeAlias = Annotated[str, Field(max_length=1000)]
Opened: TypeAlias = tuple[Draft, str, SurfaceDraft]
"""A drawing, its name and its surfaces."""

D = TypeVar("D", bound=Draft)

_NEW_NAMES = {"circuit": "My circuit", "arena": "My arena"}
_FIRST_ROWS = [(200, 40), (420, 40), (520, 110), (490, 210), (380, 215), (330, 330), (210, 360),
               (170, 240), (60, 210), (50, 80)]  # fmt: skip


class TracksRoom(Room):
    topics: ClassVar = {"drawing": Drawing, "unfinished": list[str]}

    def opened(self) -> None:
        self._numbers = itertools.count()
        self._latest_job: object = None
        first = CircuitDraft(np.array([(x, y, 16) for x, y in _FIRST_ROWS], np.float64))
        self._history = UndoHistory(EditorState(first, _NEW_NAMES["circuit"], next(self._numbers)))
        self.publish("unfinished", unfinished.names(self.library))
        self._publish_drawing()

    def unsaved(self) -> Iterator[UnsavedWork]:
        if (state := self._state).is_unsaved:
            what = "corrected track" if isinstance(state.draft, FileDraft) else "drawing"
            yield UnsavedWork(f"your {what}", partial(self._store, state))

    def renamed(self, old: str, new: str | None) -> None:
        for state in (*self._history.past, self._state, *self._history.future):
            if state.saved_as == old:
                state.saved_as, state.edited = new, False
            if new and isinstance(state.draft, FileDraft) and state.draft.source == old:
                state.draft = replace(state.draft, source=new)
        self._publish_drawing()

    @command
    def new(self, kind: Literal["circuit", "arena"]) -> None:
        draft = CircuitDraft() if kind == "circuit" else ArenaDraft.plain()
        self._begin(draft, _NEW_NAMES[kind], SurfaceDraft())

    @command
    def generate(
        self,
        seed: Annotated[int, Field(ge=0, lt=10**15)] | None = None,
        length_m: Annotated[float, Field(ge=100, le=8000)] | None = None,
        difficulty: Annotated[float, Field(ge=0, le=1)] | None = None,
    ) -> Future[None]:
        chosen = random.randrange(10_000) if seed is None else seed

        def make() -> Opened:
            track = generate_track(chosen, length_m=length_m, difficulty=difficulty)
            return CircuitDraft.like(track), f"Circuit {chosen}", SurfaceDraft()

        return self._begin_later("Generating a circuit", make)

    @command
    def edit(self, track: Name) -> Future[None]:
        """Open one of the library's. A file that needs guessing at is shown with its guesses."""
        library = self.library
        source = library.source("tracks", track)

        def load() -> Opened:
            try:
                loaded = library.track(track)
            except InputError as error:
                return (
                    FileDraft.unread(track, {}, self._explain(error)),
                    _stem(track),
                    SurfaceDraft(),
                )
            rest = loaded.name, SurfaceDraft.of(loaded)
            if source != track and (loaded.guesses or not track.lower().endswith(".json")):
                return FileDraft.of(track, {}, loaded), *rest
            try:
                return saved.draft_of(library, loaded), *rest
            except InputError:  # Too intricate to edit, but it can still be looked at.
                return FileDraft.of(track, {}, loaded), *rest

        return self._begin_later("Reading the track", load)

    @command
    def resume(self, drawing: Name) -> None:
        """Open one of the unfinished drawings."""
        if drawing != self._state.resumes:
            self._begin(*unfinished.read(self.library.path(drawing)), resumes=drawing)

    @command
    def take(
        self, files: Annotated[list[Upload], Field(min_length=1, max_length=8)]
    ) -> Future[None]:
        """Open what was just uploaded: one track's file, and any that it needs."""
        draft = self._state.draft
        before = draft.source if isinstance(draft, FileDraft) else None
        return self.edit(collect_uploads(self.library, files, before))

    @command
    def correct(
        self, option: Annotated[str, Field(max_length=20)], value: Name | None = None
    ) -> Future[None]:
        """Read the file again with one of `TrackOptions` as typed. With none, it is guessed."""
        old, name, drawn = self._draft(FileDraft), self._state.name, self._state.surfaces
        if option not in TrackOptions.model_fields:
            raise InputError(f'No option is called "{option}".')
        other_size = {"scale": "length_m", "length_m": "scale"}.get(option) if value else None
        options = {
            key: each for key, each in old.options.items() if key not in (option, other_size)
        }
        if value and value.strip():
            options[option] = typed_option(option, value)

        def load() -> Opened:
            try:
                track = self.library.track(old.source, **options)
            except InputError as error:
                if old.built.track is not None:
                    raise InputError(with_controls(str(error))) from None
                return FileDraft.unread(old.source, options, self._explain(error)), name, drawn
            # Whatever the user has changed is kept, unless this option is for that very thing.
            before, read = old.built.track, SurfaceDraft.of(track)
            if before and drawn.off_road != before.off_road and option not in ("edges", "off_road"):
                read = read.model_copy(update={"off_road": drawn.off_road})
            if before and drawn.patches != before.patches and option != "surfaces":
                patches = drawn.reframed(before.frame, track.frame).patches
                read = read.model_copy(update={"patches": patches})
            return FileDraft.of(old.source, options, track), name, read

        return self._begin_later("Reading the track", load, partial(self._reopen, edited=True))

    @command
    def point_out(self, option: Literal["start", "road"], at: Point) -> Future[None]:
        """Correct an option to a place on the drawing."""
        frame = self._track().frame
        digits = max(round(2 + math.log10(abs(frame.scale[0]))), 0)  # To about a centimetre.
        x, y = frame.to_file(np.array(at))
        return self.correct(option, f"{x:.{digits}f},{y:.{digits}f}")

    @command
    def convert(self, kind: Literal["circuit", "arena"]) -> Future[None]:
        """Edit the track by its points, or by its walls."""
        track = self._track()
        like = CircuitDraft.like if kind == "circuit" else ArenaDraft.like
        then = partial(self._reopen, edited=self._state.is_unsaved)
        rest = track.name, self._state.surfaces
        return self._begin_later("Tracing the track", lambda: (like(track), *rest), then)

    @command
    def move(self, grip: Grip, to: Point, gesture: Gesture = None) -> None:
        if grip.part in PATCH_PARTS:
            self._resurface(self._state.surfaces.moved(grip, np.array(to)), gesture)
        else:
            self._change(self._draft_with(grip).moved(grip, np.array(to)), gesture)

    @command
    def add_patch(self, at: Point) -> Grip:
        side_m = self._track().route.median_width_m
        surfaces, grip = self._state.surfaces.with_patch(np.array(at), side_m)
        self._resurface(surfaces)
        return grip

    @command
    def add_patch_corner(self, grip: Grip) -> Grip:
        surfaces, added = self._state.surfaces.with_corner(grip)
        self._resurface(surfaces)
        return added

    @command
    def set_patch(self, grip: Grip, surface: Surface, gesture: Gesture = None) -> None:
        self._resurface(self._state.surfaces.with_figures(grip, surface), gesture)

    @command
    def set_off_road(self, surface: Surface | None = None, gesture: Gesture = None) -> None:
        """With none, the edges are walls."""
        self._resurface(self._state.surfaces.model_copy(update={"off_road": surface}), gesture)

    @command
    def add(
        self,
        part: Literal["point", "corner", "wall", "waypoint", "start"],
        at: Point,
        pixel_m: Pixel = 1.0,
        after: Grip | None = None,
    ) -> Grip:
        """Returns what was added. A corner goes in a wall; a wall goes on from `after`."""
        place, track = np.array(at), self._state.built.track
        draft: Draft
        if part == "point":
            draft, grip = self._draft(CircuitDraft).with_point(place)
        elif part == "corner":
            draft, grip = self._draft(ArenaDraft).with_corner(place, pixel_m)
        elif part == "wall":
            if after is not None:
                self._draft_with(after)
            draft, grip = self._draft(ArenaDraft).with_wall_to(place, pixel_m, after)
        else:
            added = ArenaDraft.with_waypoint if part == "waypoint" else ArenaDraft.with_start
            draft, grip = added(self._draft(ArenaDraft), place, track.route if track else None)
        self._change(draft)
        return grip

    @command
    def stroke(
        self,
        points: Annotated[list[Point], Field(min_length=2, max_length=5000)],
        pixel_m: Pixel = 1.0,
    ) -> None:
        """A line drawn freehand: a circuit's road, or an arena's wall."""
        line = np.array(points)
        if not 0 < np.ptp(line, axis=0).max() <= 50_000:
            raise InputError("A line must have some length, and be under 50 km across.")
        old = self._editable()
        new = old.with_stroke(line, pixel_m)
        if isinstance(old, CircuitDraft) and len(old.rows) >= 3 and old.is_loop(line, pixel_m):
            self.rescue_work(self.unsaved())
            edges = SurfaceDraft(off_road=self._state.surfaces.off_road)
            self._push(EditorState(new, self._state.name, self._state.number, True, surfaces=edges))
        else:
            self._change(new)

    @command
    def remove(self, grip: Grip, whole_wall: bool = False) -> None:
        if grip.part in PATCH_PARTS:
            self._resurface(self._state.surfaces.without(grip))
            return
        draft = self._draft_with(grip)
        if whole_wall and grip.part == "corner":
            self._change(self._draft(ArenaDraft).without_wall(grip.number))
        else:
            self._change(draft.without(grip))

    @command
    def widen(self, width_m: Width, grip: Grip | None = None, gesture: Gesture = None) -> None:
        """At one point, or all along."""
        if grip is not None:
            self._draft_with(grip)
        self._change(
            self._draft(CircuitDraft).widened(width_m, grip.number if grip else None), gesture
        )

    @command
    def start_at(self, grip: Grip) -> None:
        self._draft_with(grip)
        self._change(self._draft(CircuitDraft).starting_at(grip))

    @command
    def reorder(self, grip: Grip, by: Literal[-1, 1]) -> Grip:
        """Have cars pass a waypoint earlier or later. Returns what it is called then."""
        self._draft_with(grip)
        arena, to = self._draft(ArenaDraft), grip.number + by
        if grip.part != "waypoint" or not 0 <= to < len(arena.waypoints):
            raise InputError(
                f"That {grip.part} cannot come any {'later' if by > 0 else 'earlier'}."
            )
        self._change(arena.reordered(grip.number, to))
        return Grip(part="waypoint", number=to)

    @command
    def reverse(self) -> None:
        self._change(self._editable().reversed())

    @command
    def set_closed(self, closed: bool) -> None:
        self._change(replace(self._editable(), closed=closed))

    @command
    def set_crossing(self, crossing: Literal["bridge", "flat"]) -> None:
        self._change(replace(self._draft(CircuitDraft), crossing=crossing))

    @command
    def rename(self, name: Annotated[str, Field(max_length=100)]) -> None:
        if not name.strip() or not name.isprintable():
            raise InputError("Give the track a name, on one line.")
        if name.strip() != self._state.name:
            self._push(replace(self._state, name=name.strip(), edited=True, saved_as=None))

    @command
    def undo(self) -> None:
        self._history.undo()
        self._latest_job = None
        self._publish_drawing()

    @command
    def redo(self) -> None:
        self._history.redo()
        self._latest_job = None
        self._publish_drawing()

    @command
    def save(self) -> str:
        """Returns its name in the library. An unchanged drawing is saved only once."""
        state, library = self._state, self.library
        if state.fatal_problem is not None:
            raise InputError(f"The track is not ready. {state.fatal_problem}")
        if state.saved_as and (library.folder / state.saved_as).is_file():
            return state.saved_as
        return self._store(state)

    def _store(self, state: EditorState) -> str:
        library, draft, track = self.library, state.draft, state.built.track
        if state.fatal_problem and not isinstance(draft, FileDraft):
            state.saved_as = unfinished.save(library, draft, state.name, state.surfaces)
        else:
            assert track
            state.saved_as = saved.save(library, track, draft)
        if state.resumes and state.resumes != state.saved_as:
            remove(library.folder / state.resumes)
        state.resumes = state.saved_as if state.saved_as.endswith(unfinished.SUFFIX) else None
        self.publish("unfinished", unfinished.names(library))
        self._publish_drawing()
        return state.saved_as

    @property
    def _state(self) -> EditorState:
        return self._history.now

    def _explain(self, error: InputError) -> str:
        return self.context.explain(InputError(with_controls(str(error))))

    def _track(self) -> Track:
        if self._state.built.track is None:
            raise InputError(f"The track is not ready. {self._state.fatal_problem}")
        return self._state.built.track

    def _draft(self, kind: type[D]) -> D:
        if not isinstance(draft := self._state.draft, kind):
            raise InputError("That does not apply to this kind of drawing.")
        return draft

    def _editable(self) -> CircuitDraft | ArenaDraft:
        if isinstance(draft := self._state.draft, FileDraft):
            raise InputError("To change this track, choose Edit points or Edit walls.")
        return draft

    def _draft_with(self, grip: Grip) -> CircuitDraft | ArenaDraft:
        """The draft, if it has this grip; another page may have just deleted it."""
        draft = self._editable()
        named = grip.part, grip.number, grip.within
        if all(named != (each.part, each.number, each.within) for each in draft.handles()):
            raise InputError(f"That {grip.part} is no longer on the drawing.")
        return draft

    def _change(self, draft: Draft, gesture: str | None = None) -> None:
        self._push(replace(self._state, draft=draft, edited=True, saved_as=None), gesture)

    def _resurface(self, surfaces: SurfaceDraft, gesture: str | None = None) -> None:
        self._push(replace(self._state, surfaces=surfaces, edited=True, saved_as=None), gesture)

    def _begin(
        self, draft: Draft, name: str, surfaces: SurfaceDraft, resumes: str | None = None
    ) -> None:
        """Open another track, after saving any work on the present one."""
        self.rescue_work(self.unsaved())
        self._push(
            EditorState(draft, name, next(self._numbers), resumes=resumes, surfaces=surfaces)
        )

    def _reopen(self, draft: Draft, name: str, surfaces: SurfaceDraft, *, edited: bool) -> None:
        """Show the same track, read or traced anew."""
        self._push(EditorState(draft, name, next(self._numbers), edited, surfaces=surfaces))

    def _begin_later(
        self,
        label: str,
        make: Callable[[], Opened],
        then: Callable[[Draft, str, SurfaceDraft], None] | None = None,
    ) -> Future[None]:
        """Make a draft on another thread. It is dropped if the user does anything meanwhile."""
        self._latest_job = mine = object()

        def begin(made: Opened) -> None:
            if self._latest_job is mine:
                (then or self._begin)(*made)

        return self.job(label, make, begin)

    def _push(self, state: EditorState, gesture: str | None = None) -> None:
        # Drawn first, so that a state that cannot be drawn is never kept.
        drawing = drawing_of(state, can_undo=True, can_redo=False)
        self._history.push(state, gesture)
        self._latest_job = None
        self.publish("drawing", drawing)

    def _publish_drawing(self) -> None:
        past, future = bool(self._history.past), bool(self._history.future)
        self.publish("drawing", drawing_of(self._state, can_undo=past, can_redo=future))


def _stem(name: str) -> str:
    return PurePosixPath(name).stem[:100]
