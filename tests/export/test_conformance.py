"""Every kind of driver, run in every language, decides as the engine did."""

from functools import cache

import pytest
from gdtoolkit.parser import parser

from tests.export.bare import source_of
from tests.export.recordings import KINDS, errors, example, record
from tests.export.runners import TARGETS


@cache
def recording(kind, pace):
    return record(*example(kind), 3, 150, {"pace": pace})


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("kind", "pace"), [*((kind, 1) for kind in KINDS), ("network", 0.5)])
def test_the_controls_are_the_engines(kind, pace, target):
    recorded = recording(kind, pace)
    assert recorded.controls[..., 0].std() > 0.01
    assert errors(recorded, example(kind)[1], target).max() < 1e-4


@pytest.mark.parametrize("kind", ["network", "waypoint", "trees"])
def test_godot_4s_grammar_takes_the_script(kind):
    tree = parser.parse(source_of(*example(kind), "gdscript", recovery=kind != "waypoint"))
    assert "decide" in {header.children[0] for header in tree.find_data("func_header")}
