"""Step 2's acceptance, for any proposal that moves trials between two labels."""

cimport cython
from libc.math cimport copysign, fabs
from libc.stdlib cimport abs

from .state cimport EXACT_STAGE
from .variates cimport accept, normal, uniform

import numpy as np

# How many nats the priors may plausibly add to a proposal, and to each segment that it changes.
cdef double PRIOR_REACH = 15, REACH_PER_SEGMENT = 10


@cython.final
cdef class Judge:
    """Accepts or rejects `proposal` in stages, whose ratios multiply to the exact one.

    1. The change in the weights' evidence, as far as it exceeds what the priors could make up.
       Most proposals end here.
    2. The rest of the approximate posterior, with weights and durations integrated out.
    3. The change in residual, with the two labels' weights remade from the same noise.

    Each stage's log ratio changes sign in the reverse move, which keeps detailed balance.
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

    cdef bint decide(self, Move move, int a, int b, double log_hastings) noexcept nogil:
        """`log_hastings` is the log of the reverse over the forward proposal probability."""
        cdef bint accepted = (
            not self.proposal.repeats_a_label() and self._decide(a, b, log_hastings)
        )
        self.swapped_from = self.swapped_to = 0
        return self.state.count(move, accepted)

    cdef bint _decide(self, int a, int b, double log_hastings) noexcept nogil:
        self.path_a.gather(self.proposal, a)
        self.path_b.gather(self.proposal, b)
        cdef double evidence_a = self.path_a.integrate(), evidence_b = self.path_b.integrate()
        cdef double gain = evidence_a + evidence_b - self.state.evidence[a] - self.state.evidence[b]
        cdef double reach = (
            PRIOR_REACH + REACH_PER_SEGMENT * abs(self.proposal.n - self.state.segments.n)
        )
        cdef double excess = copysign(max(fabs(gain) - reach, 0), gain)
        if not accept(self.state.rng, excess):
            return False

        cdef double dwell_a = self.dwell.integrate(self.proposal, a)
        cdef double dwell_b = self.dwell.integrate(self.proposal, b)
        cdef double log_ratio = (
            gain - excess + log_hastings
            + dwell_a + dwell_b - self.dwell_evidence[a] - self.dwell_evidence[b]
        )
        # A label that nothing leads into has a popularity near 0, so half the moves bring their own.
        cdef bint new_popularity = uniform(self.state.rng) < 0.5
        if new_popularity:
            self.transitions.copy(self.state.transitions)
            self.transitions.propose_popularity(self.proposal, self.state.rng)
            log_ratio += self.transitions.log_proposal_weight(self.proposal)
            log_ratio -= self.state.transitions.log_proposal_weight(self.state.segments)
        else:
            log_ratio += self.state.transitions.log_prior(self.proposal)
            log_ratio -= self.state.transitions.log_prior(self.state.segments)
        if not accept(self.state.rng, log_ratio):
            return False

        cdef double residual_a = self._redraw(self.path_a, a, b)
        cdef double residual_b = self._redraw(self.path_b, b, a)
        log_ratio = residual_a + residual_b - self.state.residual[a] - self.state.residual[b]
        if not self.state.count(EXACT_STAGE, accept(self.state.rng, log_ratio)):
            return False

        self.path_a.store(a, evidence_a, residual_a)
        self.path_b.store(b, evidence_b, residual_b)
        self.dwell_evidence[a], self.dwell_evidence[b] = dwell_a, dwell_b
        self.state.segments.clear()
        self.state.segments.extend(self.proposal, 0, self.proposal.n)
        if new_popularity:
            self.state.transitions.copy(self.transitions)
        return True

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
