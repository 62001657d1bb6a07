"""What must work once `centring.py` is in the package. `test_new_parts.py` runs these."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.studio.meddle.tuning import Tuning
from lapcraft.exports.source import source_of
from lapcraft.model.rules import Rules
from tests.apps.serve.served import client_of
from tests.exports.runners import TARGETS, run
from tests.learn.backends.gpu.conftest import simulated  # noqa: F401 (a fixture)
from tests.learn.backends.gpu.test_kernel import batch_of, driven_alike
from tests.sim.engine import rigs

RING = rigs.road(rigs.circle(60), 12)
CAR = rigs.make_car(rays=[{"angles_deg": [-30, 30], "range_m": 50}], gauges=[])
DRIVER = lc.Driver.model_validate({"car": CAR, "driver": {"kind": "centring"}})
DISTANCES_M, CONTROLS = [10.0, 30.0], [0.5 * 20 / 40, 0.1]


def test_a_recipe_that_is_switched_to_it_evolves_its_usual_genes(tmp_path):
    settings = {"driver.kind": "centring", "car.rays": CAR.model_dump(mode="json")["rays"]}
    lc.train(track=RING, car="gt", settings=settings, generations=5, threads=1, out=tmp_path)
    trained = lc.load_driver(tmp_path)
    assert trained.driver.gain != 0.5
    before, after = (lc.race(each, track=RING, laps=1)[0] for each in (DRIVER, trained))
    assert before.ended != after.ended == "finished"


def test_it_is_served():
    readings = dict(zip(CAR.sensor_names, DISTANCES_M, strict=True))
    answer = client_of(DRIVER).post("/predict", json={"readings": readings}).json()
    assert [answer["steering"], answer["pedal"]] == pytest.approx(CONTROLS)


@pytest.mark.parametrize("target", TARGETS)
def test_it_is_exported(target):
    source = source_of(DRIVER, target, recovery=False)
    (controls,) = run(target, source, [("decide", DISTANCES_M, 5.0, 0.0, 0.0)])
    np.testing.assert_allclose(controls, CONTROLS, atol=1e-6)


def test_the_studio_has_its_sliders():
    tuning = Tuning("centring", DRIVER, RING)
    tuning.set_knob("driver.gain", 1.5)
    assert tuning.driver.driver.gain == 1.5


@pytest.mark.usefixtures("simulated")
def test_it_drives_on_the_gpu():
    (outcome,) = driven_alike(batch_of(DRIVER, RING, Rules(time_limit_s=1.0), 2))
    assert (outcome.progress_m > 1).all()
