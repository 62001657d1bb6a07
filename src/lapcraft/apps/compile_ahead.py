"""Fills the compile cache by using each part of the engine once, the most wanted first.

`cli/ahead.py` runs this as a process of its own, beside a command that has had to compile.
"""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import get_args


def compile_everything(scratch: Path) -> None:
    import numpy as np

    import lapcraft as lc
    from lapcraft.model.drivers.ace import Ace
    from lapcraft.model.drivers.kinds import AnyKind
    from lapcraft.model.drivers.waypoint import Waypoint
    from lapcraft.model.sensors.kinds import AnyGauge
    from lapcraft.sim.engine.stages import compile_part

    # These need no engine. By the time that they are done, the command has compiled that.
    compile_part(Ace)
    compile_part(Waypoint)
    lc.race(["ace", "ace"], track="oval", laps=1)
    lc.record("teacher", scratch / "log.csv", minutes=0.01)
    lc.race("generalist", track="oval", laps=1, settings={"pace": 0.9})
    lc.Simulation("oval", cars=1, car="f1tenth_lidar").step(np.zeros((1, 2)))
    for part in (*get_args(AnyKind), *get_args(AnyGauge)):
        compile_part(part)
    lc.race("steady", track="town", laps=1, settings={"recovery": True})
    lc.race("steady", track="oval", laps=1, track_options={"off_road": "grass"})


def _end_after_the_command(linger_s: float) -> None:
    """The command holds the other end of standard input, so even a kill closes it."""
    while os.read(0, 1):
        pass
    time.sleep(linger_s)
    os._exit(0)


def main(folder: Path, linger_s: float) -> None:
    threading.Thread(target=_end_after_the_command, args=(linger_s,), daemon=True).start()
    if sys.platform != "win32":
        os.nice(19)
    from lapcraft.learn.runs.lock import FolderLock

    lock = FolderLock(folder)  # If another process is doing this, it raises, and so ends this one.
    os.chdir(folder)  # Where no file of the user's can have a built-in's name.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        compile_everything(Path(scratch))
    lock.release()


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
