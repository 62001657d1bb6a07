"""The races that tactics are tuned by."""

from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.racecraft import practice_races, tactic_training
from lapcraft.model.drivers.racecraft.tactic_values import TUNED_KEYS, TacticValues

practice_track = cache(practice_races.PracticeTrack)


def values(**changes):
    return [changes.get(key, getattr(TacticValues(), key)) for key in TUNED_KEYS]


@pytest.mark.parametrize(
    ("name", "draws", "lead"), [("LADDER", 1, 0.2), ("HAZARDS", 1, 0.2), ("WAYPOINTS", 24, 0.1)]
)
def test_candidates_meet_the_same_races_and_one_that_will_not_pull_out_gains_less(
    name, draws, lead
):
    """A draw of `WAYPOINTS` is one short race, which either candidate may win."""
    candidates = np.array([values(), values(across_widths=1e-3), values()])
    races = getattr(practice_races, name), candidates, candidates[:1]
    drawn = [practice_track(0).race(*races, [1 + key]) for key in range(draws)]
    results = practice_races.PracticeResults(*np.mean(drawn, axis=0))
    assert np.array_equal(np.array(results)[:, 0], np.array(results)[:, 2])
    assert results.gains[0] > results.gains[1] + lead
    assert 0.6 < results.pace[0] < 1


def test_tuning_gives_values_that_a_driver_accepts(monkeypatch):
    monkeypatch.setattr(tactic_training, "PracticeTrack", lambda _: practice_track(0))
    monkeypatch.setattr(tactic_training, "_GENERATION", (practice_races.CHAMPIONS,))
    monkeypatch.setattr(tactic_training, "_CHAMPION_EVERY", 1)
    monkeypatch.setattr(tactic_training, "_FINAL_ROUNDS", 1)
    tuned = dict(zip(TUNED_KEYS, tactic_training.tune_tactics(2, 1, 1).tolist(), strict=True))
    settings = {f"driver.{key}": value for key, value in tuned.items()}
    results = lc.race(["ace", "ace"], laps=1, settings=settings | {"1.pace": 0.7})
    assert [each.place for each in results] == [2, 1]
