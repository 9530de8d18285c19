cimport cython

from .inputs cimport ChainInputs
from .segments cimport Segments
from .transitions cimport Transitions
from .variates cimport bitgen_t
from .vector cimport Design


cpdef enum Move:
    WEIGHTS
    REFLECTION
    NEWTON
    DRIFT
    RELABEL
    SWAP
    ROLE
    SPLIT
    MERGE
    SHIFT
    JOINT_SPLIT
    JOINT_MERGE
    LAUNCH
    EVIDENCE_STAGE
    EXACT_STAGE
    SESSION
    CONCENTRATIONS
    WANDER
    TIME
    DAYS
    DEAL


@cython.final
cdef class State:
    cdef ChainInputs inputs
    cdef object bit_generator
    cdef bitgen_t *rng

    cdef Segments segments
    cdef Transitions transitions
    cdef double[:, :, ::1] weights, trend
    cdef unsigned char[:, ::1] active
    cdef int[::1] dwell
    cdef double[::1] drift
    cdef double[:, ::1] modes, course
    cdef double[::1] centre, wander_sd, day_variance
    cdef double wander_trials

    cdef Design design
    cdef float[:, ::1] offsets
    cdef double[::1] day_link, weight_prior
    cdef double[:, ::1] links
    cdef double[:, :, ::1] noise, quadratic
    cdef double[::1] evidence, residual
    cdef readonly long long[:, ::1] tally

    cdef void refresh_priors(self) noexcept nogil

    cdef inline const double *link(self, int gap) noexcept nogil:
        """The precision of the weights' step to a session `gap` later."""
        return &self.links[min(gap, self.inputs.max_gap) - 1, 0]

    cdef inline bint count(self, Move move, bint accepted) noexcept nogil:
        self.tally[<int>move, 0] += 1
        self.tally[<int>move, 1] += accepted
        return accepted

    cdef inline double step_variance(self, int gap, int regressor) noexcept nogil:
        return self.drift[regressor] * min(gap, self.inputs.max_gap)
