"""`train`, `race` and `recipe`: what they print, and their exit statuses."""

import json
import re
import shlex
from pathlib import Path

import pytest

from lapcraft.apps.cli.main import run
from tests.learn.samples import ENOUGH_TO_LAP, SMALL, contents, lapper

TRAIN = f"train {shlex.quote(str(SMALL))} --threads 1"


@pytest.fixture
def lapcraft(capsys, tmp_path, monkeypatch):
    """Runs a line. With --json, gives the one object that it printed; else both streams."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LAPCRAFT_DEBUG", raising=False)

    def command(line, status=0):
        found = run(shlex.split(line))
        printed = capsys.readouterr()
        assert found == status, printed
        return json.loads(printed.out, parse_constant=pytest.fail) if "--json" in line else printed

    return command


def test_train_and_race_print_one_object_each(lapcraft):
    trained = lapcraft(f"{TRAIN} --generations {ENOUGH_TO_LAP} --json")
    assert Path(trained["driver_path"]) == Path("runs/hangar/driver.json")
    assert Path(trained["report_path"]).is_file()
    assert (trained["generations"], trained["best_lap_s"]) == (ENOUGH_TO_LAP, lapper().best_lap_s)
    assert trained["car_steps"] == lapper().car_steps
    (result,) = lapcraft("race runs/hangar --replay laps.html --json")["results"]
    assert (result["driver"], result["ended"], result["contacts"]) == ("runs/hangar", "finished", 0)
    assert min(result["laps_s"][1:]) == trained["best_lap_s"]
    assert f"{trained['best_lap_s']:.2f}" in lapcraft("race runs/hangar").out


def test_a_race_prints_its_cars_by_place_and_lists_them_as_given(lapcraft):
    line = "race steady steady --track hangar --laps 1 --set 1.pace=0.5"
    slow, quick = lapcraft(f"{line} --json")["results"]
    assert (slow["driver"], slow["place"], quick["place"], quick["gap_s"]) == ("steady #1", 2, 1, 0)
    assert slow["gap_s"] == pytest.approx(slow["time_s"] - quick["time_s"])
    _, first, second = lapcraft(line).out.splitlines()
    assert re.match(r"1 +steady #2 +finished", first)
    assert re.match(rf"2 +steady #1 .* \+{slow['gap_s']:.2f} ", second)


def test_a_run_with_no_lap_says_how_to_go_on_and_that_works(lapcraft):
    printed = lapcraft(f"{TRAIN} --car gt --generations 1 --out 'my run'")
    go_on = re.search("To go on: lapcraft (.*) --seconds", printed.out)[1]
    resumed = lapcraft(f"{go_on} --generations 2 --threads 1 --json")
    assert (resumed["generations"], resumed["best_lap_s"]) == (2, None)


def test_each_run_without_out_gets_a_new_folder_and_the_car_is_announced(lapcraft):
    assert "Car: f1tenth" in lapcraft(f"{TRAIN} --generations 1").err
    first = contents("runs/hangar")
    assert "hangar-2" in lapcraft(f"{TRAIN} --generations 1 --seed 2").out
    assert contents("runs/hangar") == first


@pytest.mark.parametrize("line", [f"{TRAIN} --reverse", "train --threads 1 --reverse --seed 3"])
def test_the_same_line_with_resume_goes_on(lapcraft, line):
    lapcraft(f"{line} --out run --generations 1")
    assert lapcraft(f"{line} --out run --generations 2 --resume --json")["generations"] == 2
    assert "already got that far" in lapcraft("train run --resume").err


def test_a_trace_never_replaces_the_track(lapcraft):
    lapper().driver.save("driver.json")
    lapcraft("track convert hangar line.csv")
    before = contents(".")
    assert "being read" in lapcraft("race driver.json --track line.csv --trace line.csv", 2).err
    assert contents(".") == before


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("train --seconds 0", "bad_input", "both 0"),
        ("train --seconds -1", "bad_input", "0 or more"),
        ("train --seconds nan", "bad_input", "finite"),
        ("train --seconds inf", "bad_input", "finite"),
        ("train --seconds ten", "usage", "--seconds"),
        ("train --seed -1", "bad_input", "seed"),
        ("train --threads 0", "bad_input", "threads"),
        ("train --set sigma=1", "bad_input", '"optimiser.sigma"'),
        ("train --car f1tent", "bad_input", '"f1tenth"'),
        ("train --car gt --width-m 1.5", "bad_input", "cannot get through"),
        ("train --track parklands", "not_found", '"parkland"'),
        ("train parkland", "bad_input", "--track"),
        ("train racr", "not_found", '"racer"'),
        ("train --resume", "bad_input", "--out"),
        ("train --resume --overwrite --out a", "bad_input", "one of them"),
        ("train --out ''", "bad_input", "empty"),
        ("train --out file", "bad_input", "is a file"),
        ("train --out file/run", "bad_input", "cannot be written"),
        ("train --sed 1", "usage", "--seed"),
        ("race", "usage", "DRIVER"),
        ("race nowhere", "not_found", "nowhere"),
        ("race .", "not_found", "no driver.json"),
        ("recipe show nothing.toml", "not_found", "nothing.toml"),
    ],
)
def test_bad_input_is_status_2_and_leaves_nothing(lapcraft, line, code, message):
    Path("file").write_text("mine")
    failure = lapcraft(f"{line} --json", 2)
    assert failure == {"error": {"code": code, "message": failure["error"]["message"]}}
    assert message in failure["error"]["message"]
    assert list(Path().iterdir()) == [Path("file")]


@pytest.mark.parametrize(
    ("fault", "status", "code"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (OSError(28, "No space left on device"), 1, "system"),
        (MemoryError(), 1, "system"),
        (ZeroDivisionError(), 1, "internal"),
    ],
)
def test_any_other_failure_is_one_object_too(lapcraft, monkeypatch, fault, status, code):
    def fail(*_):
        raise fault

    monkeypatch.setattr("lapcraft.learn.training.train.prepare", fail)
    assert lapcraft("train --json", status)["error"]["code"] == code


def test_a_shown_recipe_can_be_saved_and_used(lapcraft):
    assert "racer" in [entry["name"] for entry in lapcraft("recipe list --json")["recipes"]]
    for flags in ("", "--full"):
        Path("my.toml").write_text(lapcraft(f"recipe show racer {flags}").out)
        assert lapcraft("recipe show my.toml --json") == lapcraft("recipe show racer --json")
