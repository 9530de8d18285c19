cimport cython

from .problem cimport Problem
from .quadratics cimport Quadratics
from .segments cimport Segments
from .state cimport State


@cython.final
cdef class Path:
    cdef State state
    cdef Problem problem
    cdef Quadratics quadratics
    cdef int n
    cdef int[::1] session, first_range
    cdef int[:, ::1] ranges
    cdef double[:, ::1] quadratic, link, mean, covariance, root, noise, weights

    cdef void gather(self, Segments segments, int label) noexcept nogil
    cdef double integrate(self) noexcept nogil
    cdef void factor(self) noexcept nogil
    cdef void whiten(self, int label) noexcept nogil
    cdef void smooth(self) noexcept nogil
    cdef double colour(self) noexcept nogil
    cdef void store(self, int label, double evidence, double residual) noexcept nogil
    cdef void _centre(self, int i, double *out) noexcept nogil
    cdef double _residual(self) noexcept nogil
