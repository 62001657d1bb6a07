"""Whatever is in a user's file, it gets a result, or a short error that names the file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fuzz.beyond import LIMITS
from tests.fuzz.readers import READERS

CASES = 3

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    """By reader and seed."""
    folder = tmp_path_factory.mktemp("fuzz")
    child = subprocess.run(
        [sys.executable, "-m", "tests.fuzz.child", folder, "--cases", str(CASES)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=900,
    )
    lines = child.stdout.splitlines()
    assert child.returncode == 0, f"It died at {lines[-1:]}:\n{child.stderr}"
    return {(said.pop("reader"), said.pop("seed")): said for said in map(json.loads, lines)}


@pytest.mark.parametrize("reader", READERS)
def test_mutants_are_used_or_refused(endings, reader):
    assert endings[reader, "sample"] == {"accepted": True}
    faults = {seed: endings[reader, seed].get("fault") for seed in range(CASES)}
    assert not any(faults.values()), faults


@pytest.mark.parametrize("limit", LIMITS)
def test_one_beyond_a_limit_is_refused_under_a_cap_on_memory(endings, limit):
    assert LIMITS[limit][0] in endings["limits", limit].get("refused", ""), endings["limits", limit]
