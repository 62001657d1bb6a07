"""Runs a script on an exported page's race, in Node."""

import json
import subprocess
from pathlib import Path
from typing import Any

from tests.exports.runners import HOSTS, program


def run_on_page(page: Path, script: str, given: Any = None) -> Any:
    """What the script returns. It has `race`, `given` and `run(seconds, done)`."""
    done = subprocess.run(
        [program("node"), HOSTS / "page.mjs"],
        input=json.dumps({"page": str(page), "script": script, "given": given}),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-1500:]
    return json.loads(done.stdout)
