"""Fixtures that every test may use."""

import os
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# The tests keep every core busy, and compile each part as they come to it.
os.environ["LAPCRAFT_COMPILE_AHEAD"] = "0"


def unavailable(reason):
    """Skip on a user's machine; in CI, where nothing may be skipped, fail."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of real sample files, which lies beside the checkout."""
    if not DATA.is_dir():
        unavailable("needs the sample files in ../shared/data")
    return DATA
