"""What every sensor has. It gives *readings* in SI units, which its response makes *inputs*."""

from collections.abc import Hashable, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.io.schema import Schema

Noise = Annotated[float, Field(ge=0, le=1)]
Mirror = tuple[NDArray[np.int64], NDArray[np.float64]]
"""For each of some numbers, which one it becomes in a mirror, and its sign there."""


class Reflection(NamedTuple):
    """In a mirror, the input that measures `what` reads `sign` × the one that measures `twin`."""

    what: Hashable
    twin: Hashable
    sign: float


class Sensor(Schema):
    @property
    def full_scales(self) -> tuple[float, ...]:
        """For each of its readings, the value that gives an input of 1."""
        raise NotImplementedError

    @property
    def parameters(self) -> dict[str, Any]:
        """By key and in order, the numbers or tuples of which each car has its own copy."""
        raise NotImplementedError

    @property
    def reflections(self) -> list[Reflection] | None:
        """One for each of its inputs; None if it cannot be mirrored."""
        raise NotImplementedError


def mirror_of(sensors: Sequence[Sensor]) -> Mirror | None:
    """Of the inputs of all these sensors together; None if some input has no single twin."""
    reflections: list[Reflection] = []
    for sensor in sensors:
        if (own := sensor.reflections) is None:
            return None
        reflections += own
    places = {each.what: place for place, each in enumerate(reflections)}
    if len(places) < len(reflections) or any(each.twin not in places for each in reflections):
        return None
    return (
        np.array([places[each.twin] for each in reflections], np.int64),
        np.array([each.sign for each in reflections], float),
    )
