cimport cython

from .inputs cimport ChainInputs
from .state cimport State
from .vector cimport Design, Polyline


@cython.final
cdef class Offsets:
    cdef State state
    cdef ChainInputs inputs
    cdef Design design
    cdef int n_shapes, stride
    cdef int[::1] first_mode, edges
    cdef long[::1] to_knots, from_knots
    cdef float[::1] share, bases, values, slopes, amplitudes
    cdef float[:, ::1] logits

    cdef inline int modes_of(self, int session) noexcept nogil:
        return self.first_mode[session + 1] - self.first_mode[session]

    cdef void hold_states(self) noexcept nogil
    cdef double weigh(
        self, int session, const double *modes, const double *course, double *of_modes,
        double *of_course
    ) noexcept nogil
    cdef void write(self) noexcept nogil
    cdef Polyline _line(
        self, int session, const double *modes, const double *course
    ) noexcept nogil
