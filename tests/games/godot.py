"""Runs the games of `examples/godot` in a real Godot 4, without a window.

As a program it takes a scene's name, and then the command line of `program.py`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
BARE_NODE = ROOT / "src/lapcraft/exports/engines/lapcraft.gd"


def project(folder, node=BARE_NODE):
    """A copy of the games, in which the node's script is the given file."""
    shutil.copytree(ROOT / "examples/godot", folder, dirs_exist_ok=True)
    shutil.copy(node, folder / "lapcraft.gd")
    return folder


def command(folder, *arguments):
    """`.ci/install_godot` installs the program."""
    words = ["godot4", "--headless", "--no-header", "--fixed-fps", "60", "--path", folder]
    return [*map(str, words), "--log-file", str(folder / "godot.log"), *map(str, arguments)]


def play(folder, *arguments, said=""):
    """Run it to its end. Godot goes on after an error in a script, so look at its `stderr`."""
    words = command(folder, *arguments)
    return subprocess.run(words, input=said, capture_output=True, text=True, timeout=120)


def level(first_message):
    """The node sends the level and the car's size itself, so `tune` needs no flags."""
    track = first_message["track"]
    middle = [[point[0], point[-1]] for point in track["middle"]]
    return {"flags": [], "middle": middle, "width": track["width"]}


def main(game, seed, *arguments):
    scene = f"{game}.tscn", "--", f"--seed={seed}"
    if arguments[:1] == ("drive",):
        export, scenes = map(Path, arguments[1:])
        folder, script = (
            project(export.with_name("game"), export),
            Path(__file__).with_suffix(".gd"),
        )
        os.execvp("godot4", command(folder, "-s", script, *scene[1:], scene[0], scenes))
    with tempfile.TemporaryDirectory() as name:
        linked = project(Path(name)), *scene, "--lapcraft"
        if arguments:
            print(json.dumps(level(json.loads(play(*linked).stdout))))
        else:
            sys.exit(subprocess.call(command(*linked)))


if __name__ == "__main__":
    main(*sys.argv[1:])
