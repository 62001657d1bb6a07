"""Domain randomisation: numbers of the car that are drawn afresh for each run."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema, plain_key
from lapcraft.sim.engine.parameters import Parameters, Values


class Randomised(Schema):
    name: str
    """Any number that can be a gene, such as `car.friction`."""
    low: float = Field(ge=-1e6, le=1e6)
    """The smallest draw."""
    high: float = Field(ge=-1e6, le=1e6)
    """The largest draw."""
    relative: bool = False
    """The draw multiplies the car's own value, instead of replacing it."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"low ({self.low:g}) is more than high ({self.high:g}). Swap them.")
        return self


class Randomiser:
    def __init__(self, parameters: Parameters, ranges: Sequence[Randomised]) -> None:
        self._parameters = parameters
        self._ranges = [(parameters.find(each.name), each) for each in ranges]
        # One draw on top of another could pass the bounds that `highest` checks.
        for name, count in Counter(plain_key(each.name) for each in ranges).items():
            if count > 1:
                raise InputError(f'randomised: "{name}" is listed twice. Remove one.')

    def highest(self, lowest: Values, highest: Values) -> Values:
        """The greatest that each value can become. Refuses ranges that a car cannot have."""
        bounds = np.stack([lowest, highest])
        ends = self._drawn(bounds, np.tile([0.0, 1.0], (len(self._ranges), 1)), 2)
        for extreme in ends if self._ranges else ():
            self._parameters.driver_with(extreme, "A randomised range")
        return np.asarray(np.vstack([bounds, ends]).max(axis=0))

    def vary(self, values: Values, runs: int, random: np.random.Generator) -> Values:
        """A row for each run of each row of `values`; or `values`, if nothing varies."""
        if not self._ranges:
            return values
        return self._drawn(values, random.random((len(self._ranges), runs)), runs)

    def _drawn(self, values: Values, shares: np.ndarray, runs: int) -> Values:
        varied = np.repeat(values[:, None], runs, axis=1)
        for (rows, each), share in zip(self._ranges, shares, strict=True):
            draws = (each.low + share * (each.high - each.low))[:, None]
            varied[:, :, rows] = draws * varied[:, :, rows] if each.relative else draws
        return varied.reshape(-1, values.shape[1])
