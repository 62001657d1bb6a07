"""A race in which some cars are driven from outside. With a web service, it runs in real time."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.policy import Policy
from lapcraft.sim.controllers.seat import ANSWERS, PolicySeat, without_answers
from lapcraft.sim.engine.races import Races
from lapcraft.sim.racing.contest import Contest, RaceRecording
from lapcraft.sim.racing.heat import CarRun
from lapcraft.sim.racing.seat import NO_ANSWER, Seat
from lapcraft.sim.stalls import StallMonitor, by_race

if TYPE_CHECKING:
    from lapcraft.sim.remote.mailbox import Mailbox

_NOTABLE_SLIP = 0.1

_log = logging.getLogger("lapcraft")


class Metronome:
    """Time that this process loses is not made up, since the service would have none to answer."""

    def __init__(self, step_s: float) -> None:
        self._step_s, self._began = step_s, time.perf_counter()
        self._due, self._slipped_s = self._began, 0.0

    def wait(self) -> None:
        """Until the next step is due."""
        self._due += self._step_s
        time.sleep(max(0.0, self._due - time.perf_counter()))
        if (late_s := time.perf_counter() - self._due) > self._step_s / 2:
            self._due += late_s
            self._slipped_s += late_s

    @property
    def slip(self) -> float:
        """The share of real time that was lost."""
        return self._slipped_s / max(self._due - self._began, self._step_s)


class LiveContest(Contest):
    """One race, which cannot be run again, and so is recorded as it goes."""

    def __init__(
        self,
        drivers: Sequence[Driver],
        track: Track,
        seed: int,
        mailboxes: "Mapping[int, Mailbox]",
        policies: Mapping[int, Policy],
        starts: ArrayLike | None = None,
    ) -> None:
        """Each of the drivers that is a stand-in has a mailbox or a policy, by its place."""
        super().__init__(drivers, track, (seed,), starts=starts)
        self._mailboxes, self.solid = mailboxes, len(drivers) > 1
        self._policies = policies

    def run(self, most_rows: int | None = None) -> list[list[CarRun]]:
        """Steps are kept only with `most_rows`. With no service left driving, it hurries on."""
        races = self.start()
        seats = {
            place: Seat(mailbox, self.drivers[place], races.fleets[batch], car)
            for place, mailbox in self._mailboxes.items()
            for batch, car in [self.places[place]]
        }
        recording = None if most_rows is None else RaceRecording(races)
        policy_seats = self._seat_policies(races)
        if seats:
            _log.info("Racing in real time. Ctrl-C stops.")
        stalls, clock, done = StallMonitor(races), Metronome(self.step_s), 0
        while (by_race(races, "ended") == Ending.DRIVING).any():
            attended = [seat for seat in seats.values() if seat.driving]
            laps = [seat.laps for seat in attended]
            for seat in attended:
                seat.attend()
            steps = 1 if attended else stalls.interval_steps - done % stalls.interval_steps
            for each in policy_seats:
                if each.driving:
                    if done % each.period == 0:
                        each.attend()
                    steps = min(steps, each.period - done % each.period)
            self._advance(races, steps, recording, seats)
            if (done := done + steps) % stalls.interval_steps == 0:
                stalls.look()
            if most_rows is not None and (by_race(races, "steps") + 1).sum() > most_rows:
                break
            for seat, before in zip(attended, laps, strict=True):
                if seat.laps > before and seat.driving:
                    label = seat.mailbox.client.address.label
                    _log.info("%s: lap %d done at %.1f s.", label, seat.laps, done * self.step_s)
            if attended:
                clock.wait()
        if recording:
            self._advance(races, 1, recording, seats)
            self.traces = parts = recording.parts
            for batch, car in (self.places[place] for place in self._policies):
                parts[batch][car] = [without_answers(np.concatenate(parts[batch][car]))]
        if clock.slip > _NOTABLE_SLIP:
            said = "This machine ran the race at %.0f%% of real time, which flatters a service."
            _log.warning(said, 100 * (1 - clock.slip))
        (runs,) = self.runs_of(races)
        for place, seat in seats.items():
            _conclude(runs[place], seat)
        return [runs]

    def _seat_policies(self, races: Races) -> list[PolicySeat]:
        """A policy's cars are one batch, if they are alike."""
        batches: dict[tuple[Policy, int], list[int]] = {}
        for place, policy in self._policies.items():
            batches.setdefault((policy, self.places[place][0]), []).append(place)
        return [
            PolicySeat(policy, self.drivers[places[0]], races.fleets[batch], cars)
            for (policy, batch), places in batches.items()
            for cars in [[self.places[place][1] for place in places]]
        ]

    def _advance(
        self, races: Races, steps: int, recording: RaceRecording | None, seats: Mapping[int, Seat]
    ) -> None:
        if recording is None:
            return races.step(steps)
        recording.drive(steps)
        for place, seat in seats.items():
            batch, car = self.places[place]
            last: NDArray[np.float32] = recording.parts[batch][car][-1]
            last[:, ANSWERS] = seat.mailbox.answers  # The engine counts none during a recovery.
        return races.observe()


def _conclude(run: CarRun, seat: Seat) -> None:
    """A car that meets a wall while it brakes was not driven into it."""
    run.latency = seat.mailbox.latency()
    if seat.lost and run.time_s is None:
        run.ended = NO_ANSWER
        _log.warning("%s: gave up, since %s", seat.mailbox.client.address.label, seat.why_lost)
