"""Each note is credited with what happens just after it, measured by the laps that are driven."""

from functools import cache

import numpy as np
import pytest

from lapcraft.learn.evolution.schedule import Position
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.model.rules import Ending

STEP_S = 0.02
PLAIN = {
    "randomised": [],
    "driver.margin": 1,
    "trials": {"start": "line", "starts": 2, "probes": {"rounds": []}},
    "genes": [
        {"name": "driver.offsets", "low": -10, "high": 10, "unit": 1},
        {"name": "driver.speeds", "low": -0.9, "high": 1, "unit": 1},
        {"name": "driver.weights", "low": -100, "high": 100, "unit": 1},
    ],
}
"""There is room enough to touch nothing, and a genome is the change to each number."""
NEAR = 45
"""No note's stretch is as long as this many notes."""


@cache
def trials_on(*tracks, wall_cost=20):
    job = load_job("ace", tracks, "gt", PLAIN | {"trials.wall_cost": wall_cost})
    return RecipePlan(job, 1).trials(Position(0, tuple(range(len(tracks)))))


def changed(trials, key, notes, by):
    """The scores of a plain genome and of one with some notes changed, and each note's loss."""
    genomes, places = np.zeros((2, trials.genes.size)), trials.genes.places_of(key)
    genomes[1, places][notes] = by
    scored = trials.score(genomes, 1)
    if scored.credits is None:
        return scored, None
    return scored, (scored.credits[0] - scored.credits[1])[places] / trials.settings.starts


def lost_s(outcome):
    return (outcome.steps[-1] - outcome.steps[0]) * STEP_S


@pytest.mark.parametrize("tracks", [("parkland",), ("oval", "hillclimb")], ids=str)
def test_a_slow_stretch_is_charged_to_the_notes_there_and_to_no_others(tracks):
    trials = trials_on(*tracks, wall_cost=1e-6)
    first = trials.genes.parameters.driver.driver.first_note(len(tracks) - 1) + 70
    scored, losses_s = changed(trials, "driver.speeds", slice(first, first + 3), -0.6)
    lap_loss_s = lost_s(scored.outcomes[-1])
    assert lap_loss_s > 0.5
    assert losses_s[first] > 0.5 * lap_loss_s
    assert losses_s.max() < 1.1 * lap_loss_s
    assert not losses_s[1 : first - NEAR].any()
    assert abs(losses_s[0]) < STEP_S  # On a circuit, its stretch begins with the end of the lap.
    assert np.abs(losses_s[first + NEAR :]).max() < 0.1 * lap_loss_s


def test_a_gene_that_is_no_note_has_the_whole_score():
    trials = trials_on("parkland")
    scored, _ = changed(trials, "driver.speeds", slice(70, 73), -0.6)
    assert scored.scores[1] < scored.scores[0]
    assert (scored.scores == scored.credits[:, trials.genes.places_of("driver.weights")].T).all()


def test_a_car_goes_on_through_a_wall_and_pays_for_it_there():
    swerve = "driver.offsets", slice(70, 85), 10
    walled, _ = changed(trials_on("parkland", wall_cost=0), *swerve)
    assert walled.outcomes[0].ended.tolist() == [Ending.FINISHED] * 2 + [Ending.CRASHED] * 2
    (cheap, cheap_s), (dear, dear_s) = (
        changed(trials_on("parkland", wall_cost=cost), *swerve) for cost in (20, 120)
    )
    assert (dear.outcomes[0].ended == Ending.FINISHED).all()
    assert dear.scores[1] < cheap.scores[1] < cheap.scores[0]
    beyond_s = (dear_s - cheap_s) / 100
    assert 0.2 < beyond_s[70:85].max() < 20
    assert not beyond_s[: 70 - NEAR].any() and np.abs(beyond_s[85 + NEAR :]).max() < 0.01
