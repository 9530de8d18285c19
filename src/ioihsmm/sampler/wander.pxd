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
    cdef double wanders, courses, step
    cdef int leaps
    cdef double[::1] position, precision, mass, momentum, slope
    cdef double[:, ::1] mode_information, course_information, modes, of_modes

    cdef void run(self) noexcept nogil
    cdef void _move_session(self, int session) noexcept nogil
    cdef double _move_shared(self) noexcept nogil
    cdef void _move_time(self, double present) noexcept nogil
    cdef bint _leap(self, int session, int n, double *log_likelihood) noexcept nogil
    cdef double _weigh(self, int session) noexcept nogil
    cdef double _weigh_all(self, const double *course, double *of_course) noexcept nogil
