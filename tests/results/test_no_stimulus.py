"""A task without a stimulus: what follows from the better side, and what is left out."""

import numpy as np
import pandas as pd
import pytest
from results.made import posterior, runs
from results.pages import assert_legible, texts
from scipy.special import expit

import ioihsmm
from ioihsmm.posterior.findings import reached
from ioihsmm.posterior.usage import Usage
from ioihsmm.store.description import Description

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "session": np.repeat([1, 2], 100),
        "choice": RNG.choice(["left", "right"], 200),
        "reward": RNG.integers(0, 2, 200),
        "better": runs(("right", 60), ("left", 40), ("right", 100)),
    }
)
STATES = runs((0, 100), (1, 100))
WEIGHTS = {0: (0, 1), 1: (2, 0)}  # a side bias, then win-stay and lose-switch


def fitted(frame=TABLE, labels=STATES, weights=WEIGHTS, use=("feedback", "bias"), **columns):
    config = {"data": {"columns": {"stimulus": False} | columns}, "regressors": {"use": use}}
    return ioihsmm.Fit(posterior(frame, [[(labels, weights)] * 8] * 2, **config))


def test_performance_is_the_chance_of_the_better_side_on_a_states_own_trials():
    labels = runs((0, 60), (1, 40), (0, 100))
    fit = fitted(labels=labels, weights={0: (0, 1), 1: (0, -2)}, correct="better")
    one, two = expit([1, 2])
    np.testing.assert_allclose(fit.states["performance"], [one, one, two], atol=1e-5)
    np.testing.assert_allclose(fit.curves["performance"], [0.6 * one + 0.4 * two, one], atol=1e-5)
    accuracy = (TABLE["choice"] == TABLE["better"]).groupby(TABLE["session"]).mean()
    np.testing.assert_allclose(fit.sessions["accuracy"], accuracy)
    np.testing.assert_allclose(
        fit.sessions["reward_rate"], TABLE.groupby("session")["reward"].mean()
    )
    found = fit.posterior
    assert Usage(found.animal, found.samples.pooled, found.settings).stage[0].tolist() == [2, 2]
    assert fit.psychometrics.empty and fit.states["lapse_left"].isna().all()


def test_a_session_without_a_better_side_has_no_performance_and_fails_no_verdict():
    fit = fitted(TABLE.assign(better=TABLE["better"].where(STATES == 0)), correct="better")
    assert fit.curves["performance"].isna().tolist() == [False, True]
    assert fit.diagnostics["findings"]["learning_curve"]["converged"]


def test_a_rule_that_goes_against_the_cue_is_scored_by_the_rule():
    cue = np.tile([-1, 1], 100)
    frame = TABLE.assign(cue=cue, better=np.where(cue < 0, "right", "left")).drop(columns="reward")
    weights = {0: (2, 0), 1: (-2, 0)}
    fit = fitted(frame, STATES, weights, ("stimulus", "bias"), stimulus="cue", correct="better")
    np.testing.assert_allclose(fit.curves["performance"], expit([-2, 2]), atol=1e-5)


def test_a_state_is_told_by_when_it_stays():
    rows = fitted().strategies.set_index(["state", "measure"])
    stays = rows.loc[2, "p"][["stay_after_win", "stay_after_loss"]]
    np.testing.assert_allclose(stays, expit([2, -2]), atol=1e-5)
    assert rows.loc[(1, "p_right"), "p"] == pytest.approx(expit(1), abs=1e-5)
    second = TABLE[100:]
    stayed = (second["choice"] == second["choice"].shift())[second["reward"].shift() == 1]
    counted = rows.loc[(2, "stay_after_win"), ["responses", "observed"]].tolist()
    assert counted == pytest.approx([len(stayed), stayed.mean()], abs=1e-5)


def test_without_a_better_side_what_needs_one_is_left_out_with_the_reason():
    fit = fitted()
    stages = fit.diagnostics["findings"]["stages"]
    assert stages["converged"] is None and "data.columns.correct" in stages["reason"]
    assert reached(fit.posterior.animal, fit.posterior.samples, fit.posterior.settings)
    for column in (fit.states["performance"], fit.curves["performance"], fit.sessions["accuracy"]):
        assert column.isna().all()
    figure, caption = Description(fit.posterior).learning_curve()
    assert "Performance" not in texts(figure) and "data.columns.correct" in caption
    with pytest.raises(ioihsmm.InputError, match="no better side"):
        fit.plot_curves("performance")


@pytest.mark.parametrize(
    ("frame", "columns", "score"),
    [(TABLE, {"correct": "better"}, "Accuracy"), (TABLE, {}, "Rewarded")],
)
def test_no_figure_draws_a_stimulus(frame, columns, score):
    fit = fitted(frame, **columns)
    figures = fit.plot_overview(), fit.plot_session(), fit.plot_conditions("better")
    for figure in figures:
        assert_legible(figure)
        assert not [text for text in texts(figure) if "stimulus" in text.lower()]
    assert {score, "Win,\nstay"} < set(texts(figures[0]))
