"""Groups and traits, on made-up measures whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ioihsmm.analysis.fitted_animal import measure
from ioihsmm.analysis.questions import groups, traits
from ioihsmm.analysis.record import Cohort
from ioihsmm.settings import Settings

HALVES = np.repeat([0, 1], 12)


def cohort(values, labels, *, trials=400, strata=0, last=None, measures=1, shuffles=199):
    """Animals with a measure each, or a time that is censored after their `last` session."""
    subjects = pd.DataFrame({"subject": range(len(values)), "sessions": 10, "trials": 10 * trials})
    rows = [measure("x", 0, None, censored=None if last is None else False)] * len(values)
    rows = pd.DataFrame(rows).assign(subject=subjects["subject"], value=values)
    if last is not None:
        time, censored = np.minimum(values, last)[:, None], (values > last)[:, None]
        rows = rows.assign(_draws=list(time), _censored=list(censored), censored=censored)
    names = [f"x{i}" for i in range(measures)]
    tables = {"subjects": subjects, "measures": pd.concat(rows.assign(measure=n) for n in names)}
    members = subjects[["subject"]].assign(stratum=strata)
    return Cohort(
        tables,
        Settings(analysis={"groups": {"measures": names, "permutations": shuffles}}),
        members.assign(grouping="genotype", group=[f"g{label}" for label in labels]),
        members.assign(trait="age", measure=None, level=labels),
    )


def compared(*arguments, **options):
    tables = groups.of_cohort(cohort(*arguments, **options))
    return tables["group_tests"].iloc[0].to_dict() | tables["group_effects"].iloc[0].to_dict()


def unequal_variances(rng, effect):
    labels = np.repeat([1, 0], [6, 18])
    return compared(rng.normal(4 * effect * labels, 1 + 2 * labels), labels)


def skewed(rng, effect):
    labels = np.repeat([1, 0], [6, 18])
    return compared(rng.exponential(size=24) + 2 * effect * labels, labels)


def unlike_laboratories(rng, effect):
    lab = np.repeat([0, 1, 0, 1], [9, 3, 3, 9])
    return compared(rng.normal(3 * lab + 2 * effect * HALVES), HALVES, strata=lab)


def one_group_followed_longer(rng, effect):
    time = np.ceil(rng.gamma(4, 2 * (1 + 1.5 * effect * HALVES)))
    return compared(time, HALVES, last=np.where(HALVES, 30, 12))


def one_group_with_more_trials(rng, effect):
    trials = np.exp(rng.normal(6 + 0.4 * HALVES, 0.3))
    return compared(rng.normal(3 * np.log(trials) + 2.5 * effect * HALVES), HALVES, trials=trials)


@pytest.mark.parametrize(
    "study",
    [
        unequal_variances,
        skewed,
        unlike_laboratories,
        one_group_followed_longer,
        one_group_with_more_trials,
    ],
)
def test_a_difference_is_found_only_where_it_is(study):
    rng = np.random.default_rng(0)
    null, planted = (
        pd.DataFrame([study(rng, e) for _ in range(n)]) for e, n in ((0, 120), (1, 20))
    )
    assert (null["p"] <= 0.05).mean() <= 0.085
    assert (null["ci_low"] * null["ci_high"] > 0).mean() <= 0.1
    assert (planted["p"] <= 0.05).mean() >= 0.6


def test_the_difference_is_that_of_the_means_and_its_p_no_less_than_welchs():
    values = np.random.default_rng(1).normal(HALVES)
    tables = groups.of_cohort(cohort(values, HALVES, shuffles=9999))
    assert tables["group_means"]["mean"].tolist() == pytest.approx(
        [values[:12].mean(), values[12:].mean()]
    )
    assert tables["group_effects"]["difference"].item() == pytest.approx(
        np.ptp(tables["group_means"]["mean"])
    )
    welch = stats.ttest_ind(values[:12], values[12:], equal_var=False).pvalue
    assert 0.999 * welch < tables["group_tests"]["p"].item() < 2 * welch


def test_groups_that_differ_in_their_amounts_of_data_get_no_p():
    rng = np.random.default_rng(0)
    trials = rng.normal(np.where(HALVES, 600, 150), 15)
    found = compared(rng.normal(3 * HALVES), HALVES, trials=trials)
    assert np.isnan([found["p"], found["ci_low"]]).all()
    assert "cannot be told from the number of trials a session" in found["reason"]
    trait = traits.of_cohort(cohort(rng.normal(3 * HALVES), np.log(trials), trials=trials))
    assert "cannot be told from" in trait["trait_tests"]["reason"].item()
    assert compared(rng.normal(3 * HALVES), HALVES, trials=600 - 10 * HALVES)["p"] < 0.05


def test_a_study_in_which_nothing_could_be_found_says_so():
    labels = np.repeat([0, 1], 5)
    apart = np.arange(10) + 100.0 * labels
    assert compared(apart, labels, measures=4, shuffles=9999)["p_holm"] == pytest.approx(
        4 * 2 / 252, rel=0.3
    )
    study = cohort(apart, labels, measures=13, shuffles=9999)
    study.tables.update(groups.of_cohort(study))
    assert study["group_tests"]["p"].isna().all()
    ((text, *_),) = groups.sentences(study)
    assert "cannot be tested" in text and "cannot fall below 0.1. That needs more animals" in text


@pytest.mark.parametrize(("values", "labels"), [([1, 2, 3, 9], [0, 0, 0, 1]), ([1] * 24, HALVES)])
def test_what_cannot_be_tested_keeps_its_row_and_has_no_p(values, labels):
    found = compared(np.array(values, float), labels)
    assert np.isnan(found["p"]) and "too few animals, or they are too alike" in found["reason"]


def test_one_of_three_groups_that_differs_is_found():
    labels = np.repeat([0, 1, 2], 8)
    tables = groups.of_cohort(cohort(np.random.default_rng(0).normal(3 * (labels == 2)), labels))
    assert tables["group_tests"]["p"].item() < 0.02
    assert (tables["group_effects"]["ci_low"] > 0).tolist() == [False, True, True]


def test_without_strata_laboratories_pass_for_genotypes_and_traits():
    lab = np.repeat([0, 1, 0, 1], [11, 1, 1, 11])
    values = np.random.default_rng(0).normal(5 * lab)
    age = np.random.default_rng(1).normal(3 * lab)
    for strata, found in ((0, True), (lab, False)):
        assert (compared(values, HALVES, strata=strata)["p"] <= 0.05) == found
        tests = traits.of_cohort(cohort(values, age, strata=strata))["trait_tests"]
        assert (tests["p"].item() <= 0.05) == found


def test_a_trait_is_tested_against_censored_times():
    rng = np.random.default_rng(0)
    age = rng.normal(size=30)
    time = np.ceil(rng.gamma(8, np.exp(0.5 * age)))
    (test,) = traits.of_cohort(cohort(time, age, last=12))["trait_tests"].itertuples()
    assert test.censored == (time > 12).sum() > 0 and test.ci_low > 0.3 and test.p < 0.01
