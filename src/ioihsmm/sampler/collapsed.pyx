"""Step 2's acceptance, for any proposal that moves trials between two labels."""

cimport cython
from libc.math cimport copysign, fabs, isnan
from libc.stdlib cimport abs

from .state cimport EXACT_STAGE
from .variates cimport accept, normal, uniform

import numpy as np


@cython.final
cdef class Judge:
    """Accepts or rejects `proposal`, adding up its log ratio term by term, the cheapest first.

    1. The change in the weights' evidence. Most proposals end here.
    2. The labels' prior, and the ratio of the proposal's probabilities if that is cheap.
    3. The durations' prior, with their grid points summed out, and otherwise that ratio.
    4. The change in residual, with the two labels' weights remade from the same noise.

    After each term comes a Metropolis test of as much of the sum as the later terms are unlikely
    to make up. The tests' log ratios add up to the exact one, and each changes sign in the reverse
    move, which keeps detailed balance.
    """

    def __init__(self, State state, Path path_a, Path path_b):
        self.state, self.path_a, self.path_b = state, path_a, path_b
        self.proposal = Segments(state.problem.n_trials)
        self.dwell = Dwell(state.problem)
        self.transitions = Transitions(state.problem)
        self.dwell_evidence = np.zeros(state.problem.n_labels)

    cdef void begin(self) noexcept nogil:
        """Integrate the durations out. Step 1 must come just before."""
        cdef int label
        for label in range(self.state.problem.n_labels):
            self.dwell_evidence[label] = self.dwell.integrate(self.state.segments, label)

    cdef void end(self) noexcept nogil:
        """Draw the durations' grid points again, before anything conditions on them."""
        cdef int label
        for label in range(self.state.problem.n_labels):
            self.state.dwell[label] = self.dwell.draw(self.state.segments, label, self.state.rng)

    cdef void decide(self, Move move, int a, int b, double log_hastings) noexcept nogil:
        """`log_hastings` is the log of the reverse over the forward proposal probability."""
        self.state.count(
            move, self.screen(a, b) and self.weigh_labels(log_hastings, 4, 7) and self.conclude(0)
        )
        self.swapped_from = self.swapped_to = 0

    cdef bint screen(self, int a, int b) noexcept nogil:
        """The first test, of a proposal that changes labels a and b alone."""
        if self.proposal.repeats_a_label():
            return False
        self.a, self.b, self.log_ratio, self.tested = a, b, 0, 0
        self.added = abs(self.proposal.n - self.state.segments.n)
        self.path_a.gather(self.proposal, a)
        self.path_b.gather(self.proposal, b)
        self.evidence_a, self.evidence_b = self.path_a.integrate(), self.path_b.integrate()
        return self._stage(
            self.evidence_a + self.evidence_b - self.state.evidence[a] - self.state.evidence[b],
            12 + 8 * min(self.added, 2) + 2 * self.added,
        )

    cdef bint weigh_labels(
        self, double log_hastings, double reach, double per_segment
    ) noexcept nogil:
        """The second test, whose reach grows with the segments that are added or removed."""
        cdef double gain
        # A label that nothing leads into has a popularity near 0, so half the moves bring theirs.
        self.new_popularity = uniform(self.state.rng) < 0.5
        if self.new_popularity:
            self.transitions.copy(self.state.transitions)
            self.transitions.propose_popularity(self.proposal, self.state.rng)
            gain = self.transitions.log_proposal_weight(self.proposal)
            gain -= self.state.transitions.log_proposal_weight(self.state.segments)
        else:
            gain = self.state.transitions.log_prior(self.proposal)
            gain -= self.state.transitions.log_prior(self.state.segments)
        return self._stage(gain + log_hastings, reach + per_segment * self.added)

    cdef bint conclude(self, double log_hastings) noexcept nogil:
        """The other tests. If they pass, the proposal becomes the chain's state."""
        cdef int a = self.a, b = self.b
        cdef double dwell_a = self.dwell.integrate(self.proposal, a)
        cdef double dwell_b = self.dwell.integrate(self.proposal, b)
        cdef double gain = dwell_a + dwell_b - self.dwell_evidence[a] - self.dwell_evidence[b]
        if not self._stage(gain + log_hastings, 0.5 * self.added):
            return False

        cdef double residual_a = self._redraw(self.path_a, a, b)
        cdef double residual_b = self._redraw(self.path_b, b, a)
        gain = residual_a + residual_b - self.state.residual[a] - self.state.residual[b]
        if not self.state.count(EXACT_STAGE, self._stage(gain, 0)):
            return False

        self.path_a.store(a, self.evidence_a, residual_a)
        self.path_b.store(b, self.evidence_b, residual_b)
        self.dwell_evidence[a], self.dwell_evidence[b] = dwell_a, dwell_b
        self.state.segments.copy(self.proposal)
        if self.new_popularity:
            self.state.transitions.copy(self.transitions)
        return True

    cdef bint _stage(self, double term, double reach) noexcept nogil:
        """Add a term, and test what is untested of the sum beyond ±`reach` nats."""
        cdef double before = self.tested
        self.log_ratio += term
        self.tested = copysign(max(fabs(self.log_ratio) - reach, 0), self.log_ratio)
        return not isnan(term) and accept(self.state.rng, self.tested - before)

    cdef double _redraw(self, Path path, int label, int other) noexcept nogil:
        """Give a proposed path weights, and return their residual.

        A session keeps its noise, so far from the change the weights hardly move and their
        residual cancels. In sessions swapped_from … swapped_to − 1 the labels trade their noise.
        """
        cdef int i, d, session, source
        path.factor()
        for i in range(path.n):
            session = path.session[i]
            source = other if self.swapped_from <= session < self.swapped_to else label
            for d in range(self.state.problem.n_regressors):
                if self.state.active[source, session]:
                    path.noise[i, d] = self.state.noise[source, session, d]
                else:
                    path.noise[i, d] = normal(self.state.rng)
        return path.colour()
