"""`Responses` from plain arrays."""

import numpy as np
from scipy.special import expit

from ioihsmm.model.response import Responses


def two_sides(x, choice):
    chosen, both = np.where(choice == 0, -1, choice > 0), np.ones((len(x), 2), bool)
    return Responses(np.stack([0 * x, x], axis=1), chosen, both, abs(choice).astype(np.int8))


def random_responses(trials, options, regressors, omissions, rng, weights=None):
    """Random features, some options unavailable, and responses under `weights`."""
    x = rng.normal(size=(trials, options, regressors))
    x[..., -1] *= not omissions
    available = np.argsort(rng.random((trials, options))) < rng.integers(
        2, options + 1, (trials, 1)
    )
    weights = np.zeros(regressors) if weights is None else weights
    responded = rng.random(trials) < (expit(weights[-1]) if omissions else 1)
    best = np.where(available, x @ weights + rng.gumbel(size=available.shape), -np.inf).argmax(1)
    signs = np.where(responded, 1, -1).astype(np.int8)
    return Responses(x, np.where(responded, best, -1), available, signs, omissions)
