"""Collapsed moves that change labels and leave the boundaries. Each is its own reverse."""

from .state cimport RELABEL, ROLE, SWAP
from .variates cimport below, other_than


cdef void relabel(Judge judge) noexcept nogil:
    """Give one segment another label."""
    cdef int i = below(judge.state.rng, judge.state.segments.n), a = judge.state.segments.label[i]
    cdef int b = other_than(judge.state.rng, judge.state.problem.n_labels, a)
    judge.proposal.copy(judge.state.segments)
    judge.proposal.label[i] = b
    if judge.proposal.uses(a, 0, judge.proposal.n) or judge.state.segments.uses(
        b, 0, judge.proposal.n
    ):  # or it would only rename a state
        judge.decide(RELABEL, a, b, 0)


cdef void swap(Judge judge) noexcept nogil:
    """Trade two labels in a segment's session, in all from it on or up to it, or in a few."""
    cdef int i = below(judge.state.rng, judge.state.segments.n), a = judge.state.segments.label[i]
    cdef int b = other_than(judge.state.rng, judge.state.problem.n_labels, a)
    cdef int first = judge.state.segments.session[i], stop = first + 1
    cdef int kind = below(judge.state.rng, 4)
    cdef bint only_renames = True
    if kind == 1:
        stop = judge.state.problem.n_sessions
    elif kind == 2:
        first = 0
    elif kind == 3:
        stop += 1 + below(judge.state.rng, 3)

    judge.proposal.copy(judge.state.segments)
    for i in range(judge.proposal.n):
        if judge.proposal.label[i] == a or judge.proposal.label[i] == b:
            if first <= judge.proposal.session[i] < stop:
                judge.proposal.label[i] = a + b - judge.proposal.label[i]
            else:
                only_renames = False
    if not only_renames:
        judge.swapped_from, judge.swapped_to = first, stop
        judge.decide(SWAP, a, b, 0)


cdef void swap_in_role(Judge judge) noexcept nogil:
    """Trade two labels in the segments that have the same predecessor, or the same successor.

    So the state that opens sessions can join one that ends them, or part from it, in one step.
    """
    cdef int i = below(judge.state.rng, judge.state.segments.n), a = judge.state.segments.label[i]
    cdef int b = other_than(judge.state.rng, judge.state.problem.n_labels, a)
    cdef bint after = below(judge.state.rng, 2), only_renames = True
    cdef int role = judge.state.segments.neighbour(i, after)
    cdef int first = 0, stop = judge.state.problem.n_sessions, kind = below(judge.state.rng, 4)
    if role == b:  # the neighbours must keep their label, for the move to undo itself
        return
    if kind == 0:
        first = judge.state.segments.session[i]
    elif kind == 1:
        stop = judge.state.segments.session[i] + 1
    judge.proposal.copy(judge.state.segments)
    for i in range(judge.proposal.n):
        if judge.proposal.label[i] == a or judge.proposal.label[i] == b:
            if first <= judge.proposal.session[i] < stop and (
                judge.state.segments.neighbour(i, after) == role
            ):
                judge.proposal.label[i] = a + b - judge.proposal.label[i]
            else:
                only_renames = False
    if not only_renames:
        judge.decide(ROLE, a, b, 0)
