"""The scales of the wander, and the priors of the states' weights. No move here reads a trial."""

cimport cython
from libc.math cimport exp, expm1, log, sqrt

from .variates cimport accept, normal, random_standard_gamma

import numpy as np

from ..model import wander, weights

cdef double UNIT_TRIALS = wander.UNIT_TRIALS
cdef double TIME_CONSTANT = weights.TIME_CONSTANT, TIME_SPREAD = weights.TIME_SPREAD
cdef int WALK_STEPS = 3


@cython.final
cdef class Scales:
    """`variances` are `Knots.variances` at the chain's time constant."""

    def __init__(self, State state):
        self.state, self.inputs = state, state.inputs
        self.frequency, self.span = self.inputs.knots.frequency, self.inputs.knots.span
        self.variances, self.proposed = np.zeros((2, len(self.span)))
        self._fill(state.wander_trials, &self.variances[0])

    cdef void run(self) noexcept nogil:
        cdef int d
        self._move_time()
        for d in range(self.inputs.n_regressors):
            self._move_sd(d)
            self._move_states_prior(d)

    cdef double propose_time(self, double width) noexcept nogil:
        """Fill `proposed` for a step in the log time constant. Returns its prior's log ratio."""
        cdef double step = width * normal(self.state.rng)
        self.proposed_trials = self.state.wander_trials * exp(step)
        self._fill(self.proposed_trials, &self.proposed[0])
        return -step * (log(self.state.wander_trials / TIME_CONSTANT) + step / 2) / TIME_SPREAD ** 2

    cdef void keep_time(self) noexcept nogil:
        self.state.wander_trials = self.proposed_trials
        self.variances[...] = self.proposed

    cdef void _fill(self, double trials, double *out) noexcept nogil:
        cdef double scale = -2 * trials / expm1(-UNIT_TRIALS / trials)
        cdef int k
        for k in range(self.span.shape[0]):
            out[k] = scale / (self.span[k] * (1 + (self.frequency[k] * trials) ** 2))

    cdef void _move_time(self) noexcept nogil:
        cdef int k, d, size = self.inputs.n_regressors
        cdef double width = min(2, 10 / sqrt(self.span.shape[0] * size))
        cdef double squares, log_ratio = self.propose_time(width)
        for k in range(self.span.shape[0]):
            squares = 0
            for d in range(size):
                squares += (self.state.modes[k, d] / self.state.wander_sd[d]) ** 2
            log_ratio += squares * (1 / self.variances[k] - 1 / self.proposed[k]) / 2
            log_ratio += size * log(self.variances[k] / self.proposed[k]) / 2
        if accept(self.state.rng, log_ratio):
            self.keep_time()

    cdef void _move_sd(self, int d) noexcept nogil:
        """Propose from the conditional under a flat prior on the log, and test the true prior."""
        cdef double squares = 0, present = self.state.wander_sd[d]
        cdef int k
        for k in range(self.span.shape[0]):
            squares += self.state.modes[k, d] ** 2 / self.variances[k]
        cdef double sd = sqrt(
            squares / (2 * random_standard_gamma(self.state.rng, self.span.shape[0] / 2.0))
        )
        cdef double log_ratio = (present ** 2 - sd ** 2) / (2 * self.inputs.wander_sd[d] ** 2)
        if accept(self.state.rng, log_ratio + log(sd / present)):
            self.state.wander_sd[d] = sd

    cdef void _move_states_prior(self, int d) noexcept nogil:
        """A regressor's centre, and the variances of its day effects and any inferred drift."""
        cdef double days = 0, day_squares = 0, steps = 0, step_squares = 0, trend
        cdef double precision = 1 / self.inputs.initial_variance, pull = 0
        cdef int label, session, last
        for label in range(self.inputs.n_labels):
            last = -1
            for session in range(self.inputs.n_sessions):
                if not self.state.active[label, session]:
                    continue
                trend = self.state.trend[label, session, d]
                days += 1
                day_squares += (self.state.weights[label, session, d] - trend) ** 2
                if last < 0:
                    precision += 1 / self.inputs.first_variance[d]
                    pull += trend / self.inputs.first_variance[d]
                else:
                    steps += 1
                    step_squares += (trend - self.state.trend[label, last, d]) ** 2 / min(
                        session - last, self.inputs.max_gap
                    )
                last = session
        self.state.centre[d] = pull / precision + normal(self.state.rng) / sqrt(precision)
        self._walk(
            &self.state.day_variance[d], days, day_squares, self.inputs.day_variance[d],
            self.inputs.day_spread,
        )
        if self.inputs.drift_spread[d]:
            self._walk(
                &self.state.drift[d], steps, step_squares, self.inputs.drift_variance[d],
                self.inputs.drift_spread[d],
            )

    cdef void _walk(
        self, double *variance, double count, double squares, double median, double spread
    ) noexcept nogil:
        """A random walk on the log variance of so many normal values, under a log-normal prior."""
        cdef double step, log_ratio
        cdef int _step
        for _step in range(WALK_STEPS):
            step = 2 * normal(self.state.rng) / sqrt(count / 2 + 1 / spread ** 2)
            log_ratio = -step * (log(variance[0] / median) + step / 2) / spread ** 2
            log_ratio -= (count * step + squares / variance[0] * expm1(-step)) / 2
            if accept(self.state.rng, log_ratio):
                variance[0] *= exp(step)
