"""Training on the GPU. It scores the generations; whatever judges a champion stays on the CPU."""

import logging
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.learn.backends.gpu.device import Device, find_cuda
from lapcraft.learn.backends.gpu.kernel import kernel_key
from lapcraft.learn.backends.gpu.self_check import check_against_cpu
from lapcraft.learn.evolution.backend import Backend
from lapcraft.learn.evolution.prepared_track import RunQueue
from lapcraft.learn.evolution.trial import Trial, TrialResult
from lapcraft.learn.evolution.trial_runner import TrialRunner
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.starts import make_entries, standing_start

MOST_RAYS = 64
"""Each sixteen are written out in the kernel, and lengthen its compile."""
MOST_SIGNALS = 512
"""Inputs and hidden units, which a thread keeps to itself."""

_log = logging.getLogger("lapcraft")


class CudaBackend(Backend):
    """Raises InputError if there is no GPU."""

    def __init__(self) -> None:
        self._device = Device(find_cuda())
        self._compiled: set[Hashable] = set()
        self._trusted: set[Hashable] = set()

    def admit(self, driver: Driver, *, opponents: bool, obstacles: bool) -> None:
        kind, car = driver.driver, driver.car
        lacking = {
            "opponents": opponents,
            "obstacles": obstacles,
            f'the "{kind.kind}" kind of driver': not kind.TRAINS_ON_GPU,
            "recovery": driver.recovery and kind.follows_route,
            f"more than {MOST_RAYS} rays": sum(len(fan.angles_deg) for fan in car.rays) > MOST_RAYS,
            f"more than {MOST_SIGNALS} inputs and units": kind.signal_count(car) > MOST_SIGNALS,
        }
        if named := [what for what, needed in lacking.items() if needed]:
            raise InputError(
                f"--device cuda does not cover {' or '.join(named)}, which this run has. "
                "Leave --device out to train on the CPU."
            )

    def expect(self, runner: TrialRunner) -> None:
        """A kernel is compiled when it is first launched, so one car is driven for a step."""
        for group in runner.first_groups:
            if (key := kernel_key(group)) in self._compiled:
                continue
            _log.warning("Compiling the simulator for this GPU. This happens in every run.")
            rules = group.rules.model_copy(update={"time_limit_s": group.setup.step_s})
            entries = make_entries(group.course, standing_start(group.track, group.course), (0,))
            values = np.array([group.parameters.defaults])
            self._device.roll_out([RunQueue(group.with_rules(rules), entries, values)])
            self._compiled.add(key)

    def hold(self, runner: TrialRunner, due: Sequence[Trial], genomes: Floats) -> list[TrialResult]:
        if due[0].kind != "score":
            return runner.drive(due, genomes)
        return runner.drive(due, genomes, self._roll_out, self._sampled_runs)

    def _sampled_runs(
        self, group: Group, entries: NDArray[Any], values: Values, steps: int
    ) -> tuple[Outcome, NDArray[np.float32]]:
        return self._device.sampled_runs(*self._checked(RunQueue(group, entries, values)), steps)

    def _roll_out(self, batches: Iterable[RunQueue]) -> list[Outcome]:
        return self._device.roll_out(map(self._checked, batches))

    def _checked(self, batch: RunQueue) -> RunQueue:
        group = batch.group
        self.admit(group.parameters.driver, opponents=False, obstacles=bool(group.track.obstacles))
        group.make_runs(batch.entries[:0], batch.values)  # The values may call for another stage.
        if (key := kernel_key(group)) not in self._trusted:
            check_against_cpu(self._device, batch)
            self._trusted.add(key)
        return batch
