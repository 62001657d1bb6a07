"""Each command in a new process. `calls` has the same work without the start of Python."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.waits.inputs import SMALL, Inputs
from benchmarks.waits.timing import Floor, Timer, python, starting


def _until_ready(line: str) -> None:
    command = [sys.executable, "-m", "lapcraft", *line.split(), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        ready = server.stdout.readline()
        server.terminate()
    if b'"url"' not in ready:
        raise SystemExit(f"lapcraft {line} did not start: {ready.decode()}")


def commands(time: Timer, inputs: Inputs) -> None:
    def command(name: str, floor: Floor, rest: str = "") -> None:
        words = f"{name.replace(' FILE', '')} {rest}".split()
        time(f"`{name}`", partial(python, "-m", "lapcraft", *words), floor)

    track, size = inputs.track, inputs.size
    helping = starting("`--help`", "-m", "lapcraft", "--help")
    numba = starting("`import numba`", "-c", "import numba")
    if size is SMALL:  # These take no input that can grow, or would take too long on one.
        for name in ("--version", "track list", "recipe list", "recipe show racer"):
            command(name, helping)
        command("export --to godot", helping)
        command("car show", numba, "gt")
        command("reproduce braitenberg", numba, "--seeds 1 --threads 1")
        time("Starting `studio`", partial(_until_ready, "studio --no-browser"), numba)
    command("track generate", helping, f"--seed {inputs.seed} --count {size.times} --out made")
    command("track convert", helping, f"{track} converted.json")
    Path("own.toml").write_text(f'tracks = ["{track}"]')
    command("recipe show FILE", helping, "own.toml")
    command("track show", helping, track)
    command("track show --png", numba, f"shown.png {track}")
    command("export --to c", numba, f"--out Ace.h ace --track {track}")
    time("Starting `serve`", partial(_until_ready, f"serve {inputs.run}"), numba)
    command("car fit", numba, f"{inputs.game_log} --length-m 4 --width-m 2 --scale 1 --axes x,y")
    command("train", numba, f"--track {track} --generations {inputs.generations} --threads 1")
    command("race", numba, f"{'ace ' * size.cars} --track {track}")
    command("evaluate", numba, f"generalist --track {track} --seeds {10 * size.times} --threads 1")
    command("record", numba, f"teacher --minutes {inputs.minutes} --out recorded.csv")
    command("imitate", numba, "recorded.csv --model linear")
