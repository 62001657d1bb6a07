"""A stage's types against its caller's, in a tiny program that each process imports afresh."""

import json
import os
import subprocess
import sys

import numba
import pytest

from lapcraft.compiler.jit import kernel
from lapcraft.compiler.signatures import StageTypeError
from lapcraft.compiler.stages import Stage, call
from lapcraft.sim.engine import stages as engine_stages
from tests.sim.engine import rigs

PROGRAM = """
import json, sys
from typing import NamedTuple

import numpy as np

from lapcraft.compiler.jit import kernel, routine
from lapcraft.compiler.signatures import StageTypeError
from lapcraft.compiler.stages import NO_STAGE, Stage, call, link, slots


@slots
class Slots(NamedTuple):
    weigh: int


class Load(NamedTuple):
    masses: np.ndarray
    tare: float


@Stage
def net_mass(load):
    return load.masses[0] - load.tare


@routine
def ask(addresses, masses):
    return call(addresses.weigh, -1.0, Load(masses, 2.0))


@kernel("the scales")
def run(addresses, masses):
    return ask(addresses, masses)


masses = np.array([7.0])
EXAMPLES = {
    "right": [0.0, Load(masses, 0.0)],
    "field": [0.0, Load(masses, 0)],
    "element": [0.0, Load(masses.astype(np.float32), 0.0)],
    "result": [np.float32(0), Load(masses, 0.0)],
}
addresses, answers = Slots(NO_STAGE), []
try:
    for step in sys.argv[1:]:
        if step == "run":
            answers.append(run(addresses, masses))
        else:
            addresses = link(addresses, "weigh", net_mass, lambda: EXAMPLES[step])
except StageTypeError as error:
    answers.append(str(error))
loaded = {"run": run.stats.cache_hits, "stage": net_mass.compiled.stats.cache_hits}
print(json.dumps([answers, [name for name, hits in loaded.items() if hits]]))
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Do these steps in a new process. Gives their answers, and what came from the cache."""
    folder = tmp_path_factory.mktemp("stages")
    (folder / "scales.py").write_text(PROGRAM)

    def run(*steps):
        environment = os.environ | {"LAPCRAFT_CACHE_DIR": str(folder / "cache")}
        command = [sys.executable, "-c", "import scales", *steps]
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_a_stage_that_fits_is_called_and_an_empty_slot_gives_the_default(run):
    assert run("run", "right", "run")[0] == [-1.0, 5.0]
    assert run("run", "right", "run") == [[-1.0, 5.0], ["run", "stage"]]


@pytest.mark.parametrize(
    ("examples", "difference", "returns"),
    [
        ("field", "argument 1.tare is int64 in the stage, and float64 in the call", "float64"),
        ("element", "argument 1.masses is array(float32, 1d, C) in the stage", "float64"),
        ("result", "the result is float32 in the stage, and float64 in the call", "float32"),
    ],
)
def test_a_stage_that_does_not_fit_is_never_called(run, examples, difference, returns):
    (message,), _ = run(examples, "run")
    assert message.startswith(f'The stage net_mass does not fit the slot "weigh": {difference}')
    assert f"It is compiled as (Load) -> {returns}," in message
    assert "but ask calls it as (Load) -> float64." in message


def test_it_is_refused_even_if_both_come_from_the_cache(run):
    run("run")
    run("field")
    (_, message), loaded = run("run", "field", "run")
    assert loaded == ["run", "stage"]
    assert "argument 1.tare is int64" in message


def test_a_plain_number_cannot_be_called():
    @kernel("a call without a slot")
    def unchecked(address):
        return call(address, 0.0)

    with pytest.raises(numba.TypingError):
        unchecked(0)


def test_the_engines_own_slots_are_checked():
    @Stage
    def one_too_few(parameters, motion, steering, pedal):
        return motion

    rigs.simulate(rigs.field(), rigs.make_car(), [0, 0, 0])
    with pytest.raises(StageTypeError, match="takes 4 arguments, and is passed 5"):
        one_too_few.address("move", lambda: engine_stages.moving()[:-1])
