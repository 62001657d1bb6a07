"""A car whose controls come from a service: it holds the last answer, or brakes without one."""

import logging
from typing import TYPE_CHECKING

from lapcraft.compiler.lanes import LANES
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.sim.engine.answers import MOTION, POSE
from lapcraft.sim.engine.fleet import Fleet

if TYPE_CHECKING:
    from lapcraft.sim.remote.mailbox import Mailbox

NO_ANSWER = "no_answer"
"""The ending of a run whose service was lost."""
GIVE_UP_PATIENCES = 3
_FAULTS_TO_BRAKE = 2
"""One may be no more than a connection that the service had closed."""
_RETRY_S = 0.1
_AT_REST = 0.02
"""A share of its top speed."""
_LONGEST_STOP_S = 30.0

_log = logging.getLogger("lapcraft")


class Seat:
    """An answer goes in where the engine keeps a decision that is late by `latency_s`.

    So a held speed, recovery and the car's own delay act on it just as on a simulated one.
    """

    def __init__(self, mailbox: "Mailbox", driver: Driver, fleet: Fleet, car: int) -> None:
        """`driver` is a guest's stand-in, whose run is about to begin."""
        self.mailbox, self._driver = mailbox, driver
        self.lost = False
        """Whether the service has stopped answering, so that the car brakes."""
        self.added_latency_s = 0.0
        """Each answer is kept back this much longer than the service took."""
        self._sensors, self._label = driver.car.sensor_names, mailbox.client.address.label
        self._told = False
        self.move_to(fleet, car)
        self.begin()

    def move_to(self, fleet: Fleet, car: int) -> None:
        """The same run goes on in this lane."""
        course, _, blocks, _ = fleet.job
        block, self._lane = divmod(car, LANES)
        self._cars, self._readings = blocks.cars[block], blocks.readings[block, :, self._lane]
        self._origin = course.origin

    def begin(self) -> None:
        """The car has been given a new run."""
        self.mailbox.restart()
        self._controls, self._answered, self._next_question = (0.0, 0.0), 0, 0
        self._kept: tuple[tuple[float, float], int] | None = None
        self.lost = False

    @property
    def driving(self) -> bool:
        return self._get("ended") == Ending.DRIVING

    @property
    def laps(self) -> int:
        return int(self._get("laps"))

    def attend(self) -> None:
        """Call before each step, once the readings are up to date. It never waits."""
        mailbox, step, step_s = self.mailbox, int(self._get("steps")), self._driver.car.step_s
        if answer := mailbox.collect():
            self._kept = answer, step + round(self.added_latency_s / step_s)
            self._answered = step
        if self._kept and step >= self._kept[1]:
            self._deliver(self._kept[0], step)
            self._kept = None
        self._set(sent_steering=self._controls[0], sent_pedal=self._controls[1])
        silent_s = (step - self._answered) * step_s
        if (
            self.lost
            or silent_s > mailbox.patience_s + step_s
            or mailbox.faults >= _FAULTS_TO_BRAKE
        ):
            self._brake(step, silent_s)
        if not (mailbox.busy or self._kept) and step >= self._next_question and self.driving:
            mailbox.post(self._moment())
            if mailbox.faults:
                self._next_question = step + round(_RETRY_S / step_s)
            elif mailbox.client.terms.remembers:  # It counts time in its own decisions.
                self._next_question = step + self._driver.decision_steps

    @property
    def why_lost(self) -> str:
        return self.mailbox.fault or "it has gone silent. Check the service, or raise --patience-s."

    def _deliver(self, controls: tuple[float, float], step: int) -> None:
        self._controls, self._answered = controls, step
        if self.lost:
            self.lost, self._next_question = False, step
            self._set(leg=0)
        if not self._get("leg"):  # Otherwise a recovery has the controls.
            self._set(hold_steps=0)

    def _brake(self, step: int, silent_s: float) -> None:
        """The steering stays as it was. The pedal eases off at rest, or the car would reverse."""
        car, speed_mps = self._driver.car, self._get("speed_mps")
        if not self._told:
            at_s = step * car.step_s
            _log.warning("%s: braking at %.1f s, since %s", self._label, at_s, self.why_lost)
        self.lost = self._told = True
        easing_mps = 2 * car.brake_mps2 * (car.step_s + car.delay_s)
        pedal = -speed_mps / (max(easing_mps, abs(speed_mps)) or 1.0)
        # On a leg, a held speed leaves the pedal alone.
        self._set(pedal=pedal, leg=1, hold_steps=1, milestone_step=step, state=0)
        overdue_s = silent_s - GIVE_UP_PATIENCES * self.mailbox.patience_s
        if overdue_s > (0 if abs(speed_mps) < _AT_REST * car.top_speed_mps else _LONGEST_STOP_S):
            self._set(ended=Ending.STALLED)

    def _moment(self) -> dict[str, float]:
        """Whatever a column may mean. A gauge, with its noise, wins over the truth."""
        pose = self._get("x_m") + self._origin[0], self._get("y_m") + self._origin[1]
        state = map(self._get, ("heading_rad", "speed_mps", "sideways_mps", "yaw_rate_radps"))
        pedal = self._get("pedal")
        return {
            **dict(zip((*POSE, *MOTION), (*pose, *state), strict=True)),
            **dict(zip(self._sensors, self._readings.tolist(), strict=True)),
            "steering": self._get("steering"),
            "pedal": pedal,
            "throttle": max(0.0, pedal),
            "brake": max(0.0, -pedal),
        }

    def _get(self, name: str) -> float:
        return float(self._cars[name][self._lane])

    def _set(self, **fields: float) -> None:
        for name, value in fields.items():
            self._cars[name][self._lane] = value
