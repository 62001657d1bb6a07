"""Many independent races of solid cars, each with the same number of cars from every fleet."""

import math
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.jit import typed
from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.pins import PIN_BYTES
from lapcraft.compiler.stages import address_of
from lapcraft.sim.engine.bodies import no_bodies
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.group import NO_TRACE, Outcome
from lapcraft.sim.engine.stages import with_surroundings
from lapcraft.sim.engine.state import make_scratch
from lapcraft.sim.engine.step import DECIDE, MOVE, OBSERVE, drive
from lapcraft.sim.engine.threads import on_threads
from lapcraft.sim.engine.traffic import Team, drive_races

_CAR_STEPS_BETWEEN_INTERRUPTS = 400_000
_CAR_STEPS_PER_THREAD = 512
"""With fewer, waking another thread costs more than it saves."""
_BLOCKS_PER_PACK, _PACKS_PER_THREAD = 8, 2
"""A larger pack spreads the cost of calling each team's step, if the threads still have work."""


class SolidFleets:
    """A fleet's cars are dealt out in order: its first few to the first race, and so on.

    The fleets may differ in everything but their physics step; their tracks should share their
    walls. Read the cars from the fleets, but observe and step them here. A car whose run has ended
    leaves the road.
    """

    def __init__(
        self,
        fleets: Sequence[Fleet],
        count: int = 1,
        threads: int = 1,
        *,
        until_first_ends: bool = False,
        numbers: Sequence[int] = (),
    ) -> None:
        """With `until_first_ends`, the later fleets' cars time out when their race's first ends.

        `numbers` are those by which a race's cars are named, if that is not in the order dealt.
        """
        if len({fleet.group.setup.step_s for fleet in fleets}) != 1:
            raise ValueError("the cars of a race must share one physics step")
        if any(fleet.count % count or not fleet.count for fleet in fleets):
            raise ValueError(f"each fleet must have the same number of cars in all {count} races")
        self.fleets, self.count, self._threads = tuple(fleets), count, threads
        self._until_first_ends = until_first_ends
        self._sizes = [fleet.count // count for fleet in fleets]
        self._per_pack = LANES // math.gcd(LANES, *self._sizes)
        blocks = self._per_pack * sum(self._sizes) // LANES
        spare = count // (self._per_pack * threads * _PACKS_PER_THREAD)
        self._per_pack *= max(1, min(_BLOCKS_PER_PACK // blocks, spare))
        self._packs = -(-count // self._per_pack)
        self._traffic = no_bodies(count, -(-sum(self._sizes) // LANES))
        places = np.arange(sum(self._sizes))
        self._traffic["number"][:, places // LANES, places % LANES] = numbers or places
        for number, (fleet, size) in enumerate(zip(fleets, self._sizes, strict=True)):
            race, place = np.divmod(np.arange(fleet.count), size)
            fleet.set_field("race", race)
            fleet.set_field("place", place + sum(self._sizes[:number]))
        self._scratches = [make_scratch() for _ in range(min(threads, self._packs))]
        self._pins = np.zeros((len(fleets), PIN_BYTES), np.uint8)
        self._teams: list[Team] = []
        """They keep alive the arrays that are pinned."""
        fleets[0].group.warm_up()
        first = fleets[0]
        job = (
            first.group.course,
            first.group.setup,
            first.blocks,
            first.runs,
            self._scratches[0],
            NO_TRACE,
        )
        self._address = address_of(drive, "drive", [0, *job, *[0] * 5])
        self.pin()
        # Numba takes far longer to work out these types than to step a race. They never change.
        example = self._teams[0], self._pins, self._scratches[0], (0, 0, 0)
        self._kernel = typed(drive_races, self._address, *example, 0, 0)

    def observe(self) -> None:
        """Place the cars that have been entered, and bring all readings up to date."""
        self._drive(OBSERVE, 1)

    def step(self, steps: int, *, first_held: bool = False) -> None:
        """Drive on. With `first_held`, the first fleet keeps the controls that it was given."""
        if first_held:
            self.fleets[0].blocks.cars["hold_steps"] = steps
        self._drive(DECIDE | MOVE, steps)
        self.observe()

    def trace(self, steps: int) -> list[NDArray[np.float32]]:
        """For each fleet, what `Fleet.trace` gives."""
        traces = [fleet.empty_trace(steps) for fleet in self.fleets]
        self.pin(traces)
        try:
            self._drive(DECIDE | MOVE | OBSERVE, steps)
        finally:
            self.pin()
        return [fleet.by_car(trace) for fleet, trace in zip(self.fleets, traces, strict=True)]

    def finish(self) -> list[Outcome]:
        """Drive until every run has ended, and return each fleet's outcome."""
        steps = _CAR_STEPS_BETWEEN_INTERRUPTS // (self._per_pack * sum(self._sizes)) + 1
        packs, abandoned = iter(range(self._packs)), threading.Event()

        def work(number: int) -> None:
            for pack in packs:
                while self._drive_packs(number, pack, pack + 1, DECIDE | MOVE, steps):
                    if abandoned.is_set():
                        return

        on_threads(work, len(self._scratches), abandoned.set)
        return [fleet.outcome() for fleet in self.fleets]

    def pin(self, traces: Sequence[NDArray[np.float32]] | None = None) -> None:
        """Give compiled code the addresses of the fleets' arrays. Call it if a group changes."""
        self._teams, (x, y) = [], self.fleets[0].group.course.origin
        for number, (fleet, size) in enumerate(zip(self.fleets, self._sizes, strict=True)):
            course, setup = fleet.group.course, fleet.group.setup
            shift_m = course.origin[0] - x, course.origin[1] - y
            around = setup.around._replace(traffic=self._traffic, shift_m=shift_m)
            trace = traces[number] if traces else NO_TRACE
            per_pack = size * self._per_pack // LANES
            setup = with_surroundings(setup, around, fleet.group.parameters.driver.driver)
            bound = self._until_first_ends and number > 0
            team = Team(course, setup, fleet.blocks, fleet.runs, trace, per_pack, bound)
            self._teams.append(team)
            pins = self._pins[number:]
            drive_races(self._address, team, pins, self._scratches[0], (0, 0, 0), 0, 0)

    def _drive(self, stages: int, steps: int) -> None:
        worth = steps * self.count * sum(self._sizes) // _CAR_STEPS_PER_THREAD
        threads = max(1, min(len(self._scratches), worth))

        def work(number: int) -> None:
            first, stop = (self._packs * part // threads for part in (number, number + 1))
            self._drive_packs(number, first, stop, stages, steps)

        if steps:
            on_threads(work, threads)

    def _drive_packs(self, thread: int, first: int, stop: int, stages: int, steps: int) -> int:
        packs, scratch = (first, stop, self._per_pack), self._scratches[thread]
        job = self._address, self._teams[0], self._pins
        return int(self._kernel(*job, scratch, packs, stages, steps))
