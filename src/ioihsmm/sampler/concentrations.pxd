cimport cython

from .state cimport State
from .transitions cimport Transitions


@cython.final
cdef class ConcentrationStep:
    cdef State state
    cdef Transitions present, proposal

    cdef void run(self) noexcept nogil
    cdef double _walk(self, double *concentration) noexcept nogil
    cdef double _log_gain(self) noexcept nogil
    cdef void _settle(self, double log_ratio) noexcept nogil
    cdef void _move_popularity(self, int label) noexcept nogil
