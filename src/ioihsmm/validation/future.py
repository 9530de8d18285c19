"""The sessions after the fitted ones, as the model goes on from posterior draws."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..model.draw import Draw
from ..model.durations import duration_grid
from ..model.weights import weight_prior
from ..settings.model import ModelSettings

_NEVER = -1


class Futures:
    """Many continuations side by side. Call `open_session`, and `advance` between its trials.

    States and day effects are drawn. Trends are not: a future holds a Gaussian over each label's.

    Attributes:
        origin: (futures,) the position of the draw from which each goes on.
        label: (futures,) on the present trial.
        mean: (futures, labels, regressors) of each label's trend when it was last entered.
        covariance: (futures, labels, regressors, regressors).
        day: (futures, labels, regressors) each label's day effect in this session.
    """

    def __init__(
        self,
        draws: Sequence[Draw],
        origin: NDArray[np.int64],
        session_starts: NDArray[np.int64],
        regressors: Sequence[str],
        model: ModelSettings,
        rng: np.random.Generator,
    ) -> None:
        self._model, self._rng, self._grid = model, rng, duration_grid(model.durations)
        self._session = len(session_starts) - 2
        ends = zip(*(_end_of(draw, session_starts, model) for draw in draws), strict=True)
        self._last, self.mean, self._dwell, self._drift, self._day_sd, self._urns = (
            np.array(part)[origin] for part in ends
        )
        unused = (self._last == _NEVER)[..., None, None]
        self.covariance = unused * np.diag(weight_prior(model, regressors).first_variance)
        self.day = np.zeros_like(self.mean)
        self.origin = origin
        self.label, self._age = np.zeros_like(origin), np.zeros_like(origin)

    def open_session(self, trials: int) -> None:
        """Go to the first trial of a further session, which is this long."""
        self._session += 1
        if self._model.wander:
            self.day = self._rng.normal(0, self._day_sd[:, None], self.day.shape)
        self._log_staying = np.diff(self._grid.log_survival(trials + 1), axis=0)
        self._enter(np.arange(len(self.label)), self._model.labels)

    def advance(self) -> None:
        """Go to the next trial."""
        if self._model.labels > 1:
            dwell = self._dwell[np.arange(len(self.label)), self.label]
            chance = -self._rng.standard_exponential(len(dwell))
            ending = np.flatnonzero(chance > self._log_staying[self._age, dwell])
            self._age += 1
            if len(ending):
                self._enter(ending, self.label[ending])

    def keep(self, chosen: NDArray[np.int64]) -> None:
        """Go on with these futures, which may repeat."""
        public = ("origin", "label", "mean", "covariance", "day")
        for name in (*public, "_age", "_last", "_dwell", "_drift", "_day_sd", "_urns"):
            setattr(self, name, getattr(self, name)[chosen])

    def draw_weights(self) -> NDArray[np.float64]:
        """(futures, labels, regressors) this session's, from beliefs that no choice has changed."""
        entered = self._last == self._session
        spread = np.sqrt(self.covariance[entered].diagonal(0, 1, 2))
        self.mean[entered], self.covariance[entered] = (
            self._rng.normal(self.mean[entered], spread),
            0,
        )
        return self.mean + self.day

    def _enter(self, futures: NDArray[np.int64], source: NDArray[np.int64] | int) -> None:
        """Start a segment in these futures, with a label from the urn `source`."""
        urn = self._urns[futures, source]
        label = np.argmax(urn + self._rng.gumbel(size=urn.shape), axis=1)
        self._urns[futures, source, label] = np.logaddexp(self._urns[futures, source, label], 0)
        self.label[futures], self._age[futures] = label, 1

        last = self._last[futures, label]
        new = last == _NEVER
        self._dwell[futures[new], label[new]] = self._grid.draw_points(new.sum(), self._rng)
        gap = np.where(new, 0, np.minimum(self._session - last, self._model.max_gap))
        step = gap[:, None] * self._drift[futures]
        self.covariance[futures, label] += step[..., None] * np.eye(step.shape[1])
        self._last[futures, label] = self._session


def _end_of(draw: Draw, session_starts: NDArray[np.int64], model: ModelSettings) -> tuple:
    """By label its last session, its trend there and its dwell; the drift, the days' SD; the urns.

    Transition rows and π0 are integrated out, so each is a Pólya urn: (labels + 1, labels) in
    logs, a row for what follows each label, and last the one for a session's first.
    """
    n, labels = model.labels, draw.labels
    last = np.full(n, _NEVER)
    np.maximum.at(last, labels, draw.segment_sessions(session_starts))
    trend, centre, day_sd = draw.weights, 0 * draw.drift, 0 * draw.drift
    if wander := draw.wander:
        trend, centre, day_sd = wander.trend, wander.centre, np.sqrt(wander.day_variance)
    weights = np.where(last[:, None] == _NEVER, centre, trend[np.arange(n), last])

    prior = np.tile(np.log(draw.alpha) + draw.log_popularity, (n + 1, 1))
    prior[n] = np.log(model.first_state_concentration / n)
    prior[range(n), range(n)] = -np.inf
    counts = np.zeros_like(prior)
    source = np.where(np.isin(draw.bounds[:-1], session_starts), n, np.roll(labels, 1))
    np.add.at(counts, (source, labels), 1)
    with np.errstate(divide="ignore"):
        urns = np.logaddexp(prior, np.log(counts))
    return last, weights.astype(np.float64), draw.dwell, draw.drift, day_sd, urns
