"""The chain against forward simulation: without data, and with data that is simulated anew."""

from dataclasses import replace

import numpy as np
import pytest
from oracle.chains import (
    TOLERANCE,
    names,
    random_responses,
    standard_scores,
    sweeper_at,
    two_sides,
    visits,
)

from ioihsmm.model.durations import duration_grid
from ioihsmm.model.prior import draw_prior
from ioihsmm.sampler.plan import Plan
from ioihsmm.settings.model import ModelSettings

BRISK = ModelSettings(
    preset="paper",
    labels=4,
    concentration_rate=2,
    initial_variance=1.5,
    drift_variance=0.7,
    infer_drift=True,
    drift_spread=0.7,
    durations={"min_shape": 2, "max_shape": 6, "min_mean": 0},
)
STAGED = ModelSettings(
    wander=False,
    labels=4,
    initial_variance=1,
    drift_variance=0.5,
    infer_drift=True,
    durations={"min_mean": 2, "max_mean": 30},
)
WANDERING = ModelSettings(
    labels=4,
    initial_variance=0.7,
    state_variance=0.7,
    drift_variance=0.4,
    drift_leeway=0.7,
    day_variance=0.4,
    wander_sd=3,
    course_sd=0.7,
    lag_share=0.3,
    durations={"min_mean": 2, "max_mean": 30},
)
SHORT = np.cumsum([0, 12, 5, 9, 14, 3])
LONG = np.cumsum([0, 150, 60, 200])
PLAN = replace(Plan(), relabels=5, swaps=5, roles=5, splits=5, cuts=3, window=4)


def features(draw, model):
    labels, grid = draw.trial_labels(), duration_grid(model.durations)
    first = draw.weights[labels[0], :, -1]
    first, wander = first[~np.isnan(first)], []
    if own := draw.wander:
        wander = [np.log(own.sd[0]), np.log(own.trials), np.log(own.day_variance[0])]
        wander += [abs(own.centre[0]), abs(own.modes[0, 0]), abs(own.course[0, 0])]
        wander.append(abs(draw.weights - own.trend)[labels[-1], -1, 0])
    return [
        *wander,
        np.log(len(draw.labels)),
        len(set(draw.labels)),
        np.bincount(labels).max() / len(labels),
        labels[0] == labels[-1],
        np.log(draw.bounds[1]),
        np.log(draw.bounds[-1] - draw.bounds[-2]),
        np.log(draw.alpha),
        np.log(draw.gamma),
        np.exp(draw.log_popularity[labels[-1]]),
        np.exp(draw.log_popularity.max()),
        np.log(grid.mean[draw.dwell[labels[0]]]),
        np.log(grid.shape[draw.dwell[labels[0]]]),
        np.log(draw.drift[0]),
        abs(first[0]),
        abs(first[-1] - first[0]),
    ]


def assert_follows_prior(draws, starts, model, rng):
    draws = list(draws)
    chain, size = [features(draw, model) for draw in draws], len(draws[0].drift)
    prior = np.array(
        [features(draw_prior(starts, names(size), model, rng), model) for _ in range(4000)]
    )
    error = prior.std(axis=0) / np.sqrt(len(prior))
    assert standard_scores(chain, prior.mean(axis=0), error).max() < TOLERANCE


@pytest.mark.parametrize(
    ("model", "starts", "plan"),
    [
        (BRISK, SHORT, PLAN),
        (ModelSettings(preset="paper"), LONG, Plan().for_sessions(LONG)),
        (ModelSettings(preset="flexible"), LONG, Plan().for_sessions(LONG)),
    ],
    ids=["brisk", "paper", "flexible"],
)
def test_without_responses_the_chain_draws_from_the_prior(model, starts, plan):
    rng = np.random.default_rng(1)
    trials = two_sides(rng.normal(size=(starts[-1], 2)), np.zeros(starts[-1]))
    sweeper = sweeper_at(draw_prior(starts, names(2), model, rng), trials, starts, model, plan, rng)
    assert_follows_prior(visits(sweeper, 5000, stride=3), starts, model, rng)


@pytest.mark.parametrize(
    ("model", "regressors", "options"),
    [(BRISK, 2, 0), (STAGED, 4, 0), (WANDERING, 6, 0), (WANDERING, 5, 3)],
    ids=["2", "4", "wander", "wander, options and omissions"],
)
def test_simulating_the_choices_between_sweeps_keeps_the_prior(model, regressors, options):
    """Geweke (2004)."""
    rng, n = np.random.default_rng(2), SHORT[-1]
    design = two_sides(rng.normal(size=(n, regressors)), np.ones(n))
    if options:
        design = random_responses(n, options, 1, 1, True, rng)

    def alternate(draw):
        for _ in range(2500 if options else 5000):
            weights = draw.trial_weights(SHORT)
            utility = np.matvec(design.x, weights) + rng.gumbel(size=design.available.shape)
            responds = (weights[:, -1] > rng.logistic(size=n)) | (not options)
            chosen = np.where(responds, np.where(design.available, utility, -99).argmax(1), -1)
            trials = replace(design, chosen=chosen, responded=2 * responds - 1)
            (draw,) = visits(sweeper_at(draw, trials, SHORT, model, PLAN, rng), 1, stride=3)
            yield draw

    assert_follows_prior(
        alternate(draw_prior(SHORT, names(regressors), model, rng)), SHORT, model, rng
    )
