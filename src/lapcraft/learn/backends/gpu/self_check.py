"""Before a kernel is trusted, it must drive some of its first runs as the CPU does."""

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.learn.backends.gpu.device import Device
from lapcraft.learn.evolution.prepared_track import RunQueue
from lapcraft.sim.engine.group import Outcome

RUNS, SECONDS = 64, 1.0
"""Driving amplifies rounding, so the runs are short."""
MOST_ASTRAY = 1 / 8
"""Even so, a car that grazes a wall or a threshold may go either way."""
_TOLERANCE = 0.005
"""Of a car's length, and of the distance that it drove."""


def astray(ours: Outcome, theirs: Outcome, length_m: float) -> NDArray[np.bool_]:
    """Which runs differ by more than rounding explains."""
    same = (ours.ended == theirs.ended) & (ours.steps == theirs.steps)
    same &= ours.contacts == theirs.contacts
    slack_m = _TOLERANCE * (length_m + theirs.odometer_m)
    same &= np.abs(ours.progress_m - theirs.progress_m) <= slack_m
    same &= np.abs(ours.odometer_m - theirs.odometer_m) <= slack_m
    same &= np.abs(ours.score - theirs.score) <= 10 * _TOLERANCE * (1 + np.abs(theirs.score))
    return np.asarray(~same)


def check_against_cpu(device: Device, batch: RunQueue) -> None:
    group, entries, values = batch
    limit_s = min(group.rules.time_limit_s or SECONDS, SECONDS)
    group = group.with_rules(group.rules.model_copy(update={"time_limit_s": limit_s}))
    entries = entries[np.linspace(0, len(entries) - 1, min(RUNS, len(entries))).astype(int)]
    (ours,) = device.roll_out([RunQueue(group, entries, values)])
    theirs = group.roll_out(entries, values, threads=1)
    count = int(astray(ours, theirs, group.parameters.driver.car.length_m).sum())
    if count > MOST_ASTRAY * len(entries):
        raise InputError(
            f"The GPU failed its self-check: {count} of {len(entries)} runs of {limit_s:g} s "
            "differ from the CPU's.\nLeave --device out to train on the CPU, and report this "
            "with the output of nvidia-smi."
        )
