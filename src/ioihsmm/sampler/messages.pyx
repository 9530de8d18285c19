"""Semi-Markov backward messages and forward sampling for a stretch of trials, over a few cuts."""

cimport cython
from libc.math cimport expm1, log

from .dwell cimport log_pmf
from .variates cimport categorical
from .vector cimport CHAIN_ROWS, LEAVE, LOG_STAY, LOG_ZERO, SHAPE, STAGES, WIDEST

import numpy as np

from .inputs import aligned, padded


@cython.final
cdef class Messages:
    """The caller sets durations, weights[regressor, label], into[to, from], log_opening and cuts.

    The n blocks lie between cuts[0 … n]. starting[i, k] is the log probability of the rest of
    the stretch if a segment of label k starts at cut i, and after[i, k] if one ends there.
    The cost is quadratic in n, but linear where all durations' shapes are small (`staged`).
    """

    def __init__(self, State state, int n_labels):
        self.state, self.inputs = state, state.inputs
        rows, width = self.inputs.longest + 1, padded(n_labels)
        self.n_labels, self.width = n_labels, width
        self.cuts, self.dwell = np.zeros(rows, np.intc), np.full(n_labels, -1, np.intc)
        self.log_boundary = np.zeros(rows, np.float32)
        self.log_opening = np.zeros(width, np.float32)
        self.scores = np.zeros(max(rows, width) + WIDEST, np.float32)
        self.scratch = np.zeros(rows * WIDEST, np.float32)
        self.weights = np.zeros((self.inputs.n_regressors, width), np.float32)
        self.into = aligned((width, width))
        self.log_pmf, self.blocks, self.starting, self.after = aligned((4, rows + 1, width))
        self.last, self.carried = aligned(width), aligned((STAGES + 1, width))
        self.chain = aligned((CHAIN_ROWS, width))
        np.asarray(self.chain)[[LEAVE, SHAPE]] = 1  # valid durations for the padding

    cdef void set_durations(self, int label, int point) noexcept nogil:
        """From a grid point, fill the label's `chain` or else log_pmf[length, label]."""
        cdef int stage, length, shape = self.inputs.shape_of[point]
        cdef double base = self.inputs.dwell_base[point], slope = self.inputs.dwell_slope[point]
        if point == self.dwell[label]:
            return
        self.dwell[label] = point
        if self.inputs.staged:
            self.chain[<int>LEAVE, label], self.chain[<int>LOG_STAY, label] = -expm1(slope), slope
            for stage in range(STAGES):
                self.chain[SHAPE + stage, label] = stage + 1 == self.inputs.dwell_shapes[shape]
            return
        for length in range(1, self.inputs.longest + 1):
            self.log_pmf[length, label] = (
                self.inputs.coefficients[length, shape] + base + (length - 1) * slope
            )

    cdef void backward(self, const double *log_closing) noexcept nogil:
        """`log_closing` is each label's transition to what follows; NULL at a session's end."""
        cdef int i, k, n = self.n, labels = self.n_labels
        self.censored = log_closing == NULL
        for k in range(labels):
            self.after[n, k] = 0 if self.censored else log_closing[k]
            self.carried[<int>STAGES, k] = LOG_ZERO
        self.inputs.vector.blocks(
            &self.state.design, &self.cuts[0], n, &self.weights[0, 0], labels, self.width,
            &self.blocks[0, 0],
        )
        for i in range(n - 1, -1, -1):
            if self.inputs.staged:
                self.inputs.vector.stage_message(
                    self.cuts[i + 1] - self.cuts[i], &self.blocks[i, 0], &self.chain[0, 0],
                    NULL if self.censored and i == n - 1 else &self.after[i + 1, 0], labels,
                    self.width, &self.carried[0, 0], &self.starting[i, 0],
                )
            else:
                for k in range(labels):
                    self.last[k] = self._log_last(i, k)
                self.inputs.vector.segment_message(
                    &self.cuts[i], n - i, &self.blocks[i, 0], &self.log_pmf[0, 0],
                    &self.after[i + 1, 0], &self.last[0], labels, self.width, &self.scratch[0],
                    &self.starting[i, 0],
                )
            if i:
                self.inputs.vector.transition_message(
                    &self.into[0, 0], &self.starting[i, 0], self.log_boundary[i], labels,
                    self.width, &self.after[i, 0],
                )

    cdef inline double _log_last(self, int i, int label) noexcept nogil:
        """The log prior of a segment from cut i to the end."""
        cdef int length = self.cuts[self.n] - self.cuts[i]
        if self.censored:
            return self.inputs.log_survival_of[self.dwell[label], length]
        return log_pmf(self.inputs, self.dwell[label], length) + self.after[self.n, label]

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
                self.scores[j - i - 1] = fit + self.after[j, label] + log_pmf(
                    self.inputs, self.dwell[label], self.cuts[j] - self.cuts[i]
                )
                fit += self.blocks[j, label]
            self.scores[self.n - i - 1] = fit + self._log_last(i, label)
            i += 1 + self._choose(self.n - i)
            out.append(self.cuts[i], label, session)

    cdef double log_probability(self, Segments segments, int first, int stop) noexcept nogil:
        """Of `forward` giving segments first … stop − 1, without their boundaries' factors."""
        cdef int i, k, cut = 0
        for k in range(self.n_labels):
            self.scores[k] = self.starting[0, k] + self.log_opening[k]
        cdef double total = -self.inputs.vector.exponentiate(&self.scores[0], self.n_labels)
        for i in range(first, stop):
            k = segments.label[i]
            total += self.log_opening[k] if i == first else log(self.into[k, segments.label[i - 1]])
            if i == stop - 1:
                total += self._log_last(cut, k)
            else:
                total += log_pmf(self.inputs, self.dwell[k], segments.length(i))
            while self.cuts[cut] < segments.start[i + 1]:
                total += self.blocks[cut, k]
                cut += 1
        return total

    cdef int _choose(self, int n) noexcept nogil:
        self.inputs.vector.exponentiate(&self.scores[0], n)
        return categorical(self.state.rng, &self.scores[0], n)
