"""Packs long series of numbers into short text. `js/packed.js` unpacks them."""

import base64
import zlib
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MAX_STEPS = 2**30 - 1
"""Keeps the difference of any two values within 32 bits."""


class PackedSeries(TypedDict):
    step: float
    data: str


class PackedArray(TypedDict):
    whole: bool
    """Whether they are int32s, and not float32s."""
    data: str


def pack(values: ArrayLike, step: float) -> PackedSeries:
    """The values in row order, rounded to multiples of `step`. NaN becomes zero.

    Neighbours' differences are small. With the sign moved to the lowest bit, and the bytes sorted
    by significance, three quarters of the data is runs of zeros, which deflate removes.
    """
    steps = np.rint(np.asarray(values, dtype=np.float64).ravel() / step)
    steps[np.isnan(steps)] = 0
    whole = np.clip(steps, -_MAX_STEPS, _MAX_STEPS).astype(np.int32)
    changes = np.diff(whole, prepend=np.int32(0))
    unsigned = ((changes << 1) ^ (changes >> 31)).astype("<i4")
    return {"step": step, "data": _deflated(unsigned, zlib.Z_RLE)}


def pack_exactly(values: NDArray[np.float32 | np.int32]) -> PackedArray:
    """The values in row order, to the bit."""
    whole = values.dtype.kind == "i"
    words = np.ascontiguousarray(values, "<i4" if whole else "<f4").ravel()
    return {"whole": whole, "data": _deflated(words, zlib.Z_DEFAULT_STRATEGY)}


def _deflated(words: NDArray[Any], strategy: int) -> str:
    """The lowest bytes of all these four-byte words, then their next, and so on."""
    deflater = zlib.compressobj(strategy=strategy)
    data = deflater.compress(words.view(np.uint8).reshape(-1, 4).T.tobytes()) + deflater.flush()
    return base64.b64encode(data).decode()
