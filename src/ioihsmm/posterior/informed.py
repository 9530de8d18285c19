"""Weights of which the data say nothing, and which must not be read as findings."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.regressors import factors, outside_design
from ..model.weights import weight_prior
from .posterior import Posterior
from .tables import state_counts

MAX_VARIANCE = 0.8
"""A weight that keeps more than this share of its prior variance is uninformed."""


def uninformed(posterior: Posterior) -> NDArray[np.bool_]:
    """(K, sessions, regressors) for the states of the point estimate; False where inactive.

    A weight is uninformed if its posterior is nearly as wide as its prior, or if its regressor
    does not vary on the state's responses.
    """
    active = state_counts(posterior) > 0
    cells = pd.DataFrame(posterior.weights[:, active].reshape(len(posterior.weights), -1))
    variance = cells.var(ddof=0).to_numpy().reshape(active.sum(), -1)
    flags = np.zeros(posterior.weights.shape[1:], bool)
    flags[active] = variance > MAX_VARIANCE * _prior_variance(posterior, active)[active]
    return (flags | _constant(posterior)[:, None]) & active[..., None]


def _prior_variance(posterior: Posterior, active: NDArray[np.bool_]) -> NDArray[np.float64]:
    """(K, sessions, regressors) that of a state's first session, and the drift since."""
    model, steps = posterior.settings.model, np.zeros(active.shape)
    for own, sessions in zip(steps, map(np.flatnonzero, active), strict=True):
        own[sessions[1:]] = np.minimum(np.diff(sessions), model.max_gap).cumsum()
    drift = np.mean([draw.drift for draw in posterior.samples.pooled], axis=0)
    first = weight_prior(model, posterior.animal.regressors).first_variance
    return first + steps[..., None] * drift


def _constant(posterior: Posterior) -> NDArray[np.bool_]:
    """(K, regressors) those that are always 0, or that another weight could stand in for.

    If a state meets only one value of a condition, its weight cannot be told from `bias`, nor
    that of `condition:right` from `right`.
    """
    animal, settings = posterior.animal, posterior.settings.regressors
    constant = np.zeros((posterior.n_states, len(animal.regressors)), bool)
    own = [(posterior.state == k + 1) & (animal.choice != 0) for k in range(posterior.n_states)]
    for column, name in enumerate(animal.regressors):
        constant[:, column] = [not animal.x[rows, ..., column].any() for rows in own]
        parts = factors(name, animal.trials.__contains__)
        for factor in parts:
            rest = ":".join(part for part in parts if part != factor) or "bias"
            is_own = factor.partition("=")[0].strip() in animal.trials or factor in animal.trials
            if is_own and rest in animal.regressors:
                values = outside_design(animal.trials, [factor], settings)[:, 0]
                constant[:, column] |= [len(np.unique(values[rows])) < 2 for rows in own]
    constant[:, -1] &= not animal.task.omissions
    return constant
