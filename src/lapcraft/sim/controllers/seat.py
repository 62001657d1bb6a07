"""Cars whose controls come from a policy. The race waits for each answer, so it is repeatable."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.model.drivers.driver import Driver
from lapcraft.sim.controllers.cockpit import Cockpit
from lapcraft.sim.controllers.policy import Policy
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.state import TRACE_COLUMNS

ANSWERS = TRACE_COLUMNS.index("answers")


class PolicySeat:
    def __init__(self, policy: Policy, driver: Driver, fleet: Fleet, cars: ArrayLike) -> None:
        """`driver` is the policy's stand-in. The runs of all the `cars` are about to begin."""
        self._cockpit, self.period = Cockpit(fleet, cars), driver.decision_steps
        self._ask = policy.begin(driver, self._cockpit)

    @property
    def driving(self) -> bool:
        return bool(self._cockpit.driving.any())

    def attend(self) -> None:
        """Call every `period` steps, once the readings are up to date."""
        self._cockpit.deliver(self._ask())


def without_answers(trace: NDArray[np.float32]) -> NDArray[np.float32]:
    """The engine counts a policy's decisions as late answers, but none was late."""
    trace[:, ANSWERS] = 0
    return trace
