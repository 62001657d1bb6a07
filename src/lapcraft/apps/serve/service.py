"""A driver as both protocols see it: rows of named numbers in, controls out."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.apps.serve import limits
from lapcraft.apps.serve.fields import CONTROL_FIELDS, ServedField, input_fields, output_fields
from lapcraft.apps.serve.memories import CarKey, CarMemories
from lapcraft.apps.serve.odd_readings import usual_span
from lapcraft.apps.serve.refusals import Refusal, shown
from lapcraft.io.errors import suggest
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.answers import POSE, Answerer
from lapcraft.sim.remote.description import FORMAT, VERSION

_MOST_NAMED = 20


class Service:
    """Only one thread may use it at a time."""

    def __init__(self, driver: Driver, track: Track | None = None) -> None:
        self.driver, self._answerer = driver, Answerer(driver, track)
        self.inputs = input_fields(driver, self._answerer.names)
        self.columns = output_fields(driver)
        self.outputs = self.columns or CONTROL_FIELDS
        self.label = next((f for f in self.outputs if f.means == "steering"), self.outputs[0])
        """The one output that the Azure protocol gives."""
        self.period_s = driver.decision_steps * driver.car.step_s if driver.has_car else None
        self.remembers = bool(self._answerer.memory_size)
        self._memories = CarMemories(self._answerer.memory_size)
        self._checks = [(f.name, f.offset, f.scale, *usual_span(f)) for f in self.inputs]
        self._pose = [at for at, field in enumerate(self.inputs) if field.means in POSE]
        self._steering_needs = len(self.inputs)
        if driver.held_speed_mps and self.label.means == "steering":
            unheld = driver.model_copy(update={"held_speed_mps": 0.0})
            self._steering_needs = len(Answerer(unheld, track).names)

    def row(self, readings: dict[str, Any], place: str, label_only: bool = False) -> list[float]:
        """The readings that the driver takes, in order and in SI units. Others are ignored.

        With `label_only`, a speed that only the held speed's pedal needs is not asked for.
        """
        checks = self._checks[: self._steering_needs] if label_only else self._checks
        row = []
        for name, offset, scale, least, most, otherwise in checks:
            value = readings.get(name)
            if type(value) is not float:
                if name not in readings:
                    raise _missing([check[0] for check in checks], readings, place)
                value = _number(value, name, place)
            meant = (value - offset) / scale
            row.append(meant if least <= meant < most else otherwise(meant))
        return row + [0.0] * (len(self._checks) - len(row))

    def answer(self, rows: list[list[float]], cars: Sequence[CarKey]) -> list[list[float]]:
        """Steering and pedal for each row. A refused batch changes no car's memory.

        A car that does not know where it is gets zeros, as from an export, and keeps its memory.
        """
        if not rows:
            return []
        memory = self._memories.recall(cars) if self.remembers else None
        controls: list[list[float]] = self._decide(np.array(rows), memory).tolist()
        for number, (steering, pedal) in enumerate(controls):
            if not math.isfinite(steering + pedal):
                problem = f"The readings of row {number} overflow the driver. Check their units."
                raise Refusal("InvalidValue", problem)
        if memory is not None:
            self._memories.keep(cars, memory)
        return controls

    def _decide(
        self, readings: NDArray[np.float64], memory: NDArray[np.float64] | None
    ) -> NDArray[np.float32]:
        if not self._pose or memory is None:
            return self._answerer.answer(readings, memory)
        placed = np.isfinite(readings[:, self._pose]).all(axis=1)
        controls, theirs = np.zeros((len(readings), 2), np.float32), memory[placed]
        controls[placed] = self._answerer.answer(readings[placed], theirs)
        memory[placed] = theirs
        return controls

    def description(self) -> dict[str, Any]:
        """All that a client needs to ask, and to rebuild the car; nothing of how it decides."""
        driver = self.driver
        return {
            "format": FORMAT,
            "version": VERSION,
            "kind": driver.driver.kind,
            "inputs": [field._asdict() for field in self.inputs],
            "outputs": [field._asdict() for field in self.outputs],
            "scored_label": self.label.name,
            "remembers": self.remembers,
            "decision_period_s": self.period_s,
            **driver.model_dump(
                mode="json",
                include={"decision_steps", "held_speed_mps", "pace", "columns", "car", "rules"},
            ),
            **({} if driver.has_car else {"car": None, "rules": None}),
            "limits": {
                "body_bytes": limits.BODY_BYTES,
                "batch_rows": limits.BATCH_ROWS,
                "cars": limits.CARS,
            },
        }


def in_units(field: ServedField, steering: float, pedal: float) -> float:
    """An output, as its column holds it."""
    if field.means == "steering":
        return field.holding(steering)
    if field.means == "pedal":
        return field.holding(pedal)
    return field.holding(max(0.0, pedal if field.means == "throttle" else -pedal))


def check_batch(rows: Collection[Any]) -> None:
    if len(rows) > limits.BATCH_ROWS:
        problem = f"The batch has {len(rows):,} rows. Send {limits.BATCH_ROWS:,} at most."
        raise Refusal("BatchTooLarge", problem, 413)


def _number(value: Any, name: str, place: str) -> float:
    """Python would also read "1_0" and the digits of other scripts."""
    if value is None:  # As most JSON writers spell NaN and infinity.
        return math.nan
    if type(value) is int or (type(value) is str and value.isascii() and "_" not in value):
        try:
            return float(value)
        except OverflowError:
            return math.inf
        except ValueError:
            pass
    problem = f"{place}{shown(name)} is {shown(value)}; expected a number, such as 1.5."
    raise Refusal("InvalidValue", problem)


def _missing(names: list[str], given: Collection[str], place: str) -> Refusal:
    missing, wanted = [name for name in names if name not in given], set(names)
    listed = ", ".join(map(shown, missing[:_MOST_NAMED]))
    listed += f" and {len(missing) - _MOST_NAMED} more" * (len(missing) > _MOST_NAMED)
    hint = "GET /driver lists the inputs."
    for spare in [name for name in given if name not in wanted and len(name) < 60][:_MOST_NAMED]:
        if (guess := suggest(spare, missing[:_MOST_NAMED])).startswith("Did you"):
            hint = f"There is a {shown(spare)}. {guess}"
            break
    verb = "is" if len(missing) == 1 else "are"
    return Refusal("MissingColumn", f"{place}{listed} {verb} missing. {hint}")
