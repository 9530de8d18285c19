from .vector cimport Design, Vector


cdef class ChainInputs:
    cdef readonly int n_trials, n_sessions, n_regressors, n_labels, longest
    cdef int width, packed
    cdef const Vector *vector
    cdef Design design
    cdef const float[:, ::1] signed_x
    cdef const int[::1] session_starts
    cdef double missing_log_likelihood

    cdef double concentration_shape, concentration_rate, first_state_concentration
    cdef double initial_variance, drift_variance, drift_spread
    cdef const double[::1] weight_prior
    cdef int max_gap
    cdef bint infer_drift

    cdef int n_shapes, n_means, n_points
    cdef const double[::1] dwell_prior, dwell_prior_cdf, dwell_base, dwell_slope
    cdef const double[::1] dwell_shapes, dwell_means
    cdef const int[::1] shape_of
    cdef bint staged
    cdef const double[:, ::1] coefficients
    cdef const float[:, ::1] log_survival, log_survival_of
