cimport cython

from .problem cimport Problem
from .segments cimport Segments
from .state cimport State


@cython.final
cdef class Messages:
    cdef State state
    cdef Problem problem
    cdef int n
    cdef int[::1] cuts
    cdef float[::1] log_opening, scores, scratch
    cdef float[:, ::1] weights, into, log_pmf, blocks, censored, starting, after

    cdef void tabulate_durations(self) noexcept nogil
    cdef double draw_cuts(self, Segments present, int first, int stop, double wanted) noexcept nogil
    cdef void backward(self, double log_boundary) noexcept nogil
    cdef void forward(self, int session, Segments out) noexcept nogil
    cdef int _choose(self, int n) noexcept nogil
