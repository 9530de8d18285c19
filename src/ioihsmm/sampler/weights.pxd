cimport cython

from .paths cimport Path
from .state cimport State


@cython.final
cdef class WeightStep:
    cdef State state
    cdef Path path
    cdef double reflected, newton, drifts
    cdef double[:, ::1] present, auxiliary

    cdef void run(self) noexcept nogil
    cdef void settle(self) noexcept nogil
    cdef void _newton(self, int label) noexcept nogil
    cdef void _reflect(self, int label) noexcept nogil
    cdef void _slice(self, int label) noexcept nogil
    cdef void _move_drift(self) noexcept nogil
    cdef double _replay(self, bint keep) noexcept nogil
