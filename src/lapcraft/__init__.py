"""Make AI drivers for racing cars.

The names in `__all__` are the public interface; every module is internal. Each name is imported
when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lapcraft.envs.registration import register as _register

if TYPE_CHECKING:
    from lapcraft.drivers.driver import Driver
    from lapcraft.envs.make import make_vec, parallel_env
    from lapcraft.errors import InputError
    from lapcraft.evaluation.evaluate import evaluate
    from lapcraft.exports.targets import export
    from lapcraft.runs.imitating.imitate import imitate
    from lapcraft.runs.load import load_driver
    from lapcraft.runs.outside.policy import Policy
    from lapcraft.runs.racing.race import RaceResult, race
    from lapcraft.runs.recording.record import record
    from lapcraft.runs.simulation import Simulation
    from lapcraft.runs.training.problem import Problem
    from lapcraft.runs.training.run import Run
    from lapcraft.runs.training.train import TrainingInterrupted, train
    from lapcraft.tracks.load import load_track
    from lapcraft.tracks.obstacles import Obstacle
    from lapcraft.tracks.track import Track

_MODULES = {
    "Driver": "drivers.driver",
    "InputError": "errors",
    "Obstacle": "tracks.obstacles",
    "Policy": "runs.outside.policy",
    "Problem": "runs.training.problem",
    "RaceResult": "runs.racing.race",
    "Run": "runs.training.run",
    "Simulation": "runs.simulation",
    "Track": "tracks.track",
    "TrainingInterrupted": "runs.training.train",
    "evaluate": "evaluation.evaluate",
    "export": "exports.targets",
    "imitate": "runs.imitating.imitate",
    "load_driver": "runs.load",
    "load_track": "tracks.load",
    "make_vec": "envs.make",
    "parallel_env": "envs.make",
    "race": "runs.racing.race",
    "record": "runs.recording.record",
    "train": "runs.training.train",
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
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lapcraft' has no attribute {name!r}")
    return getattr(import_module(f"lapcraft.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)


_register()
