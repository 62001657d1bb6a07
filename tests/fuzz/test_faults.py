"""One case of each kind of fault that a longer search, or reading the code, has found."""

import shutil

import numpy as np
import pytest
from pydantic import ValidationError

import lapcraft as lc
from lapcraft.io.settings import merged
from lapcraft.learn.evolution.genes import Genes
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.tracks.native import _Document
from tests.fuzz import samples
from tests.fuzz.mutants import as_json, as_toml
from tests.fuzz.readers import use_fitting_log, use_log
from tests.learn.fitting.games import COLUMNS, tutorial_drive


def written(folder, **keys):
    (folder / "ring.json").write_bytes(as_json(samples.NATIVE))
    (folder / "mine.toml").write_bytes(as_toml(merged(samples.RECIPES["genetic"], keys)))
    return folder / "mine.toml"


_BLIND = {"rays": [{"angles_deg": [0], "range_m": 9, "response": "none"}], "gauges": []}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"extends": "nothing"}, "extends: No file or built-in recipe"),
        ({"extends": "a\0b.toml"}, "cannot be a file's name"),
        ({"car": "c" * 5000}, "cannot be a file's name"),
        ({"tracks": ["t" * 5000]}, "cannot be a file's name"),
        ({"randomised": [{"name": "car.delay_s", "low": 0, "high": 2}]}, "1 or less"),
        ({"genes": [{"name": "car.rays.0.count", "low": 0, "high": 6}]}, "6 but 5 angles"),
        ({"schedule": {"changes": [{"generation": 1, "settings": {"car.step_s": 2}}]}}, "step_s"),
        ({"randomised": [{"name": "car.length_m", "low": 1, "high": 2}] * 2}, "listed twice"),
        ({"genes": [{"name": "pace", "low": 0.5, "high": 1, "unit": 1e-310}]}, "is under"),
        ({"car": _BLIND, "genes": samples.RECIPES["cma"]["genes"]}, "no inputs"),
        ({"rules": {"walls": "w" * 10**5}}, "Choose from: end, bounce"),
    ],
)
def test_a_recipes_fault_is_short_and_names_its_file_once(tmp_path, keys, words):
    with pytest.raises(lc.InputError, match=words) as refused:
        lc.train(written(tmp_path, **keys), threads=1)
    assert str(refused.value).count("mine.toml") == 1 and len(str(refused.value)) < 1500


def test_no_genome_takes_a_value_out_of_its_bounds(tmp_path):
    recipe = load_job(written(tmp_path)).recipe
    genes = Genes(recipe.first_driver(), recipe.genes)
    values = genes.values(np.full((1, genes.size), np.nan))
    assert ((genes.lowest <= values) & (values <= genes.highest)).all()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return lc.train(written(folder), out=folder / "run", threads=1).folder


@pytest.mark.parametrize(
    ("key", "edit"),
    [
        ("optimiser.members", lambda rows: rows * np.nan),
        ("optimiser.members", lambda rows: rows[:1]),
        ("champion", lambda genome: genome + 1e308),
        ("counts", lambda counts: counts + np.inf),
        ("counts", lambda counts: -counts),
        ("due", lambda _: [1, 1]),
        ("position", lambda _: [-1, 0]),
        ("history", lambda rows: rows + np.inf),
    ],
)
def test_an_edited_checkpoint_is_refused(run, tmp_path, key, edit):
    path = shutil.copytree(run, tmp_path / "run") / "checkpoint.npz"
    with np.load(path) as stored:
        arrays = dict(stored)
    np.savez(path, **arrays | {key: edit(arrays[key])})
    with pytest.raises(lc.InputError, match=r"checkpoint\.npz .* cannot resume"):
        lc.train(out=path.parent, resume=True, generations=3, threads=1)


@pytest.mark.parametrize(
    ("far", "words"),
    [
        (samples.GAME | {"obstacles": [{"x": 60_000, "y": 0, "radius": 1}]}, "60000, 0.* is far"),
        (samples.NATIVE | {"frame": {"offset_m": [1e308, 0]}}, "over 1e30"),
    ],
)
def test_a_track_with_a_part_that_is_far_away_is_refused(tmp_path, far, words):
    (tmp_path / "far.json").write_bytes(as_json(far))
    with pytest.raises(lc.InputError, match=rf"far\.json.*{words}"):
        lc.load_track(tmp_path / "far.json")


def test_controls_that_are_out_of_range_are_refused(tmp_path):
    rows = tutorial_drive(20)
    rows[:, -1] = 1e31
    rows[:, -2] *= 1e31
    for use, names in ((use_log, "time,a,b,c,steering,d"), (use_fitting_log, ",".join(COLUMNS))):
        (tmp_path / "wild.csv").write_bytes(samples.table(names, rows))
        with pytest.raises(lc.InputError, match=r"wild\.csv: .* control"):
            use(tmp_path / "wild.csv")


def test_a_long_list_of_faults_costs_only_one():
    wrong = merged(samples.NATIVE, {"walls": [0] * 999, "route": {"left_m": ["wide"] * 999}})
    with pytest.raises(ValidationError) as refused:
        _Document.model_validate(wrong)
    assert refused.value.error_count() == 2
