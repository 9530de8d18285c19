"""Driving the kernels directly, and comparing what a chain visits with what it should."""

from dataclasses import fields

import numpy as np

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


def sweeper_at(draw, x, choice, starts, model, plan, rng, instruction_set=None):
    state = State(ChainInputs(x, choice, starts, names(x.shape[1]), model, instruction_set), rng)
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
