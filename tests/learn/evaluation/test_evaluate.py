"""`evaluate`, from Python and as a command."""

import csv
import json
import pickle
import re
from dataclasses import asdict, replace

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.evaluation import evaluate as evaluation
from lapcraft.learn.evaluation.jobs import Attempt, DriveJob, seeded_entries
from lapcraft.learn.evaluation.plan import EvaluationPlan
from lapcraft.learn.evaluation.rows import summarise
from lapcraft.learn.racing.entrants import Entrants, listed, lone_entrant
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from tests.learn.samples import DOCS
from tests.sim.controllers.policies import CAR, QUICK, TRACK, centre, linear, model, saved


@pytest.fixture
def road(tmp_path):
    path = tmp_path / "road.csv"
    path.write_text("x_m,y_m\n" + "".join(f"{x},0\n" for x in range(0, 101, 5)))
    return lc.load_track(path, width_m=3, closed=False)


def test_each_seed_has_its_own_start_and_noise_whatever_the_others(road):
    driver = linear()
    for track, least_m, most_m in ((TRACK, 50, 150), (road, 0, 0.01)):
        course = Group(track, Parameters(driver), driver.rules).course
        entries = seeded_entries(track, course, driver.car, range(1, 21))
        for name in ("y_m", "heading_rad", "noise_key"):
            assert len(set(entries[name])) == 20
        assert least_m <= np.ptp(entries["x_m"]) <= most_m
        assert seeded_entries(track, course, driver.car, range(7, 8))[0] == entries[6]
    (row,) = lc.evaluate(driver, track=road, seeds=20)  # No start is against a wall.
    assert (row.clean, row.over_ideal > 0, row.spread_s > 0) == (1, True, True)


def test_a_row_sums_up_its_runs():
    job = DriveJob(lone_entrant(linear(), TRACK, 3), TRACK, range(4))
    attempts = [
        Attempt("finished", (9.0, 12.0, 11.0), 0),
        Attempt("finished", (20.0, 13.0, 14.0), 5),
        Attempt("crashed", (9.0, 2.0), 1),
        Attempt("timeout", (), 0),
    ]
    row = summarise("a", "b", job, attempts, 10.0)
    assert (row.completion, row.clean, row.contacts) == (0.5, 0.25, 1.5)
    assert (row.lap_s, row.best_lap_s, row.crashed, row.stalled, row.timeout) == (12, 11, 1, 0, 1)
    assert (row.spread_s, row.over_ideal) == pytest.approx((2**0.5, 0.2))
    assert summarise("a", "b", job, attempts[2:], 10.0).lap_s is None


def test_every_form_of_a_driver_gets_the_lap_that_it_races(tmp_path):
    class Counted:
        resets = 0
        __call__ = staticmethod(centre)

        def reset(self):
            self.resets += 1

    function, options = Counted(), {"track": TRACK, "laps": 2, "settings": QUICK}
    drivers = [linear(), function, saved(model(shape=(1, 3)), tmp_path / "policy.onnx")]
    rows = lc.evaluate(drivers, seeds=3, car=CAR, **options)
    (raced,) = lc.race(linear(), **options)
    assert [row.lap_s for row in rows] == pytest.approx([raced.laps_s[1]] * 3, rel=0.01)
    assert [row.spread_s for row in rows] == pytest.approx([rows[0].spread_s] * 3, abs=1e-3)
    assert rows[0].over_ideal == pytest.approx(rows[0].lap_s / raced.ideal_lap_s - 1)
    assert function.resets == 1


def test_jobs_survive_pickling_and_any_order(tmp_path, road):
    path = saved(model(), tmp_path / "policy.onnx")
    plan = EvaluationPlan(
        Entrants(listed([linear(), centre, path]), CAR, QUICK), [road, TRACK], range(2), 1
    )
    parcels = [pickle.dumps(job) for job in plan.jobs]
    path.unlink()
    assert len(parcels) == 3 * 2 + 2  # The cars are alike, and share their ideal laps.
    away = {at: pickle.loads(parcels[at])() for at in reversed(range(len(parcels)))}
    assert plan.rows(away) == plan.rows({at: job() for at, job in enumerate(plan.jobs)})


def test_workers_change_nothing_and_a_lambda_stays_here(road, monkeypatch):
    class Pickling:
        """Workers themselves are tested with the studies."""

        def __init__(self, count):
            pass

        def each(self, jobs):
            sent.extend(jobs)
            return reversed([(n, pickle.loads(pickle.dumps(job))()) for n, job in enumerate(jobs)])

        def close(self):
            pass

    monkeypatch.setattr(evaluation, "_JOBS_PER_WORKER", 1)
    monkeypatch.setattr(evaluation, "Workers", Pickling)
    sent, options = [], {"track": [road, TRACK], "seeds": 2, "laps": 1, "settings": QUICK}
    drivers = [lambda inputs: centre(inputs), linear()]
    alone = lc.evaluate(drivers, car=CAR, **options)
    assert lc.evaluate(drivers, car=CAR, threads=2, **options) == alone
    assert len(sent) == 3


def test_the_csv_holds_the_rows_and_no_formula(tmp_path, road):
    names = ["=1+1", "\t@x", 'a;=2,"b"\r-3']
    policies = [lc.Policy(centre, name=name, car=CAR | {"name": "+gt"}) for name in names]
    path, track = tmp_path / "out.csv", replace(road, name="-road")
    rows = lc.evaluate(policies, track=track, seeds=1, settings=QUICK, csv=path)
    with path.open(newline="") as file:
        read = list(csv.DictReader(file))
    assert [line["driver"] for line in read] == ["'=1+1", "' @x", 'a;\'=2,"b" -3']
    assert list(read[0]) == list(asdict(rows[0]))
    assert (read[0]["track"], read[0]["car"], read[0]["spread_s"]) == ("'-road", "'+gt", "")
    assert float(read[0]["lap_s"]) == rows[0].lap_s
    with pytest.raises(lc.InputError, match="is being read"):
        lc.evaluate("steady", track=["oval", tmp_path], csv=tmp_path / "road.csv")


def test_the_command(tmp_path, monkeypatch, capsys, road):
    monkeypatch.chdir(tmp_path)
    linear().save("a.json")
    line = "evaluate a.json --track road.csv road.csv --width-m 8 --open --seeds 2 --threads 1"
    assert run([*line.split(), "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["track"] for row in rows] == ["road #1", "road #2"]
    assert run(line.split()) == 0
    assert re.search(r"a.json +4/4 +\+\d", capsys.readouterr().out)
    for wrong in ("--seeds 0", "--csv x.txt", "--car gt", "--observations readings"):
        assert run(f"{line} {wrong}".split()) == 2
    capsys.readouterr()
    run(["evaluate", "--help"])
    manual = "".join((DOCS / page).read_text() for page in ("commands.md", "tracks.md"))
    flags = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    assert [word for word in (*flags, *(f"`{key}`" for key in rows[0])) if word not in manual] == []
