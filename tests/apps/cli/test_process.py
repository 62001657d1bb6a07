"""What only a real process shows: signals, a terminal, BLAS's threads and what is imported."""

import json
import os
import random
import shlex
import signal
import subprocess
import sys
import time

import pytest

import lapcraft as lc
from tests.learn.samples import SMALL, launch, train, wait_for_line

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")

FOR_EVER = ("train", SMALL, "--threads", 1, "--generations", 10**7, "--out", "run")


@pytest.fixture
def start(tmp_path):
    started = []

    def command(*arguments, **how):
        started.append(launch(*arguments, cwd=tmp_path, **how))
        return started[-1]

    yield command
    for process in started:
        with process:
            process.kill()


def test_help_imports_nothing_heavy():
    script = """
import sys
from lapcraft.apps.cli.main import run
assert run(["--help"]) == 0 and "pydantic" not in sys.modules  # Typer loads it for a command.
for command in (["train"], ["race"], ["recipe", "show"], ["track", "show"]):
    assert run([*command, "--help"]) == 0
assert not {"numpy", "lapcraft.io.schema", "numba", "shapely", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


def test_commands_that_simulate_nothing_import_only_what_they_use(tmp_path):
    script = """
import sys
from lapcraft.apps.cli.main import run
def without(libraries, *lines):
    for line in lines:
        assert run(line.split()) == 0, line
        assert not (found := libraries & set(sys.modules)), (line, found)
heavy = {"numba", "scipy", "matplotlib", "PIL"}
without(
    heavy | {"numpy", "shapely"},
    "track list", "recipe list", "recipe show racer", "export --to godot", "export --to unity",
)
without(heavy, "track generate --out a.csv", "track convert a.csv a.json")
"""
    command = [sys.executable, "-c", script]
    subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)


def test_ctrl_c_on_a_terminal_keeps_the_driver_that_the_bar_showed(start, tmp_path):
    screen, terminal = os.openpty()
    process = start(*FOR_EVER, "--json", stderr=terminal, TERM="xterm", COLUMNS="100")
    os.close(terminal)
    shown = b""
    while b"best lap" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    error = json.loads(process.communicate()[0])["error"]
    os.close(screen)
    assert b"\x1b[" in shown
    assert (process.returncode, error["code"]) == (130, "interrupted")
    assert "--resume --out run" in error["message"]
    assert lc.race(tmp_path / "run")[0].ended == "finished"


def test_ctrl_c_during_the_first_compile(start, tmp_path):
    process = start(*FOR_EVER, "--json", LAPCRAFT_CACHE_DIR=str(tmp_path / "cache"))
    wait_for_line(process, "Compiling")
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, json.loads(out)["error"]["code"]) == (130, "interrupted")
    assert "Traceback" not in err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "interrupt",
    [
        "ctypes.CFUNCTYPE(None)(press)()",
        "\n    try: press()\n    except KeyboardInterrupt: raise ImportError",
    ],
    ids=["dropped", "disguised"],
)
def test_ctrl_c_is_not_lost_inside_a_library(interrupt):
    script = f"""
import ctypes, signal
from lapcraft.apps.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
def press(): signal.raise_signal(signal.SIGINT)
def app(*_, **__): {interrupt}
main.app = app
main.main()
"""
    done = subprocess.run([sys.executable, "-c", script, "--json"], capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (130, "interrupted")


def test_ctrl_c_while_the_command_is_imported():
    script = """
import signal, sys
from lapcraft.__main__ import main
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, of: (event, *of[:1]) == ("import", "typer") and press())
def press(): signal.raise_signal(signal.SIGINT)
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"Interrupted.\n")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("--help >/dev/full", 1, "Standard output cannot be written (No space left on device)."),
        ("--help >&-", 0, ""),
        ("--nonsense 2>/dev/full", 2, ""),
        ("--nonsense 2>&-", 2, ""),
    ],
)
def test_a_full_or_closed_stream(line, status, said):
    command = f"{shlex.quote(sys.executable)} -m lapcraft {line}"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (status, "")
    assert (done.stderr.startswith(said), done.stderr.count("\n")) == (True, bool(said))


def test_a_killed_run_resumes_to_the_same_bytes(start, tmp_path):
    moments = random.Random(1)
    for kill, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 130)):
        process = start(*FOR_EVER, "--resume")
        wait_for_line(process, "generation")
        process.stderr.close()  # Nor does it need anyone to listen.
        time.sleep(moments.uniform(0, 0.2))
        process.send_signal(kill)
        assert process.wait() == status
    assert (tmp_path / "run/report.html").exists()
    total = len((tmp_path / "run/history.csv").read_text().splitlines()) + 5
    lc.train(out=tmp_path / "run", resume=True, generations=total, threads=1)
    train(generations=total).driver.save(tmp_path / "whole.json")
    assert (tmp_path / "run/driver.json").read_bytes() == (tmp_path / "whole.json").read_bytes()


def test_the_same_bytes_on_one_and_two_threads_of_ours_and_of_blas(start, tmp_path):
    """The network is large enough that BLAS would split its work."""
    line = "train", SMALL, "--set", "driver.hidden=64", "--generations", 12
    for threads in ("1", "2"):
        process = start(*line, "--threads", threads, "--out", threads, OPENBLAS_NUM_THREADS=threads)
        assert process.wait() == 0, process.stderr.read()
    assert (tmp_path / "1/driver.json").read_bytes() == (tmp_path / "2/driver.json").read_bytes()
