"""The other cars that a genome is tried among."""

from typing import Any, NamedTuple

from pydantic import Field, field_validator

from lapcraft.io.schema import Sourced
from lapcraft.io.settings import dotted_values
from lapcraft.learn.evolution.randomised import Randomised, Randomiser
from lapcraft.sim.engine.parameters import Parameters, Values

MAX_OPPONENTS = 255


class Opponent(Sourced):
    source: str
    """A built-in driver, a driver's file or a run folder."""
    count: int = Field(1, ge=0, le=MAX_OPPONENTS)
    """The number of its cars in each race."""
    path: int = Field(0, ge=0, le=1000)
    """Which of the track's further paths it follows, from 1. 0 is the route."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Changes to that driver, by dotted key."""
    randomised: tuple[Randomised, ...] = Field((), max_length=1000)
    """Numbers that are drawn afresh for each of its cars in each race."""

    @field_validator("settings")
    @classmethod
    def _dotted(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return dotted_values(settings)


class LoadedOpponent(NamedTuple):
    """An `Opponent`, loaded and ready to race."""

    cars: int
    path: int
    parameters: Parameters
    randomiser: Randomiser
    highest: Values
    """The greatest that each parameter can be drawn."""
