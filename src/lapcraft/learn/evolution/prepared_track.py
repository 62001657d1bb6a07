"""One track made ready for trials, and where on it they start."""

import copy
from collections.abc import Hashable
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.io.schema import Schema
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.stages import with_pace
from lapcraft.sim.engine.starts import StartingPlaces, Starts, make_entries, starts_at

Key = tuple[int, ...]
"""Chooses random numbers."""
_RULES_KEPT = 16


class StartSettings(Schema):
    start: Literal["moving", "standing", "line", "listed"] = "moving"
    """`"moving"` or `"standing"` at places round the track, on the `"line"`, or at the track's
    `"listed"` starts."""
    focus: float = Field(0.0, ge=0, le=10)
    """Starts crowd before sharp bends: their density is the bend's angle to this power."""
    scatter_deg: float = Field(0.0, ge=0, le=180)
    """Starts point up to this far astray, to teach recovery."""
    start_noise_m: float = Field(0.0, ge=0, le=100)
    """Each start is moved by up to this along each axis."""
    start_noise_deg: float = Field(0.0, ge=0, le=180)
    """Each start is turned by up to this."""


def _with_rules(group: Group, **changes: Hashable) -> Group:
    return group.with_rules(group.rules.model_copy(update=changes))


class PreparedTrack:
    def __init__(self, group: Group) -> None:
        self.group = group
        self.with_rules = lru_cache(_RULES_KEPT)(_with_rules)
        """`group` or `paced`, with changes to its rules. Probes and drills ask again and again."""

    @cached_property
    def places(self) -> StartingPlaces:
        group = self.group
        return StartingPlaces(group.track, group.course, group.parameters.driver.car)

    @cached_property
    def paced(self) -> Group:
        """For cars below full pace. It is kept apart, since that stage slows every car's step."""
        group = copy.copy(self.group)
        group.setup = with_pace(group.setup)
        return group

    @cached_property
    def _listed(self) -> Starts:
        return starts_at(self.group.course, np.array(self.group.track.starts, float))

    def starts(self, settings: StartSettings, count: int, random: np.random.Generator) -> Starts:
        if settings.start in ("moving", "standing"):
            moving = settings.start == "moving"
            starts = self.places.spread(count, random, moving=moving, focus=settings.focus)
        else:
            choices = len(self._listed.poses) if settings.start == "listed" else 1
            picks = (np.arange(count) + random.integers(choices)) % choices
            starts = Starts(*(field[picks] for field in self._listed))
        noise = [settings.start_noise_m] * 2 + [np.radians(settings.start_noise_deg)]
        if any(noise):
            starts = starts._replace(poses=starts.poses + random.uniform(-1, 1, (count, 3)) * noise)
        return starts


class RunQueue(NamedTuple):
    """What `Group.roll_out` needs."""

    group: Group
    entries: NDArray[Any]
    values: Values


def make_batch(group: Group, starts: Starts, drivers: int, values: Values, noise: Key) -> RunQueue:
    """Every driver from every start. `values` has a row for each driver, or for each run."""
    entries = make_entries(group.course, starts, noise)[None].repeat(drivers, axis=0).ravel()
    entries["values"] = np.arange(len(entries)) * len(values) // max(len(entries), 1)
    return RunQueue(group, entries, values)


def drive(
    group: Group, starts: Starts, drivers: int, values: Values, noise: Key, threads: int
) -> Outcome:
    entries = make_batch(group, starts, drivers, values, noise).entries
    return group.roll_out(entries, values, threads)
