"""Step 2's acceptance, for any proposal that moves trials between two labels."""

cimport cython
from libc.math cimport copysign, fabs, isnan, log1p
from libc.stdlib cimport abs

from .state cimport EVIDENCE_STAGE, EXACT_STAGE
from .variates cimport accept, normal

import numpy as np

# A test's *reach* is the nats that it leaves to later terms. It is about as much as those make up
# in accepted moves: a shorter reach loses such moves, and a longer one spares too little work.
# A move that adds or removes segments changes the priors more, and so does any under a small α.
cdef double EVIDENCE_REACH = 2.5, EVIDENCE_REACH_PER_SEGMENT = 3, DURATION_PER_SEGMENT = 2
# Parting many sessions from the others costs the labels' prior up to log 2 for each of them.
# With a short reach, a chain can miss a clear jump overnight for thousands of sweeps.
cdef double EVIDENCE_REACH_PER_SESSION = 2
cdef int MOST_SESSIONS = 10
cdef double LABELS_REACH = 3, LABELS_REACH_PER_SEGMENT = 2.5
cdef double DURATIONS_REACH_PER_SEGMENT = 0.5
# With γ / L below this, an unused label's popularity is too near 0 for a move to lead into it.
# Above it, drawing β only costs time and acceptances.
cdef double SPARSE = 0.05


@cython.final
cdef class Judge:
    """Delayed acceptance of `proposal`: its log ratio is added up term by term, cheapest first.

    1. The change in the weights' evidence. Most proposals end here.
    2. The labels' prior, and the ratio of the proposal's probabilities if that is cheap.
    3. The durations' prior, with their grid points summed out, and otherwise that ratio.
    4. The change in residual, with the two labels' weights remade from the same noise.

    After each term comes a Metropolis test of as much of the sum as the later terms are unlikely
    to make up. The tests' log ratios add up to the exact one, and each changes sign in the reverse
    move, which keeps detailed balance.
    """

    def __init__(self, State state, Path path_a, Path path_b, double reach):
        self.state, self.path_a, self.path_b, self.reach = state, path_a, path_b, reach
        self.proposal = Segments(state.inputs.n_trials)
        self.splices = Splices(state)
        self.dwell = Dwell(state.inputs)
        self.transitions = Transitions(state.inputs)
        self.dwell_evidence = np.zeros(state.inputs.n_labels)

    cdef void begin(self) noexcept nogil:
        """Integrate the durations out. Step 1 must come just before."""
        cdef int label
        for label in range(self.state.inputs.n_labels):
            self.dwell_evidence[label] = self.dwell.integrate(self.state.segments, label)
            self.splices.forget(label)
        self.transitions.copy(self.state.transitions)
        self.label_prior = self.state.transitions.log_prior(self.state.segments)
        self.slack = 1 + log1p(1 / self.state.transitions.alpha) / 2

    cdef void end(self) noexcept nogil:
        """Draw the durations' grid points again, before anything conditions on them."""
        cdef int label
        for label in range(self.state.inputs.n_labels):
            self.state.dwell[label] = self.dwell.draw(self.state.segments, label, self.state.rng)

    cdef bint screen(self, int a, int b, int first, int last) noexcept nogil:
        """The first test, if only labels a and b change, around segments first … last."""
        cdef int stop = self.proposal.session_stop(last)
        cdef int since = self.proposal.session[first], until = self.proposal.session[last] + 1
        first = self.proposal.session_first(first)
        if self.proposal.repeats_a_label(first, stop):
            return False
        self.added, self.swapped_to = abs(self.proposal.n - self.state.segments.n), 0
        self.path_a.gather_part(self.proposal, a, first, stop)
        self.path_b.gather_part(self.proposal, b, first, stop)
        return self._weigh_evidence(
            a, b,
            self.splices.replaced(a, since, until, self.path_a)
            + self.splices.replaced(b, since, until, self.path_b),
            1,
        )

    cdef bint screen_swap(self, int a, int b, int first, int stop) noexcept nogil:
        """The same for a trade of labels in sessions first … stop − 1. It needs no `proposal`."""
        self.added, self.swapped_from, self.swapped_to = 0, first, stop
        return self._weigh_evidence(
            a, b, self.splices.traded(a, b, first, stop) + self.splices.traded(b, a, first, stop),
            stop - first,
        )

    cdef void skip_screen(self, int a, int b, double evidence) noexcept nogil:
        """For a deal of whole sessions, whose `evidence` says little without its `log_hastings`."""
        self.a, self.b, self.dealt, self.added, self.swapped_to, self.tested = a, b, True, 0, 0, 0
        self.log_ratio = evidence - self.state.evidence[a] - self.state.evidence[b]

    cdef bint _weigh_evidence(self, int a, int b, double evidence, int sessions) noexcept nogil:
        self.a, self.b, self.dealt, self.log_ratio, self.tested = a, b, False, 0, 0
        evidence -= self.state.evidence[a] + self.state.evidence[b]
        cdef double reach = DURATION_PER_SEGMENT * self.added + self.slack * (
            EVIDENCE_REACH + EVIDENCE_REACH_PER_SEGMENT * min(self.added, 2)
        )
        sessions = min(sessions, self.state.inputs.n_sessions - sessions, MOST_SESSIONS)
        reach += EVIDENCE_REACH_PER_SESSION * max(sessions - 1, 0)
        return self.state.count(EVIDENCE_STAGE, self._stage(evidence, reach))

    cdef bint decide(self, double log_hastings) noexcept nogil:
        """The other tests. `log_hastings` is log(reverse ÷ forward proposal probability)."""
        cdef double reach = self.slack * (LABELS_REACH + LABELS_REACH_PER_SEGMENT * self.added)
        return self.weigh_labels(log_hastings, reach) and self.conclude(0)

    cdef bint weigh_labels(self, double log_hastings, double reach) noexcept nogil:
        """The second test."""
        if self.new_popularity:  # left by a proposal that failed
            self.transitions.copy(self.state.transitions)
        self.proposed_label_prior = self.transitions.log_prior(self.proposal)
        cdef LabelSet chosen = 0
        if self.state.transitions.gamma < SPARSE * self.state.inputs.n_labels:
            chosen = self._if_entry_changes(self.a) | self._if_entry_changes(self.b)
        self.new_popularity = chosen != 0
        if chosen:
            log_hastings += self._propose_popularity(chosen)
        return self._stage(self.proposed_label_prior - self.label_prior + log_hastings, reach)

    cdef LabelSet _if_entry_changes(self, int label) noexcept nogil:
        """The label, if it gains its first transition from another or loses its last."""
        cdef bint before = self.state.transitions.entering[label] > 0
        return <LabelSet>(before != (self.transitions.entering[label] > 0)) << label

    cdef double _propose_popularity(self, LabelSet chosen) noexcept nogil:
        """Give these labels a popularity that suits the proposal. Returns its log ratio."""
        self.transitions.propose_popularity(chosen, self.state.rng)
        self.proposed_label_prior = self.transitions.log_prior(self.proposal)
        return (
            self.transitions.log_popularity_weight(chosen)
            - self.state.transitions.log_popularity_weight(chosen)
        )

    cdef bint conclude(self, double log_hastings) noexcept nogil:
        """The last two tests. If they pass, the proposal becomes the chain's state."""
        cdef int a = self.a, b = self.b
        cdef double dwell_a = self.dwell.integrate(self.proposal, a)
        cdef double dwell_b = self.dwell.integrate(self.proposal, b)
        cdef double gain = dwell_a + dwell_b - self.dwell_evidence[a] - self.dwell_evidence[b]
        if not self._stage(gain + log_hastings, DURATIONS_REACH_PER_SEGMENT * self.added):
            return False

        self.path_a.gather(self.proposal, a)
        self.path_b.gather(self.proposal, b)
        cdef double evidence_a = self.path_a.integrate(), evidence_b = self.path_b.integrate()
        cdef double residual_a = self._redraw(self.path_a, a, b)
        cdef double residual_b = self._redraw(self.path_b, b, a)
        gain = residual_a + residual_b - self.state.residual[a] - self.state.residual[b]
        if not self.state.count(EXACT_STAGE, self._stage(gain, 0)):
            return False

        self.path_a.store(a, evidence_a, residual_a)
        self.path_b.store(b, evidence_b, residual_b)
        self.splices.forget(a)
        self.splices.forget(b)
        self.dwell_evidence[a], self.dwell_evidence[b] = dwell_a, dwell_b
        self.state.segments.copy(self.proposal)
        self.state.transitions.copy(self.transitions)
        self.label_prior = self.state.transitions.log_prior(self.state.segments)
        return True

    cdef bint _stage(self, double term, double reach) noexcept nogil:
        """Add a term, and test what is untested of the sum beyond ±`reach` nats."""
        cdef double before = self.tested
        self.log_ratio += term
        self.tested = copysign(max(fabs(self.log_ratio) - self.reach * reach, 0), self.log_ratio)
        return not isnan(term) and accept(self.state.rng, self.tested - before)

    cdef double _redraw(self, Path path, int label, int other) noexcept nogil:
        """Give a proposed path weights, and return their residual.

        A session keeps its noise, so far from the change the weights hardly move and their
        residual cancels. In sessions swapped_from … swapped_to − 1 the labels trade their noise,
        and a session that is dealt takes its noise along.
        """
        cdef int i, d, session, source
        for i in range(path.n):
            session = path.session[i]
            source = other if self.swapped_from <= session < self.swapped_to else label
            if self.dealt and self.state.active[other, session]:
                source = other
            for d in range(self.state.inputs.n_noises):
                if self.state.active[source, session]:
                    path.noise[i, d] = self.state.noise[source, session, d]
                else:
                    path.noise[i, d] = normal(self.state.rng)
        return path.colour()
