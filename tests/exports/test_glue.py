"""The manual's five lines for each language drive a car among rivals."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from lapcraft.exports.source import source_of
from tests.exports.runners import STRICTLY, TARGETS, output, run
from tests.exports.test_ace import ace

MANUAL = Path(__file__).parents[2] / "docs/exporting.md"
STEPS = 30
"""The car drives along x at 25 m/s, towards a rival that stands at (40, -4)."""
GAMES = {
    "python": (
        "game.py",
        """from types import SimpleNamespace as Car
GLUE
for step in range(STEPS):
    think(0.04 * step, car := Car(x=step, y=-4, heading=0), [Car(x=40, y=-4)])
    print("GIVES", car.steering, car.pedal)""",
        ["python3 game.py"],
    ),
    "js": (
        "game.mjs",
        """GLUE
for (let step = 0; step < STEPS; step++) {
  const car = { x: step, y: -4, heading: 0 };
  think(0.04 * step, car, [{ x: 40, y: -4 }, null]);
  console.log("GIVES", car.steering, car.pedal);
}""",
        ["node game.mjs"],
    ),
    "lua": (
        "game.lua",
        """GLUE
driver.aggression = nil
for step = 0, STEPS - 1 do
  local car = {x = step, y = -4, heading = 0}
  think(0.04 * step, car, {{x = 40, y = -4}, false})
  print("GIVES", car.steering, car.pedal)
end""",
        ["lua5.4 game.lua"],
    ),
    "gdscript": (
        "game.gd",
        """extends SceneTree
GLUE
func _init():
\tquit()
\tfor dial in ["aggression", "mistakes", "catch_up", "mistake_seed", "rival_width"]:
\t\tdriver.set(dial, null)
\tfor step in range(STEPS):
\t\tvar car = {"x": step, "y": -4, "heading": 0}
\t\tthink(0.04 * step, car, [Vector2(40, -4), [null, null]])
\t\tprints("GIVES", car.steering, car.pedal)""",
        ["godot4 --headless --path . -s game.gd", "godot3-server --path . -s game.gd"],
    ),
    "csharp": (
        "Game.cs",
        """class Car { public float x, y = -4, heading = 0, steering, pedal; }
class Game { GLUE
static void Main() {
    var game = new Game();
    for (int step = 0; step < STEPS; step++) {
        var car = new Car { x = step };
        game.Think(0.04 * step, car, new[] { new Car { x = 40 } });
        System.Console.WriteLine("GIVES " + car.steering + " " + car.pedal);
} } }""",
        ["mcs Game.cs Driver.cs", "mono Game.exe"],
    ),
    "c": (
        "game.c",
        """#include <stdio.h>
#include "driver.h"
typedef struct { double x, y, heading, steering, pedal; Driver driver; } Car;
GLUE
int main(void) {
    static Car car;
    const Driver_Point rival = {40, -4};
    Driver_init(&car.driver);
    for (int step = 0; step < STEPS; step++) {
        car.x = step, car.y = -4;
        think(0.04 * step, &car, &rival, 1);
        printf("GIVES %g %g\\n", car.steering, car.pedal);
} }""",
        [f"gcc -std=c99 {STRICTLY} game.c -o game -lm", "./game"],
    ),
}


@cache
def expected(*rivals):
    given = [np.array(rivals)] * bool(rivals)
    calls = [("drive", 0.04 * step, step, -4, 0, *given) for step in range(STEPS)]
    return np.array(run("js", source_of(ace(), "js"), calls))


@pytest.mark.parametrize("target", TARGETS)
def test_the_manuals_five_lines_drive(target, tmp_path):
    section = MANUAL.read_text("utf-8").split("### Five lines")[1]
    glue = section.split(f"```{target}\n")[1].split("```")[0]
    assert len(glue.replace("\n\n\n", "\n").replace("\n\n", "\n").splitlines()) == 5
    file, game, commands = GAMES[target]
    (tmp_path / TARGETS[target][0]).write_text(source_of(ace(), target), "utf-8")
    (tmp_path / file).write_text(game.replace("GLUE", glue).replace("STEPS", str(STEPS)) + "\n")
    (tmp_path / "project.godot").write_text("config_version=4\n")
    said = "".join(output(command.split(), tmp_path, 120) for command in commands)
    assert "SCRIPT ERROR" not in said
    controls = np.array(re.findall(r"GIVES\s+(\S+)\s+(\S+)", said), float)
    runs = 2 if target == "gdscript" else 1
    np.testing.assert_allclose(controls, np.tile(expected((40, -4)), (runs, 1)), atol=1e-4)
    assert np.abs(expected((40, -4)) - expected()).max() > 0.1
