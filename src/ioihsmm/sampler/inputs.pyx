"""What stays fixed while chains run: an animal's trials and the priors, laid out for the loops."""

from .vector cimport MAX_REGRESSORS, PACKED, STAGES, WIDEST, ioihsmm_vector

import numpy as np

from ..model.durations import duration_grid
from ..model.wander import knots_of
from ..model.weights import weight_prior

# No drift is drift too small to matter, which needs no kernel of its own.
SMALLEST_DRIFT = 1e-8


def instruction_sets():
    """The names of those that this processor has, best first."""
    names = []
    while ioihsmm_vector(len(names)):
        names.append(ioihsmm_vector(len(names)).name.decode())
    return names


def padded(n):
    """The least length from n up that the vector loops may walk."""
    return (n + WIDEST - 1) // WIDEST * WIDEST


def aligned(shape):
    """Single-precision zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(np.prod(shape) + WIDEST, np.float32)
    skip = -spare.ctypes.data // 4 % WIDEST
    return spare[skip:skip + np.prod(shape)].reshape(shape)


def gaussian(mean, variance):
    """The log density of independent normal weights, as a quadratic (see vector.h)."""
    precision = np.eye(len(mean))[np.tril_indices(len(mean))] / variance
    level = -(mean @ mean / variance + len(mean) * np.log(variance)) / 2
    return np.concatenate([[level], mean / variance, precision])


cdef class ChainInputs:
    """Read-only, so that all chains of an animal share one.

    Args:
        responses: `Responses`.
        session_starts: (sessions + 1,).
        regressors: Their names.
        model: `ModelSettings`.
        instruction_set: One of `instruction_sets()`; by default the best.
    """

    def __init__(self, responses, session_starts, regressors, model, instruction_set=None):
        self.n_trials, self.n_regressors = len(responses.x), responses.x.shape[2]
        lengths = np.diff(session_starts)
        if not 1 <= self.n_regressors <= MAX_REGRESSORS:
            raise ValueError(f"expected 1 to {MAX_REGRESSORS} regressors, got {self.n_regressors}")
        if session_starts[0] != 0 or lengths.min() < 1 or lengths.sum() != self.n_trials:
            raise ValueError("expected sessions that hold all trials, and at least one each")
        self.session_starts = np.array(session_starts, np.intc)
        self.n_sessions, self.longest = len(lengths), lengths.max()
        self.n_labels, self.width = model.labels, padded(model.labels)

        self.trials = Trials(responses)
        self.vector = ioihsmm_vector(
            instruction_sets().index(instruction_set) if instruction_set else 0
        )

        self.concentration_shape = model.concentration_shape
        self.concentration_rate = model.concentration_rate
        self.first_state_concentration = model.first_state_concentration
        prior = weight_prior(model, regressors)
        self.initial_variance, self.first_variance = model.initial_variance, prior.first_variance
        self.drift_variance = np.maximum(prior.drift_variance, SMALLEST_DRIFT)
        self.drift_spread = prior.drift_spread
        self.inferred = np.flatnonzero(prior.drift_spread).astype(np.intc)
        self.max_gap = min(model.max_gap, self.n_sessions)
        self.packed = PACKED(self.n_regressors)

        self.wander, self.knots = model.wander, model.wander and knots_of(session_starts)
        self.n_noises = self.n_regressors * (1 + model.wander)
        self.day_variance, self.day_spread = prior.day_variance, model.day_spread
        self.wander_sd, self.course_sd = prior.wander_sd, prior.course_sd

        # log P(duration = d) = coefficients[d, shape] + dwell_base + (d − 1) dwell_slope
        grid = duration_grid(model.durations)
        self.n_shapes, self.n_means = len(grid.shapes), len(grid.means)
        self.n_points = len(grid.log_prior)
        self.dwell_prior = grid.log_prior
        self.dwell_shapes, self.dwell_means = grid.shapes, grid.means
        self.shape_of = np.arange(self.n_points, dtype=np.intc) // self.n_means
        self.staged = grid.shapes.max() <= STAGES
        self.dwell_prior_cdf = np.cumsum(np.exp(grid.log_prior))
        self.dwell_base = grid.shape * np.log(grid.success)
        self.dwell_slope = np.log1p(-grid.success)
        self.coefficients = grid.log_coefficients(self.longest)
        self.log_survival = grid.log_survival(self.longest, padded(self.n_points))
        # By point, for the loops that keep to one and would else miss the cache at every length.
        self.log_survival_of = np.asarray(self.log_survival).T.copy()
