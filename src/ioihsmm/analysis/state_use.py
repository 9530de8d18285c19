"""Which states an animal used in each session, and how good they were."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..posterior.posterior import Posterior
from ..posterior.usage import (
    Usage,
    judged_sessions,
    matched_measures,
    rethresholded,
    stages_of,
    type_of,
)
from ..settings import Settings
from ..settings.analysis import AnalysisSettings
from .estimates import DRAWS, average
from .learning_curve import uninformed_sessions


class Segments(NamedTuple):
    """The segments of all versions, in order. Each field is (segments,); trials count from 0."""

    version: NDArray[np.int64]
    state: NDArray[np.int64]
    session: NDArray[np.int64]
    start: NDArray[np.int64]
    stop: NDArray[np.int64]

    @property
    def cell(self) -> tuple[NDArray[np.int64], ...]:
        """Each segment's index into an array of (versions, states, sessions)."""
        return self.version, self.state, self.session


@dataclass(frozen=True, eq=False)
class StateUse:
    """The states of one animal, in the point estimate and in posterior draws (see `estimates`).

    A draw keeps its own states, unmatched, so that intervals include doubt about their number.

    Attributes:
        trials: (versions, states, sessions) the number of trials.
        weights: (versions, states, sessions, regressors), NaN where a state is not active.
        measures: Those of `Psychometrics`, each (versions, states, sessions), NaN likewise.
        uninformed: (sessions, regressors) where the data say nothing of a weight.
        no_performance: Why performance, types and stages are undefined in this task; or None.
    """

    animal: Animal
    settings: Settings
    segments: Segments
    trials: NDArray[np.int64]
    weights: NDArray[np.float32]
    measures: dict[str, NDArray[np.float64]]
    uninformed: NDArray[np.bool_]
    no_performance: str | None

    @property
    def thresholds(self) -> AnalysisSettings:
        return self.settings.analysis

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """(versions, states) all of the point estimate's, and a draw's but for its slivers."""
        trials = self.trials.sum(2)
        real = trials > self.thresholds.state_share * self.animal.session_starts[-1]
        real[0] = trials[0] > 0
        return real

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """(versions, states, sessions) of the session's trials."""
        return self.trials / np.diff(self.animal.session_starts)

    @cached_property
    def in_use(self) -> NDArray[np.bool_]:
        """(versions, states, sessions)."""
        return self.shares > self.thresholds.in_use_share

    @cached_property
    def types(self) -> NDArray[np.int64]:
        """(versions, states, sessions) 1, 2 or 3, and 0 where a state is not active."""
        return type_of(self.measures["performance"], self.thresholds)

    @cached_property
    def first_trials(self) -> NDArray[np.int64]:
        """(versions, states, sessions), and the animal's number of trials where not active."""
        first = np.full(self.trials.shape, self.animal.session_starts[-1])
        np.minimum.at(first, self.segments.cell, self.segments.start)
        return first

    @cached_property
    def judged(self) -> NDArray[np.bool_]:
        """(sessions,) those with enough responses: the states of the others are mostly prior."""
        return judged_sessions(self.animal, self.thresholds)

    @cached_property
    def late(self) -> NDArray[np.bool_]:
        """(sessions,) the last few that are judged."""
        from_end = np.cumsum(self.judged[::-1])[::-1]
        return self.judged & (from_end <= self.thresholds.late_sessions)

    @cached_property
    def stage(self) -> NDArray[np.int64]:
        """(versions, sessions) 1, 2 or 3. It never goes back."""
        return stages_of(self.animal, self.trials, self.measures["performance"], self.thresholds)

    @cached_property
    def curves(self) -> dict[str, NDArray[np.float64]]:
        """The learning curves, each (versions, sessions): the mean over a session's trials.

        They are NaN in a session that is not judged, and a weight where it is uninformed.
        """
        curves = {
            name: average(self.measures[name], self.trials * self.judged, axis=1)
            for name in ("performance", "bias")
        }
        for i, name in enumerate(self.animal.regressors):
            trials = self.trials * (self.judged & ~self.uninformed[:, i])
            curves[f"weight_{name}"] = average(self.weights[..., i], trials, axis=1)
        return curves

    def total(self, values: NDArray) -> NDArray[np.float64]:
        """(versions, states, sessions) the sum of `values` (trials,) over each state's trials."""
        running = np.concatenate([[0], np.cumsum(values, dtype=float)])
        sums = running[self.segments.stop] - running[self.segments.start]
        cells = np.ravel_multi_index(self.segments.cell, self.trials.shape)
        return np.bincount(cells, sums, self.trials.size).astype(float).reshape(self.trials.shape)

    def probability(self, where: NDArray[np.bool_]) -> NDArray[np.float64]:
        """(trials,) the share of draws in a state of `where` (versions, states, sessions)."""
        chosen = where[self.segments.cell] & (self.segments.version > 0)
        start, stop = (
            np.bincount(trial[chosen], minlength=self.animal.session_starts[-1] + 1)
            for trial in (self.segments.start, self.segments.stop)
        )
        return np.cumsum(start - stop)[:-1] / (len(where) - 1)

    def mean(self, values: NDArray, where: NDArray[np.bool_]) -> NDArray[np.float64]:
        """(versions,) the mean over trials of `values` (versions, states, sessions), `where`."""
        return average(values, self.trials * where, axis=(1, 2))

    def within_session(self, trial: NDArray, session: NDArray) -> NDArray[np.float64]:
        """The share of `session` that has passed at the start of `trial`."""
        starts = self.animal.session_starts
        return (trial - starts[session]) / np.diff(starts)[session]


def state_use(posterior: Posterior, settings: Settings) -> StateUse:
    """The states of a fitted animal, with draws spread evenly over all chains.

    Only the thresholds come from `settings`: the weights mean what they meant in the fit.
    """
    animal, pooled = posterior.animal, posterior.samples.pooled
    draws = [pooled[i] for i in np.arange(DRAWS) * len(pooled) // DRAWS]
    cuts = np.union1d(np.flatnonzero(np.diff(posterior.state)) + 1, animal.session_starts)
    bounds: list[NDArray] = [cuts, *(draw.bounds for draw in draws)]
    labels: list[NDArray] = [posterior.state[cuts[:-1]] - 1, *(draw.labels for draw in draws)]
    start = np.concatenate([b[:-1] for b in bounds])
    segments = Segments(
        version=np.repeat(np.arange(len(labels)), [len(x) for x in labels]),
        state=np.concatenate(labels),
        session=animal.session_index[start],
        start=start,
        stop=np.concatenate([b[1:] for b in bounds]),
    )
    trials = np.zeros((len(labels), segments.state.max() + 1, len(animal.sessions)), np.int64)
    np.add.at(trials, segments.cell, segments.stop - segments.start)

    own = rethresholded(posterior, settings)
    usage, estimated, drawn = (
        Usage(animal, draws, own),
        np.nonzero(trials[0]),
        np.nonzero(trials[1:]),
    )

    def versions(matched: NDArray, of_draws: NDArray) -> NDArray:
        values = np.full((*trials.shape, *of_draws.shape[3:]), np.nan, of_draws.dtype)
        values[0][estimated] = average(matched[:, estimated[0], estimated[1]], axis=0)
        values[1:][drawn] = of_draws[drawn]
        return values

    matched = matched_measures(posterior, settings)
    measures = {name: versions(matched[name], values) for name, values in usage.measures.items()}
    weights = versions(posterior.weights, usage.weights).astype(np.float32)
    flags, undefined = uninformed_sessions(posterior), usage.psychometrics.no_performance
    return StateUse(animal, own, segments, trials, weights, measures, flags, undefined)
