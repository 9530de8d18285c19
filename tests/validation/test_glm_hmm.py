from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from oracle.glm_hmm import TRANSITIONS, WEIGHTS, simulate
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit
from validation.responses import random_responses, two_sides

from ioihsmm.settings.load import load_settings
from ioihsmm.validation.chances import log_scores
from ioihsmm.validation.held_out import hidden
from ioihsmm.validation.models import fit_glm_hmm
from ioihsmm.validation.rivals import glm_hmm
from ioihsmm.validation.rivals.glm import PRIOR_VARIANCE, Alternatives
from ioihsmm.validation.rivals.glm_hmm import GlmHmm, Parameters

CLEAN = load_settings({"validation": {"crossval": {"hide_from_history": True}}})


def of_sides(x, choice, *rest):
    return GlmHmm(Alternatives.of(two_sides(x, choice)), *rest)


def held_out_gap(mouse, truth, step):
    """A fit to nine tenths of the trials, and its score on the others less that of the truth."""
    held_out = np.arange(len(mouse.state)) % 10 == 0
    blind = hidden(mouse.animal, held_out, CLEAN)
    model, fitted = fit_glm_hmm(blind, CLEAN, dynamic=bool(step))
    known = GlmHmm.of(blind, step=step)
    chances = model.chances(fitted, held_out), known.chances(known.evaluate(truth), held_out)
    found, best = (log_scores(each, mouse.animal.chosen[held_out]).mean() for each in chances)
    return model, fitted.parameters, found - best


def paired(weights, true):
    return linear_sum_assignment(cdist(true, weights))[1]


@pytest.mark.parametrize("states", [1, 2, 3, 4, 5, 6])
@pytest.mark.parametrize(("options", "omissions"), [(2, False), (2, True), (4, False), (5, True)])
def test_the_e_step_is_the_sum_over_all_sequences(states, options, omissions):
    rng = np.random.default_rng(states)
    responses, starts = random_responses(5, options, 3, omissions, rng), np.array([0, 4, 5])
    responded = np.array([1, 0, -1, 1, 1], np.int8)  # one is held out, and one omitted
    chosen = np.where(responded > 0, responses.available.argmax(axis=1), -1)
    responses = replace(responses, responded=responded, chosen=chosen)
    first = rng.dirichlet(np.ones(states))
    transitions = rng.dirichlet(np.ones(states), (2, states))
    weights = rng.normal(size=(2, states, 3))
    model = GlmHmm(Alternatives.of(responses), starts, step=1)
    found = model.evaluate(Parameters(first, transitions, weights))

    z, session = np.array(list(product(range(states), repeat=5))), np.array([0, 0, 0, 0, 1])
    terms = responses.log_likelihood(weights[session, z])
    joint = np.exp(terms.sum(axis=1)) * first[z[:, 0]] * first[z[:, 4]]
    joint *= transitions[0, z[:, :3], z[:, 1:4]].prod(axis=1)
    share, at = joint / joint.sum(), np.eye(states)[z]
    assert found.expected.log_likelihood == pytest.approx(np.log(joint.sum()))
    np.testing.assert_allclose(found.expected.posterior, np.einsum("z,ztk->tk", share, at))
    counts = np.einsum("z,zti,ztj->ij", share, at[:, :3], at[:, 1:4])
    np.testing.assert_allclose(found.expected.counts, [counts, 0 * counts])

    def slope(function, w):
        return np.stack([function(w + h) - function(w - h) for h in 1e-4 * np.eye(3)], -1) / 2e-4

    def expected(w):
        terms = responses.log_likelihood(w[session].swapaxes(0, 1)).T
        return np.add.reduceat(terms * found.expected.posterior, starts[:-1])

    np.testing.assert_allclose(found.expected.gradient, slope(expected, weights), atol=1e-6)
    bend = slope(lambda w: slope(expected, w), weights)
    np.testing.assert_allclose(found.expected.curvature, -bend, atol=1e-5)


def test_arrays_that_do_not_fit_are_refused_and_huge_weights_are_not():
    model = of_sides(np.ones((400, 1)), np.ones(400, np.int8), np.array([0, 400]))
    one = Parameters(np.ones(1), np.ones((1, 1, 1)), np.full((1, 1, 1), -1e4))
    assert model.evaluate(one).expected.log_likelihood == pytest.approx(-50 * 400)
    with pytest.raises(ValueError, match="shapes"):
        model.evaluate(one._replace(weights=np.zeros((1, 1, 2))))


@pytest.mark.filterwarnings("ignore:jax.core:DeprecationWarning")
@pytest.mark.parametrize("step", [0, 0.3])
def test_the_fit_is_an_optimum_of_the_likelihood_of_dynamax(step):
    import jax
    from dynamax.hidden_markov_model import hmm_smoother

    mouse, truth = simulate(3, 300, seed=0, step=step)
    animal = hidden(mouse.animal, np.arange(900) % 7 == 0, CLEAN)
    fitted = GlmHmm.of(animal, step=step).fit(truth, tolerance=1e-9)
    first, (transitions,), weights = fitted.parameters

    gradient, total = np.zeros((3, 3, 4)), 0
    counts = np.where(np.eye(3), glm_hmm.STAY_COUNT, glm_hmm.SWITCH_COUNT)
    with jax.enable_x64():
        for session, (start, stop) in enumerate(pairwise(animal.session_starts)):
            x, choice = animal.x[start:stop], animal.choice[start:stop, None]
            margins = choice * x @ weights[session if step else 0].T
            theirs = hmm_smoother(first, transitions, abs(choice) * log_expit(margins))
            posterior = np.array(theirs.smoothed_probs)
            np.testing.assert_allclose(fitted.expected.posterior[start:stop], posterior, atol=1e-9)
            total += float(theirs.marginal_loglik)
            counts += np.array(theirs.trans_probs)
            gradient[session] = (posterior * expit(-margins) * choice).T @ x
    assert fitted.expected.log_likelihood == pytest.approx(total, abs=1e-8)
    np.testing.assert_allclose(transitions, counts / counts.sum(axis=1, keepdims=True), atol=1e-4)

    # What the sessions from each one on pull at their weights, the prior of that step holds back.
    pull = gradient[::-1].cumsum(axis=0)[::-1]
    np.testing.assert_allclose(pull[0], weights[0] / PRIOR_VARIANCE, atol=2e-3)
    if step:
        np.testing.assert_allclose(pull[1:], np.diff(weights, axis=0) / step**2, atol=2e-3)


def test_a_glm_hmm_comes_back():
    _, found, gap = held_out_gap(*simulate(20, 500, seed=1), step=0)
    order = paired(found.weights[0], WEIGHTS)
    assert gap > -0.003
    assert len(order) == len(found.first) == 3
    np.testing.assert_allclose(found.weights[0, order], WEIGHTS, atol=0.6)
    np.testing.assert_allclose(found.transitions[0][np.ix_(order, order)], TRANSITIONS, atol=0.012)


def test_drifting_weights_come_back():
    mouse, truth = simulate(16, 500, seed=2, step=0.5)
    model, found, gap = held_out_gap(mouse, truth, step=0.5)
    order = paired(found.weights.mean(axis=0), WEIGHTS)
    assert 0.35 <= model.step <= 0.6
    assert gap > -0.02
    error, drift = found.weights[:, order] - truth.weights, truth.weights - WEIGHTS
    assert np.mean(error**2) < np.mean(drift**2) * 0.6


def test_sessions_with_their_own_transitions_get_them():
    runs = np.concatenate([np.arange(1000) // 100, np.arange(1000) // 10])
    choice, usual = (
        np.where(runs % 2, 1, -1).astype(np.int8),
        np.array([[0.95, 0.05], [0.05, 0.95]]),
    )
    model = of_sides(np.ones((2000, 1)), choice, np.array([0, 1000, 2000]), 0, usual, 10)
    found = model.fit(Parameters(np.full(2, 0.5), usual[None], np.array([[[-1.0], [1.0]]])))
    staying = found.parameters.transitions.diagonal(0, 1, 2)
    np.testing.assert_allclose(staying, [[0.99, 0.99], [0.9, 0.9]], atol=0.005)
