"""A proposal that shares one label's trials between it and a second, in many sessions at once."""

cimport cython
from libc.math cimport NAN, log, sqrt

from .quadratics cimport Quadratics
from .variates cimport below

import numpy as np

# The count that the proposal gives to a transition which the trial split lacks, so that every
# split stays possible.
cdef double UNSEEN = 0.01


@cython.final
cdef class Allocation:
    """A two-state semi-Markov model of the segments of labels[0] among merged[first … stop − 1].

    Its weights[side, session], durations and transitions are point estimates from a trial split.
    They only shape the proposal, whose probability is known, so they need not be good.
    """

    def __init__(self, State state, Quadratics quadratics):
        self.state, self.inputs = state, state.inputs
        self.merged, self.piece = Segments(self.inputs.n_trials), Segments(self.inputs.longest)
        self.messages = Messages(state, 2)
        self.messages.into[0, 0] = self.messages.into[1, 1] = 0
        self.path, self.dwell = Path(state, quadratics), Dwell(self.inputs)
        self.counts = Transitions(self.inputs)
        self.cuts = np.zeros(self.inputs.n_trials, np.intc)
        self.log_widths = np.zeros(self.inputs.n_trials, np.float32)
        self.weights = np.zeros((2, self.inputs.n_sessions, self.inputs.n_regressors))

    cdef bint draw_cuts(self, Segments present) noexcept nogil:
        """One candidate boundary in each bin: the present one, or else one at random.

        A boundary so carries its bin's width as a factor. Bins widen as a duration's spread does.
        Fails if a bin holds two present boundaries.
        """
        cdef int i, edge, width, begin, end, n = 0, boundary = 0
        for i in range(self.first, self.stop):
            if not self.shares(i):
                continue
            begin, end = self.merged.start[i], self.merged.start[i + 1]
            edge = begin + 1
            while present.start[boundary] < edge:
                boundary += 1
            while edge < end:
                width = min(<int>(1 + sqrt(edge - begin)), end - edge)
                if present.start[boundary] < edge + width:
                    self.cuts[n] = present.start[boundary]
                    boundary += 1
                    if present.start[boundary] < edge + width:
                        return False
                else:
                    self.cuts[n] = edge + below(self.state.rng, width)
                self.log_widths[n] = log(width)
                n += 1
                edge += width
            self.cuts[n] = end
            n += 1
        return True

    cdef double fit_weights(self, Segments segments) noexcept nogil:
        """Estimate both labels' weights, and return their evidence; NaN if one has no trials."""
        cdef int side
        cdef double evidence = 0
        for side in range(2):
            self.path.gather(segments, self.labels[side])
            if self.path.n == 0:
                return NAN
            evidence += self.path.integrate()
            self._spread_weights(side)
        return evidence

    cdef void _spread_weights(self, int side) noexcept nogil:
        """Give each session the mean of `path` in the nearest of its sessions."""
        cdef int session, d, row = 0
        self.path.smooth()
        for session in range(self.inputs.n_sessions):
            while row + 1 < self.path.n and (
                self.path.session[row] + self.path.session[row + 1] < 2 * session
            ):
                row += 1
            for d in range(self.inputs.n_regressors):
                self.weights[side, session, d] = self.path.weights[row, d]

    cdef void fit_dynamics(self, Segments segments) noexcept nogil:
        """Estimate durations and transitions."""
        cdef int side
        self.counts.count(segments)
        for side in range(2):
            self.messages.set_durations(
                side, self.dwell.draw(segments, self.labels[side], self.state.rng)
            )

    cdef double draw(self, Segments out) noexcept nogil:
        """Draw a split of `merged`, and return its `log_probability`."""
        cdef int i, j, cut = 0
        cdef double total = 0
        out.clear()
        for i in range(self.merged.n):
            if not self.shares(i):
                out.extend(self.merged, i, i + 1)
                continue
            cut = self._prepare(i, cut)
            self.messages.forward(self.merged.session[i], self.piece)
            total += self.messages.log_probability(self.piece, 0, self.piece.n)
            for j in range(self.piece.n):
                out.append(
                    self.piece.start[j + 1], self.labels[self.piece.label[j]], self.piece.session[j]
                )
        return total

    cdef double log_probability(self, Segments split) noexcept nogil:
        """Of drawing this split, without its boundaries' factors."""
        cdef int i, j, cut = 0
        cdef double total = 0
        for i in range(self.first, self.stop):
            if not self.shares(i):
                continue
            cut = self._prepare(i, cut)
            for j in range(
                split.containing(self.merged.start[i]), split.containing(self.merged.start[i + 1])
            ):
                self.piece.append(
                    split.start[j + 1], split.label[j] == self.labels[1], split.session[j]
                )
            total += self.messages.log_probability(self.piece, 0, self.piece.n)
        return total

    cdef int _prepare(self, int i, int cut) noexcept nogil:
        """Pass messages over segment i, whose cuts begin at this one. Returns the next's first."""
        cdef int side, label, d
        cdef double log_closing[2]
        self.piece.clear()
        self.piece.start[0] = self.merged.start[i]
        self.messages.open(self.merged.start[i])
        while self.messages.cuts[self.messages.n] < self.merged.start[i + 1]:
            self.messages.cut(self.cuts[cut], self.log_widths[cut])
            cut += 1
        for side in range(2):
            label = self.labels[side]
            for d in range(self.inputs.n_regressors):
                self.messages.weights[d, side] = self.weights[side, self.merged.session[i], d]
            self.messages.into[1 - side, side] = self._transition(label, self.labels[1 - side])
            self.messages.log_opening[side] = log(
                self.counts.opening_weight(label) if self.merged.opens(i)
                else self._transition(self.merged.label[i - 1], label)
            )
            if not self.merged.closes(i):
                log_closing[side] = log(self._transition(label, self.merged.label[i + 1]))
        self.messages.backward(NULL if self.merged.closes(i) else &log_closing[0])
        return cut

    cdef double _transition(self, int source, int target) noexcept nogil:
        return (self.counts.counts[source, target] + UNSEEN) / (
            self.counts.leaving[source] + 5 * UNSEEN
        )
