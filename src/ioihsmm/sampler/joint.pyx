"""The collapsed move that splits a state in many sessions at once, or merges two."""

cimport cython
from libc.math cimport log

from .clock cimport Clock, guess_clock, log_read_over_guess, read_clock
from .launch cimport launch
from .quadratics cimport Quadratics
from .state cimport JOINT_MERGE, JOINT_SPLIT
from .variates cimport below, other_than, uniform

# The move pays when it takes in all of a state's sessions. The cap bounds its cost.
cdef int MOST_SESSIONS = 32
cdef double WIDE_SHARE = 0.6
# The reach of the labels' test (see `Judge`). It is short, since it spares most merges a launch.
cdef double REACH = 3, REACH_PER_SEGMENT = 1.5


@cython.final
cdef class JointMove:
    """Works on a random range of sessions, which holds trials begin … end − 1.

    A split gives some of label a's trials there to a label b that has none there. A merge gives
    all of b's there to a.
    """

    def __init__(self, Judge judge, Quadratics quadratics):
        self.state, self.judge = judge.state, judge
        self.allocation = Allocation(self.state, quadratics)
        self.trial = Segments(self.state.inputs.n_trials)

    cdef void run(self) noexcept nogil:
        cdef int n = self.state.inputs.n_sessions
        cdef int span = min(n, MOST_SESSIONS), first
        if uniform(self.state.rng) < WIDE_SHARE:
            first = below(self.state.rng, n - span + 1)
        else:
            span = 1 + below(self.state.rng, span)
            first = below(self.state.rng, n + span - 1) - span + 1
        self.begin = self.state.inputs.session_starts[max(first, 0)]
        self.end = self.state.inputs.session_starts[min(first + span, n)]
        if uniform(self.state.rng) < 0.5:
            self._split(self.state.segments)
        else:
            self._merge(self.state.segments)

    cdef void _split(self, Segments present) noexcept nogil:
        cdef int i = present.containing(self.begin + below(self.state.rng, self.end - self.begin))
        if below(self.state.rng, 2):
            i = self._any_segment(present)
        cdef int a = present.label[i]
        cdef int b = other_than(self.state.rng, self.state.inputs.n_labels, a)
        self._aim(present, a, b)
        if present.uses(b, self.allocation.first, self.allocation.stop):
            return
        cdef Clock clock = guess_clock(self.allocation)
        if not launch(self.allocation, clock, present, self.trial):
            return
        cdef double log_proposal = self.allocation.draw(self.judge.proposal)
        cdef double log_choice = self._log_merge_over_split(self.judge.proposal)
        if log_choice > -1e300 and self._screen(a, b):
            log_choice += log_read_over_guess(self.allocation, self.judge.proposal, clock)
            self.state.count(JOINT_SPLIT, self.judge.conclude(log_choice - log_proposal))

    cdef void _merge(self, Segments present) noexcept nogil:
        cdef int first = present.containing(self.begin), stop = present.containing(self.end)
        cdef int i = self._any_segment(present), side = below(self.state.rng, 2)
        if present.closes(i):
            return
        cdef int a = present.label[i + side], b = present.label[i + 1 - side], label
        self.judge.proposal.clear()
        for i in range(present.n):
            label = a if first <= i < stop and present.label[i] == b else present.label[i]
            self.judge.proposal.join(present.start[i + 1], label, present.session[i])
        self._aim(self.judge.proposal, a, b)
        if not self._screen(a, b):
            return
        cdef Clock clock = read_clock(self.allocation, present)
        cdef double log_choice = log_read_over_guess(self.allocation, present, clock)
        if log_choice < 1e300 and launch(self.allocation, clock, present, self.trial):
            log_choice += self._log_merge_over_split(present)
            self.state.count(
                JOINT_MERGE,
                self.judge.conclude(self.allocation.log_probability(present) - log_choice),
            )

    cdef int _any_segment(self, Segments present) noexcept nogil:
        cdef int first = present.containing(self.begin)
        return first + below(self.state.rng, present.containing(self.end) - first)

    cdef bint _screen(self, int a, int b) noexcept nogil:
        return self.judge.screen(
            a, b, self.judge.proposal.containing(self.begin),
            self.judge.proposal.containing(self.end - 1),
        ) and self.judge.weigh_labels(0, REACH + REACH_PER_SEGMENT * self.judge.added)

    cdef void _aim(self, Segments merged, int a, int b) noexcept nogil:
        self.allocation.merged.copy(merged)
        self.allocation.labels[0], self.allocation.labels[1] = a, b
        self.allocation.first = merged.containing(self.begin)
        self.allocation.stop = merged.containing(self.end)

    cdef double _log_merge_over_split(self, Segments split) noexcept nogil:
        """A merge picks a boundary. A split picks a trial or a segment, and any second label."""
        cdef int i, a = self.allocation.labels[0], b = self.allocation.labels[1]
        cdef int first = split.containing(self.begin), stop = split.containing(self.end)
        cdef double boundaries = 0, picked = 0
        for i in range(first, stop):
            boundaries += split.leads(i, a, b) or split.leads(i, b, a)
        for i in range(self.allocation.first, self.allocation.stop):
            if self.allocation.shares(i):
                picked += 0.5 * self.allocation.merged.length(i) / (self.end - self.begin)
                picked += 0.5 / (self.allocation.stop - self.allocation.first)
        return log(boundaries / (2 * (stop - first)) * (self.state.inputs.n_labels - 1) / picked)
