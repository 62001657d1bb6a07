"""Training with a population: resuming, going on from another run, and keeping by score."""

from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.learn.training.train import Destination, Request, prepare
from tests.learn.samples import SMALL, train
from tests.sim.engine import rigs

COLOUR = {"name": "car.hue_deg", "kind": "passenger", "low": 0, "high": 360}
DRIVE = {"name": "car.drive_mps2", "low": 2, "high": 12}
SCHEDULED = {
    "genes+": [COLOUR, DRIVE],
    "trials": {"keep": "score", "start": "listed", "start_noise_deg": 5, "starts": 1},
    "schedule": {
        "first_time_limit_s": 2,
        "time_growth_s": 1,
        "first_tracks": 1,
        "add_track_at": 1,
        "stages": [
            {"generation": 4, "free": ["car.drive_mps2"]},
            {"generation": 7, "settings": {"car.traction": 0.5}, "tracks": [2]},
        ],
    },
}
PLUS = {"optimiser.kind": "plus", "genes+": COLOUR}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checkpoint(folder):
    state = RunFolder(Path(folder)).read_checkpoint()
    state["history"][:, 2] = 0  # The clock.
    return state


def as_bytes(folder):
    arrays = {key: array.tobytes() for key, array in checkpoint(folder).items()}
    return arrays, Path(folder, "driver.json").read_bytes()


@pytest.mark.parametrize("kind", ["cma", "genetic", "plus"])
def test_a_scheduled_run_resumes_to_the_byte_on_either_side_of_a_stage(kind):
    asked = {"track": ["hangar", "parkland"], "settings": {"optimiser.kind": kind, **SCHEDULED}}
    whole = train(generations=9, out="whole", **asked)
    train(generations=3, out="parts", **asked)
    for generations in (7, 9):
        lc.train(out="parts", resume=True, generations=generations, threads=2)
    assert as_bytes("parts") == as_bytes("whole")
    assert (whole.driver.car.traction, whole.track.name) == (0.5, "parkland")
    assert '"Colours"' in Path("parts/report.html").read_text()


def begun_from(source, **settings):
    """The first generation's genes of a run that goes on from another."""
    request = Request(SMALL, settings=settings, start_from=source)
    evolution = prepare(request, Destination(), 1).evolution
    return evolution.trials.genes.named(evolution.breed().genomes)


def test_a_run_goes_on_from_the_population_in_the_genes_that_match():
    driver = train(settings=PLUS, out="first").driver
    genes = begun_from("first", **{"optimiser.kind": "genetic", "genes+": DRIVE})
    stored = checkpoint("first")["population.driver.weights"]
    expected = np.vstack([driver.driver.weights, stored[:-1]])
    np.testing.assert_allclose(genes["driver.weights"], expected, atol=1e-5)
    assert set(genes["car.drive_mps2"].flat) == {np.float32(driver.car.drive_mps2)}


@pytest.mark.parametrize(
    ("first", "source", "second"),
    [({}, "first", PLUS), (PLUS, "first/driver.json", PLUS), (PLUS, "first", {})],
)
def test_with_no_population_to_take_a_run_starts_round_the_driver(first, source, second):
    driver = train(settings=first, out="first").driver
    steps = begun_from(source, **second)["driver.weights"] - driver.driver.weights
    assert np.sqrt((steps**2).mean()) == pytest.approx(0.05, rel=0.15)


def test_a_population_that_was_taken_survives_a_stop_before_the_first_generation():
    train(settings=PLUS, out="first")
    train(settings=PLUS, start_from="first", out="whole")
    prepare(Request(SMALL, settings=PLUS, start_from="first"), Destination("stopped"), 1)
    lc.train(out="stopped", resume=True, threads=1)
    assert as_bytes("stopped") == as_bytes("whole")


def test_keeping_by_score_follows_the_rules_and_reports_no_lap_that_was_not_driven():
    backwards = {"rules.score.pace": -1, "rules.wrong_way_lengths": 0, "rules.stall_s": 0}
    trials = {"trials.keep": "score", "trials.start": "standing", "trials.starts": 2}
    run = train(generations=30, settings={**PLUS, **backwards, **trials})
    assert run.score > 0.5
    assert run.best_lap_s is None
    assert lc.race(run.driver, track="hangar", laps=1)[0].ended != "finished"


def test_a_lap_kept_by_score_is_the_one_that_a_race_drives():
    settings = {"trials.keep": "score", "rules.walls": "bounce", "rules.score.contacts": -2}
    ring = rigs.road(rigs.circle(8), 3)
    run = train(generations=40, track=ring, settings=settings)
    (raced,) = lc.race(run.driver, track=ring, laps=3)
    assert run.best_lap_s == min(raced.laps_s[1:])
