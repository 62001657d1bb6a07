"""Worker processes: their results, their faults, and that none outlives its parent."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from lapcraft.io.errors import InputError
from lapcraft.learn.backends.workers import Workers
from tests.learn.samples import wait_for_line
from tests.studies import jobs

STUCK = """
import signal
from lapcraft.apps.cli.main import main
from lapcraft.studies import catalogue
signal.signal(signal.SIGINT, signal.default_int_handler)
catalogue.STUDIES["stuck"] = "tests.studies.jobs"
main()
"""


def test_results_and_errors_come_back_and_closing_stops_a_job():
    with closing(Workers(2)) as workers:
        squares = dict(workers.each([partial(jobs.square, n) for n in range(20)]))
        assert squares == {n: n * n for n in range(20)}
        with pytest.raises(InputError, match="No such gene") as refused:
            list(workers.each([jobs.wait_for_ever, jobs.refuse, *[jobs.wait_for_ever] * 9]))
    assert refused.value.code == "not_found"
    assert multiprocessing.active_children() == []


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    with closing(Workers(1)) as workers, pytest.raises(OSError, match="worker was killed"):
        list(workers.each([jobs.die, jobs.wait_for_ever]))


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_worker_outlives_the_command(how, tmp_path):
    line = ["reproduce", "stuck", "--threads", "2", "--json", "--out", tmp_path / "out"]
    with subprocess.Popen(
        [sys.executable, "-c", STUCK, *line],
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            wait_for_line(process, "waiting")
            if how == "ctrl-c":
                os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
            else:
                process.kill()
            # The workers share these pipes, which end only when all have gone.
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert "Traceback" not in err
    assert not (tmp_path / "out").exists()
    if how == "ctrl-c":
        assert (process.returncode, json.loads(out)["error"]["code"]) == (130, "interrupted")
