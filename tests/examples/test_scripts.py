"""The short examples run as they are, and their drivers get round."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.mark.parametrize("script", ["function_driver.py", "own_optimiser.py"])
def test_the_examples_driver_finishes_its_lap(script, capsys):
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    printed = capsys.readouterr().out
    endings = [line for line in printed.splitlines() if "ended=" in line]
    assert endings
    assert all("ended='finished'" in line for line in endings), printed
