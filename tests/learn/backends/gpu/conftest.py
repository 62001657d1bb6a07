"""These tests run the kernel's source in Numba's simulator, or with REAL_GPU=1 on a GPU."""

import os
import warnings
from importlib import import_module

import numba
import numpy as np
import pytest

from lapcraft.learn.backends.gpu import device


class Pointer:
    """On a GPU, a negative index does not count from the end."""

    def __init__(self, array):
        self._array = array

    def __getitem__(self, at):
        assert at >= 0
        return self._array[at]

    def __setitem__(self, at, value):
        assert at >= 0
        self._array[at] = value


@pytest.fixture
def simulated(monkeypatch):
    # A GPU divides by zero without a word, as the engine does.
    warnings.filterwarnings("ignore", category=RuntimeWarning, message=".* in scalar divide")
    monkeypatch.setattr(numba.config, "ENABLE_CUDASIM", not os.environ.get("REAL_GPU"))
    monkeypatch.setattr(device, "simulated_pointer", Pointer)
    if numba.config.ENABLE_CUDASIM:
        cuda = import_module("numba.cuda")

        def poisoned(size, kind):
            return cuda.to_device(np.full(size, np.nan, kind))

        monkeypatch.setattr(cuda, "device_array", poisoned)
