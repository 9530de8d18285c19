cimport cython

from .inputs cimport ChainInputs


@cython.final
cdef class Quadratics:
    cdef ChainInputs inputs
    cdef unsigned long long[::1] keys
    cdef double[:, ::1] values, anchors, priors
    cdef double[::1] scales, factor

    cdef const double *get(self, int session, const int *ranges, int n) noexcept nogil
    cdef void _expand(
        self, const int *ranges, int n, const double *prior, double *w, double *out
    ) noexcept nogil
