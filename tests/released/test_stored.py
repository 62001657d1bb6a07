"""Files that a release wrote must open whole, and work, in every later version."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from pydantic import create_model

import lapcraft as lc
from lapcraft.learn.logs.notes import read_notes
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.model.cars.load import build_car, car_table
from lapcraft.model.drivers.kinds import AnyKind
from lapcraft.model.rules import Rules
from lapcraft.model.tracks.native import to_document
from lapcraft.sim.controllers.exported import METADATA_KEY, Exported
from lapcraft.sim.controllers.onnx_file import OnnxFile
from tests.released.make import tuned_game
from tests.tuning.test_tune import laps_s

HERE = Path(__file__).parent
RELEASES = sorted(
    (path for path in HERE.iterdir() if path.name.isdigit()), key=lambda p: int(p.name)
)
LATEST = RELEASES[-1]


def each(*patterns):
    paths = [path for one in RELEASES for glob in patterns for path in sorted(one.glob(glob))]
    return pytest.mark.parametrize("path", paths, ids=lambda p: p.relative_to(HERE).as_posix())


def stored(path):
    text = path.read_text(encoding="utf-8")
    return (tomllib if path.suffix == ".toml" else json).loads(text)


def lost(old, new, place=""):
    """Where `new` lacks a value of `old`, or has another. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        keys = old.keys() - {"format", "version"}
        return [at for key in keys for at in lost(old[key], new.get(key, ...), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [at for n, item in enumerate(old) for at in lost(item, new[n], f"{place}.{n}")]
    return [] if old == new else [place]


def copied(path, tmp_path):
    return Path(shutil.copytree(path, tmp_path / path.name))


def test_a_lost_value_is_noticed_and_a_new_key_is_not():
    old = {"version": 1, "a": [{"b": 1, "c": None}], "d": [1]}
    assert not lost(old, {"version": 2, "a": [{"b": 1, "c": None, "e": 0}], "d": [1]})
    assert sorted(lost(old, {"a": [{"b": 2}], "d": []})) == [".a.0.b", ".a.0.c", ".d"]


@each("track.json", "**/tracks/*.json")
def test_a_track_opens_whole(path):
    assert not lost(stored(path), to_document(lc.load_track(path)))


@each("drivers/*", "**/*driver.json", "imitation/[ln]*.json", "runs/*/opponents/*")
def test_a_driver_opens_whole(path):
    assert not lost(stored(path), lc.load_driver(path).to_document())


def test_the_first_release_has_a_driver_of_each_of_its_kinds():
    kinds = {type(lc.load_driver(path).driver) for path in HERE.glob("1/drivers/*")}
    assert len(kinds) == 7
    assert all(issubclass(kind, AnyKind) for kind in kinds)


@each("cars/*")
def test_a_car_opens_whole(path):
    assert not lost(stored(path), build_car(car_table(path), None, path).model_dump(mode="json"))


@each("runs/*/recipe.toml")
def test_a_runs_recipe_opens_whole_and_owes_nothing_to_a_built_in_one(path):
    old, new = stored(path), load_job(path).recipe.as_settings()
    assert old.pop("extends") == ""
    for table in (old, new):  # Their paths are taken from the folder.
        for key in ("tracks", "opponents"):
            table[key] = [
                entry | {"source": ""} if key == "opponents" else "" for entry in table[key]
            ]
    assert not lost(old, new)


@each("recipe.toml")
def test_a_recipe_that_leaves_most_to_racer_keeps_its_values_and_its_driver_laps(path):
    job = load_job(path)
    assert not lost(stored(path) | {"tracks": 0}, job.recipe.as_settings() | {"tracks": 0})
    assert lc.race(job.recipe.first_driver(), track=job.tracks[0], laps=1)[0].ended == "finished"


@each("log.csv")
def test_a_log_opens_whole_with_its_notes_and_teaches_the_same_driver(path):
    notes, log = read_notes(path), read_log(path)
    assert not lost(stored(path.with_suffix(".lapcraft.json")), notes.model_dump(mode="json"))
    assert not lost(notes.track, to_document(notes.load_track()))
    np.testing.assert_allclose(log.values, np.loadtxt(path, delimiter=",", skiprows=1), rtol=1e-6)
    before = {
        each["model"]: each for each in stored(path.parent / "imitation/imitation.json")["models"]
    }
    (model,) = lc.imitate(path, model="linear", laps=1).models
    assert model.rmse == pytest.approx(before["linear"]["rmse"], rel=0.25)


@each("model.onnx")
def test_a_models_metadata_opens_whole(path):
    text = OnnxFile(path).metadata[METADATA_KEY]
    assert not lost(json.loads(text), Exported.read(text, path).model_dump(mode="json"))


@each("laps_s.json")
def test_drivers_lap_in_about_the_time_that_they_did(path):
    before_s = stored(path)
    drivers = [path.parent / name for name in before_s]
    results = lc.race(drivers, track=path.parent / "runs/cma/tracks/1.json", laps=1, ghosts=True)
    times_s = {name: result.time_s for name, result in zip(before_s, results, strict=True)}
    assert times_s == pytest.approx(before_s, rel=0.02)


@each("imitation", "runs/cma")
def test_a_folder_remembers_its_track(path):
    (result,) = lc.race(path, laps=1)
    release = next(one for one in RELEASES if one in path.parents)
    lap_s = stored(release / "laps_s.json")[path.relative_to(release).as_posix()]
    assert result.time_s == pytest.approx(lap_s, rel=0.02)


@each("tuning")
def test_a_tuned_driver_still_laps_its_game_and_its_tuning_resumes(path, tmp_path):
    [lap_s] = stored(path / "tuning.json")["laps_s"]
    [export] = lc.export(path, "python", tmp_path / "rival.py")
    assert min(laps_s(export)) == pytest.approx(lap_s, rel=0.03)
    run = copied(path, tmp_path)
    result = lc.tune(game=tuned_game(), out=run, resume=True, game_minutes=2)
    assert result.best_lap_s <= 1.03 * lap_s


@each("runs/*")
def test_a_run_takes_up_its_whole_checkpoint_and_goes_on(path, tmp_path):
    run = copied(path, tmp_path)
    done = lc.train(out=run, resume=True, threads=1).generations
    assert done == stored(path / "recipe.toml")["generations"]
    with np.load(path / "checkpoint.npz") as old, np.load(run / "checkpoint.npz") as new:
        for key in set(old.files) - {"version", "fingerprint"}:
            np.testing.assert_allclose(new[key], old[key], rtol=1e-6, atol=1e-9, err_msg=key)
    assert lc.train(out=run, resume=True, generations=done + 1, threads=1).generations == done + 1
    before, after = ((one / "history.csv").read_text().splitlines() for one in (path, run))
    assert len(after) == len(before) + 1
    assert all(new.startswith(old) for old, new in zip(before, after, strict=False))


def test_a_run_resumes_after_recipes_gain_keys(tmp_path, monkeypatch):
    rules = create_model("Rules", __base__=Rules, pit_stops=(int, 0))
    later = create_model("Recipe", __base__=Recipe, weather=(str, "dry"), rules=(rules, rules()))
    monkeypatch.setattr("lapcraft.learn.recipes.load.Recipe", later)
    run = copied(LATEST / "runs/plus", tmp_path)
    assert load_job(run).recipe.rules.pit_stops == 0
    assert lc.train(out=run, resume=True, threads=1).generations == 3


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("track.json", lc.load_track),
        ("drivers/network.json", lc.load_driver),
        ("cars/bicycle.toml", lambda path: lc.Simulation("oval", car=path)),
        ("runs/plus/recipe.toml", lc.train),
        ("log.lapcraft.json", lambda path: lc.imitate(path.with_name("log.csv"))),
        ("model.onnx", lc.race),
    ],
)
def test_a_newer_file_is_refused_as_newer_and_not_for_its_new_keys(name, read, tmp_path):
    shutil.copy(LATEST / "log.csv", tmp_path)
    path, data = tmp_path / Path(name).name, (LATEST / name).read_bytes()
    # The length stays, as the model's encoding needs.
    data = re.sub(rb'(version"?(?::| =) )\d', rb"\g<1>9", data)
    data, count = re.subn(rb"\b(name|side_sign)\b", lambda key: key[0][::-1], data)
    assert count
    path.write_bytes(data)
    with pytest.raises(lc.InputError, match=rf"{path.name}.*version 9 is newer.*Upgrade"):
        read(path)


def test_a_newer_checkpoint_is_refused_and_left_alone(tmp_path):
    run = copied(LATEST / "runs/plus", tmp_path)
    np.savez(run / "checkpoint.npz", version=9, weather=np.array("dry"))
    before = {path: path.read_bytes() for path in run.glob("*.*")}
    with pytest.raises(lc.InputError, match=r"checkpoint\.npz.*newer.*Upgrade"):
        lc.train(out=run, resume=True)
    assert {path: path.read_bytes() for path in before} == before


def test_the_manual_has_the_version_of_each_stored_format():
    found = {
        (name.decode(), version.decode())
        for path in LATEST.rglob("*.*")
        for name, version in re.findall(
            rb'format"?(?::| =) "(lapcraft-[\w-]+)",?\s+"?version"?(?::| =) (\d+)',
            path.read_bytes(),
        )
    }
    manual = (HERE.parents[1] / "docs/compatibility.md").read_text(encoding="utf-8")
    assert len(found) >= 8
    assert found <= set(re.findall(r"`(lapcraft-[\w-]+)` \| (\d+) \|", manual))
