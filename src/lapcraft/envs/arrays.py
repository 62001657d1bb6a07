"""The arrays of a batch's `info` that are not numbers, but give numbers to other libraries.

Gymnasium's `ArrayConversion` hands each array to PyTorch or JAX by DLPack, which carries only
numbers. These stay as they are for NumPy, and export numbers that stand for them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.sim.simulation import ENDINGS


class _StandsForNumbers(np.ndarray[Any, np.dtype[Any]]):
    def _numbers(self) -> NDArray[Any]:
        raise NotImplementedError

    def __dlpack__(self, **options: Any) -> Any:
        return self._numbers().__dlpack__(**options)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is worked out from one, such as a comparison, is a plain array."""
        return array[()] if return_scalar else np.asarray(array)


class Endings(_StandsForNumbers):
    """Their names. Each stands for its place among the `ENDINGS`."""

    def _numbers(self) -> NDArray[Any]:
        return np.asarray((self[..., None] == ENDINGS).argmax(axis=-1))


class FinalObservations(_StandsForNumbers):
    """An observation or None for each car, as Gymnasium has them. None stands for zeros."""

    def _numbers(self) -> NDArray[Any]:
        zeros = next((np.zeros_like(each) for each in self if each is not None), np.zeros(0))
        return np.array([zeros if each is None else each for each in self])
