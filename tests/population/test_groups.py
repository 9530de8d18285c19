"""The statistics of groups against SciPy, hand calculation and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ioihsmm.analysis.groups import group_effects, group_tests, time_to_stage
from ioihsmm.analysis.inference import score_statistic
from ioihsmm.analysis.survival import log_rank

TIME = "sessions_to_stage_3"


def values_of(value, group, censored=False, stratum="all", measure="states", grouping="genotype"):
    columns = {"value": value, "group": list(group), "censored": censored, "stratum": stratum}
    frame = pd.DataFrame(columns | {"measure": measure, "grouping": grouping})
    return frame.assign(subject=frame.index.map("m{:03}".format))


def learning_times(rng, means, last_session, group, **more):
    time = np.ceil(rng.gamma(4, np.asarray(means) / 4))
    return values_of(
        np.minimum(time, last_session), group, time > last_session, measure=TIME, **more
    )


def test_kaplan_meier_by_hand():
    values = values_of([1, 2, 2, 3, 4], "aaaaa", [False, False, True, False, True], measure=TIME)
    curve = time_to_stage(values)
    assert curve["reached"].tolist() == pytest.approx([0, 0.2, 0.4, 0.7, 0.7])
    assert curve["at_risk"].tolist() == [5, 5, 4, 2, 1]
    assert curve["censored"].tolist() == [0, 0, 1, 0, 1]
    assert (curve["ci_low"] < curve["reached"])[1:].all()
    assert (curve["ci_high"] > curve["reached"])[1:].all()


def test_log_rank_is_that_of_scipy():
    values = learning_times(np.random.default_rng(0), [8] * 9 + [14] * 12, 13, "a" * 9 + "b" * 12)
    samples = [
        stats.CensoredData.right_censored(rows["value"], rows["censored"])
        for _, rows in values.groupby("group")
    ]
    (row,) = group_tests(values, 9999, 0).itertuples()
    expected = stats.logrank(*samples)
    assert row.statistic == pytest.approx(expected.statistic**2)
    assert row.p == pytest.approx(expected.pvalue, abs=0.03)
    assert row.censored == values["censored"].sum() > 0


def chi_squared(time, strata):
    scores, covariance = log_rank(
        np.array([time]), np.zeros((1, len(time)), bool), np.array(strata)
    )
    return score_statistic(scores[0], covariance)


def test_log_rank_sums_over_strata_and_takes_three_groups():
    # Each stratum: the first group arrives first, 1/2 above expectation with variance 1/4.
    test = chi_squared([1, 2, 7, 9], [0, 0, 1, 1])
    assert test(np.array([[[1.0, 0, 1, 0], [0, 1, 0, 1]]])) == pytest.approx([2])
    # Excess (2/3, 1/6), covariance ((2/9, −1/9), (−1/9, 17/36)).
    test = chi_squared([1, 2, 3], [0, 0, 0])
    assert test(np.eye(3)[None]) == pytest.approx([2.6])


def test_the_p_value_approaches_that_of_all_permutations():
    a, b = [1.0, 4, 2, 6], [5.0, 9, 7, 8]
    exact = stats.permutation_test((a, b), lambda x, y: np.mean(x) - np.mean(y)).pvalue
    assert group_tests(values_of(a + b, "aaaabbbb"), 19_999, 0)["p"].item() == pytest.approx(
        exact, abs=0.006
    )


def test_effects_are_welch_and_hedges():
    a, b = np.array([1.0, 4, 2, 6]), np.array([5.0, 19, 7, 8, 12, 3])
    (row,) = group_effects(values_of([*b, *a], "b" * 6 + "a" * 4)).itertuples()
    assert (row.group, row.reference, row.animals, row.difference) == (
        "b",
        "a",
        6,
        pytest.approx(5.75),
    )
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert (row.ci_low, row.ci_high) == pytest.approx(welch)
    pooled = np.sqrt((3 * a.var(ddof=1) + 5 * b.var(ddof=1)) / 8)
    assert row.hedges_g == pytest.approx(5.75 / pooled * (1 - 3 / 31))


def test_times_are_compared_as_restricted_means():
    censored = [False] * 4 + [True, False, True]
    (row,) = group_effects(
        values_of([1, 2, 9, 2, 3, 4, 6], "aaabbbb", censored, measure=TIME)
    ).itertuples()
    # Up to session 6, the areas under the curves are (1 + 2 + 6) / 3 and 2 + 2 (3/4) + 2 (3/8).
    assert (row.horizon, row.difference) == pytest.approx((6, 4.25 - 3))


def test_holm_corrects_within_each_grouping():
    noise, group = np.tile(np.linspace(-1.5, 1.5, 8), 2), "a" * 8 + "b" * 8
    parts = [
        values_of(noise + np.repeat([0, shift], 8), group, measure=f"m{shift}", grouping=by)
        for by, shift in [("sex", 3), ("sex", 1), ("sex", 0), ("lab", 1)]
    ]
    untestable = values_of(np.ones(16), group, measure="constant", grouping="sex")
    tests = group_tests(pd.concat([*parts, untestable]), 999, 0)
    p = tests["p"].to_numpy()
    assert p[0] < p[1] < p[2] / 2
    assert tests["p_holm"].tolist() == pytest.approx(p * [3, 2, 1, 1, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    "values",
    [
        values_of([3, 5, 8, 9], "aabb", True, measure=TIME),
        values_of([1, 3, 2, 9], "abab", [True, True, True, False], [*"xxyz"], measure=TIME),
        values_of([1, 2, np.nan, np.nan], "aabb"),
        values_of([np.nan] * 4, "aabb"),
        values_of([0.1] * 6, "aaabbb"),
        values_of([1, 2], "ab"),
        values_of([1, 2, 3, 4], "aabb", stratum=[*"xxyy"]),
    ],
    ids=[
        "no learner",
        "no comparable event",
        "one group",
        "no value",
        "alike",
        "two",
        "confounded",
    ],
)
def test_what_cannot_be_tested_keeps_its_row_and_has_no_p(values):
    assert np.isnan(group_tests(values, 99, 0)["p"].item())
    assert group_effects(values)["ci_low"].isna().all()


def test_the_order_of_the_animals_does_not_matter():
    values = values_of(np.random.default_rng(2).normal(size=12), "ab" * 6)
    pd.testing.assert_frame_equal(group_tests(values, 99, 0), group_tests(values[::-1], 99, 0))


GROUP, LAB = "a" * 12 + "b" * 12, np.array([*"x" * 9, *"y" * 3, *"x" * 3, *"y" * 9])
STUDIES = {
    "skewed": lambda rng, shift: values_of(
        rng.gamma(2, size=24) + np.repeat([0, 2 * shift], 12), GROUP
    ),
    "censored": lambda rng, shift: learning_times(
        rng, np.repeat([9, 9 + 11 * shift], 12), 14, GROUP
    ),
    "one group trained for longer": lambda rng, shift: learning_times(
        rng, np.repeat([9, 9 + 11 * shift], 12), np.repeat([10, 30], 12), GROUP
    ),
    "laboratories differ": lambda rng, shift: values_of(
        rng.normal(3 * (LAB == "y") + np.repeat([0, 1.6 * shift], 12)), GROUP, stratum=LAB
    ),
}


def repeated(study, shift, times):
    rng = np.random.default_rng(0)
    return pd.concat(STUDIES[study](rng, shift).assign(grouping=str(i)) for i in range(times))


@pytest.mark.parametrize("study", STUDIES)
def test_about_five_percent_of_tests_reject_without_a_difference(study):
    rejected = group_tests(repeated(study, 0, 300), 99, 0)["p"] <= 0.05
    assert 0.02 <= rejected.mean() <= 0.085


@pytest.mark.parametrize("study", STUDIES)
def test_a_planted_difference_is_found(study):
    values = repeated(study, 1, 20)
    assert (group_tests(values, 99, 0)["p"] <= 0.05).mean() >= 0.7
    assert (group_effects(values)["difference"] > 0).all()


def test_without_strata_laboratories_pass_for_genotypes():
    values = repeated("laboratories differ", 0, 30).assign(stratum="all")
    assert (group_tests(values, 99, 0)["p"] <= 0.05).mean() > 0.3
