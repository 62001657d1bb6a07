"""A function or an ONNX model as a controller. The race waits for each answer, so it repeats."""

import logging
import os
import traceback
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lapcraft.io.errors import InputError, suggest, whole_number
from lapcraft.io.files import Source, as_path
from lapcraft.io.schema import parse
from lapcraft.model.cars.load import AUTOMATIC, CarSource, build_car, car_table
from lapcraft.model.drivers.driver import MAX_DECISION_STEPS, Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.car_view import CarView
from lapcraft.sim.controllers.ackermann import AckermannControl
from lapcraft.sim.controllers.actions import controls_of
from lapcraft.sim.controllers.controller import Control, Controller
from lapcraft.sim.controllers.exported import METADATA_KEY, Exported
from lapcraft.sim.controllers.onnx_file import OnnxFile
from lapcraft.sim.controllers.placeholder import PLACEHOLDER_KEYS
from lapcraft.sim.remote.address import is_url

_CHOICES = {
    "observations": ("inputs", "readings"),
    "actions": ("continuous", "discrete", "ackermann"),
}

_log = logging.getLogger("lapcraft")


def is_outside(source: object) -> bool:
    """Whether a driver is a Policy, or what one is made from."""
    if isinstance(source, str | os.PathLike):
        return not is_url(source) and os.fspath(source).lower().endswith(".onnx")
    return isinstance(source, Policy) or callable(source)


class Policy(Controller):
    """A function, or an ONNX file, from (cars, sensors) observations to an action for each car.

    `race` and `evaluate` make one of any function or model. Make your own to name it, or to say
    how it was trained: the options are the Gymnasium environment's. A model that `export` wrote
    knows them itself.

    A function that has a `reset` method gets a call of it whenever its cars start.
    """

    def __init__(
        self,
        source: Source | Callable[[Any], Any],
        *,
        name: str | None = None,
        car: "CarSource | None" = None,
        observations: Literal["inputs", "readings"] = "inputs",
        actions: Literal["continuous", "discrete", "ackermann"] = "continuous",
        decision_steps: int = 1,
    ) -> None:
        for key, given in (("observations", observations), ("actions", actions)):
            if given not in _CHOICES[key]:
                raise InputError(f'{key}: got "{given}". {suggest(str(given), _CHOICES[key])}')
        self._observations, self._actions = observations, actions
        self._decision_steps = whole_number("decision_steps", decision_steps, 1, MAX_DECISION_STEPS)
        self._car = None if car is None else car_table(car)
        self._exported: Exported | None = None
        self._source: Callable[[Any], Any] | OnnxFile
        if callable(source):
            own = getattr(source, "__name__", type(source).__name__)
            self._source, self.name = source, str(name or own).replace("<lambda>", "function")
        else:
            self._source = model = OnnxFile(as_path(source))
            self.name = str(name or os.fspath(source))
            if METADATA_KEY in model.metadata:
                self._exported = Exported.read(model.metadata[METADATA_KEY], model.path)

    def __repr__(self) -> str:
        return f"<Policy {self.name!r}>"

    @property
    def portable(self) -> bool:
        """Whether another process is sure to be able to run it."""
        return isinstance(self._source, OnnxFile)

    def placeholder(self, track: Track, car: "CarSource | None" = None) -> Driver:
        """What is entered for it. With no car of its own or given, it gets one for the track."""
        if exported := self._exported:
            body = exported.car
            told = self._car or (None if car is None else car_table(car))
            if body and told and build_car(told, track.width_min_m, "car").name != body.name:
                said = "%s: drives the car that it was exported with (%s), which --set changes."
                _log.warning(said, self.name, body.name)
            keys = {key: getattr(exported, key) for key in ("car", "decision_steps", "rules")}
        else:
            table = self._car or car_table(car or AUTOMATIC)
            body = build_car(table, track.width_min_m, "car")
            keys = {"car": body, "decision_steps": self._decision_steps}
        return parse(Driver, keys | PLACEHOLDER_KEYS, self.name)

    def begin(self, driver: Driver, cars: CarView) -> Control:
        source, exported = self._source, self._exported
        signs = np.array(exported.signs if exported else (1, 1), np.float32)
        observe = (
            exported.observer(driver.car, self.name) if exported else attrgetter(self._observations)
        )
        act: Callable[[Any], Any]
        if isinstance(source, OnnxFile):
            count, width = observe(cars).shape
            self._check_width(source, width, driver.car.name)
            memory = np.zeros((count, source.memory_width), np.float32)
            act = partial(source.run, memory=memory)
        else:
            self._reset(source)
            act, memory = source, np.zeros((0, 0), np.float32)
        ackermann = None
        if self._actions == "ackermann" and not exported:
            period_s = driver.decision_steps * driver.car.step_s
            ackermann = AckermannControl(driver.car, period_s, partial(getattr, driver.car))

        def fault(cars: CarView, words: object) -> InputError:
            at_s = cars.field("steps").max() * driver.car.step_s
            return InputError(f"{self.name}, at {at_s:.2f} s: {words}", code="bad_policy")

        def control(cars: CarView) -> int:
            observations = observe(cars)
            try:
                answer = act(observations)
            except Exception as error:
                given = f"It was given {observations.shape}: a row of sensors for each car."
                raise fault(cars, f"{_raised(error)} {given}") from error
            try:
                controls = controls_of(answer, cars.driving, may_choose=not ackermann)
            except ValueError as error:
                raise fault(cars, error) from None
            if ackermann:
                controls = ackermann.controls(controls, cars.field("speed_mps").astype(float))
            if memory.size:
                memory[cars.field("leg") != 0] = 0  # As for any driver that is being recovered.
            steering, pedal = (signs * np.minimum(np.maximum(controls, -1.0), 1.0)).T
            cars.set(sent_steering=steering, sent_pedal=pedal, hold_steps=0)
            return driver.decision_steps

        return control

    def _check_width(self, model: OnnxFile, width: int, car: str) -> None:
        if model.width not in (None, width):
            raise InputError(
                f"{self.name}: takes {model.width} numbers for each car, but the {car} car gives "
                f"{width} {self._observations}. Name the car that it was trained with, with --car."
            )

    def _reset(self, function: Callable[[Any], Any]) -> None:
        if callable(reset := getattr(function, "reset", None)):
            try:
                reset()
            except Exception as error:
                raise InputError(f"{self.name}.reset(): {_raised(error)}") from error


def _raised(error: Exception) -> str:
    """With the user's own line, which is the first that is outside this package."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    ours = bool(frames) and Path(frames[0].filename).parent == Path(__file__).parent
    place = f" in {Path(frames[0].filename).name}, line {frames[0].lineno}" if frames else ""
    words = " ".join(str(error).split())[:300].rstrip(".")
    return f"raised {type(error).__name__}{place * (not ours)}{': ' * bool(words)}{words}."
