"""`lapcraft --version`."""

import subprocess
import sys
import tomllib
from pathlib import Path


def test_it_prints_the_projects_version_and_imports_nothing_heavy():
    script = """
import sys
from lapcraft.apps.cli.main import run
assert run(["--version"]) == 0 and not {"numpy", "numba", "lapcraft.io.schema"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert (done.stdout, done.stderr) == (f"lapcraft {project['version']}\n", "")
