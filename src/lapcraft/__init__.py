"""Make AI drivers for racing cars.

The names in `__all__` are the public interface; every module is internal. Each name is imported
when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lapcraft.envs.registration import register as _register

if TYPE_CHECKING:
    from lapcraft.envs.make import make_vec, parallel_env
    from lapcraft.envs.simulation import Simulation
    from lapcraft.exports.export import export
    from lapcraft.io.errors import InputError
    from lapcraft.learn.evaluation.evaluate import evaluate
    from lapcraft.learn.imitation.imitate import imitate
    from lapcraft.learn.racing.race import RaceResult, race
    from lapcraft.learn.recording.record import record
    from lapcraft.learn.runs.load import load_driver
    from lapcraft.learn.training.problem import Problem
    from lapcraft.learn.training.run import Run
    from lapcraft.learn.training.train import TrainingInterrupted, train
    from lapcraft.model.drivers.driver import Driver
    from lapcraft.model.tracks.load import load_track
    from lapcraft.model.tracks.obstacles import Obstacle
    from lapcraft.model.tracks.track import Track
    from lapcraft.sim.controllers.policy import Policy
    from lapcraft.tuning.tune import TuneResult, tune

_MODULES = {
    "Driver": "model.drivers.driver",
    "InputError": "io.errors",
    "Obstacle": "model.tracks.obstacles",
    "Policy": "sim.controllers.policy",
    "Problem": "learn.training.problem",
    "RaceResult": "learn.racing.race",
    "Run": "learn.training.run",
    "Simulation": "envs.simulation",
    "Track": "model.tracks.track",
    "TrainingInterrupted": "learn.training.train",
    "TuneResult": "tuning.tune",
    "evaluate": "learn.evaluation.evaluate",
    "export": "exports.export",
    "imitate": "learn.imitation.imitate",
    "load_driver": "learn.runs.load",
    "load_track": "model.tracks.load",
    "make_vec": "envs.make",
    "parallel_env": "envs.make",
    "race": "learn.racing.race",
    "record": "learn.recording.record",
    "train": "learn.training.train",
    "tune": "tuning.tune",
}

__all__ = [
    "Driver",
    "InputError",
    "Obstacle",
    "Policy",
    "Problem",
    "RaceResult",
    "Run",
    "Simulation",
    "Track",
    "TrainingInterrupted",
    "TuneResult",
    "evaluate",
    "export",
    "imitate",
    "load_driver",
    "load_track",
    "make_vec",
    "parallel_env",
    "race",
    "record",
    "train",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lapcraft' has no attribute {name!r}")
    return getattr(import_module(f"lapcraft.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)


_register()
