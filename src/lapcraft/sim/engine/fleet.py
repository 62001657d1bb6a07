"""A group's cars, each kept in a lane of its own so that they can be stepped and looked at."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.compiler.jit import typed
from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.stages import address_of
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine import exchange
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.exchange import NO_STATUS, Status
from lapcraft.sim.engine.group import NO_TRACE, Group, Outcome
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import (
    ENTRY,
    TRACE_COLUMNS,
    WAITING,
    Blocks,
    Runs,
    make_blocks,
    make_scratch,
)
from lapcraft.sim.engine.step import DECIDE, FILE, MOVE, OBSERVE, drive
from lapcraft.sim.engine.threads import on_threads

Sensors = Literal["inputs", "readings", "none"]

_BLOCKS_PER_THREAD = 32
"""With fewer, waking another thread costs more than it saves."""


class Fleet:
    """`blocks` holds the cars' state, and `runs` their starts, values and results."""

    def __init__(self, group: Group, values: Values, count: int, threads: int = 1) -> None:
        """`values` has one row for all the cars, or one each."""
        self.group, self.count = group, count
        entries = np.zeros(count, ENTRY)
        entries["values"] = np.arange(count) % len(values)
        self.runs = group.make_runs(entries, values)
        self.blocks = make_blocks(-(-count // LANES), group.parameters, group.setup)
        self._threads = max(1, min(threads, len(self.blocks.cars) // _BLOCKS_PER_THREAD))
        self._scratches = [make_scratch() for _ in range(self._threads)]
        self._controls = np.zeros((count, 2))
        self._code: dict[Any, Callable[..., Any]] = {}

    @property
    def _job(self) -> tuple[Course, Setup, Blocks, Runs]:
        """The first arguments of `drive`."""
        return self.group.course, self.group.setup, self.blocks, self.runs

    def enter(self, cars: NDArray[np.intp], entries: NDArray[Any]) -> None:
        """Give some cars new runs, which begin when they are next driven or observed."""
        entries["values"] = self.runs.entries["values"][cars]
        self.runs.entries[cars] = entries
        places = np.divmod(cars, LANES)
        self.blocks.cars["run"][places] = cars
        self.blocks.cars["ended"][places] = WAITING

    def start(self, cars: NDArray[np.intp], entries: NDArray[Any]) -> None:
        self.enter(cars, entries)
        self.observe()

    def observe(self) -> None:
        self._drive(OBSERVE, 1)

    def observe_entered(self, into: Status = NO_STATUS) -> None:
        """Like `observe` after `enter`, but it passes over the blocks that have no new car."""
        self._advance(0, 0, into)

    def hold(self, controls: ArrayLike) -> None:
        """Set each car's steering and pedal from (cars, 2) or (2,), clipped to −1..1."""
        try:
            given = np.asarray(controls, float)
            self._controls[...] = given
        except (TypeError, ValueError):
            given = None
        if given is None or given.ndim > 2 or given.shape[-1:] != (2,):
            raise InputError(f"controls: expected numbers of shape {self._controls.shape} or (2,).")
        if not self._run(exchange.hold, self.blocks.cars, self._controls):
            raise InputError("controls: holds NaN or infinity. Expected finite numbers.")

    def step(self, controls: ArrayLike | None, steps: int, into: Status = NO_STATUS) -> None:
        """Hold controls for some physics steps; with None, the driver decides.

        Filling in a status on the way costs less than a `report` afterwards.
        """
        if controls is not None:
            self.hold(controls)
        self._advance(MOVE | (DECIDE if controls is None else 0), steps, into)

    def trace(self, steps: int) -> NDArray[np.float32]:
        """Let the driver drive, and return (cars, steps, columns): the state before each step.

        A car's rows mean nothing after the one that shows it at its end.
        """
        trace = self.empty_trace(steps)
        self._drive(DECIDE | MOVE | OBSERVE, steps, trace)
        return self.by_car(trace)

    def empty_trace(self, steps: int) -> NDArray[np.float32]:
        columns = len(TRACE_COLUMNS) + len(self.group.setup.sensors)
        return np.zeros((len(self.blocks.cars), steps, columns, LANES), np.float32)

    def set_field(self, name: str, values: NDArray[Any]) -> None:
        whole, rest = divmod(self.count, LANES)
        field = self.blocks.cars[name]
        field[:whole] = values[: whole * LANES].reshape(whole, LANES)
        field[whole:, :rest] = values[whole * LANES :]

    def field(self, name: str) -> NDArray[Any]:
        """A field of `CARS`, for each car."""
        return np.asarray(self.blocks.cars[name].flatten()[: self.count])

    def readings(self) -> NDArray[np.float32]:
        return np.asarray(self.report(self.empty_status("readings")).sensors)

    def inputs(self) -> NDArray[np.float32]:
        return np.asarray(self.report(self.empty_status("inputs")).sensors)

    def empty_status(self, sensors: Sensors) -> Status:
        columns = self.sensor_counts[sensors]
        return exchange.empty_status(self.count, columns, scaled=sensors == "inputs")

    def report(self, into: Status) -> Status:
        self._run(exchange.report, self._frame, self.blocks, self.runs, self._scratches[0], into)
        return into

    def scores(self) -> Floats:
        """Those of `outcome`, with less work."""
        return self.group.scoring.scores(self.runs)

    def outcome(self) -> Outcome:
        return self.group.outcome(self.runs)

    def by_car(self, by_lane: NDArray[Any]) -> NDArray[Any]:
        used = np.array(np.moveaxis(by_lane[..., : self.count], -1, 1), order="C")
        return used.reshape(-1, *used.shape[2:])[: self.count]

    @cached_property
    def sensor_counts(self) -> dict[str, int]:
        car = self.group.parameters.driver.car
        return {"inputs": len(car.input_names), "readings": len(car.sensor_names), "none": 0}

    @cached_property
    def _frame(self) -> exchange.Frame:
        return *self.group.course.origin, float(self.group.parameters.driver.car.step_s)

    @cached_property
    def _drive_address(self) -> int:
        return address_of(drive, "drive", [0, *self._job, self._scratches[0], NO_TRACE, *[0] * 5])

    def _run(self, kernel: Any, *arguments: Any) -> Any:
        """Numba takes far longer to work out these types than to step a car. They never change."""
        if kernel not in self._code:
            self._code[kernel] = typed(kernel, *arguments)
        return self._code[kernel](*arguments)

    def _advance(self, stages: int, steps: int, into: Status) -> None:
        job = self._drive_address, *self._job, NO_TRACE, self._frame, into
        self._shared_out(lambda *part: self._run(exchange.advance, *job, *part, stages, steps))

    def _drive(self, stages: int, steps: int, trace: NDArray[np.float32] = NO_TRACE) -> None:
        def work(scratch: Any, first: int, stop: int) -> None:
            self._run(drive, *self._job, scratch, trace, first, stop, stages | FILE, steps, 0)

        self._shared_out(work)

    def _shared_out(self, work: Callable[..., object]) -> None:
        """Call `work` with each thread's scratch, its first block, and the block after its last."""
        blocks, threads = len(self.blocks.cars), self._threads
        if threads == 1:
            work(self._scratches[0], 0, blocks)
        else:
            cuts = [blocks * number // threads for number in range(threads + 1)]
            on_threads(lambda at: work(self._scratches[at], cuts[at], cuts[at + 1]), threads)
