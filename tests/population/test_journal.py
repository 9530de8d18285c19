"""The journal version's analyses: by hand, and on fitted animals with and without the effect."""

import numpy as np
import pandas as pd
import pytest
from oracle.cohorts import learner
from oracle.learners import jumping_learner, smooth_learner
from population.handmade import (
    FLAT,
    GOOD,
    WITH_TWINS,
    accuracy,
    fit,
    measures_of,
    said,
    staged,
    table_of,
    tables_of,
)

import ioihsmm
from ioihsmm.analysis.population import analyse_animal
from ioihsmm.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
SIDES = np.array([-1, 1])


def analysed(table, *twins, **analysis):
    found = ioihsmm.fit(table, chains=2, sweeps=200, cores=1, progress=False)
    without = {*WITH_TWINS} - {*twins}
    return analyse_animal(found.posterior, Settings(analysis=analysis), without).tables


def test_a_twin_lacks_the_animals_switches():
    (animal,) = analysed(jumping_learner("recurring", 3, sessions=8, trials=400), "changes")[
        "subjects"
    ].itertuples()
    assert animal.switch_share > 0.7 and animal.twin_switch_share < 0.4


def test_a_twins_states_do_not_come_with_a_session_as_the_animals_do():
    animals = [
        analysed(jumping_learner("overnight", 3, n, 8, 400), "introductions")["subjects"]
        for n in range(3)
    ]
    shares = pd.concat(animals)[["start_share", "twin_start_share"]].mean()
    assert shares["start_share"] > 0.7 and shares["twin_start_share"] < 0.4


def test_an_expert_whose_bias_sways_has_no_worse_state_and_no_setback():
    tables = analysed(smooth_learner("sway", sessions=10))
    assert tables["_worse"]["p_worse"].item() < 0.5 and not tables["sessions"]["regression"].any()


def test_a_planted_worse_state_is_found_and_is_slow():
    table = learner(3, steps="overnight", planted=True)
    truth = table.groupby("session")["truth"]
    # Not every learner has both: one may still be fair when it falls back, and barely good after.
    assert truth.mean().iloc[-5] - truth.mean().iloc[-4] > 0.1 and truth.median()[-3:].min() > 0.82
    tables = analysed(table, observe="reaction_time")
    assert tables["_worse"]["worse"].item()
    assert tables["_worse"]["worse_share"].item() == pytest.approx(0.3, abs=0.1)
    assert tables["_signs"].set_index("column").loc["reaction_time", "excess"] > 0.1
    assert tables["sessions"]["regression"].iloc[-4]


def sessions_at(*performance):
    return [[("a", 100, accuracy(p, p))] for p in performance]


def with_accuracy(*correct):
    hits = np.concatenate([np.where(np.arange(100) < n, 1, -1) for n in correct])
    return hits * np.resize(SIDES, len(hits))


def test_a_setback_is_behind_one_session_in_nearly_all_draws_and_in_the_choices():
    def setbacks(draws, correct):
        posterior = fit(*(sessions_at(*draw) for draw in draws), choice=with_accuracy(*correct))
        return table_of("sessions", posterior)["shortfall"].round(3).fillna(0).tolist()

    assert setbacks([(0.9, 0.7, 0.89)], (90, 70, 80)) == [0, 0.2, 0]
    assert setbacks([(0.9, 0.7, 0.89)], (70, 70, 80)) == [0, 0, 0]
    assert setbacks([(0.9, 0.7, 0.8), (0.7, 0.9, 0.8)], (90, 90, 80)) == [0, 0, 0]


def tiring(i, slower):
    """A worse state late in its last session, where responses are slow in any state."""
    rng, start = np.random.default_rng(i), 150 + 10 * i
    last = [("a", start, GOOD), ("b", 60, FLAT), ("a", 240 - start, GOOD)]
    place = np.resize(np.arange(300), 600)
    worse = (np.arange(600) >= 300 + start) & (np.arange(600) < 360 + start)
    time = np.exp(rng.normal(place / 150 + slower * worse, 0.5))
    return fit([[("a", 300, GOOD)], last], subject=f"m{i}", reaction_time=time)


@pytest.mark.parametrize("slower", [-1, 0, 1])
def test_a_worse_state_is_called_disengaged_only_if_it_is_slow(slower):
    tables = tables_of(*(tiring(i, slower) for i in range(8)), observe="reaction_time")
    assert tables["disengagement"]["worse_share"].tolist() == [0.1] * 8
    assert (tables["disengagement_tests"]["p"].item() <= 0.05) == bool(slower)
    assert ("were disengaged" in said(tables)) == (slower > 0)


def test_a_state_that_is_only_biased_is_not_worse_and_a_non_learner_is_not_searched():
    biased = fit([[("a", 50, GOOD), ("b", 50, accuracy(0.75, 0.97))]])
    tables = tables_of(biased, fit(staged(2, 0, 0), subject="never"))
    assert tables["disengagement"][["subject", "worse_share"]].to_numpy().tolist() == [["m1", 0]]


def biased_learner(early, asymmetry, subject="m1", stimulus=(-1, 1, -0.06, 0.06), late=0, **task):
    """Its first session leans by `early`, and its right slope ends steeper by `asymmetry`."""
    sessions = staged(1, 0, 0) + [[("b", 100, np.array([2 + asymmetry, -2, 0, 0]))]] * 3
    choice = np.resize(SIDES, 400)
    choice[: round(200 * abs(early))] = np.sign(early)
    choice[100 : 100 + round(600 * abs(late))] = np.sign(late)
    return fit(sessions, subject=subject, stimulus=stimulus, choice=choice, **task)


def test_early_bias_and_late_asymmetry_by_hand():
    values = measures_of(biased_learner(-0.2, 0.5))["value"]
    assert values[["early_bias", "late_bias", "late_asymmetry"]].tolist() == pytest.approx(
        [-0.2, 0, 0.5]
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_only_a_steeper_slope_on_the_preferred_side_is_evidence(sign):
    early = np.linspace(-0.4, 0.4, 10)
    noise = np.random.default_rng(0).normal(0, 0.05, 10)
    tables = tables_of(
        *(biased_learner(b, sign * b + noise[i], f"m{i}") for i, b in enumerate(early))
    )
    (test,) = tables["asymmetry_prediction"].itertuples()
    assert sign * test.r > 0.9 and (test.p <= 0.05) == (test.ci_low * test.ci_high > 0) == (
        sign > 0
    )
    assert ("An early bias predicted" in said(tables)) == (sign > 0)


def test_slopes_that_only_follow_a_reversed_bias_are_no_prediction():
    rng, early = np.random.default_rng(0), np.linspace(-0.3, 0.3, 12)
    late = -early + rng.normal(0, 0.08, 12)
    slopes = -2 * late + rng.normal(0, 0.03, 12)
    tables = tables_of(
        *(biased_learner(early[i], slopes[i], f"m{i}", late=late[i]) for i in range(12))
    )
    (test,) = tables["asymmetry_prediction"].itertuples()
    assert test.r > 0.8 and test.p > 0.05 and "gave way to one to the other side" in said(tables)


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        ({"stimulus": [-1, 1]}, "clearly different strengths"),
        ({"stimulus": [-1, 1, -0.5, 0.5]}, "clearly different strengths"),
        (
            {"settings": Settings(regressors={"use": ["right", "left", "history", "feedback"]})},
            "regressors",
        ),
    ],
)
def test_where_slope_and_bias_cannot_be_told_apart_there_is_a_reason(task, reason):
    (test,) = tables_of(biased_learner(0.2, 0.5, **task))["asymmetry_prediction"].itertuples()
    assert test.animals == 0 and reason in test.reason
