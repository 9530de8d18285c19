"""Collapsed moves that change labels and leave the boundaries. Each is its own reverse."""

from .state cimport RELABEL, SWAP
from .variates cimport below, other_than


cdef void relabel(Judge judge) noexcept nogil:
    """Give one segment another label."""
    cdef int i = below(judge.state.rng, judge.state.segments.n), a = judge.state.segments.label[i]
    cdef int b = other_than(judge.state.rng, judge.state.problem.n_labels, a)
    judge.proposal.clear()
    judge.proposal.extend(judge.state.segments, 0, judge.state.segments.n)
    judge.proposal.label[i] = b
    judge.decide(RELABEL, a, b, 0)


cdef void swap(Judge judge) noexcept nogil:
    """Trade two labels in a segment's session, in all from it on or up to it, or in a few."""
    cdef int i = below(judge.state.rng, judge.state.segments.n), a = judge.state.segments.label[i]
    cdef int b = other_than(judge.state.rng, judge.state.problem.n_labels, a)
    cdef int first = judge.state.segments.session[i], stop = first + 1
    cdef int kind = below(judge.state.rng, 4)
    if kind == 1:
        stop = judge.state.problem.n_sessions
    elif kind == 2:
        first = 0
    elif kind == 3:
        stop += 1 + below(judge.state.rng, 3)

    judge.proposal.clear()
    judge.proposal.extend(judge.state.segments, 0, judge.state.segments.n)
    for i in range(judge.proposal.n):
        if first <= judge.proposal.session[i] < stop:
            if judge.proposal.label[i] == a:
                judge.proposal.label[i] = b
            elif judge.proposal.label[i] == b:
                judge.proposal.label[i] = a
    judge.swapped_from, judge.swapped_to = first, stop
    judge.decide(SWAP, a, b, 0)
