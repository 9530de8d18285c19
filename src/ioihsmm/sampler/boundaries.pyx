"""The end of step 3: each boundary by an exact Gibbs draw between its neighbours."""

from .dwell cimport log_pmf
from .variates cimport below, categorical
from .vector cimport WIDEST

cdef enum:
    WIDEST_WINDOW = 256


cdef void move_boundaries(State state, Segments segments, int window) noexcept nogil:
    """The draw is confined to `window` trials, placed at random around the boundary."""
    cdef float scores[WIDEST_WINDOW + WIDEST]
    cdef int i, t, a, b, session, first, end, low, n
    cdef double fit, gain
    window = min(window, WIDEST_WINDOW)
    for i in range(segments.n):
        if segments.closes(i):
            continue
        a, b, session = segments.label[i], segments.label[i + 1], segments.session[i]
        first, end = segments.start[i], segments.start[i + 2]
        low = segments.start[i + 1] - below(state.rng, window)
        n = min(low + window, end) - max(low, first + 1)
        low = max(low, first + 1)
        state.inputs.vector.log_ratios(
            &state.design, low, n,
            &state.weights[a, session, 0], &state.weights[b, session, 0], scores,
        )
        fit = 0
        for t in range(n):
            gain = scores[t]
            scores[t] = fit + log_pmf(state.inputs, state.dwell[a], low + t - first) + (
                state.inputs.log_survival_of[state.dwell[b], end - low - t]
                if segments.closes(i + 1)
                else log_pmf(state.inputs, state.dwell[b], end - low - t)
            )
            fit += gain
        state.inputs.vector.exponentiate(scores, n)
        segments.start[i + 1] = low + categorical(state.rng, scores, n)
