"""What is added to the states' weights within a session: its own wander, and the shared course.

Both are straight between knots, and average 0 over each session. Wander is a sum of cosines, whose
amplitudes have the spectrum of an Ornstein-Uhlenbeck process. The course is a sum of a few shapes.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import block_diag, csr_array

KNOT_TRIALS = 48
MOST_INTERVALS = 128
"""A session with more than this many times `KNOT_TRIALS` has its knots further apart."""
UNIT_TRIALS = 100
"""`Wander.sd` is that of a weight's change over this many trials."""
WARM_UP_TRIALS = 40
SHAPE_SIZES = np.array([1.0, 0.7, 0.5, 1.5])
"""Of the course's linear, quadratic and cubic shapes and its warm-up, against one another."""
AGEING = 0.7
"""How far each shape may differ at either end of training from its middle, against its size."""
N_SHAPES = 2 * len(SHAPE_SIZES)


@dataclass(frozen=True, eq=False)
class Wander:
    """The unknowns that `model.wander` adds to a `Draw`.

    Attributes:
        trend: (labels, sessions, regressors) the states' weights without their day effects.
        centre: (regressors,) around which every state's trend starts.
        modes: (modes, regressors) the amplitudes of each session's cosines, session after session.
        course: (`N_SHAPES`, regressors) those of the shapes.
        sd: (regressors,) of the wander's change over `UNIT_TRIALS`.
        trials: The wander's time constant.
        day_variance: (regressors,) of a day effect.
    """

    trend: NDArray[np.floating]
    centre: NDArray[np.float64]
    modes: NDArray[np.floating]
    course: NDArray[np.floating]
    sd: NDArray[np.float64]
    trials: float
    day_variance: NDArray[np.float64]


class Knots:
    """Evenly spaced in each session, with one at either end. A session has a mode per interval.

    Attributes:
        first_mode: (sessions + 1,) each session's first mode or interval, then their number.
        edges: (intervals + 1,) the first trial of each interval, then the number of trials.
        share: (trials,) how far along its interval each trial lies, from 0 to 1.
        left: (trials,) the knot before each trial.
        frequency, span: (modes,) each cosine's radians per trial, and its session's trials.
        bases: For each session, (its modes + `N_SHAPES`, its knots) their values at the knots.
    """

    def __init__(self, lengths: ArrayLike, age: ArrayLike) -> None:
        """`lengths` and `age` are (sessions,). Age runs from −1 to 1 over the fitted training."""
        lengths = np.asarray(lengths)
        intervals = np.minimum(-(-lengths // KNOT_TRIALS), MOST_INTERVALS)
        self.first_mode = np.append(0, intervals.cumsum())
        session = np.repeat(np.arange(len(lengths)), lengths)
        within = np.concatenate([np.arange(length) for length in lengths])
        self.share, interval = np.modf((within + 0.5) * (intervals / lengths)[session])
        interval = interval.astype(np.int64) + self.first_mode[session]
        self.edges = np.searchsorted(interval, np.arange(self.first_mode[-1] + 1))
        self.left = interval + session
        self.span = np.repeat(lengths, intervals).astype(float)
        self.frequency = np.pi * np.concatenate([1 + np.arange(n) for n in intervals]) / self.span

        self._starts, self._shares_before = np.append(0, lengths.cumsum()), _running(self.share)
        rows, knots = np.tile(np.arange(len(session)), 2), np.r_[self.left, self.left + 1]
        shares = np.r_[1 - self.share, self.share]
        self._between = csr_array((shares, (rows, knots)), dtype=np.float32)
        masses = np.split(np.bincount(knots, shares), (intervals + 1).cumsum()[:-1])
        self.bases = [*map(_basis, lengths, np.asarray(age), masses)]
        cosines = block_diag([basis[:-N_SHAPES].T for basis in self.bases])
        self._cosines = csr_array(cosines, dtype=np.float32)
        self._shapes = np.hstack([basis[-N_SHAPES:] for basis in self.bases]).T.astype(np.float32)

    def variances(self, trials: ArrayLike) -> NDArray[np.float64]:
        """(..., modes) of the amplitudes, for time constants (...) and a `Wander.sd` of 1."""
        time = np.asarray(trials)[..., None]
        scale = -np.expm1(-UNIT_TRIALS / time)
        return 2 * time / (self.span * scale * (1 + (self.frequency * time) ** 2))

    def at_knots(self, modes: NDArray, course: NDArray) -> NDArray[np.float32]:
        """(knots, regressors) what is added to the weights."""
        added = self._cosines @ modes.astype(np.float32, copy=False)
        return added + self._shapes @ course.astype(np.float32, copy=False)

    def at_trials(self, modes: NDArray, course: NDArray) -> NDArray[np.float32]:
        """(trials, regressors) the same."""
        return self._between @ self.at_knots(modes, course)

    def in_session(self, session: int, modes: NDArray, course: NDArray) -> NDArray[np.float64]:
        """(trials, regressors) the same for one session alone."""
        own = modes[slice(*self.first_mode[session : session + 2])]
        rows = slice(*self._starts[session : session + 2])
        values = self.bases[session].T @ np.vstack([own, course])
        return _blend(values, self.left[rows] - self.left[rows.start], self.share[rows])

    def means(self, edges: NDArray, modes: NDArray, course: NDArray) -> NDArray[np.float64]:
        """(pieces, regressors) its mean between `edges`, which must include `self.edges`."""
        share = np.diff(self._shares_before[edges]) / np.diff(edges)
        return _blend(self.at_knots(modes, course), self.left[edges[:-1]], share)

    def draw_modes(self, sd: ArrayLike, trials: float, rng: np.random.Generator) -> NDArray:
        """(modes, regressors) from the prior, for these values of `Wander`."""
        return rng.normal(0, np.outer(np.sqrt(self.variances(trials)), np.asarray(sd)))


def knots_of(session_starts: NDArray[np.int64]) -> Knots:
    """Those of an animal's fitted sessions."""
    return _knots_of(np.diff(session_starts).astype(np.int64).tobytes())


@lru_cache(maxsize=4)
def _knots_of(lengths: bytes) -> Knots:
    trials = np.frombuffer(lengths, np.int64)
    return Knots(trials, np.linspace(-1, 1, len(trials)) * (len(trials) > 1))


def _running(values: NDArray) -> NDArray[np.float64]:
    return np.append(0, values.cumsum())


def _blend(values: NDArray, left: NDArray[np.int64], share: NDArray) -> NDArray[np.float64]:
    return values[left] + share[:, None] * np.diff(values, axis=0)[left]


def _basis(length: int, age: float, mass: NDArray) -> NDArray[np.float64]:
    """(modes + `N_SHAPES`, knots) for a session whose trials lean on the knots by `mass`."""
    place = np.linspace(0, 1, len(mass))
    cosines = np.cos(np.pi * np.outer(np.arange(1, len(mass)), place))
    polynomials = np.polynomial.legendre.legvander(2 * place - 1, 3).T[1:]
    warm_up = np.exp(-place * length / WARM_UP_TRIALS)
    shapes = SHAPE_SIZES[:, None] * np.vstack([polynomials, warm_up])
    rows = np.vstack([cosines, shapes, AGEING * age * shapes])
    return rows - (rows @ mass / length)[:, None]
