"""`lapcraft tune` in games whose physics is not ours, and then its export driving in each.

    games[:NAME[:SEED]][:quick]    the table; without a name, every game but `unseen`
    games-baseline[:NAME[:SEED]]   only the path follower's lap, and the flags for `tune`

`tests/games/catalogue.py` lists the games. The baseline's laps are kept in the cache folder.
"""

import hashlib
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from tests.games import follower, scenes
from tests.games.catalogue import GAMES, ROOT

SEEDS, PACES = (1, 2, 3, 4, 5), (1.0, 0.8, 0.6)
HEADINGS = "Game", "Seed", "Clean laps at each pace", "Lap over the baseline's", "Game time"
HEADINGS += "CPU time", "Eight cars", "Racing again in 10 s"
_TIMED = (
    "import atexit, sys, time; from lapcraft.__main__ import main; "
    "atexit.register(lambda: print(time.process_time())); main()"
)
"""The command, and then the CPU time of its own process, which leaves out the game's."""


class Effort(NamedTuple):
    laps: int
    field_laps: int
    mishaps: int
    tune_flags: tuple[str, ...]


FULL, QUICK = Effort(10, 5, 20, ()), Effort(2, 1, 4, ("--game-minutes", "6"))


def _chosen(arguments: tuple[str, ...]) -> Iterator[tuple[str, int, Path, dict[str, Any]]]:
    """Each game's name and seed, with a folder that holds its level."""
    if strays := [each for each in arguments if not (each in GAMES or each.isdigit())]:
        sys.exit(f'There is no game "{strays[0]}". Choose from: {", ".join(GAMES)}.')
    names = [each for each in arguments if each in GAMES] or [n for n in GAMES if n != "unseen"]
    for name in names:
        for seed in [int(each) for each in arguments if each.isdigit()] or SEEDS:
            with tempfile.TemporaryDirectory() as folder:
                yield name, seed, Path(folder), GAMES[name].level(seed, folder)


def baseline_lap(name: str, seed: int, level: dict[str, Any]) -> tuple[float, follower.Settings]:
    sources = (Path(follower.__file__), ROOT / "tests" / "games" / GAMES[name].source)
    known = b"".join(path.read_bytes() for path in sources) + str(level["middle"]).encode()
    digest = hashlib.sha256(known).hexdigest()[:12]
    path = user_cache_path("lapcraft-benchmarks", ensure_exists=True) / f"{name}-{seed}-{digest}"
    if not path.exists():
        best = follower.best_lap(GAMES[name], seed, follower.MiddleLine(level))
        path.with_suffix(".new").write_text(json.dumps(best))
        path.with_suffix(".new").replace(path)
    lap_s, settings = json.loads(path.read_text())
    return lap_s, follower.Settings(*settings)


def baselines(*arguments: str) -> None:
    for name, seed, folder, level in _chosen(arguments):
        lap_s, settings = baseline_lap(name, seed, level)
        flags = shlex.join(level["flags"]).replace(f"{folder}/", "")
        print(f"{name} {seed}: {lap_s:.2f} s with {settings}; {flags}", flush=True)


def _lapcraft(*arguments: object) -> tuple[str, float]:
    """What the command prints, and its CPU time."""
    command = [sys.executable, "-c", _TIMED, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    printed, _, cpu_s = done.stdout.rstrip().rpartition("\n")
    return printed, float(cpu_s)


def _row(name: str, seed: int, folder: Path, level: dict[str, Any], effort: Effort) -> list[str]:
    game, line, run = GAMES[name], follower.MiddleLine(level), folder / "run"
    baseline_s = baseline_lap(name, seed, level)[0]
    flags = *level["flags"], *effort.tune_flags, "--seed", seed, "--out", run, "--json"
    printed, cpu_s = _lapcraft("tune", "--game", shlex.join(game.command(seed)), *flags)
    export = folder / {"python": "rival.py", "js": "rival.mjs", "godot": "rival.gd"}[game.target]
    _lapcraft("export", run, "--to", game.target, "--out", export)
    trial = scenes.ExportInGame(game, seed, line, export, patience_s=3 * baseline_s)
    laps = [trial.laps(effort.laps, pace) for pace in PACES]
    lap_s = laps[0].best_s
    field = trial.field(8, effort.field_laps) if game.solid else None
    return [
        f"{', '.join(str(each.clean) for each in laps)} of {effort.laps}",
        f"{lap_s:.2f} / {baseline_s:.2f} = {lap_s / baseline_s:.3f}",
        f"{json.loads(printed)['game_s'] / 60:.1f} min",
        f"{cpu_s:.0f} s",
        f"{field.finished} finish, {field.contacts_per_lap:.2f} contacts" if field else "",
        f"{trial.recoveries(effort.mishaps, lap_s)} of {effort.mishaps}",
    ]


def main(*arguments: str) -> None:
    effort = QUICK if "quick" in arguments else FULL
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    for name, seed, folder, level in _chosen(tuple(a for a in arguments if a != "quick")):
        try:
            cells = _row(name, seed, folder, level, effort)
        except subprocess.CalledProcessError as error:
            cells = ["failed: " + " ".join(error.stderr.splitlines()[-2:])]
        print(f"| {' | '.join([name, str(seed), *cells])} |", flush=True)
