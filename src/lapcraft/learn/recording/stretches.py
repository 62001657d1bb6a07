"""Driving for a log: many cars drive a stretch each at once, and their rows are laid end to end."""

import math
from collections import Counter
from numbers import Real
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError, whole_number
from lapcraft.learn.logs.notes import SCRIPTED
from lapcraft.learn.recording.nudges import MAX_NUDGES, Nudges
from lapcraft.learn.recording.pilot import DriverPilot, Pilot, sensors_among
from lapcraft.learn.recording.recorder import Recorder
from lapcraft.learn.recording.teacher import AdvisingTeacher, Teacher
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.network import Network
from lapcraft.model.tracks.track import Track
from lapcraft.sim.simulation import BaseSimulation

MAX_NUMBERS = 60_000_000
STRETCH_S = 60.0
PUPIL_STRETCH_S = 15.0
"""Shorter, so that a minute of corrections is from several places."""
_PUPIL_RULES = {"walls": "end", "stall_s": 2.0, "wrong_way_lengths": 3.0}
"""Rows of a car that is stuck against a wall would crowd out those of how it got there."""


class LoggedDriving(NamedTuple):
    recorder: Recorder
    mishaps: Counter[str]
    progress_m: float
    """Along the route, by all the stretches together."""


def drive(
    driver: Driver | None,
    game: Driver,
    track: Track,
    minutes: float,
    *,
    pupil: Driver | None = None,
    nudges: float = 0.0,
    seed: int = 1,
    label: str = "a driver",
) -> LoggedDriving:
    """Log a driver, or with None the teacher, in the car of `game`. Nothing is saved.

    A `pupil` has the wheel, while the log keeps what the driver would have done.
    """
    recorder = Recorder(game, track, label if driver else SCRIPTED, driver)
    row_s = game.decision_steps * game.car.step_s
    rows = rows_in(minutes, game)
    if not isinstance(nudges, Real) or not 0 <= nudges <= MAX_NUDGES:
        raise InputError(f"nudges: got {nudges!r}; expected 0 to {MAX_NUDGES} a minute.")
    cars = math.ceil(rows / math.ceil((PUPIL_STRETCH_S if pupil else STRETCH_S) / row_s))
    speeds, nudging = np.random.default_rng(whole_number("seed", seed, 0)).spawn(2)
    learner = pupil and DriverPilot(pupil, game, track, cars)
    shared = learner.game if learner else game
    pilot: Pilot
    if driver:
        pilot = DriverPilot(driver, shared, track, cars)
    elif pupil:
        pilot = AdvisingTeacher(shared, track, cars)
    else:
        pilot = Teacher(game, track, cars, speeds)
    pushes = Nudges(nudges, game.car, row_s, track, cars, nudging)
    car, steps = pilot.game.car, game.decision_steps
    endless = {"laps": 0, "time_limit_s": 0.0}
    rules = game.rules.model_copy(update=endless | (_PUPIL_RULES if pupil else {}))
    # Unlike a user's car, this one may have two gauges of a kind, so it is not validated.
    blank = Network(hidden=()).fitted_to(car)
    idle = Driver.model_construct(car=car, decision_steps=steps, rules=rules, driver=blank)
    simulation = BaseSimulation(track, idle, cars, seed=seed, start="standing")
    logged, learners = sensors_among(game.car, car), sensors_among(shared.car, car)

    lengths = rows // cars + (np.arange(cars) < rows % cars)
    moments = np.empty((cars, lengths[0], len(logged) + 3), np.float32)
    cuts: list[list[int]] = [[] for _ in range(cars)]
    readings, mishaps, progress_m = simulation.readings, Counter[str](), 0.0
    for row in range(lengths[0]):
        poses, motion = simulation.poses, simulation.velocities
        controls = pilot.controls(readings, poses, motion)
        moments[:, row] = np.hstack([readings[:, logged], controls, motion[:, :1]])
        if learner:
            controls = learner.controls(readings[:, learners], poses, motion)
        readings = simulation.step(controls + pushes.next(motion[:, 0]))
        if len(over := np.flatnonzero(simulation.terminated)):
            mishaps.update(str(ending) for ending in simulation.ended[over] if ending != "finished")
            progress_m += simulation.progress_m[over].sum()
            readings = simulation.reset(over)
            for restarted in filter(None, (pilot, learner)):
                restarted.restart(over)
            for each in over:
                cuts[each].append(row + 1)
    for own, length, at in zip(moments, lengths, cuts, strict=True):
        for stretch in np.split(own[:length], at):
            recorder.add(stretch[:, :-3], stretch[:, -3:-1], stretch[:, -1])
            recorder.cut()
    return LoggedDriving(recorder, mishaps, float(progress_m + simulation.progress_m.sum()))


def rows_in(minutes: float, game: Driver, name: str = "minutes") -> int:
    row_s = game.decision_steps * game.car.step_s
    most = MAX_NUMBERS // (len(game.car.sensor_names) + 3) * row_s / 60
    if not isinstance(minutes, Real) or not row_s / 60 <= minutes <= most:
        raise InputError(
            f"{name}: got {minutes!r}; expected {row_s / 60:.2g} (one row) to {int(most):,} "
            f"({MAX_NUMBERS:,} numbers). For more, record several logs with other seeds."
        )
    return round(minutes * 60 / row_s)
