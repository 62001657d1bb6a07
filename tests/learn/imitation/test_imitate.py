"""`imitate`, from a log to its folder."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.evolution.genes import Genes
from lapcraft.learn.imitation.road_test import RoadTest
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recording.record import record

QUICK = "--model linear --laps 1 --threads 1"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "drive.csv"
    record("teacher", path, minutes=4, recipe="imitation", nudges=6)
    return path


@pytest.fixture(scope="module")
def made(log):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lapcraft.learn.imitation.network._MOST_ROUNDS", 6)
        return lc.imitate(log, laps=1, threads=1, out=log.with_name("pupil"))


@pytest.fixture
def imitate(capsys, tmp_path, monkeypatch):
    """Gives the command's JSON, and what it said besides."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        found = run(["imitate", *shlex.split(line), "--json"])
        printed = capsys.readouterr()
        assert found == status, printed
        return json.loads(printed.out, parse_constant=pytest.fail), printed.err

    return command


def foreign(path, rows=300):
    left, right = np.random.default_rng(1).uniform(1, 9, (2, rows))
    table = np.column_stack([left, right, right - left, left > 5])
    np.savetxt(path, table, "%.4f", ",", header="left,right,steering,throttle", comments="")
    return path


def test_each_model_races_as_it_was_judged_and_the_winner_is_the_folders_driver(made, tmp_path):
    assert {model.model for model in made.models} == {"trees", "network", "linear"}
    assert made.models[0].race.ended == "finished"
    assert lc.load_driver(made.folder) == lc.load_driver(made.models[0].driver_path)
    assert lc.race(made.folder, laps=1)[0].laps_s == made.models[0].race.laps_s
    for model in made.models:
        (result,) = lc.race(model.driver_path, laps=1, trace=tmp_path / "trace.csv")
        assert (result.laps_s, result.ended) == (model.race.laps_s, model.race.ended)
        trace = np.genfromtxt(tmp_path / "trace.csv", delimiter=",", names=True)
        travel = np.abs(np.diff(trace["steering"])).sum()
        assert model.race.weaving == pytest.approx(travel / trace["time_s"][-1], rel=0.01)
        assert model.rmse["stering"] < model.baseline_rmse["stering"]
    finishers = [m.race.weaving for m in made.models if m.race.ended == "finished"]
    assert finishers == sorted(finishers)


def test_finishing_counts_first_then_distance_then_contacts_then_weaving():
    ranked = [
        RoadTest((9.0,), "finished", 100.0, 0, 1.0),
        RoadTest((8.0,), "finished", 100.2, 0, 2.0),
        RoadTest((7.0,), "finished", 100.1, 1, 0.1),
        RoadTest((), "crashed", 90.0, 1, 0.5),
        RoadTest((), "stalled", 10.0, 0, 0.0),
    ]
    assert sorted(ranked[2:] + ranked[1::-1], key=lambda test: test.standing) == ranked


def test_the_drivers_need_neither_library(made):
    paths = [str(model.driver_path) for model in made.models]
    script = (
        "import sys; sys.modules.update(lightgbm=None, sklearn=None); import lapcraft as lc\n"
        f"print([r.distance_m for r in lc.race({paths}, laps=1, ghosts=True)])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert json.loads(done.stdout) == [model.race.distance_m for model in made.models]


def test_a_fitted_network_is_where_evolution_starts_and_is_improved(made):
    (model,) = (each for each in made.models if each.model == "network")
    track = made.folder / "tracks/1.json"
    evolved = lc.train(start_from=model.driver_path, track=track, generations=4, threads=1).driver
    before, after = (np.array(each.driver.weights) for each in (model.driver, evolved))
    assert np.corrcoef(before, after)[0, 1] > 0.99
    assert lc.race(evolved, track=track, laps=1)[0].laps_s[0] < model.race.laps_s[0]
    assert evolved.columns == model.driver.columns


@pytest.mark.parametrize("name", ["trees", "network", "linear"])
def test_a_recipes_bounds_do_not_clip_a_fitted_driver(made, name):
    document = lc.load_driver(made.folder / f"{name}.json").to_document()
    if name != "trees":
        document["driver"]["weights"][1] = -750.0
    driver = lc.Driver.from_document(document, name)
    recipe = load_job(start_from=driver).recipe
    genes = Genes(recipe.first_driver(), recipe.genes)
    assert genes.driver(np.zeros(genes.size)).driver == driver.driver


def test_the_command_says_what_it_chose_and_takes_a_speed_and_a_track(imitate, log, made):
    result, said = imitate(f"{log} {QUICK} --held-speed-mps 3 --track oval --mirror")
    assert "Targets: stering" in said
    assert "mirror images" in said
    assert Path(result["driver_path"]) == Path("runs/drive-imitation/driver.json")
    assert (result["ranked_by"], result["track"], result["held_speed_mps"]) == (
        "driving",
        "oval",
        3,
    )
    (model,) = result["models"]
    assert (model["model"], list(model["rmse"])) == ("linear", ["stering"])
    assert list(model["baseline_rmse"]) == ["stering"]
    assert lc.race(model["driver_path"], track="oval", laps=1)[0].ended == model["race"]["ended"]
    assert lc.load_track("runs/drive-imitation/tracks/1.json").name == made.track


def test_pedals_are_learnt_if_asked(imitate, log):
    result, _ = imitate(f"{log} {QUICK} --pedals")
    assert set(result["models"][0]["rmse"]) == {"stering", "AccLvl", "BreakLvl"}
    assert lc.load_driver(result["driver_path"]).held_speed_mps == 0
    assert result["models"][0]["race"]["distance_m"] > 5


def test_a_foreign_log_is_ranked_by_error_and_cannot_race(imitate, tmp_path):
    result, said = imitate(f"{foreign(tmp_path / 'game.csv')} {QUICK} --model trees --track oval")
    assert "--track is not used" in said
    assert result["ranked_by"] == "error"
    assert [model["race"] for model in result["models"]] == [None, None]
    scales = {c.name: c.scale for c in lc.load_driver(result["driver_path"]).columns.outputs}
    best, other = (sum((m["rmse"][t] / scales[t]) ** 2 for t in scales) for m in result["models"])
    assert best < other
    for track in ("oval", None):
        with pytest.raises(lc.InputError, match="car"):
            lc.race(result["driver_path"], track=track)
    with pytest.raises(lc.InputError, match="Serve it"):
        lc.train(start_from=result["driver_path"], generations=1)


def test_nothing_is_replaced_unasked_and_no_stale_model_is_left(imitate, tmp_path):
    line = f"{foreign(tmp_path / 'game.csv')} {QUICK} --out here"
    imitate(f"{line} --model trees")
    before = {path.name: path.read_bytes() for path in Path("here").iterdir()}
    assert imitate(line, 2)[0]["error"]["code"] == "exists"
    imitate(f"{line} --model trees --overwrite")
    assert {path.name: path.read_bytes() for path in Path("here").iterdir()} == before
    imitate(f"{line} --overwrite")
    assert {path.name for path in Path("here").iterdir()} == before.keys() - {"trees.json"}

    Path("mine").mkdir()
    Path("mine/report.html").write_text("mine")
    assert "in the way" in imitate(f"game.csv {QUICK} --out mine", 2)[1]
    assert [path.read_text() for path in Path("mine").iterdir()] == ["mine"]


def test_too_few_rows_get_a_clear_word_and_leave_no_folder(imitate, data):
    result, _ = imitate(str(data / "azure_sample.csv"), 2)
    assert not Path("runs").exists()
    assert "11 rows are too few" in result["error"]["message"]
    assert not Path("runs").exists()


def test_a_real_log_with_no_header_is_learnt_by_position(imitate, data):
    line = f"{data / 'logs/18.01.18_02.32.txt'} {QUICK} --targets 4 --inputs 6,11-46"
    (model,) = imitate(line)[0]["models"]
    steering = np.loadtxt(data / "logs/18.01.18_02.32.txt", delimiter=";", usecols=3)
    assert model["baseline_rmse"] == {"column_4": pytest.approx(steering.std(), rel=0.3)}
    assert list(model["importances"]) == [f"column_{n}" for n in (6, *range(11, 47))]


def test_a_log_that_teaches_nothing_gets_a_warning(imitate, data):
    line = f"{data / 'logs/18.02.27_01.05.44.txt'} {QUICK} --targets 4 --inputs 6,11-46"
    assert "better than a constant" in imitate(line)[0]["warnings"][-1]
