from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from validation.responses import random_responses, two_sides

from ioihsmm.data.regressors import build_animal
from ioihsmm.errors import InputError
from ioihsmm.model.simulate import STANDARD, random_design, replay, trial_table
from ioihsmm.posterior.sampling import sample
from ioihsmm.settings.load import load_settings
from ioihsmm.validation.beliefs import Outlook
from ioihsmm.validation.crossval import trial_scores
from ioihsmm.validation.forecast import forecast
from ioihsmm.validation.held_out import assign_folds, sessions_of
from ioihsmm.validation.models import MODELS
from ioihsmm.validation.rivals.online import Opening
from ioihsmm.validation.rivals.psytrack import RandomWalk


def forecasting(**crossval):
    options = {"scheme": "forecast", "folds": 2, "chains": 1, "sweeps": 100, **crossval}
    options["glm_hmm"] = {"states": 2, "starts": 2}
    return load_settings({"validation": {"crossval": options}})


@pytest.mark.parametrize(
    ("model", "trials", "n"),
    [
        ({"wander": False}, (11, 22, 34), 1),
        # A few particles carry the change, and one run in twenty is far off.
        ({"preset": "paper"}, (0, 22), 12),
        # With wander, whose course the filter takes for that of a session of the usual length.
        ({"labels": 1, "drift_variance": 1}, (0, 5, 14), 1),
    ],
)
def test_the_filter_predicts_as_the_sampler_does_with_the_later_choices_hidden(model, trials, n):
    """Two sessions of a leftward state and an unbiased one, then a rightward one that is new."""
    known = np.concatenate([np.full(30, -1), np.resize([1, -1], 30)])
    choice = np.concatenate([known, known, np.full(12, -1), np.full(18, 1), np.full(10, 1)])
    chains = {"chains": 2, "sweeps": 800}
    settings = load_settings({"regressors": {"use": "bias"}, "model": model, "sampler": chains})
    table = trial_table([60, 60, 30, 10], 0.0, choice, np.nan)
    animal = build_animal("a", table, settings.regressors)
    past, later = sessions_of(animal, 0, 2), sessions_of(animal, 2, 4)
    draws, rng = sample(past, settings).pooled, np.random.default_rng(0)
    runs = [forecast(draws, past.session_starts, later, settings.model, rng) for _ in range(n)]
    found = np.mean([run.chances[:, 1] for run in runs], axis=0)
    for t in trials:
        exact = sample(animal.holding_out(np.arange(160) >= 120 + t), settings).pooled
        logits = [draw.trial_weights(animal.session_starts)[120 + t, 0] for draw in exact]
        assert found[t] == pytest.approx(expit(logits).mean(), abs=0.08)


def test_the_rivals_filter_learns_as_the_exact_posterior_does():
    rng = np.random.default_rng(0)
    x = rng.choice([-1.0, 0.5, 1.0], (60, 1))
    choice = np.where(x[:, 0] > rng.logistic(size=60), 1, -1) * (np.arange(60) % 7 > 0)
    grid = np.linspace(-8, 8, 401)
    belief, exact = np.exp(-((grid + 0.5) ** 2) / 4), []
    for (value,), side in zip(x, choice, strict=True):
        exact.append(belief @ expit(grid * value) / belief.sum())
        belief = (belief * expit(side * grid * value)) @ np.exp(
            -((grid - grid[:, None]) ** 2) / 0.04
        )
    found = Opening(np.array([[-0.5]]), 2.0, drift=0.02).forecast(two_sides(x, choice))
    np.testing.assert_allclose(found[:, 1], exact, atol=0.015)


@pytest.mark.parametrize(("options", "omissions"), [(3, False), (6, True)])
def test_among_options_the_filter_is_close_to_the_exact_posterior(options, omissions):
    rng = np.random.default_rng(options)
    responses = random_responses(40, options, 3, omissions, rng, weights=np.array([1, -0.5, 0.5]))
    cloud = rng.normal(0, 1.5, (10_000, 1, 3))
    terms = responses.log_likelihood(cloud)
    shares = softmax(terms.cumsum(axis=1) - terms, axis=0)
    responding = expit(cloud[..., -1]) if omissions else 1
    exact = np.einsum("nt,ntk->tk", shares * responding, np.exp(responses.log_choice(cloud)))
    found = Opening(np.zeros((1, 3)), 1.5**2 * np.eye(3)).forecast(responses)
    assert not found[~responses.available].any()
    assert abs(found - exact).sum(axis=1).mean() / 2 < 0.04


def test_a_surprise_among_options_leaves_some_doubt():
    """The middle one of three is chosen, under a belief so broad that it was all but ruled out."""
    responses = random_responses(1, 3, 1, False, np.random.default_rng(0))
    x, offered = np.array([[[-1.0], [0], [1]]]), np.ones((1, 3), bool)
    responses = replace(responses, x=x, chosen=np.array([1]), available=offered)
    mean, covariance = np.zeros((1, 1)), np.full((1, 1, 1), 100.0)
    Outlook(mean, covariance, responses, 0).update(mean, covariance)
    assert 0 < covariance.item() < 20


def test_the_rivals_filter_follows_states():
    stay = np.array([[0.9, 0.1], [0.3, 0.7]])
    opening = Opening(np.log([[4.0], [1 / 4]]), first=np.array([0.5, 0.5]), transitions=stay)
    found = opening.forecast(two_sides(np.ones((3, 1)), np.array([1, 0, 1])))[:, 1]
    states = [[0.5, 0.5], [0.8, 0.2] @ stay, [0.8, 0.2] @ stay @ stay]
    np.testing.assert_allclose(found, np.dot(states, [0.8, 0.2]))


def test_psytrack_goes_on_from_its_own_uncertainty():
    rng = np.random.default_rng(0)
    x, steps = rng.normal(size=(5, 2)), np.array([[0.3, 0.6]])
    walk = RandomWalk(x, np.array([1, -1, 0, 1, 1], np.int8), np.array([0, 5]))
    weights = walk.weights(steps)
    covariance = 16**2 * np.eye(2) - np.diag(steps[0] ** 2)
    for row, side, p in zip(x, walk.choice, expit(np.vecdot(x, weights)), strict=True):
        prior = np.linalg.inv(covariance + np.diag(steps[0] ** 2))
        covariance = np.linalg.inv(prior + abs(side) * p * (1 - p) * np.outer(row, row))
    np.testing.assert_allclose(walk.last_covariance(steps, weights), covariance)


def test_the_folds_are_sessions_spread_up_to_the_last():
    def folds(responses, most):
        table = trial_table([1] * len(responses), 1.0, responses, 1.0)
        return assign_folds(build_animal("a", table, STANDARD), forecasting(folds=most)).tolist()

    assert folds([1] * 7, 3) == [-1, -1, 0, -1, 1, -1, 2]
    assert folds([0, 1, 1, 0, 1, 0], 10) == [-1, -1, 0, -1, 1, -1]
    with pytest.raises(InputError, match="at least two sessions"):
        folds([0, 1], 2)


@pytest.fixture(scope="module")
def turncoat():
    """Leftward for two sessions, and rightward in the third."""
    rng = np.random.default_rng(0)
    design = random_design("a", [100] * 3, [-1, -0.25, 0.25, 1], rng)
    weights = np.repeat([[[1, -1, 0, -2.0]], [[1, -1, 0, 2.0]]], 3, axis=1)
    return replay(design, np.repeat([1, 1, 2], 100), weights, STANDARD, rng).animal


@pytest.mark.parametrize("model", MODELS)
def test_no_forecast_depends_on_a_later_choice(turncoat, model):
    def scores(animal):
        return trial_scores(animal, [model], forecasting(sweeps=20), folds=[0])[model].scores

    choice = np.where(np.arange(300) < 150, turncoat.choice, -turncoat.choice)
    own, other = (
        scores(turncoat),
        scores(replace(turncoat, trials=turncoat.trials.assign(choice=choice))),
    )
    assert np.flatnonzero(np.isfinite(own)).tolist() == list(range(100, 200))
    np.testing.assert_array_equal(own[:150], other[:150])
    assert np.exp(own[150]) + np.exp(other[150]) == pytest.approx(1)


def test_models_that_go_on_learning_forecast_a_new_strategy(turncoat):
    found = trial_scores(
        turncoat, ["ioihsmm", "session_glm", "static_glm"], forecasting(), folds=[1]
    )
    ours, by_session, static = (scores[230:].mean() for scores, _ in found.values())
    assert min(ours, by_session) > -0.45 > -1 > static
