import pytest

import lapcraft as lc
from tests.exports.runners import program
from tests.games import godot


@pytest.fixture
def project(tmp_path):
    program("godot4")
    return godot.project(tmp_path / "game", *lc.export(None, "godot", tmp_path / "lapcraft.gd"))
