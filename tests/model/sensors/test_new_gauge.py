"""A gauge is one file and one line in a table: a made-up one is added to a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lapcraft

HERE = Path(__file__).parent
TABLE = "AnyGauge: TypeAlias = "


def test_a_new_gauge_works_everywhere(tmp_path):
    package = tmp_path / "lapcraft"
    shutil.copytree(Path(lapcraft.__file__).parent, package)
    shutil.copy(HERE / "middle_ahead.py", package / "model/sensors")
    kinds = package / "model/sensors/kinds.py"
    listed = f"from lapcraft.model.sensors.middle_ahead import MiddleAhead\n{TABLE}MiddleAhead | "
    kinds.write_text(kinds.read_text("utf8").replace(TABLE, listed), "utf8")

    checks = [HERE / "with_middle_ahead.py", "--basetemp", tmp_path / "files", "--tb=short"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *checks],
        cwd=HERE.parents[2],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
