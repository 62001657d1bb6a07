"""The games, and what a programmer who wrote a driver by hand would have to know of each."""

import json
import math
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class ForeignGame(NamedTuple):
    """A program with the command line of `program.py`. Angles here grow from x towards y."""

    source: str
    """The file with its physics, from this folder."""
    target: str
    """The export that it drives."""
    heading_zero_rad: float
    radians_per_heading: float
    steering_sign: int
    """1 if positive steering makes the angle grow."""
    walls: bool = True
    solid: bool = True
    """Whether it can hold several cars that collide."""
    ground_axis: str = "y"
    """What the link calls the ground's second coordinate. Here it is always y."""

    def command(self, seed, *arguments):
        stem = Path(self.source).stem
        program = {
            "python": [sys.executable, "-m", f"tests.games.{stem}"],
            "godot": [sys.executable, "-m", "tests.games.godot", stem.removesuffix("_car")],
            "js": ["node", f"tests/games/{self.source}"],
        }[self.target]
        return [*program, str(seed), *map(str, arguments)]

    def angle(self, heading):
        return self.heading_zero_rad + heading * self.radians_per_heading

    def heading(self, angle):
        return (angle - self.heading_zero_rad) / self.radians_per_heading

    def level(self, seed, folder):
        """Write it. This has the `flags` for `tune`, the `middle` line and the road's `width`."""
        text = subprocess.check_output(self.command(seed, "level", folder), cwd=ROOT, text=True)
        return json.loads(text.splitlines()[-1])

    @contextmanager
    def running(self, seed, *arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen(self.command(seed, *arguments), cwd=ROOT, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def linked(self, seed):
        """A function that sends a message of the link, and gives the game's answer."""
        with self.running(seed) as process:

            def ask(**message):
                print(json.dumps(message), file=process.stdin)
                state = json.loads(process.stdout.readline())
                return state | {"y": state[self.ground_axis]}

            process.stdout.readline()
            yield ask


GAMES = {
    "car-racing": ForeignGame(
        "car_racing.py", "python", math.pi / 2, 1, -1, walls=False, solid=False
    ),
    "godot-2d": ForeignGame("../../examples/godot/flat_car.gd", "godot", 0, 1, 1),
    "godot-hills": ForeignGame(
        "../../examples/godot/hills_car.tscn", "godot", math.pi / 2, -1, -1, ground_axis="z"
    ),
    "pixel": ForeignGame("pixel.py", "python", -math.pi / 2, -math.pi / 180, 1),
    "planck": ForeignGame("planck_car.js", "js", 0, 1, -1),
    "unseen": ForeignGame("drifter.py", "python", math.pi, -math.tau, -1),
}
