"""What a driver remembers of each car between requests."""

import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.apps.serve import limits
from lapcraft.apps.serve.refusals import Refusal, shown, wrong_shape


class CarKey(NamedTuple):
    """Whose memory a row of a request uses, and whether that is cleared first."""

    car_id: str | None = None
    reset: bool = False


def read_car_id(value: Any, place: str) -> str | None:
    """7 and "7" are one car."""
    if value is None:
        return None
    if type(value) is float and value.is_integer():  # Some engines have no integers in JSON.
        value = int(value)
    if type(value) in (str, int) and 0 < len(str(value)) <= limits.CAR_ID_LENGTH:
        return str(value)
    expected = f"a whole number, or text of 1 to {limits.CAR_ID_LENGTH} characters"
    raise wrong_shape(f"{place}car_id", value, expected)


class CarMemories:
    """A car in use is never forgotten to make room: the newcomer is refused instead."""

    def __init__(self, size: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._size, self._clock = size, clock
        self._cars: OrderedDict[str, tuple[float, NDArray[np.float64]]] = OrderedDict()
        """When each was last seen, and its memory; the longest unseen is first."""

    def recall(self, cars: Sequence[CarKey]) -> NDArray[np.float64]:
        memory, seen = np.zeros((len(cars), self._size)), set()
        for row, (car_id, reset) in enumerate(cars):
            if car_id is None:
                continue
            if car_id in seen:
                twice = f"The car_id {shown(car_id)} is in the batch twice. Send one row a car."
                raise Refusal("DuplicateCar", twice)
            seen.add(car_id)
            if car_id in self._cars and not reset:
                memory[row] = self._cars[car_id][1]
        self._make_room(seen)
        return memory

    def keep(self, cars: Sequence[CarKey], memory: NDArray[np.float64]) -> None:
        now = self._clock()
        for (car_id, _), row in zip(cars, memory, strict=True):
            if car_id is not None:
                self._cars[car_id] = now, row.copy()
                self._cars.move_to_end(car_id)

    def _make_room(self, car_ids: set[str]) -> None:
        excess = len(self._cars) + sum(each not in self._cars for each in car_ids) - limits.CARS
        if excess <= 0:
            return
        oldest = list(islice((each for each in self._cars if each not in car_ids), excess))
        if len(oldest) < excess or self._clock() - self._cars[oldest[-1]][0] < limits.CAR_KEPT_S:
            full = (
                f"The driver can remember {limits.CARS:,} cars, and has no room for more. "
                f"Reuse a car_id with reset, or wait {limits.CAR_KEPT_S} s."
            )
            raise Refusal("TooManyCars", full, 503)
        for car_id in oldest:
            del self._cars[car_id]
