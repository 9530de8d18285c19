"""What each draw says of each session. Labels do not enter, so no matching is needed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw, cell_means
from ..settings import Settings
from .posterior import Posterior
from .psychometrics import Psychometrics
from .stages import stages_of

_CURVES = ("performance", "bias")


class Usage:
    """How the states of each draw share the sessions, and how they behave there.

    A *cell* is one label of one draw in a session where it has trials. Its weights and measures
    are means over those trials, with all that is added to the label's weights. Its `Rates` are
    means of the fitted probabilities on those trials.

    Attributes:
        trials: (draws, labels, sessions) the number of trials.
    """

    def __init__(self, animal: Animal, draws: Sequence[Draw], settings: Settings) -> None:
        self.psychometrics = Psychometrics(animal, settings)
        self._animal, self.draws, self._thresholds = animal, draws, settings.analysis
        self._lengths = np.diff(animal.session_starts)
        shape = len(draws), len(draws[0].weights), len(self._lengths)
        self._start = np.concatenate([draw.bounds[:-1] for draw in draws])
        self._stop = np.concatenate([draw.bounds[1:] for draw in draws])
        row = np.concatenate([i * shape[1] + draw.labels for i, draw in enumerate(draws)])
        self._cell = row * shape[2] + animal.session_index[self._start]
        counts = np.bincount(self._cell, self._stop - self._start, np.prod(shape))
        self.trials = counts.astype(np.int64).reshape(shape)
        self._active = self.trials > 0

    @cached_property
    def weights(self) -> NDArray[np.floating]:
        """(draws, labels, sessions, regressors), NaN where a label is not active."""
        return self._by_label(self._cell_weights)

    @cached_property
    def measures(self) -> dict[str, NDArray[np.floating]]:
        """Those of `Psychometrics`, each (draws, labels, sessions), NaN likewise."""
        return {name: self._by_label(values) for name, values in self._cell_measures.items()}

    @cached_property
    def in_use(self) -> NDArray[np.bool_]:
        """(draws, labels, sessions)."""
        return self.trials > self._thresholds.in_use_share * self._lengths

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """(draws, labels) those with a real share of the trials: a draw has slivers besides."""
        return self.trials.sum(2) > self._thresholds.state_share * self._lengths.sum()

    @property
    def n_states(self) -> NDArray[np.int64]:
        """(draws,) the labels that are `counted`."""
        return self.counted.sum(1)

    @property
    def first_trials(self) -> NDArray[np.int64]:
        """(draws, labels), and the animal's number of trials for a label without any."""
        first = np.full(self.trials.shape[:2], self._lengths.sum())
        np.minimum.at(first.ravel(), self._cell // len(self._lengths), self._start)
        return first

    def totals(self, values: NDArray) -> NDArray[np.float64]:
        """(draws, labels, sessions) the sum of `values` (trials,) over each cell's trials."""
        running = np.append(0, np.cumsum(values, dtype=float))
        sums = np.bincount(self._cell, running[self._stop] - running[self._start], self.trials.size)
        return sums.astype(float).reshape(self.trials.shape)

    def on_trials(self, cells: NDArray[np.bool_]) -> NDArray[np.float64]:
        """(trials,) the share of the draws that put each in `cells` (draws, labels, sessions)."""
        chosen, size = cells.ravel()[self._cell], self._lengths.sum() + 1
        begun, ended = (np.bincount(t[chosen], minlength=size) for t in (self._start, self._stop))
        return np.cumsum(begun - ended)[:-1] / len(self.draws)

    @cached_property
    def stage(self) -> NDArray[np.int64]:
        """(draws, sessions) 1, 2 or 3."""
        performance = self._by_label(self._cell_measures["performance"])
        return stages_of(
            self._animal, self.trials, performance, self.psychometrics, self._thresholds
        )

    @cached_property
    def curves(self) -> dict[str, NDArray[np.float64]]:
        """Each weight, `performance`, any `bias`, and the rates (draws, sessions), as means."""
        trials, measures = self.trials[self._active], self._cell_pmfs
        curves = {
            f"weight_{name}": self._by_session(weights, trials)
            for name, weights in zip(self._animal.regressors, self._cell_weights.T, strict=True)
        }
        curves |= {n: self._by_session(measures[n], trials) for n in _CURVES if n in measures}
        if not (rates := self.psychometrics.rates).names:
            return curves
        sums = [[np.bincount(self._cell_sessions, row) for row in part] for part in self._cell_sums]
        return curves | rates.measures(*np.reshape(sums, (2, -1, *curves["performance"].shape)))

    @cached_property
    def tilts(self) -> NDArray[np.float64]:
        """(draws, 2 × sessions) how far performance, and then bias, rise within each session."""
        return np.array([tilt for *_, tilt in self._by_draw])

    @cached_property
    def _by_draw(self) -> list[tuple[NDArray, dict[str, NDArray], NDArray]]:
        """Each draw's weights and PMFs' measures by cell, as means over its trials; its `tilts`."""
        starts, found = self._animal.session_starts, []
        for draw, active in zip(self.draws, self._active, strict=True):
            edges, segment, weights = draw.pieces(starts)
            session, trials = draw.segment_sessions(starts)[segment], np.diff(edges)
            measures = self.psychometrics.measures(weights)
            values = np.column_stack([weights, *measures.values()])
            means = cell_means(active.shape, (draw.labels[segment], session), values, trials)
            lengths = self._lengths[session]
            lever = trials / lengths * ((edges[:-1] + trials / 2 - starts[session]) / lengths - 0.5)
            tilts = [np.bincount(session, lever * measures[n]) for n in _CURVES if n in measures]
            own, measured = np.hsplit(means[active], [weights.shape[1]])
            by_name = dict(zip(measures, measured.T, strict=True))
            found.append((own.astype(weights.dtype), by_name, 12 * np.concatenate(tilts)))
        return found

    @cached_property
    def _cell_weights(self) -> NDArray[np.floating]:
        return np.concatenate([weights for weights, *_ in self._by_draw])

    @cached_property
    def _cell_pmfs(self) -> dict[str, NDArray[np.float64]]:
        parts = [measured for _, measured, _ in self._by_draw]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    @cached_property
    def _cell_measures(self) -> dict[str, NDArray[np.float64]]:
        rates = self.psychometrics.rates
        return self._cell_pmfs | (rates.measures(*self._cell_sums) if rates.names else {})

    @cached_property
    def _cell_sums(self) -> NDArray[np.float64]:
        """(2, rates, cells) of `Rates.terms` and `Rates.counted`."""
        rates, starts = self.psychometrics.rates, self._animal.session_starts
        terms = [
            np.add.reduceat(rates.terms(draw.trial_weights(starts)), draw.bounds[:-1], axis=1)
            for draw in self.draws
        ]
        counted = [self.totals(row)[self._active] for row in rates.counted]
        return np.array([[*map(self._by_cell, np.hstack(terms))], counted])

    def _by_cell(self, segments: NDArray) -> NDArray:
        return np.bincount(self._cell, segments, self.trials.size)[self._active.ravel()]

    def _by_session(self, cells: NDArray, trials: NDArray) -> NDArray[np.float64]:
        """(draws, sessions) the mean over the trials; NaN without any."""
        index = self._cell_sessions
        with np.errstate(invalid="ignore"):
            mean = np.bincount(index, cells * trials) / np.bincount(index, trials)
        return mean.reshape(len(self.draws), -1)

    @cached_property
    def _cell_sessions(self) -> NDArray[np.int64]:
        draw, _, session = np.nonzero(self._active)
        return draw * len(self._lengths) + session

    def _by_label(self, cells: NDArray[np.floating]) -> NDArray[np.floating]:
        values = np.full((*self._active.shape, *cells.shape[1:]), np.nan, cells.dtype)
        values[self._active] = cells
        return values


def matched_measures(posterior: Posterior, settings: Settings) -> dict[str, NDArray[np.float64]]:
    """`Usage.measures` for the states of the point estimate: each (draws, K, sessions).

    They are NaN where `Posterior.weights` is. Only the thresholds come from `settings`.
    """
    psychometrics = Psychometrics(posterior.animal, rethresholded(posterior, settings))
    known = np.isfinite(posterior.weights[..., 0])
    measures = {}
    for name, values in psychometrics.measures(posterior.weights[known]).items():
        measures[name] = np.full(known.shape, np.nan)
        measures[name][known] = values
    if (rates := psychometrics.rates).names:
        animal = posterior.animal
        cell = (posterior.state - 1) * len(animal.sessions) + animal.session_index

        def by_cell(rows: NDArray) -> list[NDArray]:
            return [np.bincount(cell, row, known[0].size) for row in rows]

        own = (w.reshape(known[0].size, -1).take(cell, 0) for w in posterior.weights)
        terms = np.stack([by_cell(rates.terms(weights)) for weights in own], axis=1)
        terms[:, ~known.reshape(len(known), -1)] = np.nan
        found = rates.measures(terms, np.array(by_cell(rates.counted))[:, None])
        measures |= {name: values.reshape(known.shape) for name, values in found.items()}
    return measures


def rethresholded(posterior: Posterior, settings: Settings) -> Settings:
    """The fit's settings, by which its weights have a meaning, with `settings.analysis`."""
    return posterior.settings.model_copy(update={"analysis": settings.analysis})
