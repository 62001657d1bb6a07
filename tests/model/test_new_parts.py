"""A gauge, or a kind of driver, is one file and an entry in a table.

Made-up ones are added in just that way to a copy of the package, and checked there.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lapcraft

HERE = Path(__file__).parent
PARTS = (
    ("sensors", "AnyGauge", "middle_ahead", "MiddleAhead"),
    ("sensors", "AnyGauge", "nearest_car", "NearestCar"),
    ("drivers", "AnyKind", "centring", "Centring"),
)


def test_new_parts_work_everywhere(tmp_path):
    shutil.copytree(Path(lapcraft.__file__).parent, tmp_path / "lapcraft")
    for folder, table, module, name in PARTS:
        home = tmp_path / "lapcraft" / "model" / folder
        shutil.copy(HERE / "new_parts" / f"{module}.py", home)
        before, after = (home / "kinds.py").read_text("utf8").split("\nOne")
        entry = f"from lapcraft.model.{folder}.{module} import {name}\n{table} |= {name}\n"
        (home / "kinds.py").write_text(f"{before}\n{entry}\nOne{after}", "utf8")

    checks = [*HERE.glob("new_parts/check_*.py"), HERE / "test_every_part.py"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *checks, "--basetemp", tmp_path / "files", "--tb=short"],
        cwd=HERE.parents[1],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
