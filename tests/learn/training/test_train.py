"""Training: what it keeps, and that it repeats and resumes to the byte."""

import csv
import itertools
import shutil
import signal
import tomllib
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from tests.learn.samples import ENOUGH_TO_LAP, SMALL, contents, lapper, train


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outcome(folder):
    """All that should repeat, which leaves out the clock."""
    with Path(folder, "history.csv").open() as file:
        history = [row | {"seconds": None} for row in csv.DictReader(file)]
    return history, *(Path(folder, name).read_bytes() for name in ("driver.json", "recipe.toml"))


def resume(out, **changes):
    return lc.train(out=out, resume=True, threads=1, **changes)


def test_ten_generations_are_five_and_five_more_even_after_a_move():
    noisy = {"car.rays.0.noise": 0.01}
    train(generations=10, out="whole", settings=noisy)
    train(generations=5, out="half", settings=noisy)
    assert outcome("half")[0] == outcome("whole")[0][:5]
    Path("half").rename("moved")
    assert resume("moved", generations=10).generations == 10
    assert outcome("moved") == outcome("whole")


def test_the_seed_matters_and_the_threads_do_not():
    assert train(threads=2).driver == train(threads=1).driver != train(seed=2).driver


def test_a_run_by_the_clock_repeats_from_its_recipe_alone():
    first = train(track=lc.load_track("flyover", reverse=True), seconds=0.1, seed=5, out="first")
    recorded = tomllib.loads(Path("first/recipe.toml").read_text())
    assert (recorded["generations"], recorded["seconds"]) == (first.generations, 0)
    assert first.seconds >= 0.1
    lc.train("first/recipe.toml", out="again", threads=1)
    assert outcome("again") == outcome("first")


def test_resuming_by_the_clock_adds_that_much_learning():
    first = train(out="run")
    second = resume("run", seconds=0.05)
    assert second.generations > first.generations
    assert second.seconds >= first.seconds + 0.05
    assert second.history[:10] == first.history


class Killed(BaseException):
    pass


def test_a_kill_before_any_file_is_put_in_place_resumes_to_the_same_bytes(monkeypatch):
    monkeypatch.setattr("lapcraft.learn.training.run.SAVE_EVERY_S", 0.0)
    monkeypatch.setattr("lapcraft.learn.training.run._MOST_TIME_SAVING", float("inf"))
    track = lapper().track
    train(track=track, generations=2, out="whole")
    replace = Path.replace
    for moment in itertools.count():
        calls = itertools.count()

        def replace_or_die(partial, target, calls=calls, moment=moment):
            if next(calls) == moment:
                shutil.copy(partial, partial.with_name(".0123456789ab.partial"))
                raise Killed
            return replace(partial, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_or_die)
            try:
                train(track=track, generations=2, out=f"run{moment}")
                break
            except Killed:
                pass
        train(track=track, generations=2, out=f"run{moment}", resume=True)
        assert outcome(f"run{moment}") == outcome("whole")
        assert len(contents(f"run{moment}")) == len(contents("whole"))
    assert moment > 10


@pytest.fixture
def ctrl_c():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler


def test_ctrl_c_keeps_the_best_driver_and_the_goal(ctrl_c):
    with pytest.raises(lc.TrainingInterrupted) as stopped:
        train(out="run", progress=lambda row, _: row["generation"] == 4 and ctrl_c())
    assert stopped.value.run.generations == 4
    assert lc.load_driver("run") == stopped.value.run.driver == train(generations=4).driver
    assert Path("run/report.html").exists()
    assert resume("run").driver == train().driver


def test_a_second_ctrl_c_stops_at_once_and_still_resumes(ctrl_c):
    with pytest.raises(KeyboardInterrupt) as stopped:
        train(out="run", progress=lambda row, _: row["generation"] == 4 and (ctrl_c(), ctrl_c()))
    assert not isinstance(stopped.value, lc.TrainingInterrupted)
    assert resume("run").driver == train().driver


@pytest.mark.parametrize("track", ["hangar", "hillclimb", "f1tenth/Monza/Monza_centerline.csv"])
def test_the_saved_driver_races_the_lap_that_training_reported(track, request):
    source = request.getfixturevalue("data") / track if "/" in track else track
    run = train(track=source, generations=ENOUGH_TO_LAP)
    run.driver.save("driver.json")
    (result,) = lc.race("driver.json", track=source)
    assert run.driver.car.name == ("gt" if track == "hillclimb" else "f1tenth")
    assert (result.ended, result.contacts) == ("finished", 0)
    assert len(result.laps_s) == (3 if run.track.closed else 1)
    assert run.best_lap_s == min(result.laps_s[1:] or result.laps_s)


def test_nothing_is_written_without_out():
    shares = []
    run = train(generations=4, progress=lambda _, share: shares.append(share))
    assert shares == [0.25, 0.5, 0.75, 1]
    assert (run.folder, list(Path().iterdir())) == (None, [])


def test_a_run_is_replaced_only_when_asked():
    train(track=["hangar", "hangar"], generations=1, out="run")
    Path("run/notes.txt").write_text("mine")
    before = contents("run")
    with pytest.raises(lc.InputError, match="already holds a run"):
        train(seed=2, out="run")
    with pytest.raises(lc.InputError, match="no setting"):
        train(settings={"sed": 2}, out="run", overwrite=True)
    assert contents("run") == before
    assert train(seed=2, out="run", overwrite=True).driver == lc.load_driver("run")
    assert before.keys() - contents("run").keys() == {Path("run/tracks/2.json")}


@pytest.mark.parametrize("name", ["recipe.toml", "driver.json", "report.html", "tracks/1.json"])
@pytest.mark.parametrize("resuming", [False, True])
def test_a_users_own_file_is_never_replaced(name, resuming):
    Path("mine/tracks").mkdir(parents=True)
    Path("mine", name).write_text("seed = 3")
    with pytest.raises(lc.InputError, match="in the way"):
        train(out="mine", resume=resuming)
    assert contents("mine") == {Path("mine", name): b"seed = 3"}


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda: Path("run/checkpoint.npz").unlink(), "is missing"),
        (lambda: Path("run/checkpoint.npz").write_bytes(b"PK\3\4"), "is damaged"),
        (lambda: np.savez("run/checkpoint.npz", version=[{}]), "is damaged"),
        (lambda: np.savez("run/checkpoint.npz", version=99), "newer Lapcraft"),
        (lambda: edit("run/recipe.toml", "seed = 1", "seed = 2"), "were changed"),
    ],
)
def test_a_run_that_cannot_resume_exactly_is_left_alone(harm, message):
    train(generations=2, out="run")
    harm()
    before = contents("run")
    with pytest.raises(lc.InputError, match=message):
        resume("run", generations=4)
    assert contents("run") == before


@pytest.mark.parametrize(
    ("change", "key"),
    [({"seed": 2}, "seed"), ({"track": "parkland"}, "tracks"), ({"car": "gt"}, "car.name")],
)
def test_resuming_with_other_settings_names_one(change, key):
    train(generations=1, out="run")
    with pytest.raises(lc.InputError, match=f'"{key}" differs'):
        resume("run", **change)


def test_a_mistyped_folder_is_not_resumed_from_nothing():
    with pytest.raises(lc.InputError, match="no run to resume"):
        resume("rnu", generations=1)
    assert list(Path().iterdir()) == []


def test_a_road_that_is_too_narrow_is_refused_and_a_tight_one_is_warned_of(caplog):
    with pytest.raises(lc.InputError, match=r"narrows to 1\.9 m, and the car is 2 m wide"):
        train(track=lc.load_track("hangar", width_m=1.9), car="gt", out="run")
    assert list(Path().iterdir()) == []
    assert train(car="gt", generations=1).best_lap_s is None
    assert "may not get through" in caplog.text


def test_a_generation_that_would_not_fit_in_memory_is_refused():
    with pytest.raises(lc.InputError, match="GB of memory"):
        lc.train(SMALL, settings={"driver.hidden": [200], "optimiser.population": 100_000})
