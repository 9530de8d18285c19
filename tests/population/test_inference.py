"""Means, correlations and times, against SciPy and against known truths."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ioihsmm.analysis.inference import (
    Contrast,
    Shuffles,
    correlation,
    holm,
    mean_over_animals,
    paired_test,
)
from ioihsmm.analysis.survival import kaplan_meier, restricted_times

SHUFFLES = Shuffles(199, 0, ("test",))


@pytest.mark.parametrize(
    ("animals", "draw", "truth"), [(6, "exponential", 1), (24, "lognormal", 1.649)]
)
def test_the_interval_of_a_mean_covers_skewed_values(animals, draw, truth):
    found = mean_over_animals(getattr(np.random.default_rng(0), draw)(size=(animals, 4000)))
    assert 0.9 <= ((found["ci_low"] <= truth) & (truth <= found["ci_high"])).mean() < 0.99


def test_a_paired_test_is_students():
    differences = np.random.default_rng(0).normal(0.5, 1, 8)
    found, student = paired_test([*differences, np.nan]), stats.ttest_1samp(differences, 0)
    assert [found[key] for key in ("animals", "ci_low", "ci_high", "p")] == pytest.approx(
        [8, *student.confidence_interval(), student.pvalue]
    )


def test_animals_that_are_all_alike_leave_room_for_one_that_is_not():
    assert mean_over_animals(np.ones(24), step=1)["ci_high"].item() > 1.08


def test_a_contrast_of_two_groups_is_welchs():
    rng, groups = np.random.default_rng(0), np.repeat(np.eye(2), [6, 18], axis=0)
    values = rng.normal(0, groups @ [3, 1])
    welch = stats.ttest_ind(values[6:], values[:6], equal_var=False)
    found = Contrast(groups, [-1, 1]).effect(values, groups)
    assert found[1:] == pytest.approx((*welch.confidence_interval(), welch.pvalue))


def test_holm_by_hand():
    assert holm(pd.Series([0.04, np.nan, 0.01, 0.03])).tolist() == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )


def test_without_doubt_a_correlation_is_pearsons():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    pearson, found = stats.pearsonr(x, x + y), correlation(x, x + y, (0, 0), SHUFFLES)
    assert found.value == pytest.approx(pearson.statistic)
    assert found[1:3] == pytest.approx(pearson.confidence_interval(), abs=0.05)


@pytest.mark.parametrize("doubt", [0.125, 0.4])
def test_doubt_about_the_animals_does_not_weaken_a_correlation(doubt):
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        x, y = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 24).T + rng.normal(
            0, doubt**0.5, (2, 24)
        )
        found.append(correlation(x, y, (doubt, doubt), SHUFFLES))
    found = pd.DataFrame(found)
    assert found["value"].median() == pytest.approx(0.7, abs=0.07)  # uncorrected, 0.62 and 0.5
    assert ((found["low"] <= 0.7) & (found["high"] >= 0.7)).mean() >= 0.92


def test_a_spread_that_grows_with_the_trait_is_no_correlation():
    rng = np.random.default_rng(0)
    traits = rng.exponential(size=(400, 24))
    p = [correlation(x, rng.normal(0, 0.3 + x), (0, 0), SHUFFLES).p for x in traits]
    assert np.mean(np.array(p) <= 0.05) <= 0.085


def test_survival_curves_and_restricted_means_are_scipys():
    time, censored = np.array([[2, 3, 3, 5, 6, 8, 9.0]]), np.array([[0, 0, 1, 0, 1, 0, 1]], bool)
    survival = stats.ecdf(stats.CensoredData.right_censored(time[0], censored[0])).sf
    curve = kaplan_meier(time, censored)
    np.testing.assert_allclose(curve["reached"], 1 - survival.evaluate(range(10)))
    assert (curve["ci_low"] <= curve["reached"]).all() and (
        curve["reached"] < curve["ci_high"]
    ).all()
    values, horizon = restricted_times(time, censored, np.ones((7, 1)))
    assert (horizon, values.mean()) == pytest.approx((9, survival.evaluate(range(9)).sum()))


def test_an_arrival_in_one_draw_hardly_widens_the_band():
    time, censored = np.full((100, 6), 5.0), np.zeros((100, 6), bool)
    certain = kaplan_meier(time, censored)["ci_high"][2]
    time[0, 0] = 1
    assert kaplan_meier(time, censored)["ci_high"][2] == pytest.approx(certain, abs=0.01)
