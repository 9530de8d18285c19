cimport cython

from .inputs cimport ChainInputs
from .offsets cimport Offsets
from .quadratics cimport Quadratics
from .scales cimport Scales
from .state cimport State


@cython.final
cdef class WanderStep:
    cdef State state
    cdef ChainInputs inputs
    cdef Quadratics quadratics
    cdef Offsets offsets
    cdef Scales scales
    cdef double wanders, step
    cdef int leaps, days, of_course, of_sd
    cdef double[:, ::1] information, position, mean, precision, mobility, momentum, slope, modes
    cdef double[::1] sizes

    cdef void run(self) noexcept nogil
    cdef void _prepare(self) noexcept nogil
    cdef double _leap(self) noexcept nogil
    cdef double _energy(self) noexcept nogil
    cdef void _push(self, double push, double step) noexcept nogil
    cdef double _weigh(self) noexcept nogil
    cdef void _move_time(self, double present) noexcept nogil
    cdef double _weigh_modes(self, const double *course) noexcept nogil
