"""What the studio finds in its working folder, and that it reaches nothing else."""

import json

import pytest

import lapcraft as lc
from lapcraft.apps.studio.opening import Opening, find_opening
from lapcraft.io.errors import InputError
from lapcraft.io.files import confined_to, write_text
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.model.tracks.native import save_track
from tests.apps.studio.keeping import own, save_driver


@pytest.fixture
def library(studio):
    return studio.library


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    save_track(lc.load_track("oval"), folder / "track.json")
    lc.load_driver("steady").save(folder / "driver.json")
    write_text(folder / "recipe.toml", "seed = 3")
    return folder


def test_files_are_told_apart_by_what_is_in_them(library):
    sorted_driver = json.dumps(lc.load_driver("generalist").to_document(), sort_keys=True)
    files = {
        "a/b/mine.json": sorted_driver,
        "line.csv": "x,y\n0,0\n",
        "drive.csv": "ray,Steering\n1,0\n",
        "mine.toml": "[optimiser]\nsigma = 1",
        "tracks/map.yaml": "image: map.pgm",
        "tracks/map.pgm": "P2",
        "pyproject.toml": "[project]",
        "package.json": "{}",
        "holiday.png": "picture",
        ".hidden/line.csv": "x,y",
    }
    for name, text in files.items():
        write_text(library.folder / name, text)
    assert own(library, "drivers") == {"a/b/mine.json"}
    assert own(library, "tracks") == {"line.csv", "tracks/map.yaml"}
    assert (own(library, "logs"), own(library, "recipes")) == ({"drive.csv"}, {"mine.toml"})


def test_a_recording_is_a_log_and_its_notes_are_nothing(library):
    lc.record("teacher", recipe="imitation", minutes=0.05, out=library.folder / "drive.csv")
    assert (own(library, "logs"), own(library, "tracks")) == ({"drive.csv"}, set())


def test_saving_replaces_nothing_and_any_wish_gives_a_plain_name(library):
    steady, cautious = lc.load_driver("steady"), lc.load_driver("cautious")
    first, second = (save_driver(library, each, "../<b>") for each in (steady, cautious))
    assert (first, second) == ("drivers/b.json", "drivers/b-2.json")
    assert (library.driver(first), library.driver(second)) == (steady, cautious)
    names = {save_driver(library, steady, wish) for wish in ("", "NUL", "🏁", "𐐀" * 999)}
    assert own(library, "drivers") == {first, second, *names}


@pytest.mark.parametrize(
    "name", ["../outside/track.json", "{}/track.json", "link.json", "door/track.json", "a\0", ""]
)
def test_no_name_leads_outside(library, outside, name):
    (library.folder / "link.json").symlink_to(outside / "track.json")
    (library.folder / "door").symlink_to(outside)
    with pytest.raises(InputError, match="working folder"):
        library.track(name.format(outside))
    assert own(library, "tracks") == set()


@pytest.mark.parametrize(
    "line",
    [
        'tracks = ["../outside/track.json"]',
        'tracks = ["../outside"]',
        'extends = "../outside/recipe.toml"',
        'car = "../outside/recipe.toml"',
    ],
)
def test_nor_does_a_path_in_a_recipe(library, outside, line):
    write_text(library.folder / "mine.toml", line)
    with confined_to(library.folder), pytest.raises(InputError, match="outside the working folder"):
        load_job(library.source("recipes", "mine.toml"))


def test_nor_does_a_link_within_a_run_or_in_place_of_a_shelf(library, outside):
    run = library.folder / "run"
    run.mkdir()
    for name in ("driver.json", "checkpoint.npz"):
        (run / name).symlink_to(outside / "driver.json")
    (library.folder / "drivers").symlink_to(outside)
    before = sorted(outside.iterdir())
    for attempt in (
        lambda: library.driver("run"),
        RunFolder(run).read_checkpoint,
        lambda: save_driver(library, lc.load_driver("steady"), "mine"),
    ):
        with (
            confined_to(library.folder),
            pytest.raises(InputError, match="outside the working folder"),
        ):
            attempt()
    assert sorted(outside.iterdir()) == before


def test_the_argument_chooses_the_working_folder_and_what_opens(library, outside, monkeypatch):
    here = library.folder
    monkeypatch.chdir(here)
    for run in (here / "runs/a", outside / "runs/b"):
        write_text(run / "recipe.toml", "seed = 1")
        write_text(run / "tracks/1.json", "{}")
    assert find_opening("Togelius") == (here, Opening(recipe="togelius"))
    assert find_opening("runs/a") == (here, Opening(run="runs/a"))
    assert find_opening("../outside/runs/b") == (outside, Opening(run="runs/b"))
    assert find_opening("../outside/recipe.toml") == (outside, Opening(recipe="recipe.toml"))
    assert find_opening("../outside") == (outside, Opening())
    for wrong, message in (("racr", '"racer"'), ("../outside/track.json", "not a recipe")):
        with pytest.raises(InputError, match=message):
            find_opening(wrong)
