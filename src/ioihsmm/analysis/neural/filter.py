"""State probabilities from the earlier choices of a session: the semi-Markov forward filter."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...model.draw import Draw
from ...model.durations import duration_grid
from ...model.response import Responses
from ...posterior.partitions import spread
from ...posterior.posterior import Posterior
from ...settings.model import ModelSettings

BATCH = 64
"""Draws that are filtered side by side."""


def forward_filter(
    likelihood: NDArray, first: NDArray, following: NDArray, hazard: NDArray
) -> NDArray[np.float64]:
    """(draws, trials, states) the probability of each state, given the choices before that trial.

    Args:
        likelihood: (draws, trials, states) of each trial's response.
        first: (draws, states) probabilities of the first state.
        following: (draws, states, states) probabilities of the next state, by row.
        hazard: (draws, states, trials) `P(duration = d | duration ≥ d)`, by d from 1.
    """
    filtered, trials = np.empty(likelihood.shape), likelihood.shape[1]
    # Newest segments come first, so that column j of `running` has lasted j + 1 trials.
    mass = np.zeros(hazard.shape)
    survival, entering = 1 - hazard, first
    for t in range(trials):
        running = mass[..., trials - 1 - t :]
        running[..., 0] = entering
        filtered[:, t] = running.sum(axis=2)
        evidence = np.vecdot(likelihood[:, t], filtered[:, t])[:, None]
        running *= (likelihood[:, t] / evidence)[..., None]
        entering = np.vecmat(np.vecdot(running, hazard[..., : t + 1]), following)
        running *= survival[..., : t + 1]
    return filtered


def filtered_probabilities(posterior: Posterior, n_draws: int) -> NDArray[np.float64]:
    """(trials, K + 1) as `posterior.probabilities`, but filtered under each of some draws.

    A draw's parameters in a session are those of the labels that have weights in it, and its
    wander.
    """
    longest = int(np.diff(posterior.animal.session_starts).max())
    log_survival = duration_grid(posterior.settings.model.durations).log_survival(longest + 1)
    chosen = spread(range(len(posterior.matches)), n_draws)
    batches = (chosen[start : start + BATCH] for start in range(0, len(chosen), BATCH))
    return np.sum([_summed(posterior, batch, log_survival) for batch in batches], 0) / len(chosen)


def _summed(posterior: Posterior, indices: list[int], log_survival: NDArray) -> NDArray[np.float64]:
    """(trials, K + 1) the sum over these draws."""
    animal, model, draws = posterior.animal, posterior.settings.model, posterior.samples.pooled
    starts, responses = animal.session_starts, Responses.of(animal)
    total = np.zeros(posterior.probabilities.shape)
    for session, (start, stop) in enumerate(pairwise(starts)):
        by_size = defaultdict(list)
        for index in indices:
            draw = draws[index]
            labels = np.unique(draw.labels[slice(*np.searchsorted(draw.bounds, [start, stop]))])
            # Matched to 0, `other`, is the last column.
            columns = np.eye(posterior.n_states + 1)[posterior.matches[index, labels] - 1]
            if len(labels) == 1:
                total[start:stop] += columns
                continue
            own, in_force = draw.in_session(starts, session)
            weights = draw.weights[labels, session, None] + (in_force - draw.weights[own, session])
            likelihood = np.exp(responses[start:stop].log_likelihood(weights).T.clip(min=-100))
            lasting = log_survival[1 : stop - start + 2, draw.dwell[labels]].T.astype(float)
            hazard = -np.expm1(np.diff(lasting).clip(max=0))
            problem = likelihood, *_transitions(draw, labels, starts, model), hazard
            by_size[len(labels)].append((columns, *problem))
        for alike in by_size.values():
            columns, *parts = (np.ascontiguousarray(part) for part in zip(*alike, strict=True))
            total[start:stop] += (forward_filter(*parts) @ columns).sum(axis=0)
    return total


def _transitions(
    draw: Draw, among: NDArray, session_starts: NDArray, model: ModelSettings
) -> tuple[NDArray, NDArray]:
    """Mean probabilities of the first state (k,) and of the next (k, k), `among` k ≥ 2 labels."""
    labels, opens, n = draw.labels, np.isin(draw.bounds[:-1], session_starts), model.labels
    first = (model.first_state_concentration / n + np.bincount(labels[opens], minlength=n))[among]
    prior = np.maximum(draw.alpha * np.exp(draw.log_popularity), np.finfo(float).tiny)
    following = np.tile(prior, (n, 1))
    np.add.at(following, (labels[:-1][~opens[1:]], labels[1:][~opens[1:]]), 1)
    following = following[np.ix_(among, among)] * (1 - np.eye(len(among)))
    return first / first.sum(), following / following.sum(axis=1, keepdims=True)
