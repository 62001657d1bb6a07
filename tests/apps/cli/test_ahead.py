"""The process that compiles what later commands will need."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lapcraft.sim.engine.threads import thread_count
from tests.learn.samples import launch, wait_for_line

needs_linux = pytest.mark.skipif(
    sys.platform != "linux" or thread_count(None) < 2, reason="needs /proc and a spare core"
)


def children_of(process):
    tasks = Path(f"/proc/{process.pid}/task")
    return [child for each in tasks.glob("*/children") for child in each.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@needs_linux
def test_it_holds_no_pipe_and_ends_with_a_command_that_is_killed(tmp_path):
    settings = {"LAPCRAFT_CACHE_DIR": "cache", "LAPCRAFT_COMPILE_AHEAD": "1"}
    with launch("race", "steady", cwd=tmp_path, **settings) as command:
        try:
            wait_for_line(command, "Compiling")
            (child,) = until(lambda: children_of(command))
            until(lambda: os.getpriority(os.PRIO_PROCESS, int(child)) == 19)
            for stream in (1, 2):
                assert Path(f"/proc/{child}/fd/{stream}").readlink() == Path(os.devnull)
        finally:
            command.kill()
    until(lambda: not is_running(child))
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_a_second_one_leaves_the_work_to_the_first(tmp_path):
    from lapcraft.learn.runs.lock import FolderLock

    lock = FolderLock(tmp_path)
    command = [sys.executable, "-m", "lapcraft.apps.compile_ahead", tmp_path, "600"]
    second = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    lock.release()
    assert "is in use" in second.stderr


def test_it_leaves_only_the_fitting_of_cars_to_compile(tmp_path):
    script = """
import gc, pathlib, pkgutil, importlib, lapcraft.sim.engine as engine
from lapcraft.apps.compile_ahead import compile_everything
from lapcraft.compiler.cache import KernelCache
from numba.core.dispatcher import Dispatcher
compile_everything(pathlib.Path())
for module in pkgutil.iter_modules(engine.__path__, "lapcraft.sim.engine."):
    importlib.import_module(module.name)
kernels = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
left = [each for each in kernels if isinstance(each._cache, KernelCache) and not each.overloads]
assert len(kernels) > 100 and not left, left
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
