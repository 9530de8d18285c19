"""The Gaussian that approximates one state's weights over all its sessions."""

cimport cython
from libc.math cimport log
from libc.string cimport memcpy, memset

from .matrices cimport MAX_REGRESSORS, cholesky, dot, invert

import numpy as np


cdef inline double _eliminate(Path path, int i, int size) noexcept nogil:
    """One block of the forward elimination. Returns twice its share of the log evidence."""
    cdef const double *quadratic = &path.quadratic[i, 0]
    cdef const double *link = &path.link[i, 0]
    cdef double *covariance = &path.covariance[i, 0]
    cdef double *mean = &path.mean[i, 0]
    cdef double pull[MAX_REGRESSORS]
    cdef double prior_determinant = 1
    cdef int a, b
    for a in range(size):
        pull[a] = quadratic[1 + a]
        prior_determinant *= link[a]
        for b in range(size):
            covariance[a * size + b] = quadratic[1 + size + a * size + b]
        covariance[a * size + a] += link[a] + link[size + a]
    if i:
        for a in range(size):
            pull[a] += link[a] * mean[a - size]
            for b in range(size):
                covariance[a * size + b] -= link[a] * link[b] * covariance[(a - size) * size + b]
    cdef double determinant = invert(covariance, size)
    for a in range(size):
        mean[a] = dot(covariance + a * size, pull, size)
    return 2 * quadratic[0] + dot(pull, mean, size) + log(prior_determinant / determinant)


@cython.final
cdef class Path:
    """A state's prior times its sessions' quadratics: a Gaussian of block-tridiagonal precision.

    Rows run over the state's n active sessions. link[i] is the precision of the step into row i.
    Given row i + 1, row i has this `covariance`, whose Cholesky factor is `root`. The weights
    are then a linear function of standard normal `noise`. Their *residual* is the exact
    log-likelihood less the quadratic one, and the *evidence* is the log of the Gaussian's mass.
    """

    def __init__(self, State state, Quadratics quadratics):
        self.state, self.problem, self.quadratics = state, state.problem, quadratics
        rows, size = self.problem.n_sessions + 1, self.problem.n_regressors
        self.session, self.first_range = np.zeros((2, rows), np.intc)
        self.ranges = np.zeros((self.problem.n_trials, 2), np.intc)
        self.quadratic = np.zeros((rows, quadratics.size))
        self.link, self.mean, self.noise, self.weights = np.zeros((4, rows, size))
        self.covariance, self.root = np.zeros((2, rows, size * size))

    cdef void gather(self, Segments segments, int label) noexcept nogil:
        """Collect a label's trials and their quadratics."""
        cdef int i, found = 0, n = 0, last = -1
        for i in range(segments.n):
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
                self.quadratics.get(&self.ranges[found, 0], self.first_range[i + 1] - found),
                self.quadratics.size * sizeof(double),
            )

    cdef double integrate(self) noexcept nogil:
        """Build the Gaussian, and return the evidence."""
        cdef int i, d, size = self.problem.n_regressors
        cdef double total = 0
        for d in range(size):
            self.link[0, d] = 1 / self.problem.initial_variance
            for i in range(1, self.n):
                self.link[i, d] = 1 / self.state.step_variance(
                    self.session[i] - self.session[i - 1], d
                )
            self.link[self.n, d] = 0
        for i in range(self.n):
            # The compiler unrolls a constant size.
            total += _eliminate(self, i, 4) if size == 4 else _eliminate(self, i, size)
        return total / 2

    cdef void factor(self) noexcept nogil:
        """Prepare the Gaussian for `whiten` and `colour`."""
        cdef int i
        for i in range(self.n):
            cholesky(&self.covariance[i, 0], &self.root[i, 0], self.problem.n_regressors)

    cdef void _centre(self, int i, double *out) noexcept nogil:
        """The mean of row i, given the weights of the next."""
        cdef int d, size = self.problem.n_regressors
        cdef double pull[MAX_REGRESSORS]
        for d in range(size):
            pull[d] = self.link[i + 1, d] * self.weights[i + 1, d] if i + 1 < self.n else 0
        for d in range(size):
            out[d] = self.mean[i, d] + dot(&self.covariance[i, d * size], pull, size)

    cdef void whiten(self, int label) noexcept nogil:
        """Find the noise that gives the label's present weights."""
        cdef int i, d, size = self.problem.n_regressors
        cdef double centre[MAX_REGRESSORS]
        for i in range(self.n - 1, -1, -1):
            self._centre(i, centre)
            for d in range(size):
                self.weights[i, d] = self.state.weights[label, self.session[i], d]
                self.noise[i, d] = (
                    self.weights[i, d] - centre[d]
                    - dot(&self.root[i, d * size], &self.noise[i, 0], d)
                ) / self.root[i, d * size + d]

    cdef void smooth(self) noexcept nogil:
        """Set the weights to the Gaussian's mean."""
        cdef int i
        for i in range(self.n - 1, -1, -1):
            self._centre(i, &self.weights[i, 0])

    cdef double colour(self) noexcept nogil:
        """Turn the noise into weights, and return their residual."""
        cdef int i, d, size = self.problem.n_regressors
        for i in range(self.n - 1, -1, -1):
            self._centre(i, &self.weights[i, 0])
            for d in range(size):
                self.weights[i, d] += dot(&self.root[i, d * size], &self.noise[i, 0], d + 1)
        return self._residual()

    cdef double _residual(self) noexcept nogil:
        cdef int i, d, first, size = self.problem.n_regressors
        cdef double total = 0, curved
        cdef const double *w
        for i in range(self.n):
            w, first = &self.weights[i, 0], self.first_range[i]
            total += self.problem.vector.log_likelihood(
                &self.problem.design, &self.ranges[first, 0], self.first_range[i + 1] - first, w
            ) - self.quadratic[i, 0]
            for d in range(size):
                curved = dot(&self.quadratic[i, 1 + size * (1 + d)], w, size)
                total -= w[d] * (self.quadratic[i, 1 + d] - curved / 2)
        return total

    cdef void store(self, int label, double evidence, double residual) noexcept nogil:
        """Make this the label's path in the chain."""
        cdef int i, d
        memset(&self.state.active[label, 0], 0, self.problem.n_sessions)
        for i in range(self.n):
            self.state.active[label, self.session[i]] = True
            for d in range(self.problem.n_regressors):
                self.state.weights[label, self.session[i], d] = self.weights[i, d]
                self.state.noise[label, self.session[i], d] = self.noise[i, d]
        self.state.evidence[label], self.state.residual[label] = evidence, residual
