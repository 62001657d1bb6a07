"""Rehearsing `ace`: driving with no walls, and crediting each note with its own stretch."""

from typing import NamedTuple

import numpy as np

from lapcraft.learn.evolution.prepared_track import RunQueue
from lapcraft.model.drivers import plan_table
from lapcraft.model.drivers.ace import OVERSTEP
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Outcome
from lapcraft.sim.engine.unwalled import sampled_runs, without_walls

_NOTES_BEFORE, _NOTES_AFTER = 1, 20
"""A note is credited from just before it, for as far as late braking or a quick exit can tell."""
_SAMPLE_BEATS, _MOST_SAMPLES = 0.3, 20_000


class NoteCredit(NamedTuple):
    first: int
    """Among the driver's notes."""
    seconds_saved: Floats
    """(runs, notes), less the cost of overstepping. Only differences between runs mean anything."""


def rehearse(queue: RunQueue, wall_cost: float, threads: int) -> tuple[Outcome, NoteCredit]:
    """A run's score is lowered by the share of its time that its overstepping is worth."""
    group, entries, values = queue
    setup, table = group.setup, group.setup.driver_table
    steps = max(
        _SAMPLE_BEATS * table[plan_table.BEAT] / setup.step_s, setup.limits.steps / _MOST_SAMPLES
    )
    steps = setup.decision_steps * int(np.ceil(steps / setup.decision_steps))
    outcome, samples = sampled_runs(without_walls(group), entries, values, steps, threads)
    costs_s = wall_cost * samples[:, OVERSTEP].astype(float)
    driven_s = np.maximum(outcome.steps, 1) * setup.step_s
    outcome = outcome._replace(score=outcome.score / (1 + costs_s[:, -1] / driven_s))

    count, closed = int(table[plan_table.NOTES]), bool(table[plan_table.CLOSED])
    credit = NoteCredit(int(table[plan_table.FIRST_NOTE]), np.zeros((len(entries), count)))
    if not count:
        return outcome, credit
    places = samples[:, plan_table.ALONG].astype(float) * table[plan_table.NOTES_PER_M]
    if closed:
        places[:, 1:] -= count * np.rint(np.diff(places) / count).cumsum(axis=1)
    places = np.maximum.accumulate(places, axis=1)
    times_s = np.arange(samples.shape[2], dtype=float) * steps * setup.step_s
    at_full_pace = values[entries["values"], setup.pace_row] >= 1
    for run, own in enumerate(places):
        notes = np.arange(np.floor(own[0]), min(np.ceil(own[-1]), own[0] + 3 * count))
        last = np.searchsorted(own, own[-1]) + 1
        lost_s = _between(notes, own, costs_s[run])
        # The last sample may have been cut short, and a slow pace is not to be made up for.
        if at_full_pace[run] and last > 2:
            lost_s += _between(notes, own[: last - 1], times_s[: last - 1])
        slots = notes.astype(int) % count if closed else notes.astype(int).clip(0, count - 1)
        credit.seconds_saved[run] = -np.bincount(slots, lost_s, count)
    return outcome, credit


def _between(notes: Floats, places: Floats, totals: Floats) -> Floats:
    """How much a running total grows over the stretch of each note."""
    return np.interp(notes + _NOTES_AFTER, places, totals) - np.interp(
        notes - _NOTES_BEFORE, places, totals
    )
