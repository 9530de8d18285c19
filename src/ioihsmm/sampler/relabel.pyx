"""Collapsed moves that change labels and leave the boundaries. Each is its own reverse."""

from .partners cimport Partner, draw_partner, log_reverse_over_forward
from .state cimport RELABEL, ROLE, SWAP
from .variates cimport below, uniform

cdef double BY_TRIAL = 0.75


cdef inline int _pick(Judge judge) noexcept nogil:
    """A segment. The long ones decide which states there are, so they are picked more often."""
    if uniform(judge.state.rng) < BY_TRIAL:
        return judge.state.segments.containing(below(judge.state.rng, judge.state.inputs.n_trials))
    return below(judge.state.rng, judge.state.segments.n)


cdef inline bint _decide(Judge judge, Partner partner) noexcept nogil:
    return judge.decide(log_reverse_over_forward(judge, partner))


cdef inline bint _only_renames(Judge judge, int a, int b, int first, int stop) noexcept nogil:
    """Whether neither label has trials outside sessions first … stop − 1."""
    cdef int n = judge.state.inputs.n_sessions
    return (
        judge.splices.absent(a, 0, first) and judge.splices.absent(a, stop, n)
        and judge.splices.absent(b, 0, first) and judge.splices.absent(b, stop, n)
    )


cdef void relabel(Judge judge) noexcept nogil:
    """Give one segment another label."""
    cdef int i = _pick(judge), a = judge.state.segments.label[i]
    cdef Partner partner = draw_partner(judge, i)
    cdef int b = partner.label
    judge.proposal.copy(judge.state.segments)
    judge.proposal.label[i] = b
    if not judge.splices.absent(b, 0, judge.state.inputs.n_sessions) or judge.proposal.uses(
        a, 0, judge.proposal.n
    ):  # or it would only rename a state
        judge.state.count(RELABEL, judge.screen(a, b, i, i) and _decide(judge, partner))


cdef void swap(Judge judge) noexcept nogil:
    """Trade two labels in a segment's session, in all from it on or up to it, or in a few."""
    cdef int i = _pick(judge), a = judge.state.segments.label[i]
    cdef Partner partner = draw_partner(judge, i)
    cdef int b = partner.label
    cdef int first = judge.state.segments.session[i], stop = first + 1
    cdef int kind = below(judge.state.rng, 4)
    if kind == 1:
        stop = judge.state.inputs.n_sessions
    elif kind == 2:
        first = 0
    elif kind == 3:
        stop = min(stop + 1 + below(judge.state.rng, 3), judge.state.inputs.n_sessions)
    if _only_renames(judge, a, b, first, stop):
        return
    if not judge.screen_swap(a, b, first, stop):
        judge.state.count(SWAP, False)
        return
    judge.proposal.copy(judge.state.segments)
    for i in range(judge.proposal.n):
        if first <= judge.proposal.session[i] < stop and judge.proposal.label[i] in (a, b):
            judge.proposal.label[i] = a + b - judge.proposal.label[i]
    judge.state.count(SWAP, _decide(judge, partner))


cdef void swap_in_role(Judge judge, bint short_sessions) noexcept nogil:
    """Trade two labels in the segments that have the same predecessor, or the same successor.

    So the state that opens sessions can join one that ends them, or part from it, in one step.
    Short sessions mostly have one segment, so there it pays to notice a trade of whole sessions.
    """
    cdef int i = _pick(judge), earliest = i, latest = i, a = judge.state.segments.label[i]
    cdef Partner partner = draw_partner(judge, i)
    cdef int b = partner.label
    cdef bint after = below(judge.state.rng, 2), only_renames = True
    cdef bint whole_sessions = short_sessions
    cdef int role = judge.state.segments.neighbour(i, after)
    cdef int first = 0, stop = judge.state.inputs.n_sessions, kind = below(judge.state.rng, 4)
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
                earliest, latest = min(earliest, i), max(latest, i)
            else:
                only_renames = False
                whole_sessions &= not first <= judge.proposal.session[i] < stop
    if only_renames:
        return
    if whole_sessions:  # a swap, whose first test is far cheaper
        judge.state.count(ROLE, judge.screen_swap(a, b, first, stop) and _decide(judge, partner))
    else:
        judge.state.count(ROLE, judge.screen(a, b, earliest, latest) and _decide(judge, partner))
