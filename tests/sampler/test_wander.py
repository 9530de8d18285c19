"""Step 5 against importance sampling from the prior, for one state in two sessions.

It fails without any of these: the centre's prior; `log(sd′ / sd)`; the normal densities' constants
in the walks on a variance and on `τ`; the prior or the likelihood in `stretch_days`; the likelihood
in the stretch by `τ`; the guess's prior; the leap's test. `test_chains.py` fails if the cache is
not forgotten.
"""

import numpy as np
import pytest
from oracle.chains import TOLERANCE, names, only, standard_scores, sweeper_at, two_sides, visits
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
    day_variance=1,
    day_spread=0.8,
    wander_sd=1,
    course_sd=0.5,
)


class Problem:
    """Few responses, or importance sampling would fail, but enough to pull on every part."""

    def __init__(self, length):
        self.starts, self.knots = np.array([0, length, length + 60]), Knots([length, 60], [-1, 1])
        early = np.linspace(1, length // 4, 5, dtype=int)
        self.choice = np.zeros(length + 60)
        self.choice[[*early, -58, -54]], self.choice[[*(length - early), -20, -10, -2]] = 1, -1
        self.x = np.column_stack([np.cos(np.arange(length + 60)), np.ones(length + 60)])

    def log_likelihood(self, weights, modes, course):
        """(draws,), from arrays whose first axis is the draw."""
        rows, count = np.flatnonzero(self.choice), len(self.knots.span)
        basis = self.knots.at_trials(*np.split(np.eye(count + N_SHAPES), [count]))[rows]
        in_force = weights[:, 1 * (rows >= self.starts[1])] + basis @ np.hstack([modes, course])
        return log_expit(self.choice[rows] * np.vecdot(in_force, self.x[rows])).sum(axis=1)

    def features(self, weights, trend, centre, modes, course, sd, trials, day_variance, drift):
        """(draws, features) likewise, with the log-likelihood last."""
        scales = map(np.log, (sd, trials[:, None] / 200, day_variance, drift / 0.3))
        linear = [weights, weights - trend, centre, modes, course[:, [0, 3, 4]], *scales]
        flat = np.hstack([part.reshape(len(sd), -1) for part in linear])
        return np.column_stack([flat, np.abs(flat), self.log_likelihood(weights, modes, course)])

    def posterior_means(self, n=300_000):
        """With their standard errors. The prior is written out here once more."""
        rng = np.random.default_rng(0)
        centre = rng.normal(0, np.sqrt(0.6), (n, 2))
        drift, day = 0.3 * rng.lognormal(0, 0.8, (n, 2)), rng.lognormal(0, 0.8, (n, 2))
        first = rng.normal(centre, np.sqrt(0.4))
        trend = np.stack([first, rng.normal(first, np.sqrt(drift))], axis=1)
        weights = rng.normal(trend, np.sqrt(day)[:, None])
        sd, trials = abs(rng.normal(0, 1, (n, 2))), rng.lognormal(np.log(200), 1, n)
        modes = rng.normal(0, np.sqrt(self.knots.variances(trials))[..., None] * sd[:, None])
        course = rng.normal(0, 0.5, (n, N_SHAPES, 2))

        values = self.features(weights, trend, centre, modes, course, sd, trials, day, drift)
        share = softmax(values[:, -1])
        mean = share @ values
        return mean, np.sqrt(share**2 @ (values - mean) ** 2)


@pytest.mark.parametrize(
    ("length", "instruction_set"), [(60, "baseline"), (480, instruction_sets()[0])]
)
def test_wander_course_and_scales_follow_their_posterior(length, instruction_set):
    """An SD's prior matters in a short session, and the time constant in a long one.

    The steps are so long that many fail, or the test of a leap would hardly matter.
    """
    problem, rng = Problem(length), np.random.default_rng(1)
    plan = only(wanders=1, days=3, step=0.7, leaps=3, drifts=0.3)
    start = draw_prior(problem.starts, names(2), MODEL, rng)
    trials = two_sides(problem.x, problem.choice)
    sweeper = sweeper_at(start, trials, problem.starts, MODEL, plan, rng, instruction_set)
    sweeper.run(0, 200)
    draws = list(visits(sweeper, 20_000, stride=4))
    parts = ("centre", "modes", "course", "sd", "trials", "day_variance")
    chain = problem.features(
        np.array([draw.weights[0] for draw in draws]),
        np.array([draw.wander.trend[0] for draw in draws]),
        *(np.array([getattr(draw.wander, part) for draw in draws]) for part in parts),
        np.array([draw.drift for draw in draws]),
    )
    assert standard_scores(chain, *problem.posterior_means()).max() < TOLERANCE
    for move in (Move.WANDER, Move.TIME, Move.DAYS):
        proposed, accepted = np.asarray(sweeper.state.tally)[move]
        assert 0.3 < accepted / proposed < 0.9
