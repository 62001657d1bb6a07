"""The kernel against the CPU's engine, which the oracles vouch for."""

import re
import subprocess
from dataclasses import replace
from functools import cache
from importlib.metadata import files

import numpy as np
import pytest

import lapcraft as lc
from benchmarks.surfaces import patch
from lapcraft.learn.backends.gpu import device
from lapcraft.learn.backends.gpu.device import Device, defined, find_cuda
from lapcraft.learn.backends.gpu.kernel import MOST_REGISTERS, kernel_source
from lapcraft.learn.evolution.prepared_track import RunQueue
from lapcraft.learn.runs.load import with_car
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending, Rules
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import StartingPlaces, make_entries, starts_at
from lapcraft.sim.engine.unwalled import sampled_runs, without_walls
from tests.conftest import unavailable
from tests.sim.engine.rigs import circle, eight, load_track, make_car, road

pytestmark = pytest.mark.usefixtures("simulated")


@cache
def gpu():
    return Device(find_cuda())


def batch_of(driver, track, rules, starts, **each):
    """A run from each start, or from so many; `each` has a parameter's value in every run."""
    parameters = Parameters(driver)
    count = starts if isinstance(starts, int) else len(starts[0])
    values = np.tile(parameters.defaults, (count, 1))
    for name, numbers in each.items():
        values[:, parameters.find(name)] = np.reshape(numbers, (count, -1))
    group = Group(track, parameters, rules, values.max(axis=0))
    if isinstance(starts, int):
        places = StartingPlaces(track, group.course, driver.car)
        starts = places.spread(count, np.random.default_rng(0), moving=True)
    else:
        starts = starts_at(group.course, np.array(starts[0], float), starts[1])
    entries = make_entries(group.course, starts, (7,))
    entries["values"] = np.arange(count)[::-1]
    return RunQueue(group, entries, values)


def driven_alike(*batches):
    outcomes = gpu().roll_out(batches)
    for ours, (group, entries, values) in zip(outcomes, batches, strict=True):
        theirs = group.roll_out(entries, values, threads=1)
        for name in ours._fields:
            np.testing.assert_allclose(
                getattr(ours, name), getattr(theirs, name), rtol=2e-4, atol=2e-4, err_msg=name
            )
    return outcomes


def test_open_edges_and_patches_act_as_on_the_cpu():
    oval = lc.load_track("oval", edges="open")
    kinds = enumerate(("boost", "ice", "mud"))
    patches = (patch(oval, kind, (6 * at, 6 * at + 8), -3, 3) for at, kind in kinds)
    x, y, heading = oval.starts[0]
    starts = [(x, y, heading), (x, y, heading + 1.2)], np.array([25.0, 25.0])
    track = replace(oval, patches=tuple(patches))
    (outcome,) = driven_alike(generalist(track, starts, time_limit_s=0.8))
    assert outcome.excursions.tolist() == [0, 1]


def generalist(track, starts, **rules):
    """With noise, delay and grip of its own in each run, as in training."""
    driver, count = (
        lc.load_driver("generalist"),
        starts if isinstance(starts, int) else len(starts[0]),
    )
    each = {
        "car.friction": np.linspace(1.0, 0.8, count),
        "car.delay_s": np.linspace(0.05, 0.0, count),
        "car.rays.0.noise": np.linspace(0.02, 0.005, count),
    }
    return batch_of(driver, track, driver.rules.model_copy(update=rules), starts, **each)


def test_one_kernel_drives_varied_cars_on_several_tracks_for_any_time():
    bridge = road(eight(150), 12)
    assert len(np.unique(bridge.route.levels)) == 2
    first, second = driven_alike(
        generalist(load_track("parkland"), 3, time_limit_s=1.0),
        generalist(bridge, 4, time_limit_s=0.6),
    )
    assert (first.steps.tolist(), second.steps.tolist()) == ([50] * 3, [30] * 4)
    kernels = len(gpu()._kernels)
    gpu().roll_out([generalist(road(circle(60), 12), 1, time_limit_s=0.02)])
    assert len(gpu()._kernels) == kernels


def test_runs_end_as_on_the_cpu():
    strip = road([(0, 0), (15, 0), (30, 0)], 12, closed=False)
    poses = [(10, 0, 0), (8, 0, 1.2), (26, 0, np.pi), (6, 0, 0)]
    rules = {"time_limit_s": 2.0, "stall_s": 0.7, "laps": 1}
    (outcome,) = driven_alike(generalist(strip, (poses, [30, 25, 45, 0]), **rules))
    assert outcome.ended.tolist() == [
        Ending.FINISHED,
        Ending.CRASHED,
        Ending.WRONG_WAY,
        Ending.STALLED,
    ]
    assert outcome.laps_s[0, 0] > 0


def test_a_large_batch_is_split_into_launches_and_warps(monkeypatch):
    batch = generalist(load_track("parkland"), 45, time_limit_s=0.06)
    monkeypatch.setattr(device, "MOST_PARAMETERS", 40 * batch.values.shape[1])
    driven_alike(batch)


def test_other_models_drivers_sensors_and_rules():
    rays = [
        {"angles_deg": np.linspace(-170, 170, 18).tolist(), "range_m": 40, "x_m": 1, "count": 17},
        {"angles_deg": [-20, 35], "range_m": [8, 60], "response": "proximity", "y_m": 0.5},
    ]
    gauges = [{"reads": "waypoint_bearing_rad", "full_scale": 3, "noise": 0.01}]
    car = make_car("arcade", rays=rays, gauges=gauges, position_noise_m=0.05)
    driver = Driver(car=car, driver={"kind": "linear"}, latency_s=0.07, jitter_s=0.02, pace=0.7)
    count = len(driver.driver.weights)
    rules = Rules(time_limit_s=0.7, walls="bounce", score={"waypoints": 1, "contacts": -1})
    starts = [(40, 0, 1.0), (0, 40, 3.9)], [25, 20]
    weights = {"driver.weights": np.random.default_rng(0).normal(0, 0.2, (2, count))}
    (outcome,) = driven_alike(batch_of(driver, road(circle(40, 60), 10), rules, starts, **weights))
    assert outcome.contacts.all()


def aces(starts, time_limit_s, **each):
    """Rehearsed, so they have notes."""
    track = load_track("oval")
    driver = with_car(lc.load_driver("ace"), "ace", None, track)
    rules = driver.rules.model_copy(update={"time_limit_s": time_limit_s})
    return batch_of(driver, track, rules, starts, **each)


def test_aces_follow_their_plans_at_any_pace_and_in_any_lane():
    plain, in_lanes = driven_alike(
        aces(3, 1.0, pace=[1.0, 0.8, 0.5]), aces(2, 1.0, **{"driver.lane": [0.6, -1.0]})
    )
    assert plain.odometer_m.min() > 5
    assert in_lanes.odometer_m.min() > 5


def test_a_rehearsal_samples_what_the_cpus_does(monkeypatch):
    monkeypatch.setattr(device, "MOST_PARAMETERS", 1)  # A launch for each warp.
    group, entries, values = aces(35, 0.1)
    job = without_walls(group), entries, values, 2
    both = gpu().sampled_runs(*job)[1], sampled_runs(*job, threads=1)[1]
    ours, theirs = (each.transpose(0, 3, 1, 2).reshape(48, 3, -1)[:35] for each in both)
    assert (theirs[:, 0] != theirs[:, 2]).any(axis=1).all()
    np.testing.assert_allclose(ours, theirs, rtol=2e-4, atol=2e-4)


BATCHES = {
    "walls": lambda: generalist(lc.load_track("parkland"), 2),
    "open edges": lambda: generalist(lc.load_track("parkland", edges="open"), 2),
    "ace": lambda: aces(2, 1.0),
}


@pytest.mark.parametrize("name", BATCHES)
def test_the_kernel_fits_an_h100s_registers_in_single_precision(monkeypatch, tmp_path, name):
    try:
        from numba_cuda_mlir import cuda, tools, types
    except ImportError:
        unavailable("needs the cuda extra, which is for Linux and Windows")
    # It asks the driver for the card's capability even when it is told which to compile for.
    monkeypatch.setattr(tools, "get_gpu_compute_capability", lambda _=tuple: (9, 0))
    source = kernel_source(BATCHES[name]().group)
    kinds = {"float": types.float32, "int": types.int32}
    signature = types.void(*(kinds[array.type][::1] for array in source.arguments))
    ptx, _ = cuda.compile_ptx(defined(source, cuda), signature, cc=(9, 0))
    assert ".target sm_90" in ptx
    (entry,) = re.findall(r"\.entry .*?\n}\n", ptx, re.DOTALL)
    assert "fma.rn.f32" in entry
    assert not re.search(r"\.f64\b|\bcall\b", entry)
    (file := tmp_path / "kernel.ptx").write_text(ptx)
    ptxas = next(each for each in files("nvidia-cuda-nvcc-cu12") if each.stem == "ptxas").locate()
    options = "-v", "-arch=sm_90", f"-maxrregcount={MOST_REGISTERS}", "-o", tmp_path / "kernel"
    only = "-e", re.match(r"\.entry (\w+)", entry)[1]
    said = subprocess.check_output(
        [ptxas, *options, *only, file], stderr=subprocess.STDOUT
    ).decode()
    assert int(re.search(r"Used (\d+) registers", said)[1]) < 128
    assert set(re.findall(r"(\d+) bytes spill", said)) == {"0"}
