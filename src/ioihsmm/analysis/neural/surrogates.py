"""State sequences like an animal's own, that know nothing of its neural signals."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from scipy.stats import nbinom

from ...errors import InputError
from ...model.durations import DurationGrid, duration_grid
from ...posterior.posterior import Posterior
from ...settings import Settings
from ...settings.model import DurationSettings, ModelSettings
from ...support.streams import stream
from .segments import segments
from .transitions import Transitions

MOST_BATCHES = 50
LEAST_SHARE = 0.5
"""Of the trials that a state has in the real session, how many it must have in a surrogate."""
DURATIONS = DurationSettings(min_shape=1, max_shape=5, min_mean=0, max_mean=None)
"""Looser than the model's prior, which makes a state with few segments last almost equally long
each time. The real sequence would stand out among such surrogates whatever the signal."""


def surrogate_states(
    posterior: Posterior, settings: Settings, count: int | None = None
) -> NDArray[np.int8]:
    """(count, trials) surrogates of the point estimate; by default those that the test uses."""
    if count is not None and count < 1:
        raise InputError(f"Expected at least one surrogate, found {count}.")
    animal = posterior.animal
    return simulate_surrogates(
        posterior.state,
        animal.session_starts,
        posterior.settings.model,
        float(posterior.samples.traces["alpha"].mean()),
        count or settings.neural.surrogates,
        stream(settings.seed, animal.subject, "surrogates"),
    )


def simulate_surrogates(
    state: NDArray[np.int64],
    session_starts: NDArray[np.int64],
    model: ModelSettings,
    alpha: float,
    count: int,
    rng: np.random.Generator,
) -> NDArray[np.int8]:
    """(count, trials) sequences under the durations and transitions that `state` (1…K) implies.

    Each session is simulated given that it visits the same states as the real one, each for
    `LEAST_SHARE` of its trials or more. Without a switch, or with one at its very edge, a session
    fits a drifting signal badly, so such surrogates would flatter the real sequence.
    """
    _, starts, stops, labels = segments(state[None] - 1, session_starts)
    states = int(state.max())
    transitions = Transitions.count(
        labels,
        np.isin(starts, session_starts),
        model.first_state_concentration / model.labels,
        np.full(states, alpha / states),
    )
    grid = duration_grid(DURATIONS)
    dwell = _dwell_posterior(grid, labels, stops - starts, np.isin(stops, session_starts))

    surrogates = np.tile(state.astype(np.int8), (count, 1))
    for rows in map(slice, session_starts[:-1], session_starts[1:]):
        visited, occupancy = np.unique(state[rows] - 1, return_counts=True)
        if len(visited) == 1:
            continue
        kept: list[NDArray[np.int8]] = []
        for _ in range(MOST_BATCHES):
            points = np.stack([rng.choice(dwell.shape[1], count, p=dwell[k]) for k in visited], 1)
            batch = _simulate(grid, points, *transitions.among(visited), occupancy, rng)
            kept += list(visited.astype(np.int8)[batch] + 1)
            if len(kept) >= count:
                surrogates[:, rows] = kept[:count]
                break
        else:
            # So few cannot give a small p-value: the real session, one of them, sees to that.
            surrogates[:, rows] = rng.choice(np.array([*kept, state[rows]]), count)
    return surrogates


def _dwell_posterior(
    grid: DurationGrid, labels: NDArray, lengths: NDArray, censored: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """(labels, points) the posterior of each label's durations, given its segments."""
    log_posterior = np.tile(grid.log_prior, (labels.max() + 1, 1))
    kinds, counts = np.unique(np.c_[labels, lengths, censored], axis=0, return_counts=True)
    for (label, length, last), count in zip(kinds, counts, strict=True):
        term, trials = (nbinom.logsf, length - 2) if last else (nbinom.logpmf, length - 1)
        log_posterior[label] += count * term(trials, grid.shape, grid.success)
    return softmax(log_posterior, axis=1)


def _simulate(
    grid: DurationGrid,
    points: NDArray,
    first: NDArray,
    following: NDArray,
    occupancy: NDArray,
    rng: np.random.Generator,
) -> NDArray[np.int8]:
    """A session for each row of `points` (runs, states): those near the real `occupancy`."""
    runs, trials = np.arange(len(points)), occupancy.sum()
    label = rng.choice(len(first), len(runs), p=first)
    time = np.zeros(len(runs), int)
    spent = np.zeros(points.shape, int)
    labels, lengths = [], []
    while (time < trials).any():
        length = np.minimum(grid.draw_durations(points[runs, label], rng), trials - time)
        spent[runs, label] += length
        labels.append(label)
        lengths.append(length)
        time += length
        label = rng.multinomial(1, following[label]).argmax(axis=1)
    kept = (spent >= LEAST_SHARE * occupancy).all(axis=1)
    sequences = np.repeat(np.array(labels, np.int8).T[kept], np.array(lengths).T[kept].ravel())
    return sequences.reshape(-1, trials)
