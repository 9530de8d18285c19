"""Semi-Markov backward messages and forward sampling for one session, over candidate cuts."""

cimport cython
from libc.math cimport log, log1p

from .variates cimport categorical, exponential
from .vector cimport LOG_ZERO, WIDEST

import numpy as np


@cython.final
cdef class Messages:
    """The caller fills weights[regressor, label], into[to, from] and log_opening[label].

    The n blocks lie between cuts[0 … n]. starting[i, k] is the log probability of the rest of
    the session if a segment of label k starts at cut i, and after[i, k] if one ends there.
    """

    def __init__(self, State state):
        self.state, self.problem = state, state.problem
        rows, width = self.problem.longest + 1, self.problem.width
        self.cuts = np.zeros(rows, np.intc)
        self.log_opening = np.zeros(width, np.float32)
        self.scores = np.zeros(max(rows, width) + WIDEST, np.float32)
        self.scratch = np.zeros(rows * WIDEST, np.float32)
        self.weights = np.zeros((self.problem.n_regressors, width), np.float32)
        self.into = np.ones((width, width), np.float32)
        self.log_pmf, self.blocks, self.censored, self.starting, self.after = np.zeros(
            (5, rows + 1, width), np.float32
        )

    cdef void tabulate_durations(self) noexcept nogil:
        """Fill log_pmf[length, label] from the labels' grid points."""
        cdef int label, length, point, shape
        cdef double base, slope
        for label in range(self.problem.n_labels):
            point = self.state.dwell[label]
            shape = point // self.problem.n_means
            base, slope = self.problem.dwell_base[point], self.problem.dwell_slope[point]
            for length in range(1, self.problem.longest):
                self.log_pmf[length, label] = (
                    self.problem.coefficients[length, shape] + base + (length - 1) * slope
                )

    cdef double draw_cuts(
        self, Segments present, int first, int stop, double wanted
    ) noexcept nogil:
        """Keep a session's boundaries, and add each other position with probability ρ.

        Returns log(1 / ρ): the factor that a boundary carries, since it is a cut for certain.
        """
        cdef int i, at = present.start[first], end
        cdef double rho = min(1, wanted / (present.start[stop] - at))
        cdef double spacing = -1 / log1p(-rho) if rho < 1 else 0
        self.n, self.cuts[0] = 0, at
        for i in range(first, stop):
            end = present.start[i + 1]
            while at < end:
                at = <int>min(at + 1 + spacing * exponential(self.state.rng), end)
                self.n += 1
                self.cuts[self.n] = at
        return -log(rho)

    cdef void backward(self, double log_boundary) noexcept nogil:
        cdef int i, k, n = self.n, labels = self.problem.n_labels, width = self.problem.width
        for i in range(n):
            for k in range(labels):
                self.censored[i, k] = self.problem.log_survival[
                    self.cuts[n] - self.cuts[i], self.state.dwell[k]
                ]
        self.problem.vector.blocks(
            &self.problem.design, &self.cuts[0], n, &self.weights[0, 0], labels, width,
            &self.blocks[0, 0],
        )
        for i in range(n - 1, -1, -1):
            self.problem.vector.segment_message(
                &self.cuts[i], n - i, &self.blocks[i, 0], &self.log_pmf[0, 0],
                &self.after[i + 1, 0], &self.censored[i, 0], width, &self.scratch[0],
                &self.starting[i, 0],
            )
            if i:
                self.problem.vector.transition_message(
                    &self.into[0, 0], &self.starting[i, 0], log_boundary, labels, width,
                    &self.after[i, 0],
                )

    cdef void forward(self, int session, Segments out) noexcept nogil:
        """Append a draw of the session's segments to `out`."""
        cdef int i = 0, j, k, label = -1
        cdef float fit
        while i < self.n:
            for k in range(self.problem.n_labels):
                if label < 0:
                    self.scores[k] = self.starting[i, k] + self.log_opening[k]
                elif k == label:
                    self.scores[k] = LOG_ZERO
                else:
                    self.scores[k] = self.starting[i, k] + log(self.into[k, label])
            label = self._choose(self.problem.n_labels)

            fit = self.blocks[i, label]
            for j in range(i + 1, self.n):
                self.scores[j - i - 1] = (
                    fit + self.log_pmf[self.cuts[j] - self.cuts[i], label] + self.after[j, label]
                )
                fit += self.blocks[j, label]
            self.scores[self.n - i - 1] = fit + self.censored[i, label]
            i += 1 + self._choose(self.n - i)
            out.append(self.cuts[i], label, session)

    cdef int _choose(self, int n) noexcept nogil:
        self.problem.vector.exponentiate(&self.scores[0], n)
        return categorical(self.state.rng, &self.scores[0], n)
