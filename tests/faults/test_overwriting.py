"""`--overwrite` replaces and removes an earlier result's files, and none of a user's."""

import itertools
import shutil
from pathlib import Path

import pytest

import lapcraft as lc
from lapcraft.studies import results
from lapcraft.studies.findings import Findings
from tests.faults.test_writing import imitate
from tests.learn.samples import contents, train

RELEASED = Path(__file__).parents[1] / "released" / "1"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def overwrite(tracks=1, out="run"):
    train(track=["hangar"] * tracks, generations=1, out=out, overwrite=True)


def copy(source, *names):
    """The bytes at each of the new names."""
    for name in names:
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        shutil.copy(source, name)
    return {Path(name): Path(name).read_bytes() for name in names}


def assert_refused(write, name):
    before = contents(".")
    with pytest.raises(lc.InputError, match=f"{name} is in the way"):
        write()
    assert contents(".") == before


@pytest.mark.parametrize("released", [False, True])
def test_a_users_tracks_and_opponents_outlast_the_run_beside_them(released):
    shutil.copytree(RELEASED / "runs/genetic", "run") if released else overwrite()
    mine = copy("run/tracks/1.json", "run/tracks/2.json", "run/tracks/3.json", "run/tracks/a.json")
    mine |= copy("run/driver.json", f"run/opponents/{1 + released}.json", "run/best.json")
    assert_refused(lambda: overwrite(tracks=2), "2.json")
    overwrite()
    assert mine.items() <= contents("run").items()
    assert Path("run/opponents/1.json").exists() != released


def test_a_track_that_the_user_edited_or_added_to_the_recipe_is_theirs():
    overwrite(tracks=3)
    lc.train(out="run", resume=True, generations=2, threads=1)
    edited, recipe = Path("run/tracks/2.json"), Path("run/recipe.toml")
    edited.write_text(edited.read_text().replace("hangar", "mine"))
    recipe.write_text(recipe.read_text().replace("tracks/3.json", "tracks/4.json"))
    copy("run/tracks/1.json", "run/tracks/4.json")
    overwrite()
    assert {path.name for path in Path("run/tracks").iterdir()} == {"1.json", "2.json", "4.json"}


def test_a_run_that_was_damaged_or_checked_out_on_windows_can_be_replaced():
    overwrite(tracks=2)
    for path, data in contents("run").items():
        path.write_bytes(data.replace(b"\n", b"\r\n") if path.stem != "driver" else b"")
    overwrite()
    assert not Path("run/tracks/2.json").exists()
    recipe = Path("run/recipe.toml")
    recipe.write_text("".join(x for x in recipe.read_text().splitlines(True) if x[0] != "#"))
    overwrite()


@pytest.mark.parametrize(
    "names", ["driver.json", "history.csv", "report.html", "recipe.toml tracks/1.json"]
)
def test_a_folder_that_no_run_wrote_keeps_its_files(names):
    copy(RELEASED / "recipe.toml", *(f"run/{name}" for name in names.split()))
    assert_refused(overwrite, names.split()[0])


def test_an_imitation_takes_away_only_its_own_models_and_track():
    imitate(1)
    mine = copy("out/deep/linear.json", "out/deep/network.json", "out/deep/tracks/1.json")
    imitate(2)
    assert mine.items() <= contents("out").items()
    both = {"model": ["linear", "network"], "overwrite": True}
    assert_refused(lambda: lc.imitate("log.csv", out="out/deep", **both), "network.json")

    shutil.rmtree("out")
    shutil.copytree(RELEASED / "imitation", "out/deep")
    copy("log.csv", "out/deep/trees.json")
    imitate(1)
    left = {path.stem for path in contents("out")}
    assert left == {"driver", "imitation", "linear", "report", "trees"}


def test_a_models_wiring_does_not_replace_a_users_file():
    copy(RELEASED / "track.json", "model.json")
    assert_refused(lambda: lc.export("generalist", "onnx", "model", overwrite=True), "model.json")


@pytest.mark.parametrize("name", results.FILES)
def test_a_study_replaces_only_a_studys_files(name):
    results.write_results(Path("out"), Findings("Title", "Source", [], []), range(1, 3))
    results.check_free(Path("out"), overwrite=True)
    Path("out", name).write_text("table,row\n1,2\n")
    assert_refused(lambda: results.check_free(Path("out"), overwrite=True), name)


@pytest.mark.parametrize("write", [lambda count: overwrite(count, "out"), imitate])
def test_a_kill_at_any_rename_is_mended_by_repeating_the_command(write, monkeypatch):
    monkeypatch.setattr("lapcraft.learn.training.run.write_run_report", lambda *_: None)
    write(2)
    replace, count = Path.replace, itertools.count()

    def as_if_killed(source, target):
        shutil.copytree("out", f"killed/{next(count)}")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_if_killed)
        write(1)
    whole = set(contents("out"))
    assert next(count) > 6
    for left in Path("killed").iterdir():
        shutil.rmtree("out")
        shutil.copytree(left, "out")
        write(1)
        assert {path for path in contents("out") if path.name[0] != "."} == whole
