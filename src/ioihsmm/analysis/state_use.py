"""Which states an animal used in each session, and how good they were."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..data.animal import Animal
from ..posterior.posterior import Posterior
from ..settings import Settings
from ..settings.analysis import AnalysisSettings
from .estimates import DRAWS, average
from .psychometrics import Psychometrics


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
    """

    animal: Animal
    thresholds: AnalysisSettings
    segments: Segments
    trials: NDArray[np.int64]
    weights: NDArray[np.float32]
    measures: dict[str, NDArray[np.float64]]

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
        responses = np.bincount(self.animal.session_index, self.animal.choice != 0)
        return responses >= self.thresholds.min_responses

    @cached_property
    def late(self) -> NDArray[np.bool_]:
        """(sessions,) the last few that are judged."""
        from_end = np.cumsum(self.judged[::-1])[::-1]
        return self.judged & (from_end <= self.thresholds.late_sessions)

    @cached_property
    def stage(self) -> NDArray[np.int64]:
        """(versions, sessions) 1, 2 or 3. It never goes back."""
        needed = self.thresholds.stage_share * np.diff(self.animal.session_starts)
        held = [(self.trials * (self.types >= k)).sum(1) > needed for k in (2, 3)]
        level, run = 1 + np.sum(held, axis=0), self.thresholds.stage_sessions
        ahead = np.pad(level[:, self.judged], ((0, 0), (0, run)), constant_values=1)
        kept_up = np.ones_like(level)
        kept_up[:, self.judged] = sliding_window_view(ahead, run, axis=1).min(2)[:, :-1]
        return np.maximum.accumulate(kept_up, axis=1)

    def mean(self, values: NDArray, where: NDArray[np.bool_]) -> NDArray[np.float64]:
        """(versions,) the mean over trials of `values` (versions, states, sessions), `where`."""
        return average(values, self.trials * where, axis=(1, 2))

    def within_session(self, trial: NDArray, session: NDArray) -> NDArray[np.float64]:
        """The share of `session` that has passed at the start of `trial`."""
        starts = self.animal.session_starts
        return (trial - starts[session]) / np.diff(starts)[session]


def type_of(performance: NDArray, thresholds: AnalysisSettings) -> NDArray[np.int64]:
    """1 (flat), 2 (one-sided) or 3 (good); 0 for NaN."""
    edges = [thresholds.type_2_performance, thresholds.type_3_performance]
    return np.where(np.isnan(performance), 0, 1 + np.digitize(performance, edges))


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

    active = trials > 0
    states, sessions = np.nonzero(active[0])
    matched = posterior.weights[:, states, sessions]
    drawn = [draw.weights[np.nonzero(used)] for draw, used in zip(draws, active[1:], strict=True)]
    weights = np.full((*trials.shape, len(animal.regressors)), np.nan, np.float32)
    weights[active] = np.concatenate([average(matched, axis=0), *drawn])

    measure = psychometrics_of(posterior, settings).measures
    of_matched, measures = measure(matched), {}
    for name, values in measure(np.concatenate(drawn)).items():
        measures[name] = np.full(trials.shape, np.nan)
        measures[name][active] = np.concatenate([average(of_matched[name], axis=0), values])
    return StateUse(animal, settings.analysis, segments, trials, weights, measures)


def psychometrics_of(posterior: Posterior, settings: Settings) -> Psychometrics:
    """Reads the weights with the fit's regressors and with the thresholds of `settings`."""
    merged = posterior.settings.model_copy(update={"analysis": settings.analysis})
    return Psychometrics(posterior.animal, merged)
