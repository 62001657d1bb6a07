"""A web service as a controller. Its car holds the last answer, or brakes without one."""

import logging
from typing import TYPE_CHECKING

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.sim.car_view import CarView
from lapcraft.sim.controllers.controller import Control, Controller
from lapcraft.sim.engine.answers import MOTION, POSE

if TYPE_CHECKING:
    from lapcraft.sim.remote.mailbox import Mailbox

GIVE_UP_PATIENCES = 3
_FAULTS_TO_BRAKE = 2
"""One may be no more than a connection that the service had closed."""
_RETRY_S = 0.1
_AT_REST = 0.02
"""A share of its top speed."""
_LONGEST_STOP_S = 30.0

_log = logging.getLogger("lapcraft")


class ServiceController(Controller):
    """For one car, which is entered with a placeholder. It never waits for an answer."""

    real_time = True

    def __init__(self, mailbox: "Mailbox", *, log_laps: bool = False) -> None:
        self.mailbox, self.label = mailbox, mailbox.client.address.label
        self.lost = False
        """Whether the service has stopped answering, so that the car brakes."""
        self.added_latency_s = 0.0
        """Each answer is kept back this much longer than the service took."""
        self._log_laps, self._warned = log_laps, False

    @property
    def late_answers(self) -> int:
        return self.mailbox.answers

    @property
    def why_lost(self) -> str:
        return self.mailbox.fault or "it has gone silent. Check the service, or raise --patience-s."

    def begin(self, driver: Driver, cars: CarView) -> Control:
        self.mailbox.restart()
        self._driver, self._sensors, self.lost = driver, driver.car.sensor_names, False
        self._controls, self._answered, self._next_question, self._laps = (0.0, 0.0), 0, 0, 0
        self._kept: tuple[tuple[float, float], int] | None = None
        """An answer that is being kept back, and the step at which it is due."""
        return self._control

    def _control(self, car: CarView) -> int:
        mailbox, step, step_s = self.mailbox, int(car.get("steps")), self._driver.car.step_s
        if self._log_laps and (laps := int(car.get("laps"))) > self._laps:
            self._laps = laps
            _log.info("%s: lap %d done at %.1f s.", self.label, laps, step * step_s)
        if answer := mailbox.collect():
            self._kept = answer, step + round(self.added_latency_s / step_s)
            self._answered = step
        if self._kept and step >= self._kept[1]:
            self._deliver(car, self._kept[0], step)
            self._kept = None
        car.set(sent_steering=self._controls[0], sent_pedal=self._controls[1])
        silent_s = (step - self._answered) * step_s
        if (
            self.lost
            or silent_s > mailbox.patience_s + step_s
            or mailbox.faults >= _FAULTS_TO_BRAKE
        ):
            self._brake(car, step, silent_s)
        if not (mailbox.busy or self._kept) and step >= self._next_question and car.driving.all():
            mailbox.post(self._question(car))
            if mailbox.faults:
                self._next_question = step + round(_RETRY_S / step_s)
            elif mailbox.client.terms.remembers:  # It counts time in its own decisions.
                self._next_question = step + self._driver.decision_steps
        return 1

    def _deliver(self, car: CarView, controls: tuple[float, float], step: int) -> None:
        self._controls, self._answered = controls, step
        if self.lost:
            self.lost, self._next_question = False, step
            car.set(leg=0)
        if not car.get("leg"):  # Otherwise a recovery has the controls.
            car.set(hold_steps=0)

    def _brake(self, car: CarView, step: int, silent_s: float) -> None:
        """The steering stays as it was. The pedal eases off at rest, or the car would reverse."""
        body, speed_mps = self._driver.car, car.get("speed_mps")
        if not self._warned:
            at_s = step * body.step_s
            _log.warning("%s: braking at %.1f s, since %s", self.label, at_s, self.why_lost)
        self.lost = self._warned = True
        easing_mps = 2 * body.brake_mps2 * (body.step_s + body.delay_s)
        pedal = -speed_mps / (max(easing_mps, abs(speed_mps)) or 1.0)
        # During a leg of a recovery, a held speed leaves the pedal alone.
        car.set(pedal=pedal, leg=1, hold_steps=1, milestone_step=step, state=0)
        overdue_s = silent_s - GIVE_UP_PATIENCES * self.mailbox.patience_s
        if overdue_s > (0 if abs(speed_mps) < _AT_REST * body.top_speed_mps else _LONGEST_STOP_S):
            car.set(ended=Ending.STALLED)

    def _question(self, car: CarView) -> dict[str, float]:
        """Whatever a column may mean. A gauge, with its noise, wins over the truth."""
        x_m, y_m = car.fleet.group.course.origin
        state = map(car.get, ("heading_rad", "speed_mps", "sideways_mps", "yaw_rate_radps"))
        truth, pedal = (car.get("x_m") + x_m, car.get("y_m") + y_m, *state), car.get("pedal")
        return {
            **dict(zip((*POSE, *MOTION), truth, strict=True)),
            **dict(zip(self._sensors, car.readings[0].tolist(), strict=True)),
            "steering": car.get("steering"),
            "pedal": pedal,
            "throttle": max(0.0, pedal),
            "brake": max(0.0, -pedal),
        }
