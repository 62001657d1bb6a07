"""These tests run the kernel's source in Numba's simulator, or with REAL_GPU=1 on a GPU."""

import os
import warnings

import numba
import pytest


@pytest.fixture
def simulated(monkeypatch):
    # A GPU divides by zero without a word, as the engine does.
    warnings.filterwarnings("ignore", category=RuntimeWarning, message=".* in scalar divide")
    monkeypatch.setattr(numba.config, "ENABLE_CUDASIM", not os.environ.get("REAL_GPU"))
