"""Labels mean nothing across draws: match each draw's to the states of a point estimate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw
from ..sampler.samples import Samples
from ..settings import Settings
from .partitions import Partitions
from .posterior import Posterior


def match_labels(draws: Sequence[Draw], estimate: Draw) -> NDArray[np.int64]:
    """(draws, labels) the state, 1…K, that each label stands for; 0 if it matches none."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and `load` can do without

    overlaps = Partitions(draws).overlaps(estimate)
    matches = np.zeros(overlaps.shape[:2], np.int64)
    for match, shared in zip(matches, overlaps, strict=True):
        labels, states = linear_sum_assignment(shared, maximize=True)
        match[labels] = np.where(shared[labels, states] > 0, states + 1, 0)
    return matches


def state_probabilities(
    draws: Sequence[Draw], matches: NDArray[np.int64], n_states: int
) -> NDArray[np.float64]:
    """(trials, K + 1) of states 1…K, then of `other`."""
    return Partitions(draws).shares((matches - 1) % (n_states + 1), n_states + 1)


def matched_posterior(
    animal: Animal,
    settings: Settings,
    samples: Samples,
    state: NDArray[np.int64],
    expected: dict[str, NDArray[np.float64]],
    matches: NDArray[np.int64],
    diagnostics: dict[str, Any],
) -> Posterior:
    """A `Posterior`, with the probabilities and weights that follow from `matches`."""
    draws, n_states = samples.pooled, int(state.max())
    weights = np.full((len(draws), n_states, *draws[0].weights.shape[1:]), np.nan, np.float32)
    for by_state, draw, match in zip(weights, draws, matches, strict=True):
        by_state[match[match > 0] - 1] = draw.mean_weights(animal.session_starts)[match > 0]
    # A draw that has merged a state into another may still match it, to a sliver of its trials.
    # That sliver's weights say nothing of the rest.
    shared = _shared_trials(animal, state, draws, matches)
    weights[2 * shared < shared.max(axis=0)] = np.nan
    probabilities = state_probabilities(draws, matches, n_states)
    return Posterior(
        animal, settings, samples, state, probabilities, expected, matches, weights, diagnostics
    )


def _shared_trials(
    animal: Animal, state: NDArray[np.int64], draws: Sequence[Draw], matches: NDArray[np.int64]
) -> NDArray[np.int32]:
    """(draws, K, sessions) the trials that both the draw and the estimate put in the state."""
    shared = np.zeros((len(draws), state.max(), len(animal.sessions)), np.int32)
    switches, session = np.flatnonzero(np.diff(state)) + 1, animal.session_index
    for counts, draw, match in zip(shared, draws, matches, strict=True):
        edges = np.union1d(switches, draw.bounds)
        start = edges[:-1]
        label = draw.labels[np.searchsorted(draw.bounds, start, "right") - 1]
        agreed = np.diff(edges) * (match[label] == state[start])
        np.add.at(counts, (state[start] - 1, session[start]), agreed)
    return shared
