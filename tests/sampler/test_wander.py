"""Step 5 against importance sampling from the prior, for one state in two short sessions."""

from functools import cache

import numpy as np
import pytest
from oracle.chains import TOLERANCE, names, only, standard_scores, sweeper_at, visits
from scipy.special import log_expit, softmax

from ioihsmm.model.prior import draw_prior
from ioihsmm.model.wander import N_SHAPES, Knots
from ioihsmm.sampler.inputs import instruction_sets
from ioihsmm.sampler.state import Move
from ioihsmm.settings.model import ModelSettings

MODEL = ModelSettings(
    labels=1,
    initial_variance=0.6,
    state_variance=0.4,
    drift_variance=0.3,
    drift_leeway=0.8,
    day_variance=0.3,
    day_spread=0.8,
    wander_sd=2,
    course_sd=0.5,
)
STARTS = np.array([0, 110, 170])
KNOTS = Knots(np.diff(STARTS), [-1, 1])
# Few responses, or importance sampling would fail, but enough to pull on every part.
CHOICE = np.zeros(170)
CHOICE[[1, 5, 9, 95, 100, 105, 112, 116]], CHOICE[[45, 50, 55, 60, 150, 160, 168]] = 1, -1
X = np.column_stack([np.cos(np.arange(170.0)), np.ones(170)])


def features(weights, trend, centre, modes, course, sd, trials, day_variance, drift):
    """(draws, features), from arrays whose first axis is the draw."""
    logs = [np.log(part) for part in (sd, trials[:, None], day_variance, drift)]
    linear = [weights, weights - trend, centre, modes, course[:, [0, 3, 4]], *logs]
    flat = np.hstack([part.reshape(len(sd), -1) for part in linear])
    return np.hstack([flat, np.abs(flat - 0.3)])


@cache
def posterior_means(n=400_000):
    """With their standard errors. The prior is written out here once more."""
    rng = np.random.default_rng(0)
    centre = rng.normal(0, np.sqrt(0.6), (n, 2))
    drift, day_variance = 0.3 * rng.lognormal(0, 0.8, (2, n, 2))
    first = rng.normal(centre, np.sqrt(0.4))
    trend = np.stack([first, rng.normal(first, np.sqrt(drift))], axis=1)
    weights = rng.normal(trend, np.sqrt(day_variance)[:, None])
    sd, trials = abs(rng.normal(0, 2, (n, 2))), rng.lognormal(np.log(200), 1, n)
    modes = rng.normal(0, np.sqrt(KNOTS.variances(trials))[..., None] * sd[:, None])
    course = rng.normal(0, 0.5, (n, N_SHAPES, 2))

    rows, count = np.flatnonzero(CHOICE), len(KNOTS.span)
    basis = KNOTS.at_trials(*np.split(np.eye(count + N_SHAPES), [count]))[rows]
    in_force = weights[:, 1 * (rows >= STARTS[1])] + basis @ np.hstack([modes, course])
    share = softmax(log_expit(CHOICE[rows] * np.vecdot(in_force, X[rows])).sum(axis=1))
    values = features(weights, trend, centre, modes, course, sd, trials, day_variance, drift)
    mean = share @ values
    return mean, np.sqrt(share**2 @ (values - mean) ** 2)


@pytest.mark.parametrize("instruction_set", [instruction_sets()[0], "baseline"])
def test_wander_course_and_scales_follow_their_posterior(instruction_set):
    """The steps are so long that many fail, or the test of a leap would hardly matter."""
    rng, plan = np.random.default_rng(1), only(wanders=1, days=1, step=0.7, leaps=3, drifts=0.3)
    start = draw_prior(STARTS, names(2), MODEL, rng)
    sweeper = sweeper_at(start, X, CHOICE, STARTS, MODEL, plan, rng, instruction_set)
    sweeper.run(0, 200)
    draws = list(visits(sweeper, 20_000, stride=4))
    parts = ("centre", "modes", "course", "sd", "trials", "day_variance")
    chain = features(
        np.array([draw.weights[0] for draw in draws]),
        np.array([draw.wander.trend[0] for draw in draws]),
        *(np.array([getattr(draw.wander, part) for draw in draws]) for part in parts),
        np.array([draw.drift for draw in draws]),
    )
    assert standard_scores(chain, *posterior_means()).max() < TOLERANCE
    for move in (Move.WANDER, Move.TIME, Move.DAYS):
        proposed, accepted = np.asarray(sweeper.state.tally)[move]
        assert 0.3 < accepted / proposed < 0.9
