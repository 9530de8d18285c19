"""Collapsed moves that change the boundaries within one session."""

from libc.math cimport exp, log, log1p, pow

from .segments cimport Segments
from .state cimport MERGE, SHIFT, SPLIT
from .variates cimport below, other_than, uniform

# Which part of a segment is split off, or was.
cdef enum Part:
    HEAD
    TAIL
    MIDDLE


cdef double _log_cut_probability(Part part, int whole, int piece) noexcept nogil:
    """An end's length is uniform. A middle's is log-uniform, and its place uniform."""
    if part != MIDDLE:
        return -log(whole - 1)
    return log(log1p(1.0 / piece) / log(whole - 1) / (whole - 1 - piece))


cdef void _split(Judge judge, Segments present, Part part) noexcept nogil:
    cdef int n_labels = judge.state.inputs.n_labels
    cdef int i = present.containing(below(judge.state.rng, judge.state.inputs.n_trials))
    cdef int a = present.label[i], b = other_than(judge.state.rng, n_labels, a)
    cdef int whole = present.length(i), piece, before
    if whole < 2 + (part == MIDDLE):
        return
    if part == MIDDLE:
        piece = min(<int>exp(uniform(judge.state.rng) * log(whole - 1)), whole - 2)
        before = 1 + below(judge.state.rng, whole - 1 - piece)
    else:
        piece = 1 + below(judge.state.rng, whole - 1)
        before = 0 if part == HEAD else whole - piece

    judge.proposal.clear()
    judge.proposal.extend(present, 0, i)
    if part != HEAD:
        judge.proposal.append(present.start[i] + before, a, present.session[i])
    judge.proposal.append(present.start[i] + before + piece, b, present.session[i])
    judge.proposal.extend(present, i + (part == TAIL), present.n)
    judge.state.count(SPLIT, judge.screen(a, b, i, i) and judge.decide(
        -_log_split_over_merge(judge, part, whole, piece, judge.proposal.n)
    ))


cdef void _merge(Judge judge, Segments present, Part part) noexcept nogil:
    cdef int i = below(judge.state.rng, present.n)
    if (part != HEAD and present.opens(i)) or (part != TAIL and present.closes(i)):
        return
    cdef int first = i - (part != HEAD), last = i + (part != TAIL)
    if part == MIDDLE and present.label[first] != present.label[last]:
        return
    cdef int a = present.label[last if part == HEAD else first]
    cdef int whole = present.start[last + 1] - present.start[first]

    judge.proposal.clear()
    judge.proposal.extend(present, 0, first)
    judge.proposal.append(present.start[last + 1], a, present.session[i])
    judge.proposal.extend(present, last + 1, present.n)
    judge.state.count(MERGE, judge.screen(a, present.label[i], first, first) and judge.decide(
        _log_split_over_merge(judge, part, whole, present.length(i), present.n)
    ))


cdef double _log_split_over_merge(
    Judge judge, Part part, int whole, int piece, int segments_when_split
) noexcept nogil:
    """A split picks a trial's segment, a label and cuts; its merge picks a segment."""
    return _log_cut_probability(part, whole, piece) + log(
        <double>whole / judge.state.inputs.n_trials / (judge.state.inputs.n_labels - 1)
        * segments_when_split
    )


cdef void split_or_merge(Judge judge) noexcept nogil:
    """Split off a segment's end or middle under another label, or undo that."""
    cdef Part part = <Part>below(judge.state.rng, 3)
    if uniform(judge.state.rng) < 0.5:
        _split(judge, judge.state.segments, part)
    else:
        _merge(judge, judge.state.segments, part)


cdef void shift(Judge judge) noexcept nogil:
    """Move one boundary, or all that lead from its label to the next, by a log-uniform distance.

    Given its grid point, a state holds the lengths of its segments nearly fixed.
    """
    cdef int i = below(judge.state.rng, judge.state.segments.n)
    if judge.state.segments.closes(i):
        return
    cdef int first = judge.state.segments.start[i], end = judge.state.segments.start[i + 2]
    cdef int step = <int>pow(end - first, 0.4 + 0.6 * uniform(judge.state.rng))
    step = 1 + below(judge.state.rng, step)
    step *= 1 if uniform(judge.state.rng) < 0.5 else -1
    cdef bint together = uniform(judge.state.rng) < 0.5
    cdef int j, a = judge.state.segments.label[i], b = judge.state.segments.label[i + 1]
    cdef int earliest = i, latest = i
    judge.proposal.copy(judge.state.segments)
    for j in range(judge.proposal.n):
        if j == i or (together and judge.proposal.leads(j, a, b)):
            judge.proposal.start[j + 1] += step
            if min(judge.proposal.length(j), judge.proposal.length(j + 1)) < 1:
                return
            earliest, latest = min(earliest, j), max(latest, j)
    judge.state.count(SHIFT, judge.screen(a, b, earliest, latest) and judge.decide(0))
