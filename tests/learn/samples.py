"""A small recipe, and a driver that it has trained."""

import os
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import lapcraft as lc

SMALL = Path(__file__).with_name("small.toml")
DOCS = Path(__file__).resolve().parents[2] / "docs"
ENOUGH_TO_LAP = 150


def train(**changes):
    return lc.train(SMALL, **{"threads": 1, **changes})


@cache
def lapper():
    """A run whose driver finishes on the hangar."""
    run = train(generations=ENOUGH_TO_LAP)
    assert run.best_lap_s
    return run


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def launch(*arguments, cwd, stderr=subprocess.PIPE, **environment):
    """The command in a process of its own, with no display, as if started from a terminal."""
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return subprocess.Popen(
        [sys.executable, "-m", "lapcraft", *map(str, arguments)],
        cwd=cwd,
        env=kept | {"OPENBLAS_NUM_THREADS": "1"} | environment,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for_line(process, text):
    assert any(text in line for line in process.stderr), f"it ended without saying {text!r}"
