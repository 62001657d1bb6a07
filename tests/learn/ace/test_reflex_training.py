"""Remaking the built-in reflexes, on a very small scale."""

import json
import shutil

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.ace import reflex_training
from lapcraft.model.drivers import reflexes


@pytest.mark.parametrize(("model", "car"), [("bicycle", "gt"), ("arcade", "arcade")])
def test_a_short_run_makes_reflexes_that_can_lap(monkeypatch, tmp_path, model, car):
    for name, count in {"_EXERCISES": 2, "_EXERCISES_AT_ONCE": 2, "_HELD_OUT_EXERCISES": 1}.items():
        monkeypatch.setattr(reflex_training, name, count)
    train, before = reflex_training.train_reflexes, json.loads(reflexes.TRAINED_FILE.read_bytes())
    monkeypatch.setattr(reflex_training, "train_reflexes", lambda model: train(model, 4))
    copy = shutil.copy(reflexes.TRAINED_FILE, tmp_path / "reflexes.json")
    with monkeypatch.context() as patch:
        patch.setattr(reflexes, "TRAINED_FILE", copy)
        patch.setattr("logging.basicConfig", lambda **_: None)
        reflex_training.main([model])

    after = json.loads(copy.read_bytes())
    assert after | {model: before[model]} == before != after
    assert np.abs(after[model] - reflex_training.first_weights()).max() > 0.001
    keys = {"driver.weights": after[model], "pace": 0.6, "generations": 1}
    run = lc.train("ace", track="oval", car=car, settings=keys, threads=1)
    assert run.results[0].ended == "finished"
