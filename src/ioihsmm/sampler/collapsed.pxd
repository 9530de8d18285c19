cimport cython

from .dwell cimport Dwell
from .paths cimport Path
from .segments cimport Segments
from .state cimport Move, State
from .transitions cimport Transitions


@cython.final
cdef class Judge:
    cdef State state
    cdef Segments proposal
    cdef Path path_a, path_b
    cdef Dwell dwell
    cdef Transitions transitions
    cdef double[::1] dwell_evidence
    cdef bint new_popularity
    cdef int a, b, added, swapped_from, swapped_to
    cdef double evidence_a, evidence_b, log_ratio, tested

    cdef void begin(self) noexcept nogil
    cdef void end(self) noexcept nogil
    cdef void decide(self, Move move, int a, int b, double log_hastings) noexcept nogil
    cdef bint screen(self, int a, int b) noexcept nogil
    cdef bint weigh_labels(
        self, double log_hastings, double reach, double per_segment
    ) noexcept nogil
    cdef bint conclude(self, double log_hastings) noexcept nogil
    cdef bint _stage(self, double term, double reach) noexcept nogil
    cdef double _redraw(self, Path path, int label, int other) noexcept nogil
