"""Step 3: each session's segments at once, given the weights and the durations' grid points."""

cimport cython
from libc.math cimport exp, log, log1p, sqrt

from .state cimport SESSION
from .variates cimport accept, exponential, normal

import numpy as np

# The proposal's floor on a transition's probability, which keeps messages within float32.
cdef double RAREST = 1e-12

# The prior of one weight's trend around a session, as `_bridge` gives it.
cdef enum:
    BEFORE  # its value in the state's previous session, or the centre
    AFTER  # its value in the state's next session
    STEP_IN  # variance of the step into this session
    STEP_OUT  # and out of it; 0 without a next session
    STEP_ACROSS  # variance of the direct step


@cython.final
cdef class SessionStep:
    """previous[label] and following[label] are its nearest other active sessions.

    They are −1 and the number of sessions where there is none.
    """

    def __init__(self, State state):
        self.state, self.inputs = state, state.inputs
        self.messages = Messages(state, self.inputs.n_labels)
        self.result = Segments(self.inputs.n_trials)
        self.previous, self.following = np.zeros((2, self.inputs.n_labels), np.intc)
        self.proposed = np.zeros(self.inputs.n_labels, np.uint8)

    cdef void run(self, double cuts) noexcept nogil:
        """Update the sessions in turn, with about `cuts` new candidate boundaries each."""
        cdef int session, k, first, stop = 0, n_sessions = self.inputs.n_sessions
        for k in range(self.inputs.n_labels):
            self.messages.set_durations(k, self.state.dwell[k])
        self.state.transitions.log_prior(self.state.segments)
        self.result.clear()
        for k in range(self.inputs.n_labels):
            self.previous[k] = self.following[k] = -1
        for session in range(n_sessions):
            for k in range(self.inputs.n_labels):
                if session and self.state.active[k, session - 1]:
                    self.previous[k] = session - 1
                while self.following[k] <= session or (
                    self.following[k] < n_sessions and not self.state.active[k, self.following[k]]
                ):
                    self.following[k] += 1
            first = stop
            while self.state.segments.session[stop] == session:
                stop += 1
            self._update(session, first, stop, cuts)
        self.state.segments.copy(self.result)

    cdef void _update(self, int session, int first, int stop, double cuts) noexcept nogil:
        """Append to `result` what becomes of the session's segments, first … stop − 1."""
        cdef int i, k, done = self.result.n
        self.state.transitions.withdraw(self.state.segments, first, stop)
        self._fill_weights(session)
        self._predict_transitions()
        self._draw_cuts(self.state.segments, first, stop, cuts)
        self.messages.backward(NULL)
        self.messages.forward(session, self.result)

        cdef double log_ratio = (
            self._log_correction(self.result, done, self.result.n)
            - self._log_correction(self.state.segments, first, stop)
        )
        for k in range(self.inputs.n_labels):
            self.proposed[k] = False
        for i in range(done, self.result.n):
            self.proposed[self.result.label[i]] = True
        for k in range(self.inputs.n_labels):
            if self.proposed[k] != self.state.active[k, session]:
                log_ratio += (1 if self.proposed[k] else -1) * self._log_presence(k, session)

        if self.state.count(SESSION, accept(self.state.rng, log_ratio)):
            for k in range(self.inputs.n_labels):
                self.state.active[k, session] = self.proposed[k]
        else:
            self.result.n = done
            self.result.extend(self.state.segments, first, stop)
        self.state.transitions.observe(self.result, done, self.result.n)

    cdef void _draw_cuts(self, Segments present, int first, int stop, double wanted) noexcept nogil:
        """Keep a session's boundaries, and add each other position with probability ρ.

        A boundary is a cut for certain, so it carries a factor 1 / ρ.
        """
        cdef int i, at = present.start[first], end
        cdef double rho = min(1, wanted / (present.start[stop] - at)), log_boundary = -log(rho)
        cdef double spacing = -1 / log1p(-rho) if rho < 1 else 0
        self.messages.open(at)
        for i in range(first, stop):
            end = present.start[i + 1]
            while at < end:
                at = <int>min(at + 1 + spacing * exponential(self.state.rng), end)
                self.messages.cut(at, log_boundary)

    cdef void _bridge(self, int label, int session, int d, double *out) noexcept nogil:
        cdef int before = self.previous[label], after = self.following[label]
        if before < 0:
            out[BEFORE] = self.state.centre[d]
            out[STEP_IN] = out[STEP_ACROSS] = self.inputs.first_variance[d]
        else:
            out[BEFORE] = self.state.trend[label, before, d]
            out[STEP_IN] = self.state.step_variance(session - before, d)
            out[STEP_ACROSS] = self.state.step_variance(after - before, d)
        if after < self.inputs.n_sessions:
            out[AFTER] = self.state.trend[label, after, d]
            out[STEP_OUT] = self.state.step_variance(after - session, d)
        else:
            out[AFTER] = out[STEP_OUT] = 0

    cdef void _fill_weights(self, int session) noexcept nogil:
        """Give the absent labels weights, from the prior between their neighbouring sessions."""
        cdef int k, d
        cdef double prior[5]
        cdef double share
        for k in range(self.inputs.n_labels):
            for d in range(self.inputs.n_regressors):
                if not self.state.active[k, session]:
                    self._bridge(k, session, d, prior)
                    share = 1
                    if prior[STEP_OUT]:
                        share = prior[STEP_OUT] / (prior[STEP_IN] + prior[STEP_OUT])
                    self.state.trend[k, session, d] = (
                        share * prior[BEFORE] + (1 - share) * prior[AFTER]
                        + sqrt(share * prior[STEP_IN]) * normal(self.state.rng)
                    )
                    if self.inputs.wander:
                        self.state.weights[k, session, d] = self.state.trend[k, session, d] + (
                            sqrt(self.state.day_variance[d]) * normal(self.state.rng)
                        )
                self.messages.weights[d, k] = self.state.weights[k, session, d]

    cdef double _log_presence(self, int label, int session) noexcept nogil:
        """How much likelier the label's next weights are by way of this session than directly."""
        cdef int d
        cdef double prior[5]
        cdef double total = 0, by_way
        if self.following[label] == self.inputs.n_sessions:
            return 0
        for d in range(self.inputs.n_regressors):
            self._bridge(label, session, d, prior)
            by_way = prior[STEP_IN] + prior[STEP_OUT]
            total += log(prior[STEP_ACROSS] / by_way) + (prior[AFTER] - prior[BEFORE]) ** 2 * (
                1 / prior[STEP_ACROSS] - 1 / by_way
            )
        return total / 2

    cdef void _predict_transitions(self) noexcept nogil:
        """The proposal's transition and first-state probabilities, from the other sessions."""
        cdef int j, k, n = self.inputs.n_labels
        cdef double scale, probability
        for j in range(n):
            self.messages.log_opening[j] = log(self.state.transitions.opening_weight(j))
            scale = 1 / (self.state.transitions.row_mass[j] + self.state.transitions.leaving[j])
            for k in range(n):
                if k == j:
                    self.messages.into[k, j] = 0
                    continue
                if scale < 1e200:
                    probability = scale * (
                        self.state.transitions.mass[k] + self.state.transitions.counts[j, k]
                    )
                else:
                    probability = exp(
                        self.state.transitions.log_mass[k] - self.state.transitions.log_row_mass[j]
                    )
                self.messages.into[k, j] = max(probability, RAREST)

    cdef double _log_correction(self, Segments segments, int first, int stop) noexcept nogil:
        """log of the labels' true probability, in which transitions reinforce, ÷ the proposal's."""
        cdef double total = self.state.transitions.observe(segments, first, stop)
        cdef int i
        self.state.transitions.withdraw(segments, first, stop)
        total -= self.messages.log_opening[segments.label[first]]
        for i in range(first + 1, stop):
            total -= log(self.messages.into[segments.label[i], segments.label[i - 1]])
        return total
