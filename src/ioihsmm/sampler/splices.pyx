"""The evidence of a path that is spliced from the chain's own, without a pass over all of it."""

cimport cython
from libc.stdlib cimport abs
from libc.string cimport memset

import numpy as np


@cython.final
cdef class Splices:
    """Keeps each label's Gaussian messages from its earlier and from its later sessions.

    A splice is one label's sessions before some session, then new rows, then one label's sessions
    from some session on. It costs an elimination per new row, however long the two ends are.

    before[label, s] is the label's last session before s, or −1, and onward[label, s] its first
    from s on, or the number of sessions. messages[label, s, backward, far] leaves session s by a
    step over gaps[…] sessions. Each is made when it is first needed.
    """

    def __init__(self, State state):
        self.state, self.inputs = state, state.inputs
        labels, sessions = self.inputs.n_labels, self.inputs.n_sessions
        self.before, self.onward = np.zeros((2, labels, sessions + 1), np.intc)
        self.gaps = np.zeros((labels, sessions, 2, 2), np.intc)
        self.messages = np.zeros((labels, sessions, 2, 2, self.inputs.packed))
        self.running = np.zeros((2, self.inputs.packed))
        self.nothing = np.zeros(self.inputs.packed)

    cdef void forget(self, int label) noexcept nogil:
        """To be called whenever the label's path in the chain has changed."""
        cdef int s, n = self.inputs.n_sessions
        memset(&self.gaps[label, 0, 0, 0], 0, 4 * n * sizeof(int))
        self.before[label, 0], self.onward[label, n] = -1, n
        for s in range(n):
            self.before[label, s + 1] = s if self.state.active[label, s] else self.before[label, s]
        for s in range(n - 1, -1, -1):
            self.onward[label, s] = s if self.state.active[label, s] else self.onward[label, s + 1]

    cdef double replaced(self, int label, int first, int stop, Path part) noexcept nogil:
        """The label's evidence with the rows of `part` in sessions first … stop − 1."""
        cdef int i
        self._start(label, first)
        for i in range(part.n):
            self._add(part.session[i], &part.quadratic[i, 0])
        return self._finish(label, stop)

    cdef double traded(self, int label, int other, int first, int stop) noexcept nogil:
        """The label's evidence with the other's rows in sessions first … stop − 1."""
        if first == 0:
            self._start(other, stop)
            return self._finish(label, stop)
        self._start(label, first)
        if stop == self.inputs.n_sessions:
            return self._finish(other, first)
        cdef int session = self.onward[other, first]
        while session < stop:
            self._add(session, &self.state.quadratic[other, session, 0])
            session = self.onward[other, session + 1]
        return self._finish(label, stop)

    cdef double united(self, int a, int b) noexcept nogil:
        """The evidence of a with b's rows too. They must share no session."""
        cdef int session, stop = self.before[b, self.inputs.n_sessions] + 1
        self._start(a, self.onward[b, 0])
        for session in range(self.onward[b, 0], stop):
            if self.state.active[a, session]:
                self._add(session, &self.state.quadratic[a, session, 0])
            elif self.state.active[b, session]:
                self._add(session, &self.state.quadratic[b, session, 0])
        return self._finish(a, stop)

    cdef void _start(self, int label, int session) noexcept nogil:
        """Begin with the label's rows before this session."""
        self.head, self.first, self.pending = label, session, NULL

    cdef void _add(self, int session, const double *quadratic) noexcept nogil:
        """Add a row. It stays `pending`, at its session, until the step out of it is known."""
        cdef double *out = &self.running[<int>(self.message == &self.running[0, 0]), 0]
        if self.pending:
            self.inputs.vector.eliminate(
                self.inputs.n_regressors, self.message, self.pending,
                self.state.link(session - self.at), NULL, out,
            )
            self.message = out
        else:
            self.message = self._message(
                False, self.head, self.before[self.head, self.first], session
            )
        self.pending, self.at = quadratic, session

    cdef double _finish(self, int label, int session) noexcept nogil:
        """End with the label's rows from this session on, and return the evidence."""
        cdef int last = self.before[self.head, self.first], following = self.onward[label, session]
        if not self.pending:
            if last >= 0:
                self.first = last
                self._add(last, &self.state.quadratic[self.head, last, 0])
            elif following < self.inputs.n_sessions:
                self._add(following, &self.state.quadratic[label, following, 0])
                following = self.onward[label, following + 1]
            else:
                return 0
        return self.inputs.vector.integrate(
            self.inputs.n_regressors, self.message, self.pending,
            self._message(True, label, following, self.at),
        )

    cdef const double *_message(self, bint backward, int label, int source, int to) noexcept nogil:
        """What the label's row `source`, and all beyond it, say of the weights in session `to`."""
        if source < 0:
            return &self.state.weight_prior[0]
        if source == self.inputs.n_sessions:
            return &self.nothing[0]
        cdef int gap = min(abs(to - source), self.inputs.max_gap), far = gap > 1, beyond
        cdef double *out = &self.messages[label, source, <int>backward, far, 0]
        if self.gaps[label, source, <int>backward, far] != gap:
            self.gaps[label, source, <int>backward, far] = gap
            beyond = self.onward[label, source + 1] if backward else self.before[label, source]
            self.inputs.vector.eliminate(
                self.inputs.n_regressors, self._message(backward, label, beyond, source),
                &self.state.quadratic[label, source, 0], self.state.link(gap), NULL, out,
            )
        return out
