"""What every model predicts, and how that is scored: the choice, given that there is a response."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..model.response import Responses


def chances_under(responses: Responses, weights: NDArray[np.floating]) -> NDArray[np.float64]:
    """(..., trials, options) of responding with each, under `weights` (..., trials, regressors).

    Sums of these over draws or states count each by how likely it is to respond.
    """
    chances = np.exp(responses.log_choice(weights))
    return chances * expit(weights[..., -1:]) if responses.omissions else chances


def log_scores(chances: NDArray[np.float64], chosen: NDArray[np.int64]) -> NDArray[np.float64]:
    """(trials,) the log of each `chosen` option's share of `chances` (trials, options)."""
    share = chances[np.arange(len(chosen)), chosen] / chances.sum(axis=1)
    return np.log(np.maximum(share, np.finfo(float).tiny))
