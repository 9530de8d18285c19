"""Gaussian beliefs about logistic weights, brought up to date one choice at a time.

This is assumed-density filtering, with MacKay's (1992) approximation of a logistic function's mean
under a Gaussian. It is exact for weights that are known.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Array = NDArray[np.float64]


class Outlook(NamedTuple):
    """What some beliefs expect of one trial.

    Attributes:
        logit: (beliefs,) log-odds of a rightward choice, averaged over the weights.
        lever: (beliefs, regressors) how far a surprise moves each weight.
    """

    logit: Array
    lever: Array

    @classmethod
    def of(cls, mean: Array, covariance: Array, x: Array) -> "Outlook":
        """From (beliefs, regressors) means, their covariances, and a trial's regressors."""
        along = (covariance.reshape(-1, len(x)) @ x).reshape(mean.shape)
        shrinkage = 1 / np.sqrt(1 + np.pi / 8 * (along @ x))
        return cls(shrinkage * (mean @ x), shrinkage[:, None] * along)

    def changes(self, choice: int, share: Array | float = 1.0) -> tuple[Array, Array]:
        """What a choice of ±1 adds to the means and to the covariances.

        `share` (beliefs,) is the probability that the choice came from each belief's state.
        """
        surprise = expit(-choice * self.logit)
        narrowing = share * surprise * (1 - surprise - (1 - share) * surprise)
        return (
            (choice * share * surprise)[:, None] * self.lever,
            np.einsum("bi,bj->bij", -narrowing[:, None] * self.lever, self.lever),
        )
