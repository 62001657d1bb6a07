"""Driving with the walls taken away, while noting what each driver remembers.

A car that would have crashed goes on, so one run says something about every part of a lap.
"""

import copy
import threading
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.jit import kernel
from lapcraft.compiler.lanes import LANES, Array, load, store
from lapcraft.compiler.stages import address_of, call, slots
from lapcraft.model.drivers.ace_rows import OVERSTEP
from lapcraft.model.tracks.track import Track, Wall
from lapcraft.sim.engine.course import Course, prepare_course
from lapcraft.sim.engine.group import NO_TRACE, Group, Outcome
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import WAITING, Blocks, Runs, make_blocks, make_scratch
from lapcraft.sim.engine.step import DECIDE, FILE, MOVE, drive
from lapcraft.sim.engine.threads import on_threads

_bare: WeakKeyDictionary[Track, Track] = WeakKeyDictionary()


@slots
class _Loop(NamedTuple):
    drive: int


_loops: list[_Loop] = []
"""The engine's loop, once its address has been found. Finding it takes as long as a lap."""


@lru_cache(maxsize=64)
def _scratch(thread: int) -> Array:
    return make_scratch()


def without_walls(group: Group) -> Group:
    """The same cars, which still plan for the real track, but can touch nothing."""
    track, walls = group.track, group.course.walls
    if track not in _bare:  # The index needs a wall, so there is one on a level that no car is on.
        unmet = Wall(track.route.points[:2], int(track.route.levels.max()) + 1)
        _bare[track] = replace(track, walls=(unmet,), obstacles=())
    other = copy.copy(group.with_obstacles(()))
    other.course = prepare_course(_bare[track], walls.sight_m, walls.touch_m)
    return other


@kernel("the simulator")
def _sample(
    loop: _Loop,
    course: Course,
    setup: Setup,
    blocks: Blocks,
    runs: Runs,
    scratches: Array,
    trace: Array,
    block: int,
    steps: int,
    samples: Array,
) -> int:
    """Returns how many samples it took before every run had ended."""
    for taken in range(len(samples)):
        job = course, setup, blocks, runs, scratches, trace
        busy = call(loop.drive, 0, *job, block, block + 1, DECIDE | MOVE, steps, 0)
        for row in range(samples.shape[1]):
            store(load(blocks.memory[block], row), samples[taken], row)
        if not busy or taken == len(samples) - 1:
            call(loop.drive, 0, *job, block, block + 1, FILE, 0, 0)
            return taken + 1
    return 0


def sampled_runs(
    group: Group, entries: NDArray[Any], values: Values, steps: int, threads: int
) -> tuple[Outcome, NDArray[np.float32]]:
    """Drive to the time limit. Gives (blocks, samples, rows, 16) too, taken every so many steps.

    The rows are the driver's memory as far as `OVERSTEP`. A run's last sample is repeated once it
    has ended.
    """
    runs, count = group.make_runs(entries, values), len(entries)
    blocks = make_blocks(-(-count // LANES), group.parameters, group.setup)
    places = np.divmod(np.arange(count), LANES)
    blocks.cars["run"][places], blocks.cars["ended"][places] = np.arange(count), WAITING
    rows = min(blocks.memory.shape[1], OVERSTEP + 1)
    shape = len(blocks.cars), -(-group.setup.limits.steps // steps), rows, LANES
    samples, taken = np.empty(shape, np.float32), np.zeros(len(blocks.cars), np.int64)
    job, threads = (group.course, group.setup, blocks, runs), min(threads, len(taken))
    if not _loops:
        examples = [0, *job, make_scratch(), NO_TRACE, *[0] * 5]
        _loops.append(_Loop(int(address_of(drive, "drive", examples))))

    def work(thread: int) -> None:
        scratch = _scratch(threading.get_ident())
        for at in range(thread, len(taken), threads):
            taken[at] = _sample(_loops[0], *job, scratch, NO_TRACE, at, steps, samples[at])

    on_threads(work, threads)
    for own, last in zip(samples, taken, strict=True):
        own[last : taken.max()] = own[last - 1]
    return group.outcome(runs), np.ascontiguousarray(samples[:, : taken.max()])
