"""The Gaussian that approximates one state's weights over all its sessions."""

cimport cython
from libc.string cimport memcpy, memset

from .quadratics cimport DAY_FACTOR, OF_TREND, OF_WEIGHTS
from .vector cimport LOWER

import numpy as np


@cython.final
cdef class Path:
    """A state's prior times its sessions' quadratics: a Gaussian of block-tridiagonal precision.

    Rows run over the state's n active sessions, and factor[i] describes row i given row i + 1.
    The `trend`, and the `weights` that a day effect sets apart from it, are then linear functions
    of standard normal `noise`. Their *residual* is the exact log-likelihood less the quadratic one,
    and the *evidence* is the log of the Gaussian's mass.
    """

    def __init__(self, State state, Quadratics quadratics):
        self.state, self.inputs, self.quadratics = state, state.inputs, quadratics
        rows = self.inputs.n_sessions + 1
        self.session, self.first_range = np.zeros((2, rows), np.intc)
        self.ranges = np.zeros((self.inputs.n_trials, 2), np.intc)
        self.quadratic = np.zeros((rows, quadratics.size))
        self.factor = np.zeros((rows, self.inputs.packed))
        self.messages = np.zeros((2, self.inputs.packed))
        self.step = np.zeros(self.inputs.packed)
        self.noise = np.zeros((rows, self.inputs.n_noises))
        self.weights = np.zeros((rows, self.inputs.n_regressors))
        self.trend = np.zeros_like(self.weights) if self.inputs.wander else self.weights

    cdef void gather_part(self, Segments segments, int label, int first, int stop) noexcept nogil:
        """Collect a label's trials in segments first … stop − 1, and their quadratics."""
        cdef int i, found = 0, n = 0, last = -1
        for i in range(first, stop):
            if segments.label[i] != label:
                continue
            if segments.session[i] != last:
                last = self.session[n] = segments.session[i]
                self.first_range[n] = found
                n += 1
            self.ranges[found, 0], self.ranges[found, 1] = segments.start[i], segments.start[i + 1]
            found += 1
        self.n, self.first_range[n] = n, found
        for i in range(n):
            found = self.first_range[i]
            memcpy(
                &self.quadratic[i, 0],
                self.quadratics.get(
                    self.session[i], &self.ranges[found, 0], self.first_range[i + 1] - found
                ),
                self.quadratics.size * sizeof(double),
            )

    cdef double integrate(self) noexcept nogil:
        """Build the Gaussian, and return the evidence."""
        cdef const double *message = &self.state.weight_prior[0]
        cdef double evidence = 0
        cdef int i
        for i in range(self.n):
            evidence = self.inputs.vector.eliminate(
                self.inputs.n_regressors, message, &self.quadratic[i, 0], self._link(i),
                &self.factor[i, 0], &self.messages[i & 1, 0],
            )
            message = &self.messages[i & 1, 0]
        return evidence

    cdef void expand_here(self) noexcept nogil:
        """Replace the quadratics by the expansions at these very weights."""
        cdef int i, first
        for i in range(self.n):
            first = self.first_range[i]
            self.inputs.vector.expand(
                &self.state.design, &self.ranges[first, 0], self.first_range[i + 1] - first,
                &self.weights[i, 0], &self.quadratic[i, 0],
            )
            self.quadratics.blur(&self.quadratic[i, 0])

    cdef void fetch(self, int label) noexcept nogil:
        """Take the label's present weights."""
        cdef int i, d
        for i in range(self.n):
            for d in range(self.inputs.n_regressors):
                self.weights[i, d] = self.state.weights[label, self.session[i], d]
                self.trend[i, d] = self.state.trend[label, self.session[i], d]

    cdef void whiten(self) noexcept nogil:
        """Find the noise that gives the weights."""
        cdef int i
        for i in range(self.n):
            self._whiten_row(i, &self.trend[i + 1, 0])

    cdef void smooth(self) noexcept nogil:
        """Set the weights to the Gaussian's mean."""
        cdef int i
        for i in range(self.n - 1, -1, -1):
            self._colour_row(i, &self.trend[i + 1, 0], NULL)

    cdef double colour(self) noexcept nogil:
        """Turn the noise into weights, and return their residual."""
        cdef int i
        for i in range(self.n - 1, -1, -1):
            self._colour_row(i, &self.trend[i + 1, 0], &self.noise[i, 0])
        return self.residual()

    cdef void _whiten_row(self, int i, const double *following) noexcept nogil:
        cdef int size = self.inputs.n_regressors
        self.inputs.vector.whiten(
            size, &self.factor[i, 0], self._link(i), following, &self.trend[i, 0], &self.noise[i, 0]
        )
        if self.inputs.wander:
            self.inputs.vector.whiten(
                size, &self.quadratic[i, DAY_FACTOR * self.inputs.packed], &self.state.day_link[0],
                &self.trend[i, 0], &self.weights[i, 0], &self.noise[i, size],
            )

    cdef void _colour_row(self, int i, const double *following, const double *noise) noexcept nogil:
        cdef int size = self.inputs.n_regressors
        self.inputs.vector.colour(
            size, &self.factor[i, 0], self._link(i), following, noise, &self.trend[i, 0]
        )
        if self.inputs.wander:
            self.inputs.vector.colour(
                size, &self.quadratic[i, DAY_FACTOR * self.inputs.packed], &self.state.day_link[0],
                &self.trend[i, 0], noise + size if noise else NULL, &self.weights[i, 0],
            )

    cdef double reflect(self, int label, int i) noexcept nogil:
        """Mirror row i in its mean, given the label's present trend in the other rows.

        Returns the squared length of its noise in that Gaussian, which mirroring keeps.
        """
        cdef int d, size = self.inputs.n_regressors
        cdef double length = 0
        cdef const double *link = self._link(i)
        cdef const double *following = NULL
        if link:
            following = &self.state.trend[label, self.session[i + 1], 0]
        for d in range(size if i else 0):
            self.step[1 + size + LOWER(d, d)] = self._link(i - 1)[d]
            self.step[1 + d] = (
                self._link(i - 1)[d] * self.state.trend[label, self.session[i - 1], d]
            )
        self.inputs.vector.eliminate(
            size, &self.step[0] if i else &self.state.weight_prior[0], &self.quadratic[i, 0], link,
            &self.factor[i, 0], NULL,
        )
        self._whiten_row(i, following)
        for d in range(self.inputs.n_noises):
            length += self.noise[i, d] * self.noise[i, d]
            self.noise[i, d] *= -1
        self._colour_row(i, following, &self.noise[i, 0])
        return length

    cdef double row_residual(self, int i, const double *weights) noexcept nogil:
        cdef int first = self.first_range[i], part = OF_WEIGHTS if self.inputs.wander else OF_TREND
        return self.inputs.vector.log_likelihood(
            &self.state.design, &self.ranges[first, 0], self.first_range[i + 1] - first, weights
        ) - self.inputs.vector.evaluate(
            self.inputs.n_regressors, &self.quadratic[i, part * self.inputs.packed], weights
        )

    cdef double residual(self) noexcept nogil:
        cdef int i
        cdef double total = 0
        for i in range(self.n):
            total += self.row_residual(i, &self.weights[i, 0])
        return total

    cdef void keep_row(self, int label, int i) noexcept nogil:
        """Give the label the weights of row i."""
        cdef int d
        for d in range(self.inputs.n_regressors):
            self.state.weights[label, self.session[i], d] = self.weights[i, d]
            self.state.trend[label, self.session[i], d] = self.trend[i, d]

    cdef void store(self, int label, double evidence, double residual) noexcept nogil:
        """Make this the label's path in the chain."""
        cdef int i, d, session
        memset(&self.state.active[label, 0], 0, self.inputs.n_sessions)
        for i in range(self.n):
            session = self.session[i]
            self.state.active[label, session] = True
            memcpy(
                &self.state.quadratic[label, session, 0], &self.quadratic[i, 0],
                self.inputs.packed * sizeof(double),
            )
            self.keep_row(label, i)
            for d in range(self.inputs.n_noises):
                self.state.noise[label, session, d] = self.noise[i, d]
        self.state.evidence[label], self.state.residual[label] = evidence, residual
