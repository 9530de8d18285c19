cimport cython

from .inputs cimport ChainInputs
from .segments cimport Segments
from .variates cimport bitgen_t


cdef inline double log_pmf(ChainInputs inputs, int point, int length) noexcept nogil:
    return (
        inputs.coefficients[length, inputs.shape_of[point]]
        + inputs.dwell_base[point] + (length - 1) * inputs.dwell_slope[point]
    )


@cython.final
cdef class Dwell:
    cdef ChainInputs inputs
    cdef double[::1] coefficients
    cdef float[::1] posterior
    cdef unsigned long long[::1] keys
    cdef double[::1] values

    cdef double integrate(self, Segments segments, int label) noexcept nogil
    cdef double _weigh(self, Segments segments, int label) noexcept nogil
    cdef int draw(self, Segments segments, int label, bitgen_t *rng) noexcept nogil
