cimport cython

from .dwell cimport Dwell
from .paths cimport Path
from .segments cimport Segments
from .splices cimport Splices
from .state cimport Move, State
from .transitions cimport LabelSet, Transitions


@cython.final
cdef class Judge:
    cdef State state
    cdef Segments proposal
    cdef Path path_a, path_b
    cdef Splices splices
    cdef Dwell dwell
    cdef Transitions transitions
    cdef double[::1] dwell_evidence
    cdef bint new_popularity, dealt
    cdef int a, b, added, swapped_from, swapped_to
    cdef double label_prior, proposed_label_prior, reach, slack, log_ratio, tested

    cdef void begin(self) noexcept nogil
    cdef void end(self) noexcept nogil
    cdef bint screen(self, int a, int b, int first, int last) noexcept nogil
    cdef bint screen_swap(self, int a, int b, int first, int stop) noexcept nogil
    cdef void skip_screen(self, int a, int b, double evidence) noexcept nogil
    cdef bint decide(self, double log_hastings) noexcept nogil
    cdef bint weigh_labels(self, double log_hastings, double reach) noexcept nogil
    cdef bint conclude(self, double log_hastings) noexcept nogil
    cdef bint _weigh_evidence(self, int a, int b, double evidence, int sessions) noexcept nogil
    cdef LabelSet _if_entry_changes(self, int label) noexcept nogil
    cdef double _propose_popularity(self, LabelSet chosen) noexcept nogil
    cdef bint _stage(self, double term, double reach) noexcept nogil
    cdef double _redraw(self, Path path, int label, int other) noexcept nogil
