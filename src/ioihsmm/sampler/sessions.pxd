cimport cython

from .messages cimport Messages
from .inputs cimport ChainInputs
from .segments cimport Segments
from .state cimport State


@cython.final
cdef class SessionStep:
    cdef State state
    cdef ChainInputs inputs
    cdef Messages messages
    cdef Segments result
    cdef int[::1] previous, following
    cdef unsigned char[::1] proposed

    cdef void run(self, double cuts) noexcept nogil
    cdef void _update(self, int session, int first, int stop, double cuts) noexcept nogil
    cdef void _draw_cuts(self, Segments present, int first, int stop, double wanted) noexcept nogil
    cdef void _bridge(self, int label, int session, int d, double *out) noexcept nogil
    cdef void _fill_weights(self, int session) noexcept nogil
    cdef double _log_presence(self, int label, int session) noexcept nogil
    cdef void _predict_transitions(self) noexcept nogil
    cdef double _log_correction(self, Segments segments, int first, int stop) noexcept nogil
