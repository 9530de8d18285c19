from .trials cimport Trials
from .vector cimport Vector


cdef class ChainInputs:
    cdef readonly int n_trials, n_sessions, n_regressors, n_labels, longest
    cdef int width, packed
    cdef const Vector *vector
    cdef Trials trials
    cdef const int[::1] session_starts

    cdef double concentration_shape, concentration_rate, first_state_concentration
    cdef const double[::1] first_variance, drift_variance, drift_spread
    cdef int max_gap
    cdef const int[::1] inferred  # the regressors whose drift is

    cdef bint wander
    cdef int n_noises
    cdef object knots
    cdef const double[::1] day_variance, wander_sd, course_sd
    cdef double initial_variance, day_spread

    cdef int n_shapes, n_means, n_points
    cdef const double[::1] dwell_prior, dwell_prior_cdf, dwell_base, dwell_slope
    cdef const double[::1] dwell_shapes, dwell_means
    cdef const int[::1] shape_of
    cdef bint staged
    cdef const double[:, ::1] coefficients
    cdef const float[:, ::1] log_survival, log_survival_of
