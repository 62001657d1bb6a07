"""Packs long, smooth series of numbers into short text. `js/packed.js` unpacks them."""

import base64
import zlib
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

_MAX_STEPS = 2**30 - 1
"""Keeps the difference of any two values within 32 bits."""


class PackedSeries(TypedDict):
    step: float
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
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    data = deflater.compress(unsigned.view(np.uint8).reshape(-1, 4).T.tobytes()) + deflater.flush()
    return {"step": step, "data": base64.b64encode(data).decode()}
