"""Partitions of the trials: how far apart they are, and which one is most typical.

Draws are compared segment by segment, never trial by trial.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ..model.draw import Draw

T = TypeVar("T")
SURE = 0.9
PROBES = 400


def adjusted_rand(a: ArrayLike, b: ArrayLike) -> float:
    """Agreement of two labellings (trials,): 1 if they group alike, about 0 by chance.

    >>> adjusted_rand([1, 1, 2, 2], ["b", "b", "a", "a"])
    1.0
    """
    rows, columns = (np.unique(np.asarray(x), return_inverse=True)[1] for x in (a, b))
    if rows.shape != columns.shape:
        raise ValueError(f"expected equally many labels, found {rows.size} and {columns.size}")

    def pairs(labels: NDArray[np.int64]) -> int:
        counts = np.unique(labels, return_counts=True)[1]
        return int((counts * (counts - 1) // 2).sum())

    in_a, in_b, in_both = pairs(rows), pairs(columns), pairs(rows * (columns.max() + 1) + columns)
    chance = in_a * in_b / max(rows.size * (rows.size - 1) // 2, 1)
    best = (in_a + in_b) / 2
    return 1.0 if in_a == in_b == in_both else (in_both - chance) / (best - chance)


class Partitions:
    """The segments of many draws of one animal, end to end."""

    def __init__(self, draws: Sequence[Draw]) -> None:
        self._shape = len(draws), len(draws[0].weights)
        self._n_trials = int(draws[0].bounds[-1])
        self._start = np.concatenate([draw.bounds[:-1] for draw in draws]).astype(np.int64)
        self._stop = np.concatenate([draw.bounds[1:] for draw in draws]).astype(np.int64)
        # A row stands for one label of one draw, and a column for a trial at which any is cut.
        self._row = np.concatenate([i * self._shape[1] + d.labels for i, d in enumerate(draws)])
        self._cuts, column = np.unique(np.append(self._start, self._stop), return_inverse=True)
        self._signs = csr_array(
            (np.repeat([-1, 1], len(self._row)), (np.tile(self._row, 2), column)),
            (len(draws) * self._shape[1], len(self._cuts)),
        )

    def overlaps(self, other: Draw) -> NDArray[np.int64]:
        """(draws, labels, states) trials shared with `other`'s states, by first appearance."""
        states = first_appearance(other.labels)
        member = np.eye(states.max() + 1, dtype=np.int64)[states]
        through = np.cumsum(member * np.diff(other.bounds)[:, None], axis=0)
        segment = np.searchsorted(other.bounds[1:], self._cuts)
        before = through[segment]
        before[np.arange(len(segment)), states[segment]] -= other.bounds[segment + 1] - self._cuts
        return (self._signs @ before).reshape(*self._shape, -1)

    def split_pairs(self, others: Sequence[Draw]) -> NDArray[np.float64]:
        """(others, draws) the pairs of trials that one joins and the other parts: Binder's loss."""
        return self._distances(others, np.arange(self._n_trials + 1.0) ** 2 / 2)

    def variation(self, others: Sequence[Draw]) -> NDArray[np.float64]:
        """(others, draws) variation of information, in nats."""
        counts = np.arange(self._n_trials + 1)
        return self._distances(others, counts * np.log(np.maximum(counts, 1)) / self._n_trials)

    def _distances(self, others: Sequence[Draw], worth: NDArray) -> NDArray[np.float64]:
        """`worth[n]` is what a group of n trials adds to its partition."""
        own = worth[(self._signs @ self._cuts).reshape(self._shape)].sum(1)
        rows = []
        for other in others:
            shared = self.overlaps(other)
            rows.append(own + worth[shared[0].sum(0)].sum() - 2 * worth[shared].sum((1, 2)))
        return np.array(rows)

    def shares(self, groups: NDArray[np.integer], n_groups: int) -> NDArray[np.float64]:
        """(trials, groups) the share of draws in which a trial's label is in each group.

        `groups` (draws, labels) says which group each label belongs to, from 0.
        """
        size, column = (self._n_trials + 1) * n_groups, groups.ravel()[self._row]
        entering, leaving = (
            np.bincount(edge * n_groups + column, minlength=size)
            for edge in (self._start, self._stop)
        )
        return (entering - leaving).reshape(-1, n_groups).cumsum(0)[:-1] / self._shape[0]


class SureChanges:
    """The pairs of trials, of `PROBES` evenly spaced ones, that `SURE` of the draws tell apart."""

    def __init__(self, draws: Sequence[Draw]) -> None:
        self._probes = spread(range(draws[0].bounds[-1]), PROBES)
        together = np.array([self._together(draw) for draw in draws])
        self._apart = len(draws) - together.sum(0) >= SURE * len(draws)
        self._usual = np.median(together[:, self._apart].sum(1))

    def kept_by(self, partition: Draw) -> bool:
        """Whether it joins no more of those pairs than the median draw does."""
        return bool(self._together(partition)[self._apart].sum() <= self._usual)

    def _together(self, draw: Draw) -> NDArray[np.bool_]:
        labels = draw.labels[np.searchsorted(draw.bounds, self._probes, "right") - 1]
        return (labels[:, None] == labels)[np.tri(len(labels), k=-1, dtype=bool)]


def first_appearance(labels: NDArray[np.integer]) -> NDArray[np.int64]:
    """`labels` numbered anew from 0, in the order in which they first appear."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` of `items`, evenly spaced."""
    count = min(most, len(items))
    return [items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)]
