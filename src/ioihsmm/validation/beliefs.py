"""Gaussian beliefs about the weights, brought up to date one trial at a time.

This is assumed-density filtering. The odds between each two options are shrunk by MacKay's (1992)
approximation of a logistic function's mean under a Gaussian. It is exact for known weights.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..model.response import Responses

Array = NDArray[np.float64]

_MOST_LEARNED = 0.9
"""The share of a variance that one choice may remove. Between two options it is at most 2/π."""


class Outlook:
    """What some beliefs expect of one trial, and what they learn from it.

    Attributes:
        chances: (options, beliefs) of responding with each option.
        likelihood: (beliefs,) of what the model sees of the trial; None if that is nothing.
    """

    def __init__(self, mean: Array, covariance: Array, responses: Responses, trial: int) -> None:
        """From (beliefs, regressors) means and their covariances."""
        x, chosen = responses.x[trial], responses.chosen[trial]
        (offered,) = responses.available[trial].nonzero()
        choice = _Event(mean, covariance, x[offered])
        self.chances = np.zeros((len(x), len(mean)))
        self.chances[offered] = choice.chances
        self._seen = [(choice, int(offered.searchsorted(chosen)))] if chosen >= 0 else []
        self.likelihood = self.chances[chosen] if self._seen else None
        if responses.omissions:
            responding = _Event(mean, covariance, np.outer([0, 1], np.eye(x.shape[1])[-1]))
            self.chances *= responding.chances[1]  # and the likelihood, which is one of its rows
            if responses.responded[trial]:
                self._seen.append((responding, int(chosen >= 0)))
            if responses.responded[trial] < 0:
                self.likelihood = responding.chances[0]

    def update(self, mean: Array, covariance: Array, share: Array | float = 1.0) -> None:
        """Change these in place, once the trial is seen.

        `share` (beliefs,) is the probability that it came from each belief's state.
        """
        for event, outcome in self._seen:  # which depend on different weights
            event.update(outcome, mean, covariance, share)


class _Event:
    """A choice among the rows of `x`, with its `chances` (outcomes, beliefs)."""

    def __init__(self, mean: Array, covariance: Array, x: Array) -> None:
        self._x, (one, other) = x, _pairs(len(x))
        leads = x[other] - x[one]
        squares = (leads[:, :, None] * leads[:, None]).reshape(len(leads), x.shape[1] ** 2)
        shrinkage = 1 / np.sqrt(1 + np.pi / 8 * squares @ covariance.reshape(len(mean), -1).T)
        odds = np.exp(np.minimum(np.maximum(shrinkage * (leads @ mean.T), -50), 50))
        self._shrinkage, self._odds = np.ones((2, len(x), len(x), len(mean)))
        self._shrinkage[one, other] = self._shrinkage[other, one] = shrinkage
        self._odds[one, other], self._odds[other, one] = odds, 1 / odds
        self._rough = 1 / self._odds.sum(axis=1)
        self.chances = self._rough / self._rough.sum(axis=0)

    def update(self, outcome: int, mean: Array, covariance: Array, share: Array | float) -> None:
        others = np.arange(len(self._x)) != outcome
        leads, shrinkage = self._x[others] - self._x[outcome], self._shrinkage[outcome, others]
        pull = self._odds[outcome, others] * self._rough[outcome]  # each other outcome's chance
        along = (leads @ covariance.reshape(-1, mean.shape[1]).T).reshape(-1, *mean.shape)
        lever = shrinkage[..., None] * along
        move = np.einsum("jb,jbi->bi", pull, lever)
        weight = share * pull
        if len(leads) > 1:
            learned = np.sum(pull * shrinkage * np.matvec(lever - move, leads), axis=0)
            weight = weight / np.maximum(1, learned / _MOST_LEARNED)
        share = np.asarray(share)[..., None]
        mean -= share * move
        change = weight[..., None] * ((2 - share) * move - lever)
        covariance += change.transpose(1, 2, 0) @ lever.swapaxes(0, 1)


@cache
def _pairs(outcomes: int) -> tuple[NDArray, ...]:
    return np.triu_indices(outcomes, 1)
