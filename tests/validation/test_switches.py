"""The default model tells a switch from drift, on learners that share no code with it."""

import numpy as np
import pytest
from oracle.learners import ALIKE, jumping_learner, planted_learner, smooth_learner

import ioihsmm
from ioihsmm.posterior.partitions import adjusted_rand

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")


def fit(table, chains=2, sweeps=400, **config):
    return ioihsmm.fit(table, config, chains=chains, sweeps=sweeps, cores=1, progress=False)


@pytest.mark.parametrize("kind", ["sway", "tires", "odd_days", "alternates"])
def test_a_learner_without_switches_gets_none(kind):
    table = smooth_learner(kind)
    found = fit(table).diagnostics
    assert found["mean_states"] <= 1.5 and found["mean_switches"] <= 2
    assert found["switch_share"]["mean"] < 0.25


def test_without_wander_sway_is_cut_into_states():
    four = {"use": ["right", "left", "history", "bias"]}
    found = fit(smooth_learner("sway"), model={"wander": False}, regressors=four).diagnostics
    assert found["mean_states"] > 1.5 and found["mean_switches"] > 2


@pytest.mark.parametrize("within", [True, False], ids=["within", "between"])
def test_planted_states_are_found_beneath_sway(within):
    table = planted_learner(within, sway=True)
    found = fit(table, sweeps=600)
    assert adjusted_rand(found.trials["state"], table["truth"]) >= 0.9
    assert found.diagnostics["switch_share"]["low"] > 0.7
    switches = table.groupby("session")["truth"].agg(lambda truth: np.count_nonzero(np.diff(truth)))
    assert np.abs(found.sessions["switches"] - switches.to_numpy()).mean() < 0.5


@pytest.mark.parametrize("number", [100, 101])
def test_a_chain_that_starts_from_one_state_soon_finds_a_jump_overnight(number):
    """Its drift grows to cover the jump, and parting eight sessions costs the labels' prior."""
    found = fit(jumping_learner("overnight", 3, number), chains=1, sweeps=300)
    assert found.diagnostics["mean_states"] > 1.9


def test_the_weights_of_each_trial_show_a_step_and_a_course():
    table = jumping_learner("once", 3, sessions=6)
    found = fit(table)
    session = found.weights.query("session == '4'")
    step = session["weight_bias"][-250:].mean() - session["weight_bias"][:250].mean()
    assert step == pytest.approx(3, abs=1)  # its posterior SD is about 0.4
    assert found.sessions["p_switch"].round().tolist() == [0, 0, 0, 1, 0, 0]

    found = fit(smooth_learner("tires", sessions=8))
    weights = found.weights
    by_session = weights.groupby("session", sort=False)["weight_right"].mean()
    np.testing.assert_allclose(by_session, found.curves["weight_right"], atol=0.02)
    slope = (weights["weight_right"] - weights["weight_left"]).groupby(weights["trial"]).mean()
    assert slope[-30:].mean() < 0.65 * slope[100:200].mean()
    assert (weights["weight_bias_low"] < weights["weight_bias_high"]).all()


@pytest.mark.parametrize("model", [{}, {"wander": False}, {"drift_variance": 0}], ids=str)
def test_one_label_converges_on_an_animal_that_needs_several(model):
    """Its weights then lie far from each session's best, where the cached expansions mislead."""
    found = fit(
        planted_learner(False, False, strategies=ALIKE), 4, 1000, model={"labels": 1, **model}
    )
    assert found.converged
