"""The day effects' variance, with the effects in proportion: the quick way where it is small."""

from libc.math cimport exp, log
from libc.string cimport memcpy

from .state cimport DAYS
from .variates cimport accept, below, normal
from .vector cimport MAX_REGRESSORS

cdef double STEP = 1.5  # against the prior's spread


cdef void stretch_days(State state, int moves) noexcept nogil:
    """Random walks on the log variances of so many regressors, each picked at random."""
    cdef double step, stretch, proposed, log_ratio, present = _log_likelihood(state, 0, 1)
    cdef double spread = state.inputs.day_spread
    cdef int d, label, session, _move
    for _move in range(moves):
        d, step = below(state.rng, state.inputs.n_regressors), STEP * spread * normal(state.rng)
        stretch = exp(step / 2)
        proposed = _log_likelihood(state, d, stretch)
        log_ratio = log(state.day_variance[d] / state.inputs.day_variance[d]) + step / 2
        log_ratio = proposed - present - step * log_ratio / spread ** 2
        if state.count(DAYS, accept(state.rng, log_ratio)):
            present = proposed
            state.day_variance[d] *= stretch ** 2
            for label in range(state.inputs.n_labels):
                for session in range(state.inputs.n_sessions):
                    if state.active[label, session]:
                        state.weights[label, session, d] = _stretched(
                            state, label, session, d, stretch
                        )


cdef inline double _stretched(
    State state, int label, int session, int d, double stretch
) noexcept nogil:
    cdef double trend = state.trend[label, session, d]
    return trend + stretch * (state.weights[label, session, d] - trend)


cdef double _log_likelihood(State state, int d, double stretch) noexcept nogil:
    cdef double weights[MAX_REGRESSORS]
    cdef double total = 0
    cdef int i, label, session
    for i in range(state.segments.n):
        label, session = state.segments.label[i], state.segments.session[i]
        memcpy(
            weights, &state.weights[label, session, 0], state.inputs.n_regressors * sizeof(double)
        )
        weights[d] = _stretched(state, label, session, d, stretch)
        total += state.inputs.vector.log_likelihood(
            &state.design, &state.segments.start[i], 1, weights
        )
    return total
