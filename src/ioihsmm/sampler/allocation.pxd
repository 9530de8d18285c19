cimport cython

from .dwell cimport Dwell
from .messages cimport Messages
from .paths cimport Path
from .inputs cimport ChainInputs
from .segments cimport Segments
from .state cimport State
from .transitions cimport Transitions


@cython.final
cdef class Allocation:
    cdef State state
    cdef ChainInputs inputs
    cdef Segments merged, piece
    cdef int first, stop
    cdef int labels[2]
    cdef Messages messages
    cdef Path path
    cdef Dwell dwell
    cdef Transitions counts
    cdef int[::1] cuts
    cdef float[::1] log_widths
    cdef double[:, :, ::1] weights

    cdef inline bint shares(self, int i) noexcept nogil:
        """Whether segment i of `merged` is one of those to share out."""
        return self.first <= i < self.stop and self.merged.label[i] == self.labels[0]

    cdef bint draw_cuts(self, Segments present) noexcept nogil
    cdef double fit_weights(self, Segments segments) noexcept nogil
    cdef void _spread_weights(self, int side) noexcept nogil
    cdef void fit_dynamics(self, Segments segments) noexcept nogil
    cdef double draw(self, Segments out) noexcept nogil
    cdef double log_probability(self, Segments split) noexcept nogil
    cdef int _prepare(self, int i, int cut) noexcept nogil
    cdef double _transition(self, int source, int target) noexcept nogil
