"""Logistic regressions, the simplest baselines. A `choice` of 0 adds no likelihood."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

PRIOR_VARIANCE = 8.0


def glm_logits(
    x: NDArray[np.float64], choice: NDArray[np.int8], bounds: NDArray[np.int64]
) -> NDArray[np.float64]:
    """(trials,) log-odds of a rightward choice, from a regression per stretch of `bounds`."""
    return np.concatenate([x[a:b] @ map_weights(x[a:b], choice[a:b]) for a, b in pairwise(bounds)])


def map_weights(x: NDArray[np.float64], choice: NDArray[np.int8]) -> NDArray[np.float64]:
    """(regressors,) the most probable weights of one regression."""
    signed = (choice[:, None] * x)[choice != 0]

    def loss(w: NDArray) -> tuple[float, NDArray]:
        margin = signed @ w
        value = w @ w / (2 * PRIOR_VARIANCE) - log_expit(margin).sum()
        return value, w / PRIOR_VARIANCE - expit(-margin) @ signed

    def hessian(w: NDArray) -> NDArray:
        p = expit(signed @ w)
        return (signed.T * p * (1 - p)) @ signed + np.eye(len(w)) / PRIOR_VARIANCE

    return minimize(loss, np.zeros(x.shape[1]), jac=True, hess=hessian, method="trust-exact").x
