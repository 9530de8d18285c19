"""Semi-Markov backward messages and forward sampling for a stretch of trials, over a few cuts."""

cimport cython
from libc.math cimport log

from .variates cimport categorical
from .vector cimport LOG_ZERO, WIDEST

import numpy as np

from .problem import padded


@cython.final
cdef class Messages:
    """The caller sets durations, weights[regressor, label], into[to, from], log_opening and cuts.

    The n blocks lie between cuts[0 … n]. starting[i, k] is the log probability of the rest of
    the stretch if a segment of label k starts at cut i, and after[i, k] if one ends there.
    last[i, k] is the log prior of a segment from cut i to the end.
    """

    def __init__(self, State state, int n_labels):
        self.state, self.problem = state, state.problem
        rows, width = self.problem.longest + 1, padded(n_labels)
        self.n_labels, self.width = n_labels, width
        self.cuts, self.dwell = np.zeros(rows, np.intc), np.full(n_labels, -1, np.intc)
        self.log_boundary = np.zeros(rows, np.float32)
        self.log_opening = np.zeros(width, np.float32)
        self.scores = np.zeros(max(rows, width) + WIDEST, np.float32)
        self.scratch = np.zeros(rows * WIDEST, np.float32)
        self.weights = np.zeros((self.problem.n_regressors, width), np.float32)
        self.into = np.ones((width, width), np.float32)
        self.log_pmf, self.blocks, self.last, self.starting, self.after = np.zeros(
            (5, rows + 1, width), np.float32
        )

    cdef void set_durations(self, int label, int point) noexcept nogil:
        """Fill log_pmf[length, label] from a grid point."""
        cdef int length, shape = point // self.problem.n_means
        cdef double base = self.problem.dwell_base[point], slope = self.problem.dwell_slope[point]
        if point == self.dwell[label]:
            return
        self.dwell[label] = point
        for length in range(1, self.problem.longest + 1):
            self.log_pmf[length, label] = (
                self.problem.coefficients[length, shape] + base + (length - 1) * slope
            )

    cdef void backward(self, const double *log_closing) noexcept nogil:
        """`log_closing` is each label's transition to what follows; NULL at a session's end."""
        cdef int i, k, length, n = self.n, labels = self.n_labels
        for i in range(n):
            length = self.cuts[n] - self.cuts[i]
            for k in range(labels):
                if log_closing:
                    self.last[i, k] = self.log_pmf[length, k] + log_closing[k]
                else:
                    self.last[i, k] = self.problem.log_survival[length, self.dwell[k]]
        self.problem.vector.blocks(
            &self.problem.design, &self.cuts[0], n, &self.weights[0, 0], labels, self.width,
            &self.blocks[0, 0],
        )
        for i in range(n - 1, -1, -1):
            self.problem.vector.segment_message(
                &self.cuts[i], n - i, &self.blocks[i, 0], &self.log_pmf[0, 0],
                &self.after[i + 1, 0], &self.last[i, 0], labels, self.width, &self.scratch[0],
                &self.starting[i, 0],
            )
            if i:
                self.problem.vector.transition_message(
                    &self.into[0, 0], &self.starting[i, 0], self.log_boundary[i], labels,
                    self.width, &self.after[i, 0],
                )

    cdef void forward(self, int session, Segments out) noexcept nogil:
        """Append a draw of the segments to `out`."""
        cdef int i = 0, j, k, label = -1
        cdef float fit
        while i < self.n:
            for k in range(self.n_labels):
                if label < 0:
                    self.scores[k] = self.starting[i, k] + self.log_opening[k]
                elif k == label:
                    self.scores[k] = LOG_ZERO
                else:
                    self.scores[k] = self.starting[i, k] + log(self.into[k, label])
            label = self._choose(self.n_labels)

            fit = self.blocks[i, label]
            for j in range(i + 1, self.n):
                self.scores[j - i - 1] = (
                    fit + self.log_pmf[self.cuts[j] - self.cuts[i], label] + self.after[j, label]
                )
                fit += self.blocks[j, label]
            self.scores[self.n - i - 1] = fit + self.last[i, label]
            i += 1 + self._choose(self.n - i)
            out.append(self.cuts[i], label, session)

    cdef double log_probability(self, Segments segments, int first, int stop) noexcept nogil:
        """Of `forward` giving segments first … stop − 1, without their boundaries' factors."""
        cdef int i, k, cut = 0
        for k in range(self.n_labels):
            self.scores[k] = self.starting[0, k] + self.log_opening[k]
        cdef double total = -self.problem.vector.exponentiate(&self.scores[0], self.n_labels)
        for i in range(first, stop):
            k = segments.label[i]
            total += self.log_opening[k] if i == first else log(self.into[k, segments.label[i - 1]])
            total += self.last[cut, k] if i == stop - 1 else self.log_pmf[segments.length(i), k]
            while self.cuts[cut] < segments.start[i + 1]:
                total += self.blocks[cut, k]
                cut += 1
        return total

    cdef int _choose(self, int n) noexcept nogil:
        self.problem.vector.exponentiate(&self.scores[0], n)
        return categorical(self.state.rng, &self.scores[0], n)
