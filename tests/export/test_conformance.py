"""Every kind of driver, run in every language, decides as the engine did."""

from functools import cache

import pytest
from gdtoolkit.parser import parser

from lapcraft.cars.game import Game
from lapcraft.exports.source import source_of
from lapcraft.runs.load import with_settings
from tests.export.recordings import KINDS, SIGNS, errors, example, record
from tests.export.runners import TARGETS


@cache
def recording(kind, pace):
    return record(*example(kind), 2, 120, {"pace": pace})


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("kind", "pace"), [*((kind, 1) for kind in KINDS), ("network", 0.5)])
def test_the_controls_are_the_engines(kind, pace, target):
    recorded = recording(kind, pace)
    assert recorded.controls[..., 0].std() > 0.01
    assert errors(recorded, target).max() < 1e-4


@pytest.mark.parametrize("kind", KINDS)
def test_godot_4s_grammar_takes_the_script(kind):
    tree = parser.parse(source_of(example(kind)[0], "gdscript"))
    assert "decide" in {header.children[0] for header in tree.find_data("func_header")}


@pytest.mark.parametrize(
    ("kind", "axes"),
    [*(("waypoint", axes) for axes in SIGNS), ("network", "x,-y"), ("braitenberg", "x,z")],
)
def test_a_games_units_axes_signs_and_origin_change_nothing(kind, axes):
    game = Game(
        scale=0.07, axes=axes, steering="right", pedal="back", origin_x_m=-1.3, origin_y_m=0.2
    )
    assert errors(recording(kind, 1), "js", game).max() < 1e-4


@pytest.mark.parametrize("target", TARGETS)
def test_a_name_full_of_quotes_and_comment_marks_stays_text(target):
    name = '*/ "a" \'b\' """\n}{ x\r# //\u2028}\u2029}\x85} ${y} /* \\'
    recorded = recording("braitenberg", 1)
    driver = with_settings(recorded.driver, {"car.name": name})

    def code(source):
        return [line for line in source.splitlines() if not line.startswith(("#", "//"))]

    assert "${y}" in source_of(driver, target)
    assert code(source_of(driver, target)) == code(source_of(recorded.driver, target))
    assert errors(recorded._replace(driver=driver), target).max() < 1e-4
