"""How every rival forecasts a session: one filter, of which each is a special case."""

from dataclasses import dataclass, field

import numpy as np

from ...model.response import Responses
from ..beliefs import Array, Outlook


@dataclass(frozen=True, eq=False)
class Opening:
    """What a rival believes at the start of a session.

    Attributes:
        mean: (states, regressors) of the weights.
        covariance: (states, regressors, regressors), or 0 for weights that stay as they are.
        drift: (regressors,) variance of a weight's step from one trial to the next.
        first: (states,) probabilities of the first state.
        transitions: (states, states), by row.
    """

    mean: Array
    covariance: Array | float = 0.0
    drift: Array | float = 0.0
    first: Array = field(default_factory=lambda: np.ones(1))
    transitions: Array = field(default_factory=lambda: np.ones((1, 1)))

    def forecast(self, responses: Responses) -> Array:
        """(trials, options) of responding with each, from the session's earlier trials."""
        mean, state, chances = self.mean.copy(), self.first, np.empty(responses.available.shape)
        covariance = np.zeros((*mean.shape, mean.shape[1])) + self.covariance
        step = np.eye(mean.shape[1]) * self.drift
        for t in range(len(chances)):
            outlook = Outlook(mean, covariance, responses, t)
            chances[t] = outlook.chances @ state
            if outlook.likelihood is not None:
                state = state * outlook.likelihood / (state @ outlook.likelihood)
                outlook.update(mean, covariance, state)
            state, covariance = state @ self.transitions, covariance + step
        return chances
