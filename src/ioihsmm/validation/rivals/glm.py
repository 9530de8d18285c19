"""Conditional-logit regressions, the simplest baselines. With two responses they are logistic."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ...model.response import Responses
from .forward_backward import forward_backward

PRIOR_VARIANCE = 8.0


class Alternatives(NamedTuple):
    """What could have happened in place of what did, as the kernel takes it.

    Each trial's events are its choice and, with omissions, whether there was one. An event that is
    not seen has no alternatives, and so adds no likelihood.

    Attributes:
        leads: (alternatives, regressors) the features of each, less those of what happened.
        bounds: (events + 1,) each event's first alternative, then their number.
    """

    responses: Responses
    leads: NDArray[np.float64]
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, responses: Responses) -> Self:
        x, chosen = responses.x, responses.chosen
        others = responses.available & (responses.observed.T == 0) & (chosen >= 0)[:, None]
        counts = others.sum(axis=1)
        leads = x - x[np.arange(len(x)), chosen][:, None]
        if responses.omissions:
            seen, opposite = responses.responded != 0, np.zeros_like(x[:, :1])
            opposite[:, 0, -1] = -responses.responded
            leads = np.concatenate([leads, opposite], axis=1)
            others, counts = np.c_[others, seen], np.c_[counts, seen]
        return cls(responses, np.ascontiguousarray(leads[others]), np.append(0, counts.cumsum()))

    def between(self, start: int, stop: int) -> Self:
        """Those of these trials."""
        events = 1 + self.responses.omissions
        bounds = self.bounds[start * events : stop * events + 1]
        leads = self.leads[bounds[0] : bounds[-1]]
        return type(self)(self.responses[start:stop], leads, bounds - bounds[0])


def glm_weights(trials: Alternatives, bounds: NDArray[np.int64]) -> NDArray[np.float64]:
    """(stretches, regressors) of a regression for each stretch of `bounds`."""
    return np.array([map_weights(trials.between(*ends)) for ends in pairwise(bounds)])


def map_weights(trials: Alternatives) -> NDArray[np.float64]:
    """(regressors,) the most probable weights of one regression: a GLM-HMM with one state."""
    start = np.zeros(trials.leads.shape[1])
    if not len(trials.leads):
        return start
    one_state = np.array([0, len(trials.responses.x)]), np.ones(1), np.ones((1, 1, 1))

    @lru_cache(1)
    def loss(*weights: float) -> tuple[float, NDArray, NDArray]:
        w = np.array(weights)
        value, *_, slope, bend = forward_backward(*trials[1:], *one_state, w[None, None])
        return (
            w @ w / (2 * PRIOR_VARIANCE) - value,
            w / PRIOR_VARIANCE - slope[0, 0],
            np.eye(len(w)) / PRIOR_VARIANCE + bend[0, 0],
        )

    return minimize(
        lambda w: loss(*w)[:2], start, jac=True, hess=lambda w: loss(*w)[2], method="trust-exact"
    ).x
