"""How every rival forecasts a session: one filter, of which each is a special case."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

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

    def forecast(self, x: Array, choice: NDArray[np.int8]) -> Array:
        """(trials,) log-odds of a rightward choice, each from the session's earlier choices."""
        mean, state, logits = self.mean, self.first, np.empty(len(x))
        covariance = np.zeros((*mean.shape, x.shape[1])) + self.covariance
        step = np.eye(x.shape[1]) * self.drift
        for t, side in enumerate(choice):
            outlook = Outlook.of(mean, covariance, x[t])
            right, left = (state * expit(s * outlook.logit.clip(-50, 50)) for s in (1, -1))
            logits[t] = np.log(right.sum() / left.sum())
            if side:
                state = right / right.sum() if side > 0 else left / left.sum()
                moved, narrowed = outlook.changes(side, state)
                mean, covariance = mean + moved, covariance + narrowed
            state, covariance = state @ self.transitions, covariance + step
        return logits
