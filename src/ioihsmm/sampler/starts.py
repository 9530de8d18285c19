"""Where chains start: far apart, so that their agreement means something."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..model.draw import Draw
from ..model.prior import draw_prior
from ..settings.model import ModelSettings


def dispersed_start(
    chain: int,
    session_starts: NDArray[np.int64],
    regressors: Sequence[str],
    model: ModelSettings,
    rng: np.random.Generator,
) -> Draw:
    """By turns: one state; a state per run of sessions; many states in each session; the prior.

    Given the states the weights have one mode, so they start at 0, and `Sweeper.settle` takes them
    there. The wander's scales are the prior's, and so differ from chain to chain.
    """
    prior = draw_prior(session_starts, regressors, model, rng)
    zeros = np.zeros_like(prior.weights)
    wander = prior.wander and replace(
        prior.wander, trend=zeros, centre=zeros[0, 0], course=0 * prior.wander.course
    )
    prior = replace(prior, weights=zeros, wander=wander)
    n_labels, n_sessions = model.labels, len(session_starts) - 1
    bounds = session_starts
    if chain % 4 == 3 or n_labels == 1:
        return prior
    if chain % 4 == 0:
        labels = np.zeros(n_sessions, int)
    elif chain % 4 == 1:
        labels = np.arange(n_sessions) * min(n_sessions, n_labels) // n_sessions
    else:
        bounds = np.union1d(bounds, rng.integers(bounds[-1], size=4 * n_sessions))
        labels = rng.integers(1, n_labels, len(bounds) - 1).cumsum() % n_labels
    return replace(
        prior,
        bounds=bounds.astype(np.int32),
        labels=labels.astype(np.int32),
        log_popularity=np.full(n_labels, -np.log(n_labels)),
    )
