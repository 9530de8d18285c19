"""The collapsed move that deals whole sessions between two labels.

Where sessions are short, one alone cannot pay for a new state, and swaps find it only by luck.
"""

cimport cython
from libc.math cimport exp, log, log1p

from .state cimport DEAL
from .variates cimport below, other_than, uniform

import numpy as np

cdef enum Kind:
    SPLIT
    MERGE
    REDEAL

# Added to a label's count of sessions, in proportion to which it is dealt the next.
cdef double WELCOME = 0.5


@cython.final
cdef class Dealer:
    """Works on the n sessions of two `labels` that share none. The first of those is labels[0]'s.

    present[i] and dealt[i] say which label has session[i], before the move and after it.
    """

    def __init__(self, Judge judge):
        self.judge, self.state, self.inputs = judge, judge.state, judge.state.inputs
        self.used = np.zeros(self.inputs.n_labels, np.intc)
        self.session, self.present, self.dealt = np.zeros((3, self.inputs.n_sessions), np.intc)
        self.messages = np.zeros((2, 2, self.inputs.packed))

    cdef void run(self) noexcept nogil:
        """Give an unused label some sessions of another, take them back, or deal them anew."""
        cdef Kind kind = <Kind>below(self.state.rng, 3)
        cdef int i, n_used = self._sort_labels(), n_labels = self.inputs.n_labels
        if (n_used == n_labels) if kind == SPLIT else (n_used < 2):
            return
        cdef int first = below(self.state.rng, n_used), second
        if kind == SPLIT:
            second = n_used + below(self.state.rng, n_labels - n_used)
        else:
            second = other_than(self.state.rng, n_used, first)
        if not self._collect(self.used[first], self.used[second]):
            return

        # A split picks a used and an unused label. Its merge picks two used ones, in either order.
        cdef double log_hastings = 0 if kind == SPLIT else self._deal(&self.present[0], False)
        if kind == MERGE:
            log_hastings += log(n_used / (2.0 * (n_labels - n_used + 1)))
            for i in range(self.n):
                self.dealt[i] = 0
            self.evidence = self.judge.splices.united(self.labels[0], self.labels[1])
        else:
            log_hastings -= self._deal(&self.dealt[0], True)
            if kind == SPLIT:
                log_hastings -= log((n_used + 1) / (2.0 * (n_labels - n_used)))
        for i in range(self.n):
            if self.dealt[i] != self.present[i]:
                self._propose()
                self.judge.skip_screen(self.labels[0], self.labels[1], self.evidence)
                self.state.count(DEAL, self.judge.decide(log_hastings))
                return

    cdef int _sort_labels(self) noexcept nogil:
        """Put the used labels first in `used`, and return their number."""
        cdef int label, n_used = 0, last = self.inputs.n_labels
        for label in range(self.inputs.n_labels):
            if self.judge.splices.absent(label, 0, self.inputs.n_sessions):
                last -= 1
                self.used[last] = label
            else:
                self.used[n_used] = label
                n_used += 1
        return n_used

    cdef bint _collect(self, int a, int b) noexcept nogil:
        """Whether the labels have two sessions or more, and share none."""
        cdef int session
        if self.judge.splices.onward[b, 0] < self.judge.splices.onward[a, 0]:
            a, b = b, a
        self.labels[0], self.labels[1], self.n = a, b, 0
        for session in range(self.inputs.n_sessions):
            if self.state.active[a, session] and self.state.active[b, session]:
                return False
            if self.state.active[a, session] or self.state.active[b, session]:
                self.session[self.n], self.present[self.n] = session, self.state.active[b, session]
                self.n += 1
        return self.n > 1

    cdef double _deal(self, int *sides, bint draw) noexcept nogil:
        """The log probability of `sides`, which it may first draw. It leaves their `evidence`.

        The second label opens at a random session. Each later one goes to a label by its count of
        sessions, and by how well those predict it.
        """
        cdef int i, side, opening = 1, size = self.inputs.n_regressors
        cdef int[2] count = [0, 0], last = [0, 0]
        cdef double[2] evidence = [0, 0], with_it = [0, 0]
        cdef const double *before[2]
        cdef const double *pending[2]
        cdef const double *message[2]
        cdef const double *quadratic
        cdef double lead, total = -log(self.n - 1)
        if draw:
            opening += below(self.state.rng, self.n - 1)
        while not draw and not sides[opening]:
            opening += 1
        for i in range(self.n):
            quadratic = &self.state.quadratic[self.labels[self.present[i]], self.session[i], 0]
            for side in range(i == opening, 1 + (i >= opening)):
                message[side] = &self.state.weight_prior[0]
                if count[side]:
                    message[side] = &self.messages[side, count[side] & 1, 0]
                    self.inputs.vector.eliminate(
                        size, before[side], pending[side],
                        self.state.link(self.session[i] - last[side]), NULL,
                        &self.messages[side, count[side] & 1, 0],
                    )
                if i >= opening - 1:
                    with_it[side] = self.inputs.vector.eliminate(
                        size, message[side], quadratic, NULL, NULL, NULL
                    )
            side = i == opening
            if i > opening:
                lead = with_it[1] - evidence[1] - with_it[0] + evidence[0]
                lead += log((count[1] + WELCOME) / (count[0] + WELCOME))
                side = uniform(self.state.rng) * (1 + exp(-lead)) < 1 if draw else sides[i]
                lead = lead if side else -lead
                total += min(lead, 0) - log1p(exp(min(lead, -lead)))
            sides[i], last[side], evidence[side] = side, self.session[i], with_it[side]
            before[side], pending[side] = message[side], quadratic
            count[side] += 1
        self.evidence = evidence[0] + evidence[1]
        return total

    cdef void _propose(self) noexcept nogil:
        cdef int i, row = 0
        self.judge.proposal.copy(self.state.segments)
        for i in range(self.judge.proposal.n):
            if self.judge.proposal.label[i] in (self.labels[0], self.labels[1]):
                while self.session[row] < self.judge.proposal.session[i]:
                    row += 1
                self.judge.proposal.label[i] = self.labels[self.dealt[row]]
