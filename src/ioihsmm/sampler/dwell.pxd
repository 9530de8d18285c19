cimport cython

from .problem cimport Problem
from .segments cimport Segments
from .variates cimport bitgen_t


cdef inline double log_pmf(Problem problem, int point, int length) noexcept nogil:
    return (
        problem.coefficients[length, point // problem.n_means]
        + problem.dwell_base[point] + (length - 1) * problem.dwell_slope[point]
    )


@cython.final
cdef class Dwell:
    cdef Problem problem
    cdef double[::1] coefficients
    cdef float[::1] posterior

    cdef double integrate(self, Segments segments, int label) noexcept nogil
    cdef int draw(self, Segments segments, int label, bitgen_t *rng) noexcept nogil
