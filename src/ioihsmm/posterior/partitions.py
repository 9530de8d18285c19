"""Partitions of the trials: how far apart they are, and which one is most typical.

Draws are compared segment by segment, never trial by trial.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model.draw import Draw

T = TypeVar("T")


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
    """The segments of many draws of one animal, end to end.

    Attributes:
        draw, start, stop, label: (segments,) whose each segment is, its trials, and its label.
    """

    def __init__(self, draws: Sequence[Draw]) -> None:
        self.draws = draws
        self.n_labels = len(draws[0].weights)
        self.n_trials = int(draws[0].bounds[-1])
        self.draw = np.repeat(np.arange(len(draws)), [len(d.labels) for d in draws])
        self.start = np.concatenate([d.bounds[:-1] for d in draws]).astype(np.int64)
        self.stop = np.concatenate([d.bounds[1:] for d in draws]).astype(np.int64)
        self.label = np.concatenate([d.labels for d in draws]).astype(np.int64)

    def overlaps(self, groups: NDArray[np.integer]) -> NDArray[np.float64]:
        """(draws, labels, groups) trials shared with each of `groups` (trials,), counted from 0."""
        cell = self.draw * self.n_labels + self.label
        shared = np.empty((len(self.draws) * self.n_labels, groups.max() + 1))
        before = np.zeros(self.n_trials + 1)
        for group in range(shared.shape[1]):
            np.cumsum(groups == group, out=before[1:])
            counts = before[self.stop] - before[self.start]
            shared[:, group] = np.bincount(cell, counts, len(shared))
        return shared.reshape(len(self.draws), self.n_labels, -1)

    def distances(self, groups: NDArray[np.integer]) -> NDArray[np.float64]:
        """(draws,) variation of information, in nats, between each draw and `groups` (trials,)."""
        shared = self.overlaps(groups)
        own, other = _n_log_n(shared.sum(2)).sum(1), _n_log_n(shared[0].sum(0)).sum()
        return (own + other - 2 * _n_log_n(shared).sum((1, 2))) / self.n_trials

    def shares(self, groups: NDArray[np.integer], n_groups: int) -> NDArray[np.float64]:
        """(trials, groups) the share of draws in which a trial's label is in each group.

        `groups` (draws, labels) says which group each label belongs to.
        """
        column = groups[self.draw, self.label]
        size = (self.n_trials + 1) * n_groups
        entering, leaving = (
            np.bincount(edge * n_groups + column, minlength=size)
            for edge in (self.start, self.stop)
        )
        return (entering - leaving).reshape(-1, n_groups).cumsum(0)[:-1] / len(self.draws)


def by_first_appearance(draw: Draw) -> NDArray[np.int64]:
    """(trials,) a draw's partition, numbered from 0 in the order in which its states appear."""
    _, first, inverse = np.unique(draw.labels, return_index=True, return_inverse=True)
    return np.repeat(first.argsort().argsort()[inverse], np.diff(draw.bounds))


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` of `items`, evenly spaced."""
    count = min(most, len(items))
    return [items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)]


def _n_log_n(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return counts * np.log(np.maximum(counts, 1))
