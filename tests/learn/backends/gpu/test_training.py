"""`train --device cuda`: what goes to the GPU, and what is refused."""

import json
import shlex
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.backends.gpu import device, self_check
from lapcraft.sim.program import layout

TINY = {
    "optimiser.population": 4,
    "trials.starts": 1,
    "trials.check_laps": 1,
    "rules.time_limit_s": 0.3,
    "driver.hidden": [2],
}


@pytest.fixture
def refusal(capsys, tmp_path):
    def error_of(line):
        out = tmp_path / "run"
        assert run(["train", *shlex.split(line), "--out", str(out), "--json"]) == 2
        assert not out.exists()
        return json.loads(capsys.readouterr().out)["error"]

    return error_of


@pytest.mark.parametrize(
    ("recipe", "kernels", "more"),
    [("racer", 2, {}), ("generalist", 1, {"variety.generated": 2, "variety.per_generation": 2})],
)
def test_the_gpu_scores_generations_as_the_cpu_does_and_judges_no_champion(
    simulated, monkeypatch, recipe, kernels, more
):
    limits_s, roll_out = [], device.Device.roll_out

    def watched(self, batches):
        batches = list(batches)
        limits_s.extend(batch.group.rules.time_limit_s for batch in batches)
        return roll_out(self, batches)

    monkeypatch.setattr(device.Device, "roll_out", watched)
    monkeypatch.setattr(self_check, "RUNS", 2)
    job = {"track": "hangar", "generations": 2, "threads": 1, "settings": TINY | more}
    ours, theirs = lc.train(recipe, device="cuda", **job), lc.train(recipe, **job)
    assert ours.car_steps == theirs.car_steps
    np.testing.assert_allclose(ours.driver.driver.weights, theirs.driver.driver.weights, rtol=1e-3)
    # For each kernel a step to compile it and its self-check; and each track of each generation.
    assert limits_s == [0.02] * kernels + [0.3] * (
        kernels + 2 * more.get("variety.per_generation", 1)
    )


def test_an_ace_rehearses_on_the_gpu_as_on_the_cpu(simulated, monkeypatch):
    launched, sampled_runs = [], device.Device.sampled_runs

    def watched(self, group, entries, *rest):
        launched.append(len(entries))
        return sampled_runs(self, group, entries, *rest)

    monkeypatch.setattr(device.Device, "sampled_runs", watched)
    monkeypatch.setattr(self_check, "RUNS", 2)
    settings = {"optimiser.population": 4, "rules.time_limit_s": 1.5, "trials.probes.rounds": []}
    job = {"track": "oval", "generations": 1, "threads": 1, "settings": settings}
    ours, theirs = lc.train("ace", device="cuda", **job), lc.train("ace", **job)
    assert launched == [4]
    assert ours.car_steps == theirs.car_steps
    assert np.any(theirs.driver.driver.speeds)
    np.testing.assert_allclose(ours.driver.driver.speeds, theirs.driver.driver.speeds, atol=1e-3)


def test_a_gpu_that_drives_otherwise_fails_its_self_check(simulated, monkeypatch):
    packed = layout.packed_course

    def askew(course):
        return packed(course._replace(gate_spacing_m=1.1 * course.gate_spacing_m))

    monkeypatch.setattr(layout, "packed_course", askew)
    with pytest.raises(lc.InputError, match="failed its self-check: 4 of 4 runs"):
        lc.train(track="hangar", generations=1, threads=1, settings=TINY, device="cuda")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("overtaker", "opponents"),
        ("--set trials.obstacles=2", "obstacles"),
        ("--set driver.kind=follow-the-gap", 'the "follow-the-gap" kind of driver'),
        ("--set recovery=true", "recovery"),
        ("--car f1tenth_lidar --set driver.hidden=[2]", "more than 64 rays"),
    ],
)
def test_what_is_not_covered_is_refused_by_name(simulated, refusal, line, named):
    assert f"does not cover {named}" in refusal(f"{line} --device cuda")["message"]


def test_other_devices_and_clusters_are_refused(refusal):
    assert "cuda" in refusal("--device gpu")["message"]
    assert "--cluster" in refusal("--device cuda --cluster local")["message"]


def test_without_the_extra_it_says_what_to_install(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda_mlir.cuda", None)
    error = refusal("--device cuda")
    assert error["code"] == "missing_extra"
    assert "[cuda] extra" in error["message"]


def test_without_a_gpu_it_says_so(refusal, monkeypatch):
    def no_driver():
        raise RuntimeError("Error at driver init:\n\nCUDA driver library cannot be found.\n:")

    library = SimpleNamespace(current_context=no_driver)
    monkeypatch.setitem(sys.modules, "numba_cuda_mlir.cuda", library)
    message = refusal("--device cuda")["message"]
    assert "no NVIDIA GPU" in message
    assert "library cannot be found)" in message
