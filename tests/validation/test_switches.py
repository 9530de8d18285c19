"""The default model tells a switch from drift, on learners that share no code with it."""

from dataclasses import replace

import numpy as np
import pytest
from oracle.learners import ALIKE, jumping_learner, planted_learner, smooth_learner

import ioihsmm
from ioihsmm.posterior.findings import completed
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


def test_a_chain_that_starts_from_one_state_does_not_take_large_switches_for_wander():
    found = fit(jumping_learner("recurring", 3, 101), chains=1, sweeps=300)
    assert found.diagnostics["mean_switches"] > 25
    assert np.mean([draw.wander.sd[-1] for draw in found.posterior.samples.pooled]) < 0.5


def test_the_weights_of_each_trial_show_a_step():
    table = jumping_learner("once", 3, sessions=6)
    found = fit(table)
    session = found.weights.query("session == '4'")
    step = session["weight_bias"][-250:].mean() - session["weight_bias"][:250].mean()
    assert step == pytest.approx(3, abs=1)  # its posterior SD is about 0.4
    assert found.sessions["p_switch"].round().tolist() == [0, 0, 0, 1, 0, 0]


@pytest.fixture(scope="module")
def tired():
    """The fit of an animal that tires, and its last session, which the fit has not seen."""
    table = smooth_learner("tires", sessions=11)
    return fit(table.query("session < 11")), table.query("session == 11")


def test_the_weights_of_each_trial_show_a_course_and_average_to_the_curve(tired):
    weights = tired[0].weights
    by_session = weights.groupby("session", sort=False)["weight_right"].mean()
    np.testing.assert_allclose(by_session, tired[0].curves["weight_right"], atol=0.02)
    slope = (weights["weight_right"] - weights["weight_left"]).groupby(weights["trial"]).mean()
    assert slope[-30:].mean() < 0.65 * slope[100:200].mean()
    assert (weights["weight_bias_low"] < weights["weight_bias_high"]).all()


def test_predictions_and_simulations_tire_as_the_animal_did(tired):
    found, later = tired
    strong, predicted = later["stimulus"].abs().to_numpy() >= 0.25, found.predict(later)
    sureness = (predicted["p_right"] - 0.5).abs()[strong]
    assert sureness.loc[540:].mean() < sureness.loc[100:300].mean() - 0.08
    np.testing.assert_array_equal(found.predict(later[:300])["p_right"], predicted["p_right"][:300])
    played = np.array([found.simulate(later, seed)["reward"] for seed in range(10)], float)
    assert played[:, 540:].mean() < played[:, 100:300].mean() - 0.05


def test_the_curves_verdict_covers_the_wander(tired):
    posterior = tired[0].posterior

    def rhat(change):
        first, second = posterior.samples.draws
        second = [replace(d, wander=replace(d.wander, **change(d.wander))) for d in second]
        samples = replace(posterior.samples, draws=[first, second])
        diagnostics = {
            key: posterior.diagnostics[key] for key in ("chains", "quantities", "converged")
        }
        found = completed(posterior.animal, samples, posterior.settings, diagnostics)
        return found["findings"]["learning_curve"]["rhat"]

    assert rhat(lambda wander: {}) < 1.3
    assert rhat(lambda wander: {"sd": wander.sd + 1}) > 1.5
    assert rhat(lambda wander: {"course": -wander.course}) > 1.5


@pytest.mark.parametrize("model", [{}, {"wander": False}, {"drift_variance": 0}], ids=str)
def test_one_label_converges_on_an_animal_that_needs_several(model):
    """Its weights then lie far from each session's best, where the cached expansions mislead."""
    found = fit(
        planted_learner(False, False, strategies=ALIKE), 4, 1000, model={"labels": 1, **model}
    )
    assert found.converged
