"""The tests across animals against SciPy, and against draws whose doubt is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ioihsmm.analysis.bias import _fisher
from ioihsmm.analysis.estimates import Estimates
from ioihsmm.analysis.groups import group_effects, group_tests, trait_tests
from ioihsmm.analysis.inference import Shuffles, correlation, paired_test, pooled_correlation
from ioihsmm.analysis.stages import stage_correlations
from ioihsmm.analysis.survival import kaplan_meier, pseudo_times

FEW, MANY = Shuffles(99, 0), Shuffles(9999, 0)


def test_without_doubt_a_correlation_is_pearsons():
    x, y = np.random.default_rng(3).normal(size=(2, 15))
    row = correlation(np.tile(x, (3, 1)), np.tile(y + x / 2, (3, 1)), MANY).table().iloc[0]
    expected = stats.pearsonr(x, y + x / 2)
    for suffix in ("", "_pooled"):
        found = row[[name + suffix for name in ("r", "ci_low", "ci_high")]].tolist()
        assert found == pytest.approx([expected.statistic, *expected.confidence_interval()])
    assert row["p"] == pytest.approx(expected.pvalue)
    assert row["p_pooled"] == pytest.approx(expected.pvalue, abs=0.015)


def test_a_correlation_that_only_the_point_estimates_have_is_not_found():
    x, y = np.random.default_rng(0).normal(size=(2, 201, 20))
    y[0] = x[0]
    row = correlation(x, y, FEW).table().iloc[0]
    assert row["p"] < 1e-6
    assert row["p_pooled"] > 0.05
    assert row["ci_low_pooled"] < -0.5 and row["ci_high_pooled"] > 0.5  # without doubt, ±0.44


def test_a_pooled_correlation_rejects_one_time_in_twenty_however_wide_the_draws():
    rng = np.random.default_rng(0)
    cohorts = rng.normal(size=(400, 2, 1, 16)) + 2 * rng.normal(size=(400, 2, 20, 16))
    p = [pooled_correlation(x, y, Shuffles(99, i))["p"] for i, (x, y) in enumerate(cohorts)]
    assert 0.025 <= np.mean(np.array(p) <= 0.05) <= 0.08


def test_doubt_that_ties_two_measures_of_an_animal_is_no_correlation_across_animals():
    rng = np.random.default_rng(0)
    cohorts = rng.normal(size=(400, 2, 1, 16)) + rng.normal(size=(400, 1, 100, 16))
    p = [pooled_correlation(x, -y, Shuffles(99, i))["p"] for i, (x, y) in enumerate(cohorts)]
    assert 0.025 <= np.mean(np.array(p) <= 0.05) <= 0.08


def test_a_paired_test_has_students_interval_and_the_p_of_all_signs():
    differences = np.array([0.3, 1.2, -0.4, 0.9, 2.0, 0.1, 0.7])
    found = paired_test(np.append(differences, np.nan)[None], MANY)
    exact = stats.permutation_test((differences,), np.mean, permutation_type="samples")
    assert (found["animals"], found["p"]) == pytest.approx((7, exact.pvalue), abs=0.01)
    interval = stats.ttest_1samp(differences, 0).confidence_interval()
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(interval)


def test_an_arrival_in_one_draw_leaves_a_narrow_band():
    time = np.tile(np.arange(11, 31), (100, 1))
    certain = kaplan_meier(time, time < 0, 30).loc[15, ["ci_low", "ci_high"]]
    assert tuple(certain) == pytest.approx(stats.binomtest(5, 20).proportion_ci(method="wilson"))
    time[0, 0] = 1
    assert kaplan_meier(time, time < 0, 30).loc[1, "ci_high"] < 0.3


@pytest.mark.parametrize("counts", [[[7, 2], [1, 5]], [[3, 3], [3, 3]], [[0, 4], [0, 1]]])
def test_fishers_test_is_scipys(counts):
    assert _fisher(np.array(counts)) == pytest.approx(stats.fisher_exact(counts).pvalue)


def test_survival_curves_and_restricted_means_are_scipys():
    time, censored = np.array([5.0, 2, 2, 7, 3, 5, 9, 2]), np.array([0, 1, 0, 0, 0, 1, 1, 0], bool)

    def survival(keep):
        return stats.ecdf(stats.CensoredData.right_censored(time[keep], censored[keep])).sf

    everyone = np.ones(8, bool)
    band = survival(everyone).confidence_interval(method="log-log")
    curve = kaplan_meier(time[None], censored[None], 9)[2:]
    assert curve["ci_low"].tolist() == pytest.approx(1 - band.high.evaluate(np.arange(2, 10)))
    assert curve["ci_high"].tolist() == pytest.approx(1 - band.low.evaluate(np.arange(2, 10)))
    totals = [
        k.sum() * survival(k).evaluate(np.arange(8)).sum()
        for k in (everyone, *~np.eye(8, dtype=bool))
    ]
    assert pseudo_times(time[None], censored[None], 8)[0] == pytest.approx(
        totals[0] - np.array(totals[1:])
    )


def values_of(value, measure="states", **columns):
    frame = pd.DataFrame(
        {"value": value, "measure": measure, "censored": False, "stratum": 0} | columns
    )
    return frame.assign(subject=range(len(frame)), grouping="genotype", trait="age")


def test_groups_are_compared_on_the_draws():
    group = np.repeat([0, 1], 8)
    draws = list(np.random.default_rng(1).normal(size=(16, 400)))
    values = values_of(group + np.linspace(0, 0.1, 16), group=group, value_draws=draws)
    test, effect = group_tests(values, 999, 0).iloc[0], group_effects(values).iloc[0]
    assert test["p"] < 0.01 and test["p_pooled"] > 0.05
    assert effect["ci_low"] > 0.9
    # Samples of animals and draws each add a variance of 1/4 to the difference.
    half = (effect["ci_high_pooled"] - effect["ci_low_pooled"]) / 2
    assert half == pytest.approx(stats.t.ppf(0.975, 14) * np.sqrt(0.5), rel=0.1)


@pytest.mark.parametrize(("effect", "cohorts", "rate"), [(0, 100, (0, 0.1)), (1, 10, (0.9, 1))])
def test_what_only_longer_training_explains_is_no_effect_at_equal_training(effect, cohorts, rate):
    rng, group, parts = np.random.default_rng(0), np.repeat([0, 1], 15), []
    for i in range(cohorts):
        sessions = 10 + 6 * group + rng.integers(10, size=30)
        value = rng.normal(sessions / 3 + effect * group, 0.3)
        parts.append(values_of(value, group=group, sessions=sessions).assign(grouping=i))
    rejects = (
        group_tests(pd.concat(parts), 99, 0)[["p_pooled", "p_equal_training"]] <= 0.05
    ).mean()
    assert rejects["p_pooled"] > 0.9
    assert rate[0] <= rejects["p_equal_training"] <= rate[1]


def test_a_trait_is_correlated_within_strata():
    lab = np.repeat([0, 1], 12)
    age, value = np.random.default_rng(0).normal(4 * lab, size=(2, 24))
    mixed = trait_tests(values_of(value, level=age), 999, 0).iloc[0]
    assert mixed["r"] == pytest.approx(stats.pearsonr(age, value).statistic)
    assert mixed["p"] < 0.01
    assert trait_tests(values_of(value, level=age, stratum=lab), 999, 0)["p"].item() > 0.05


def test_a_trait_is_tested_against_censored_times():
    time = np.arange(1.0, 15)
    columns = {"measure": "trials_to_criterion", "censored": time > 8, "level": time}
    test = trait_tests(values_of(time.clip(max=8), **columns), 999, 0).iloc[0]
    assert (test["test"], test["censored"]) == ("log_rank", 6)
    assert test["r"] > 0.8 and test["p"] < 0.01


def lengths_of(first, second, training):
    ends = np.column_stack([first, first + second, np.full(len(first), training)])
    reached = np.pad(ends[:, :2] < training, ((0, 0), (1, 0)), constant_values=True)
    values = {
        "sessions": np.diff(ends.clip(max=training), prepend=0),
        "reached": reached,
        "censored": ~np.pad(reached[:, 1:], ((0, 0), (0, 1))),
    }
    rows = pd.DataFrame({"stage": np.tile([1, 2, 3], len(first))})
    return Estimates(rows, {name: np.tile(v.ravel(), (2, 1)) for name, v in values.items()})


def test_a_fixed_length_of_training_makes_no_stages_correlate():
    first, second = np.random.default_rng(0).integers(1, 10, (2, 200))
    table = stage_correlations(lengths_of(first, second, 11), False, FEW)
    assert (table["r"] < -0.3).all() and (table["p"] < 0.01).all()
    assert table["p_pooled"][0] > 0.05
    assert table["p_pooled"][1:].isna().all() and table["reason"][1:].notna().all()
    related = stage_correlations(lengths_of(first, (first + second) // 2, 11), True, FEW)
    assert (related["p_pooled"] <= 0.05).all()
