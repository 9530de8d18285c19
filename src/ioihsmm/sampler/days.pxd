from .state cimport State


cdef void stretch_days(State state, int moves) noexcept nogil
