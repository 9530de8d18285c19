"""One value of all the model's unknowns."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .wander import Wander, knots_of


class Pieces(NamedTuple):
    """A draw's segments, cut further at the knots of its wander.

    Attributes:
        edges: (pieces + 1,) the first trial of each, then the number of trials.
        segment: (pieces,) the one that each lies in.
        weights: (pieces, regressors) the mean of the weights in force.
    """

    edges: NDArray[np.integer]
    segment: NDArray[np.integer]
    weights: NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Draw:
    """A state sequence with its parameters. Labels mean nothing from one draw to the next.

    Attributes:
        bounds: (segments + 1,) the first trial of each segment, counted over the whole animal,
            then the number of trials. Every session's start is among them.
        labels: (segments,) from 0.
        weights: (labels, sessions, regressors), NaN where the label is not active. They include
            the day effects.
        dwell: (labels,) each label's point in the `DurationGrid`.
        log_popularity: (labels,) log of β, how often other states lead into each label.
        alpha: Concentration of the transition rows around β.
        gamma: Concentration of β.
        drift: (regressors,) variance of a weight's step between sessions.
        wander: None for a model without it.
    """

    bounds: NDArray[np.int32]
    labels: NDArray[np.int32]
    weights: NDArray[np.floating]
    dwell: NDArray[np.int32]
    log_popularity: NDArray[np.float64]
    alpha: float
    gamma: float
    drift: NDArray[np.float64]
    wander: Wander | None = None

    def trial_labels(self) -> NDArray[np.int32]:
        """(trials,) the label of each trial."""
        return np.repeat(self.labels, np.diff(self.bounds))

    def segment_sessions(self, session_starts: NDArray[np.int64]) -> NDArray[np.int64]:
        """(segments,) the position of each segment's session."""
        return np.searchsorted(session_starts, self.bounds[:-1], side="right") - 1

    def added(self, session_starts: NDArray[np.int64]) -> NDArray[np.float32]:
        """(trials, regressors) what wander and the course add to the states' weights."""
        if self.wander is None:
            return np.zeros((session_starts[-1], len(self.drift)), np.float32)
        return knots_of(session_starts).at_trials(self.wander.modes, self.wander.course)

    def trial_weights(self, session_starts: NDArray[np.int64]) -> NDArray[np.floating]:
        """(trials, regressors) the weights in force: the state's, and all that is added."""
        weights = self.weights[self.labels, self.segment_sessions(session_starts)]
        weights = np.repeat(weights, np.diff(self.bounds), axis=0)
        return weights + self.added(session_starts) if self.wander else weights

    def in_session(
        self, session_starts: NDArray[np.int64], session: int
    ) -> tuple[NDArray[np.integer], NDArray[np.floating]]:
        """The labels (trials,) and the `trial_weights` of one session alone."""
        start, stop = session_starts[session : session + 2]
        labels = np.repeat(self.labels, np.diff(self.bounds.clip(start, stop)))
        weights = self.weights[labels, session]
        if wander := self.wander:
            weights += knots_of(session_starts).in_session(session, wander.modes, wander.course)
        return labels, weights

    def pieces(self, session_starts: NDArray[np.int64]) -> Pieces:
        """The weights in force, in far fewer numbers than `trial_weights`."""
        weights = self.weights[self.labels, self.segment_sessions(session_starts)]
        if self.wander is None:
            return Pieces(self.bounds, np.arange(len(weights)), weights)
        knots = knots_of(session_starts)
        edges = np.union1d(self.bounds, knots.edges)
        segment = np.searchsorted(self.bounds, edges[:-1], side="right") - 1
        added = knots.means(edges, self.wander.modes, self.wander.course)
        return Pieces(edges, segment, (weights[segment] + added).astype(weights.dtype))

    def mean_weights(self, session_starts: NDArray[np.int64]) -> NDArray[np.floating]:
        """As `weights`, with the mean of what is added on each label's own trials of a session."""
        if self.wander is None:
            return self.weights
        edges, segment, weights = self.pieces(session_starts)
        cell = self.labels[segment], self.segment_sessions(session_starts)[segment]
        return cell_means(self.weights.shape[:2], cell, weights, np.diff(edges))

    def centred(self, columns: slice) -> "Draw":
        """With the weights in `columns` less their mean: only the options' differences count."""

        def centre(values: NDArray) -> NDArray:
            values = values.copy()
            values[..., columns] -= values[..., columns].mean(axis=-1, keepdims=True)
            return values

        own = self.wander
        wander = own and replace(
            own,
            trend=centre(own.trend),
            centre=centre(own.centre),
            modes=centre(own.modes),
            course=centre(own.course),
        )
        return replace(self, weights=centre(self.weights), wander=wander)

    def compact(self) -> "Draw":
        """With the precision at which draws are kept."""
        wander = self.wander and replace(
            self.wander,
            trend=self.wander.trend.astype(np.float32, copy=False),
            modes=self.wander.modes.astype(np.float16, copy=False),
        )
        return replace(self, weights=self.weights.astype(np.float32, copy=False), wander=wander)


def cell_means(
    shape: tuple[int, ...], cell: tuple[NDArray, ...], values: NDArray, trials: NDArray
) -> NDArray[np.floating]:
    """(*shape, columns) the means of `values` (rows, columns) by `cell`; NaN for one without any.

    `trials` (rows,) is what each row stands for.
    """
    index, size = np.ravel_multi_index(cell, shape), int(np.prod(shape))
    sums = np.column_stack([np.bincount(index, column * trials, size) for column in values.T])
    with np.errstate(invalid="ignore"):
        means = sums / np.bincount(index, trials, size)[:, None]
    return means.reshape(*shape, -1).astype(values.dtype)
