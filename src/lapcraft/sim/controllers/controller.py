"""What a race asks of whatever drives some of its cars from outside the engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from lapcraft.model.drivers.driver import Driver
from lapcraft.sim.car_view import CarView

Control: TypeAlias = Callable[[CarView], int]
"""Reads some cars' sensors and sets their controls. Returns the steps until it is next due.

It is called between two physics steps, with fresh readings, while any of those cars is driving.
"""


class Controller(ABC):
    """Its cars that are alike are controlled together, and the others separately."""

    real_time = False
    """Whether a race that is run to its end must keep to real time while these cars drive."""

    @property
    def late_answers(self) -> int:
        """How many of its answers so far came after the step that they were asked in."""
        return 0

    @abstractmethod
    def begin(self, driver: Driver, cars: CarView) -> Control:
        """These cars, which were entered with this driver, are at the start of a run."""
