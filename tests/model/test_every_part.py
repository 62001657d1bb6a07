"""What every gauge and kind of driver must do. A new one is checked once it is in its table."""

from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.model.drivers.columns import CONTROLS
from lapcraft.model.drivers.kinds import AnyKind
from lapcraft.model.sensors.kinds import AnyGauge
from lapcraft.model.sensors.motion import MOTION_READINGS
from lapcraft.sim.engine.answers import POSE
from tests.model.tracks.shapes import bean
from tests.sim.engine import rigs

GAUGES = [
    reads
    for kind in get_args(AnyGauge)
    for reads in get_args(kind.model_fields["reads"].annotation)
]
RAYS = [{"angles_deg": [-60, -20, 0, 20, 60], "range_m": 60}]


@pytest.mark.parametrize("reads", GAUGES)
def test_a_gauge_mirrors_as_it_says(reads):
    """The cars are steered the opposite way round the track's mirror image, in one race."""
    car, middle = rigs.make_car(rays=RAYS, gauges=[{"reads": reads}]), bean()
    tracks = [rigs.road(middle * [1, way], 14) for way in (1, -1)]
    poses, _ = rigs.poses_on_road(tracks[0], np.random.default_rng(0), 16, reach=0.3, swing_rad=0.2)
    inputs = []
    for way, track in zip((1, -1), tracks, strict=True):
        sim = rigs.simulate(track, car, poses * [1, way, way], 5.0, race_size=16)
        rigs.hold(sim, np.tile([0.5 * way, 0.3], (16, 1)), 0.2)
        inputs.append(sim.inputs)
    partners, signs = car.mirrored_sensors()
    assert (np.abs(inputs[0]).max(axis=0) > 0.01).all()
    np.testing.assert_allclose(inputs[1], inputs[0][:, partners] * signs, atol=0.01)


@pytest.mark.parametrize("reads", GAUGES)
def test_the_readings_that_share_a_full_scale_share_a_unit(reads):
    """Or a scale model would be fed other inputs than the car itself."""
    (gauge,) = rigs.make_car(rays=RAYS, gauges=[{"reads": reads}]).gauges
    assert all(each.unit == gauge.scale_units[each.scale_key] for each in gauge.readings)


def test_one_car_may_have_every_gauge_and_no_two_names_clash():
    car = rigs.make_car(rays=RAYS, gauges=[{"reads": reads} for reads in GAUGES])
    names = [each.name for each in car.gauge_readings]
    assert not [name for name in names if name.startswith("ray_") or name in (*POSE, *CONTROLS)]
    source = source_of(
        lc.Driver.model_validate({"car": car, "driver": {"kind": "linear"}}), "gdscript"
    )
    passed = [each.exported_name for each in car.measured_readings.values()]
    arguments = ", ".join(["distances", "speed", "sideways_speed", "turn_rate", *passed])
    assert f"decide({arguments})" in " ".join(source.replace("#", "").split()).replace("( ", "(")


@pytest.mark.parametrize("reads", sorted({*GAUGES} - {*MOTION_READINGS, "rivals"}))
def test_only_a_gauges_own_file_names_it(reads):
    """And a preset car that has one. The car's own motion is known to all, and so is a rival."""
    files = Path(lc.__file__).parent.rglob("*.*")
    code = [each for each in files if each.suffix in (".py", ".js") and each.name != "presets.py"]
    (own,) = [each for each in code if reads in each.read_text("utf8") and each.stem != "kinds"]
    assert own.parent.name == "sensors"


@pytest.mark.parametrize("kind", get_args(AnyKind), ids=lambda kind: kind.__name__)
def test_a_kind_of_driver_allows_all_that_its_genes_and_sliders_reach(kind):
    ranges = [(gene.key, gene.low, gene.high) for gene in kind.GENES]
    ranges += [(knob.key.removeprefix("driver."), knob.low, knob.high) for knob in kind.KNOBS]
    assert kind.GENES
    for key, *ends in ranges:
        assert key in kind.PARAMETERS
        usual = getattr(kind(), key)
        for end in ends:
            kind.model_validate({key: [end] * len(usual) if isinstance(usual, tuple) else end})
