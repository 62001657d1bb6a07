"""Rehearsing `ace`: driving with no walls, and crediting each note with its own stretch."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.jit import inlined, kernel
from lapcraft.compiler.lanes import LANES, Array
from lapcraft.learn.evolution.prepared_track import RunQueue
from lapcraft.model.drivers import plan_table
from lapcraft.model.drivers.ace_rows import OVERSTEP
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.unwalled import without_walls

_NOTES_BEFORE, _NOTES_AFTER = 1, 20
"""A note is credited from just before it, for as far as late braking or a quick exit can tell."""
_STUCK_BEATS = 40
"""The cost of a run that stalls or turns back."""
_SAMPLE_BEATS, _MOST_SAMPLES = 0.3, 20_000

Sampler = Callable[[Group, NDArray[Any], Values, int], tuple[Outcome, NDArray[np.float32]]]
"""The engine's `sampled_runs` with its threads given, or a GPU's."""


class NoteCredit(NamedTuple):
    first: int
    """Among the driver's notes."""
    seconds_saved: Floats
    """(runs, notes), less the cost of overstepping. Only differences between runs mean anything."""


def rehearse(queue: RunQueue, wall_cost: float, sample: Sampler) -> tuple[Outcome, NoteCredit]:
    """A run's score is lowered by the share of its time that its overstepping is worth."""
    group, entries, values = queue
    setup, table = group.setup, group.setup.driver_table
    steps = max(
        _SAMPLE_BEATS * table[plan_table.BEAT] / setup.step_s, setup.limits.steps / _MOST_SAMPLES
    )
    steps = setup.decision_steps * int(np.ceil(steps / setup.decision_steps))
    outcome, samples = sample(without_walls(group), entries, values, steps)
    driven_s = np.maximum(outcome.steps, 1) * setup.step_s
    cost_s = wall_cost * samples[:, -1, OVERSTEP].ravel()[: len(entries)]
    outcome = outcome._replace(score=outcome.score / (1 + cost_s / driven_s))

    saved_s = np.zeros((len(entries), int(table[plan_table.NOTES])))
    # A slow pace is not to be made up for, so its time does not count.
    timed = values[entries["values"], setup.pace_row] >= 1
    stuck = ~np.isin(outcome.ended, (Ending.FINISHED, Ending.TIMEOUT))
    ends_s = np.column_stack([driven_s * timed, stuck * _STUCK_BEATS * table[plan_table.BEAT]])
    _credit(table, samples, steps * setup.step_s, ends_s, float(wall_cost), saved_s)
    return outcome, NoteCredit(int(table[plan_table.FIRST_NOTE]), saved_s)


@kernel("rehearsal")
def _credit(
    table: Array, samples: Array, sample_s: float, ends_s: Array, wall_cost: float, saved_s: Array
) -> None:
    """Charge each note with what a run's cost grew by, from the notes before it to those after.

    `ends_s` has each run's time, and what it is charged besides where it stopped.
    """
    count, closed = saved_s.shape[1], table[plan_table.CLOSED] != 0
    for run in range(len(saved_s) * (count > 0)):
        block, lane = run // LANES, run % LANES
        furthest = samples[block, 0, plan_table.ALONG, lane] * table[plan_table.NOTES_PER_M] + 0.0
        note, total_s, charged_s = math.floor(furthest), min(sample_s, ends_s[run, 0]), 0.0
        for at in range(1, samples.shape[1]):
            now = samples[block, at]
            gain = now[plan_table.ALONG, lane] * table[plan_table.NOTES_PER_M] - furthest
            gain -= count * round(gain / count) * closed
            time_s = min((at + 1) * sample_s, ends_s[run, 0])
            earlier_s, total_s = total_s, time_s + wall_cost * now[OVERSTEP, lane]
            for _ in range(min(math.floor(furthest + max(gain, 0.0)) - note, count)):
                note += 1
                passing_s = earlier_s + (total_s - earlier_s) * (note - furthest) / gain
                _charge(saved_s[run], note, passing_s - charged_s, closed)
                charged_s = passing_s
            furthest += max(gain, 0.0)
        _charge(saved_s[run], note + 1, total_s - charged_s + ends_s[run, 1], closed)


@inlined
def _charge(saved_s: Array, end: int, cost_s: float, closed: bool) -> None:
    """Every note whose stretch holds the one that ends at note `end` pays for it."""
    for note in range(end - _NOTES_AFTER, end + _NOTES_BEFORE):
        if closed or 0 <= note < len(saved_s):
            saved_s[note % len(saved_s)] -= cost_s
