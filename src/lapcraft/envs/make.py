"""The ways in that need no import of Gymnasium by the user."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from lapcraft.envs.registration import RACE
from lapcraft.io.extras import missing_extra

if TYPE_CHECKING:
    from lapcraft.envs.parallel import RaceParallelEnv
    from lapcraft.envs.vector import RaceVectorEnv


def from_extra(name: str) -> ModuleType:
    """A package of the `gym` extra, or an error that says how to get it."""
    try:
        return import_module(name)
    except ImportError as error:
        raise missing_extra("gym", "An environment", error) from None


def make_vec(num_envs: int = 1, **options: Any) -> "RaceVectorEnv":
    """A Gymnasium vector environment of ghost cars, all stepped in one batch."""
    made: RaceVectorEnv = from_extra("gymnasium").make_vec(RACE, num_envs, **options)
    return made


def parallel_env(cars: int = 2, **options: Any) -> "RaceParallelEnv":
    """A PettingZoo parallel environment: one race of solid cars, each of them an agent."""
    from_extra("pettingzoo")
    from lapcraft.envs.parallel import RaceParallelEnv

    return RaceParallelEnv(cars, **options)
