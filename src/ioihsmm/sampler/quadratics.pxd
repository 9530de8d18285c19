cimport cython

from .inputs cimport ChainInputs
from .state cimport State
from .vector cimport Design


# With wander, a row of `Quadratics` has these three parts. Without, the first is all.
cdef enum:
    OF_TREND  # the quadratic in the state's trend, with the day effect integrated out
    OF_WEIGHTS  # that in its weights
    DAY_FACTOR  # the Gaussian of the weights, given the trend


@cython.final
cdef class Quadratics:
    cdef State state
    cdef ChainInputs inputs
    cdef int size
    cdef unsigned long long[::1] keys
    cdef double[:, ::1] values, anchors, priors, information
    cdef double[::1] scales, factor, nothing

    cdef const double *get(self, int session, const int *ranges, int n) noexcept nogil
    cdef void forget(self) noexcept nogil
    cdef void blur(self, double *row) noexcept nogil
    cdef void _expand(
        self, const Design *design, const int *ranges, int n, const double *prior, double *w,
        double *out
    ) noexcept nogil
