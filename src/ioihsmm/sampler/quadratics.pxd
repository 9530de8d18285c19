cimport cython

from .problem cimport Problem


@cython.final
cdef class Quadratics:
    cdef Problem problem
    cdef int size
    cdef unsigned long long[::1] keys
    cdef double[:, ::1] values
    cdef double[:, ::1] inverse

    cdef const double *get(self, const int *ranges, int n) noexcept nogil
    cdef void _expand(self, const int *ranges, int n, double *out) noexcept nogil
