"""Driving the kernels directly, and comparing what a chain visits with what it should."""

from dataclasses import fields

import numpy as np

from ioihsmm.model.response import Responses
from ioihsmm.sampler.inputs import ChainInputs
from ioihsmm.sampler.plan import Plan
from ioihsmm.sampler.state import State
from ioihsmm.sampler.sweep import Sweeper

# Of the largest of some dozens of standard scores, each with an estimated standard error.
TOLERANCE = 4.5


def only(**moves):
    """A plan with slice steps on the weights, step 4, and these moves alone."""
    return Plan(**{field.name: 0 for field in fields(Plan)} | {"reach": 1} | moves)


def names(count):
    """Of so many regressors. The first follows the stimulus, and the third the last choice."""
    return ["stimulus", "bias", "choice_1", *map(str, range(3, count))][:count]


def two_sides(x, choice):
    """From regressors (trials, regressors) and choices of −1, +1 or 0."""
    chosen = np.select([choice > 0, choice < 0], [1, 0], -1)
    return Responses(np.stack([0 * x, x], 1), chosen, np.ones((len(x), 2), bool), 1 * (chosen >= 0))


def random_responses(trials, options, shared, common, omissions, rng, scale=1):
    """Guesses, among options that are sometimes unavailable. Some are omitted or held out."""
    own = [rng.normal(1, 0.5, (trials, 1, 1)) * np.eye(options) for _ in range(common)]
    nothing = np.zeros((trials, options, 1 * omissions))
    x = np.dstack([scale * rng.normal(size=(trials, options, shared)), *own, nothing])
    chosen, available = rng.integers(options, size=trials), rng.random((trials, options)) < 0.8
    available[np.arange(trials), chosen] = True
    responded = rng.choice([-1, 0, 1, 1, 1], trials)
    return Responses(
        x, np.where(responded > 0, chosen, -1), available, responded, omissions, common
    )


def sweeper_at(draw, responses, starts, model, plan, rng, instruction_set=None):
    regressors = names(responses.x.shape[2])
    state = State(ChainInputs(responses, starts, regressors, model, instruction_set), rng)
    state.restore(draw)
    return Sweeper(state, plan)


def visits(sweeper, count, stride=1):
    for _ in range(count):
        sweeper.run(0, stride, stride + 1)
        yield sweeper.state.draw()


def standard_scores(chain, expected, expected_error=0.0):
    """Of the means of `chain` (draws, features), with errors from the means of 50 batches."""
    batches = np.reshape(chain, (50, -1, len(expected))).mean(axis=1)
    error = np.sqrt(batches.var(axis=0, ddof=1) / 50 + expected_error**2 + 1e-8)
    return np.abs(batches.mean(axis=0) - expected) / error
