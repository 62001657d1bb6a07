"""Real `dask scheduler` and `dask worker` processes, which listen on loopback only."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
_LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition, what):
    end = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < end, f"gave up waiting for {what}"
        time.sleep(0.05)


class Machines:
    def __init__(self, folder):
        self.folder, self.processes, self.address = Path(folder), {}, None

    def ready(self, **threads):
        """Start the scheduler and these workers, unless they are running."""
        if "scheduler" not in self.processes:
            file = self.folder / "scheduler.json"
            file.unlink(missing_ok=True)
            self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file)
            wait_until(lambda: file.exists() and file.read_text().endswith("}"), "the scheduler")
            self.address = json.loads(file.read_text())["address"]
        for name in threads.keys() - self.processes.keys():
            self.start_worker(name, threads[name])
        self.wait_for(*threads)
        return self

    def start_worker(self, name, threads=1, first_on_path=None):
        how = "--name", name, "--nthreads", str(threads), "--no-nanny", "--memory-limit", "0"
        where = "--local-directory", self.folder
        self._start(name, "worker", self.address, *how, *where, first_on_path=first_on_path)

    def wait_for(self, *names):
        for name in names:
            log = self.folder / f"{name}.log"
            wait_until(lambda log=log: "Registered to" in log.read_text(), name)

    def kill(self, *names):
        for name in names or list(self.processes):
            with self.processes.pop(name) as process:
                process.kill()

    def _start(self, name, *arguments, first_on_path=None):
        paths = first_on_path, os.environ.get("PYTHONPATH"), ROOT
        env = os.environ | {"PYTHONPATH": os.pathsep.join(str(path) for path in paths if path)}
        command = sys.executable, "-m", "dask", *arguments, *_LOOPBACK_ONLY
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                command, env=env, cwd=self.folder, stdout=log, stderr=log
            )
