from .segments cimport Segments
from .state cimport State


cdef void move_boundaries(State state, Segments segments, int window) noexcept nogil
