"""The point estimate: the partition of the trials that lies closest to all the draws."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..model.draw import Draw
from .matching import match_labels, state_probabilities
from .partitions import Partitions, SureChanges, first_appearance, spread

CANDIDATES = 300
"""Draws, over all chains, among which the point estimate is chosen."""
SLIVER = 0.02
"""A state with less than this share of the trials stays only if the draws support it."""


def point_estimates(
    chains: list[list[Draw]], session_starts: NDArray[np.int64]
) -> tuple[Draw, list[Draw]]:
    """The partition that is nearest to the draws, and keeps their `SureChanges`: all, and by chain.

    Only `bounds` and `labels` of the results are meaningful.
    """
    thinned = [spread(chain, CANDIDATES // len(chains)) for chain in chains]
    pooled = [draw for chain in thinned for draw in chain]
    distances = Partitions(pooled).split_pairs(pooled)
    blocks = distances.reshape(len(thinned), len(thinned[0]), len(thinned), -1)
    by_chain = [_nearest(own, blocks[i, :, i], session_starts) for i, own in enumerate(thinned)]
    return _nearest(pooled, distances, session_starts), by_chain


def trial_states(estimate: Draw) -> NDArray[np.int64]:
    """(trials,) the states, 1…K by first appearance."""
    return np.repeat(first_appearance(estimate.labels) + 1, np.diff(estimate.bounds))


def _nearest(
    draws: list[Draw], distances: NDArray[np.float64], session_starts: NDArray[np.int64]
) -> Draw:
    """The draw nearest to all, without the states whose removal brings it closer still.

    The draw is chosen by pairs of trials, since the variation of information would merge large
    states that are in doubt. It may hold slivers by chance, which that variation then removes.
    """
    partitions, changes = Partitions(draws), SureChanges(draws)
    draw = next(filter(changes.kept_by, (draws[i] for i in distances.sum(1).argsort(stable=True))))
    sessions = draw.segment_sessions(session_starts)
    while True:
        options = [draw, *filter(changes.kept_by, _without_a_state(draw, sessions))]
        best = partitions.variation(options).sum(1).argmin()
        if best == 0:
            return _without_slivers(draw, draws)
        draw = options[best]


def _without_slivers(estimate: Draw, draws: list[Draw]) -> Draw:
    """Without the small states whose trials are more likely than not in one of the others.

    Each of their segments goes to its most probable state, which need not lie beside it.
    """
    while True:
        states, lengths = first_appearance(estimate.labels), np.diff(estimate.bounds)
        sizes = np.bincount(states, lengths)
        if not len(small := np.flatnonzero(sizes < SLIVER * sizes.sum())):
            return estimate
        shares = state_probabilities(draws, match_labels(draws, estimate), len(sizes))[:, :-1]
        claims = np.add.reduceat(shares, estimate.bounds[:-1])
        claims[np.arange(len(states)), states] = 0
        elsewhere = (np.bincount(states, claims.sum(1)) / sizes)[small]
        if elsewhere.max() <= 0.5:
            return estimate
        own, labels = states == small[elsewhere.argmax()], estimate.labels.copy()
        claims[own] += 1e-6 * claims[own].sum(0)  # for a segment that no other state claims
        labels[own] = labels[np.unique(states, return_index=True)[1]][claims[own].argmax(1)]
        estimate = replace(estimate, labels=labels)


def _without_a_state(draw: Draw, sessions: NDArray[np.int64]) -> Iterator[Draw]:
    """Each way to give all segments of a state to larger states beside them in their sessions."""
    sizes = np.bincount(draw.labels, np.diff(draw.bounds))
    for label in np.unique(draw.labels):
        own, others = np.flatnonzero(draw.labels == label), np.flatnonzero(draw.labels != label)
        if not len(others):
            return
        following = np.searchsorted(others, own)
        before, after = (others[np.clip(following - n, 0, len(others) - 1)] for n in (1, 0))
        for first, second in ((before, after), (after, before)):
            hosts = np.where(sessions[first] == sessions[own], first, second)
            larger = sizes[draw.labels[hosts]] > sizes[label]
            if (larger & (sessions[hosts] == sessions[own])).all():
                labels = draw.labels.copy()
                labels[own] = labels[hosts]
                yield replace(draw, labels=labels)
