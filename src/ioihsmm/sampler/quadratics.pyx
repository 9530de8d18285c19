"""Second-order expansions of the log-likelihood of a state's trials in one session."""

cimport cython
from libc.string cimport memcpy

from .matrices cimport MAX_REGRESSORS, dot, invert

import numpy as np

cdef int NEWTON_STEPS = 8
# Any point serves that depends on the trials alone. This one is within a standard deviation.
cdef double NEWTON_TOLERANCE = 0.3
# Keeps single-precision sums over collinear regressors positive definite.
cdef double RIDGE = 1e-5


cdef inline unsigned long long _scramble(unsigned long long value) noexcept nogil:
    value = (value + 1) * 0x9E3779B97F4A7C15ULL
    value = (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL
    return value ^ (value >> 32)


@cython.final
cdef class Quadratics:
    """A cache of c + h·w − w·J·w / 2, each stored as c, then h, then J.

    An expansion depends on its trials alone, never on the chain's weights, so it serves in both
    directions of a move, and the cache cannot change a result.
    """

    def __init__(self, Problem problem):
        n = problem.n_regressors
        slots = 1 << int(np.ceil(np.log2(max(2048, 16 * problem.n_sessions))))
        self.problem = problem
        self.size = 1 + n + n * n
        self.keys = np.zeros(slots, np.ulonglong)
        self.values = np.zeros((slots, self.size))
        self.inverse = np.zeros((n, n))

    cdef const double *get(self, const int *ranges, int n) noexcept nogil:
        """The expansion for n ranges of trials; valid until the next call."""
        cdef unsigned long long key = 0
        cdef int i
        for i in range(n):
            key += _scramble(ranges[2 * i + 1]) - _scramble(ranges[2 * i])
        cdef Py_ssize_t slot = key & (self.keys.shape[0] - 1)
        if self.keys[slot] != key:
            self.keys[slot] = key
            self._expand(ranges, n, &self.values[slot, 0])
        return &self.values[slot, 0]

    cdef void _expand(self, const int *ranges, int n, double *out) noexcept nogil:
        """Expand near the trials' own MAP under a weak prior, by Newton's method from 0."""
        cdef int i, _step, size = self.problem.n_regressors
        cdef double precision = 2 / self.problem.initial_variance, value = 0, bend
        cdef double w[MAX_REGRESSORS]
        cdef double pull[MAX_REGRESSORS]
        cdef double change[MAX_REGRESSORS]
        cdef double *gradient = out + 1
        cdef double *curvature = out + 1 + size
        for i in range(size):
            w[i] = change[i] = 0
        for _step in range(NEWTON_STEPS):
            for i in range(size):
                w[i] += change[i]
            value = self.problem.vector.derivatives(
                &self.problem.design, ranges, n, w, gradient, curvature
            )
            for i in range(size):
                curvature[i * size + i] *= 1 + RIDGE
            memcpy(&self.inverse[0, 0], curvature, size * size * sizeof(double))
            for i in range(size):
                self.inverse[i, i] += precision
                pull[i] = gradient[i] - precision * w[i]
            invert(&self.inverse[0, 0], size)
            for i in range(size):
                change[i] = dot(&self.inverse[i, 0], pull, size)
            if dot(change, pull, size) < NEWTON_TOLERANCE:
                break
        for i in range(size):
            bend = dot(curvature + i * size, w, size)
            value -= w[i] * (gradient[i] + bend / 2)
            gradient[i] += bend
        out[0] = value
