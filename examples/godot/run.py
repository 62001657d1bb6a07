"""From a Godot game to a driver that laps in it: dump, log, fit, train, export and race.

Each step is a command, printed as it runs, that you can type for a game of your own.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from lapcraft.io.shell import command_line

GAME = Path(__file__).resolve().with_name("game")
TRACKS = ("lakeside", "quarry")
LAPS = 5
GODOTS = ("godot3-server", "godot3", "godot")
GODOT_TIMEOUT_S = 120
END_MARKER = "RESULT "

UNITS = ("--scale", "0.0625", "--axes", "x,-y")
"""The game has 16 pixels to a metre, and y down."""
BODY = ("--length-m", "4", "--width-m", "2")
STEP = ("--set", f"car.step_s={1 / 60:.7f}")
"""A preset gets the game's physics step, which a fit finds by itself."""


class Steps:
    """Runs Lapcraft and the game, with their files in one folder."""

    def __init__(self, godot: str, folder: Path) -> None:
        self.godot, self.folder = godot, folder

    def lapcraft(self, *words: str) -> Any:
        print("$", command_line("lapcraft", *words), file=sys.stderr)
        command = [sys.executable, "-m", "lapcraft", *words, "--json"]
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, check=False)
        if done.returncode:
            sys.exit(json.loads(done.stdout)["error"]["message"] if done.stdout else 1)
        return json.loads(done.stdout)

    def game(self, **options: object) -> Any:
        """Godot exits with 0 if a script does not parse, and goes on for ever if one fails."""
        command = [self.godot, "--path", str(GAME), "--no-window", "--fixed-fps", "60"]
        command += [f"--{name}={value}" for name, value in options.items()]
        print("$", command_line(*command), file=sys.stderr)
        try:
            done = subprocess.run(
                command, capture_output=True, timeout=GODOT_TIMEOUT_S, check=False
            )
            said = (done.stdout + done.stderr).decode(errors="replace")
        except subprocess.TimeoutExpired as late:
            said = (late.stderr or b"").decode(errors="replace")
        results = [line for line in said.splitlines() if line.startswith(END_MARKER)]
        if not results or "SCRIPT ERROR" in said or "Cannot write" in said:
            sys.exit(f"The game did not run to its end. Godot said:\n{said[:2000]}")
        return json.loads(results[0].removeprefix(END_MARKER))

    def dump(self) -> None:
        for track in TRACKS:
            self.game(track=track, walls=self.folder / f"{track}.json", seconds=0)

    def log(self) -> Path:
        path = self.folder / "log.csv"
        self.game(track=TRACKS[0], driver="pilot", log=path, seconds=120)
        return path

    def fit(self, log: Path) -> None:
        self.lapcraft("car", "fit", str(log), *UNITS, *BODY, "--out", "car.toml")

    def train(self, name: str, *flags: str) -> None:
        tracks = [word for track in TRACKS for word in ("--track", f"{track}.json")]
        self.lapcraft("train", str(GAME.with_name("recipe.toml")), *tracks, *flags, "--out", name)

    def export(self, name: str, *flags: str) -> None:
        self.lapcraft("export", name, "--to", "gdscript", *flags, "--out", f"{name}.gd")

    def race(self, name: str, track: str) -> dict[str, Any]:
        """The same laps in Lapcraft and in the game, which gives up after a minute for each."""
        ours = self.lapcraft("race", name, "--track", f"{track}.json", "--laps", str(LAPS))
        script = self.folder / f"{name}.gd"
        theirs = self.game(track=track, driver=script, laps=LAPS, seconds=60 * LAPS)
        return {
            "driver": name,
            "track": track,
            "predicted_s": ours["results"][0]["laps_s"],
        } | theirs


def table(rows: list[dict[str, Any]]) -> str:
    """Lap times are means of the flying laps, which are all but the first."""
    lines = [("driver", "track", "laps", "contacts", "predicted", "in Godot", "difference")]
    for row in rows:
        times = [mean(row[key][1:]) if row[key][1:] else None for key in ("predicted_s", "laps_s")]
        predicted, driven = times
        lines.append(
            (
                *(row["driver"], row["track"], str(len(row["laps_s"])), str(row["contacts"])),
                *(f"{time:.2f} s" if time else "-" for time in times),
                f"{driven / predicted - 1:+.1%}" if predicted and driven else "-",
            )
        )
    return "\n".join("".join(cell.ljust(11) for cell in line).rstrip() for line in lines)


def find_godot(given: str | None) -> str:
    for path in filter(None, map(shutil.which, [given] if given else GODOTS)):
        said = subprocess.run([path, "--version"], capture_output=True, timeout=30, check=False)
        if said.stdout.strip().startswith(b"3."):
            return path
    sys.exit("Found no Godot 3. Install it (on Debian, godot3-server), or pass --godot PROGRAM.")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/godot"), help="a new folder")
    parser.add_argument("--godot", help="the Godot 3 program")
    parser.add_argument("--log", type=Path, help="a log of your own, not the scripted pilot's")
    parser.add_argument("--fitted-only", action="store_true", help="leave out the unfitted driver")
    parser.add_argument("--preset", default="arcade", help="the unfitted driver's car")
    for flag in ("--generations", "--seed", "--threads"):
        parser.add_argument(flag, type=int, help="passed to lapcraft train")
    given = parser.parse_args()
    if given.out.exists() and (given.out.is_file() or any(given.out.iterdir())):
        parser.error(f"{given.out} is in use. Delete it, or pass another --out.")
    if given.log and not given.log.is_file():
        parser.error(f"there is no file {given.log}.")
    return given


def main() -> None:
    given = arguments()
    steps = Steps(find_godot(given.godot), given.out.resolve())
    steps.folder.mkdir(parents=True, exist_ok=True)
    chosen = {name: getattr(given, name) for name in ("generations", "seed", "threads")}
    training = [f"--{name}={value}" for name, value in chosen.items() if value is not None]

    steps.dump()
    steps.fit(given.log.resolve() if given.log else steps.log())
    steps.train("fitted", "--car", "car.toml", *training)
    steps.export("fitted")
    rows = [steps.race("fitted", track) for track in TRACKS]
    if not given.fitted_only:
        steps.train("unfitted", "--car", given.preset, *STEP, *training)
        steps.export("unfitted", *UNITS, "--steering", "right")
        rows += [steps.race("unfitted", track) for track in TRACKS]

    (steps.folder / "results.json").write_text(json.dumps(rows, indent=2))
    print(table(rows))
    watch = ["godot3", "--path", str(GAME), f"--driver={steps.folder / 'fitted.gd'}"]
    print("To watch it:", command_line(*watch))


if __name__ == "__main__":
    main()
