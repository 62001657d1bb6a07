"""Summaries and comparisons, against the standard library, SciPy and counting."""

import itertools
import statistics

import numpy as np
import pytest
from scipy import stats

from lapcraft.studies.findings import Claim
from lapcraft.studies.samples import Sample, alike, exceeds
from lapcraft.view.reports.figures import Curve


def p_value(larger, smaller):
    outcome = exceeds(Sample("a", larger), Sample("b", smaller)).outcome
    return float(outcome.split("p = ")[1].rstrip(")"))


def test_a_sample_gives_its_mean_spread_median_and_range():
    values = [12.5, 14.0, 9.75, 20.0]
    assert Sample("lap", values).deviation == pytest.approx(statistics.stdev(values))
    assert str(Sample("lap", values, "s")) == "lap: 14.1 ± 4.3 s (median 13.2; 9.8 to 20.0)"
    assert Sample("lap", values).share_within(10, 14) == 0.5
    assert str(Sample("score", [-7400.0])) == "score: −7,400"
    assert Sample("close", [324.1, 324.5, 324.9]).brief == "324.5 ± 0.4"


def test_never_is_not_left_out_of_the_summary():
    some = Sample("first lap", [2, None, 4, 3, None])
    assert some.centre == 4
    assert str(some) == "first lap: median 4 (2 to never; never in 2 of 5 seeds)"
    assert Sample("first lap", [2, None, None]).centre > 1e9
    assert str(Sample("first lap", [None, None])) == "first lap: never"
    with pytest.raises(ValueError, match="NaN"):
        Sample("lap", [1.0, float("nan")])


@pytest.mark.parametrize("count", [5, 10, 25])
def test_the_comparison_is_wilcoxons(count):
    random = np.random.default_rng(count)
    for shift in (-0.5, 0.0, 0.5, 1.5):
        larger, smaller = random.normal(shift, size=count), random.normal(size=count)
        expected = stats.wilcoxon(larger, smaller, alternative="greater", method="exact").pvalue
        assert p_value(larger, smaller) == pytest.approx(expected, rel=0.05)
        assert exceeds(Sample("a", larger), Sample("b", smaller)).holds == (expected <= 0.05)


def test_ties_and_nevers_agree_with_counting_every_choice_of_signs():
    gaps = np.array([1, 1, -1, 2, 2, 5, -2, 1e9])
    ranks = stats.rankdata(abs(gaps))
    sums = [ranks @ signs for signs in itertools.product((0, 1), repeat=len(gaps))]
    expected = np.mean(sums >= ranks[gaps > 0].sum())
    larger, smaller = [*gaps[:-1], None, None, 3], [0] * 8 + [None, 3]
    assert p_value(larger, smaller) == pytest.approx(expected, rel=0.05)


def test_verdicts_can_fail():
    low, high = Sample("low", [1, 2, 3]), Sample("high", [2, 3, 4])
    assert exceeds(high, low).holds
    assert not exceeds(low, high).holds
    assert not exceeds(low, low).holds
    assert not exceeds(Sample("mostly", [9, 9, 2]), low).holds
    assert alike(low, high, within=0.34).holds
    assert not alike(low, high, within=0.33).holds
    assert not alike(Sample("a", [None]), Sample("b", [None]), within=1).holds


def test_only_samples_of_a_kind_share_an_axis():
    lap, score, other = Sample("lap", [2, 3]), Sample("score", [7e3, 8e3]), Sample("b", [5e3, 6e3])
    slow, quick = Sample("slow", [90, 80], "s"), Sample("quick", [1, 2], "s")

    def axes(*evidence):
        return Claim("", "", evidence, True, test="", reason="").axes

    assert axes(lap, score, slow, other, quick) == [[lap], [score, other], [slow, quick]]
    assert axes(exceeds(score, lap), "words", lap) == [[score, lap]]


def test_a_curve_is_the_median_of_the_runs_that_last():
    curve = Curve.over("score", [[1, 10, None], [2, 20], [6, 90, None, 7]])
    np.testing.assert_array_equal(curve.values, [2, 20, np.nan, 7])
    assert (curve.low[0], curve.high[0]) == (1.5, 4)
