"""The label that a segment's own is to trade with: mostly one that occurs near it in training."""

from libc.math cimport log

from .variates cimport uniform

# Accepted trades are mostly between states of the same part of training.
cdef int NEAR_SESSIONS = 2
# How often any other label is drawn, against one that is near.
cdef double FAR = 0.2


cdef inline double _weight(Judge judge, Partner partner, int label) noexcept nogil:
    return FAR if judge.splices.absent(label, partner.first, partner.stop) else 1


cdef Partner draw_partner(Judge judge, int segment) noexcept nogil:
    cdef int k, session = judge.state.segments.session[segment], n = judge.state.inputs.n_labels
    cdef double running[64]  # as many as a LabelSet has bits
    cdef Partner partner = Partner(
        0, judge.state.segments.label[segment], max(session - NEAR_SESSIONS, 0),
        min(session + NEAR_SESSIONS + 1, judge.state.inputs.n_sessions), 0,
    )
    for k in range(n):
        partner.total += (k != partner.own) * _weight(judge, partner, k)
        running[k] = partner.total
    cdef double drawn = uniform(judge.state.rng) * partner.total
    for k in range(n - 1):
        partner.label += running[k] <= drawn
    return partner


cdef double log_reverse_over_forward(Judge judge, Partner partner) noexcept nogil:
    """For a `judge.proposal` that gives the segment to the partner, and changes no third label."""
    cdef double forward = _weight(judge, partner, partner.label)
    cdef double reverse = 1 if judge.proposal.uses(
        partner.own,
        judge.proposal.containing(judge.state.inputs.session_starts[partner.first]),
        judge.proposal.containing(judge.state.inputs.session_starts[partner.stop]),
    ) else FAR
    if reverse == forward:
        return 0
    return log(reverse / (partner.total - forward + reverse) * partner.total / forward)
