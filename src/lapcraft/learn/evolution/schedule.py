"""Schedules: what changes as a run goes on. They go by generation or score, never by the clock."""

from bisect import bisect_right
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from lapcraft.io.schema import Schema, plain_key
from lapcraft.io.settings import dotted_values
from lapcraft.model.rules import MAX_SECONDS
from lapcraft.model.tracks.obstacles import MAX_OBSTACLES, Obstacle
from lapcraft.model.tracks.track import Floats

MAX_CHANGES = 1000
_CHANGEABLE = (
    "car",
    "driver",
    "rules",
    "trials",
    "variety",
    "randomised",
    "opponents",
    "optimiser",
)


def _changeable(settings: dict[str, Any], what: str) -> dict[str, Any]:
    dotted = dotted_values(settings)
    for key in dotted:
        if key.split(".")[0] not in _CHANGEABLE or key == "optimiser.kind":
            raise ValueError(
                f'{what} cannot change "{key}". It can change keys of '
                f"{', '.join(_CHANGEABLE)}, but not the optimiser's kind."
            )
    return dotted


class RecipeStage(Schema):
    generation: int | None = Field(default=None, ge=1)
    """The stage begins with this generation at the latest."""
    score: float | None = None
    """The stage begins after a generation that reaches this score."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Changes to the recipe by dotted key. They cannot change the genes or the optimiser's kind."""
    tracks: tuple[Annotated[int, Field(ge=1)], ...] = Field(default=(), max_length=1000)
    """Which of the recipe's tracks to use from now on, counted from 1."""
    free: tuple[str, ...] = Field(default=(), max_length=1000)
    """Genes, or fans of rays such as `car.rays.1`, whose values or weights are fixed until now."""

    @field_validator("settings")
    @classmethod
    def _may_change(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return _changeable(settings, "a stage")

    @model_validator(mode="after")
    def _begins(self) -> Self:
        if self.generation is None and self.score is None:
            raise ValueError("this stage never begins. Give it a generation or a score.")
        return self


class Change(Schema):
    """What someone did to a run as it went. It waits for no stage, and no stage undoes it."""

    generation: int = Field(ge=1)
    """The first generation that the change affects."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Changes to the recipe by dotted key, as in a stage."""
    obstacles: tuple[Obstacle, ...] | None = Field(default=None, max_length=MAX_OBSTACLES)
    """If given, all the obstacles on one track from now on."""
    on_track: int = Field(default=1, ge=1)
    """Which track that is, counted from 1."""

    @field_validator("settings")
    @classmethod
    def _may_change(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return _changeable(settings, "a running training")


class Position(NamedTuple):
    """How far through its schedule a run is."""

    stage: int
    """How many have begun."""
    tracks: tuple[int, ...]
    """Those in use, as indices into the recipe's."""
    changes: int = 0
    """How many have been made."""


class Schedule(Schema):
    first_time_limit_s: float = Field(default=0.0, ge=0, le=MAX_SECONDS)
    """The first generation's time limit. 0 is `rules.time_limit_s`."""
    time_growth_s: float = Field(default=0.0, ge=0, le=MAX_SECONDS)
    """Each generation gets this much more, up to `rules.time_limit_s`."""
    first_tracks: int = Field(default=0, ge=0)
    """Training begins with only this many of the tracks. 0 is all."""
    add_track_at: float | None = None
    """The next track joins after each generation that reaches this score."""
    judged_by: Literal["best", "mean", "median"] = "best"
    """Which of a generation's scores must reach a threshold."""
    stages: tuple[RecipeStage, ...] = Field(default=(), max_length=100)
    changes: tuple[Change, ...] = Field(default=(), max_length=MAX_CHANGES)

    @model_validator(mode="after")
    def _all_takes_effect(self) -> Self:
        generations = [stage.generation for stage in self.stages if stage.generation]
        if generations != sorted(generations):
            raise ValueError("stages begin one after another. List them in order of generation.")
        generations = [change.generation for change in self.changes]
        if generations != sorted(generations):
            raise ValueError("changes are made one after another. List them by generation.")
        return self

    def changes_by(self, generation: int) -> int:
        """How many changes affect this generation."""
        return bisect_right(self.changes, generation, key=lambda change: change.generation)

    def until(self, generation: int) -> Self:
        """Without the changes that come later."""
        return self.model_copy(update={"changes": self.changes[: self.changes_by(generation)]})

    def obstacles(self, changes: int) -> dict[int, tuple[Obstacle, ...]]:
        """Those that the first few changes leave, by the index of each track that they touch."""
        made = self.changes[:changes]
        return {each.on_track - 1: each.obstacles for each in made if each.obstacles is not None}

    def time_limit_s(self, generation: int, longest_s: float) -> float:
        """It grows until it is the longest, or a change sets it."""
        if not self.first_time_limit_s or any(
            "rules.time_limit_s" in change.settings for change in self.until(generation).changes
        ):
            return longest_s
        return min(self.first_time_limit_s + self.time_growth_s * max(generation - 1, 0), longest_s)

    def held(self, stage: int) -> set[str]:
        """The genes that are not yet free once this many stages have begun."""
        return {plain_key(name) for later in self.stages[stage:] for name in later.free}

    def start(self, track_count: int) -> Position:
        return Position(0, tuple(range(min(self.first_tracks or track_count, track_count))))

    def advance(
        self, position: Position, generation: int, scores: Floats, track_count: int
    ) -> Position:
        """The position for `generation`, given the scores of the one before, if there was one."""
        stage, tracks, changes = position.stage, position.tracks, self.changes_by(generation)
        if stage == len(self.stages) and self.add_track_at is None:
            return Position(stage, tracks, changes)
        measure = _MEASURES[self.judged_by]
        reached = float(measure(scores)) if len(scores) else -np.inf
        if self.add_track_at is not None and reached >= self.add_track_at:
            tracks += tuple(range(max(tracks) + 1, track_count))[:1]
        for due in self.stages[stage:]:
            on_score = due.score is not None and reached >= due.score
            if not (on_score or generation >= (due.generation or np.inf)):
                break
            stage, tracks = stage + 1, tuple(number - 1 for number in due.tracks) or tracks
            reached = -np.inf  # A score from before this stage says nothing about the next.
        return Position(stage, tracks, changes)


_MEASURES: dict[str, Any] = {"best": np.max, "mean": np.mean, "median": np.median}
