cimport cython

from .paths cimport Path
from .inputs cimport ChainInputs
from .state cimport State


@cython.final
cdef class Splices:
    cdef State state
    cdef ChainInputs inputs
    cdef int[:, ::1] before, onward
    cdef int[:, :, :, ::1] gaps
    cdef double[:, :, :, :, ::1] messages
    cdef double[:, ::1] running
    cdef double[::1] nothing
    cdef int head, first, at
    cdef const double *message
    cdef const double *pending

    cdef inline bint absent(self, int label, int first, int stop) noexcept nogil:
        """Whether the label has no trials in sessions first … stop − 1."""
        return self.onward[label, first] >= stop

    cdef void forget(self, int label) noexcept nogil
    cdef double replaced(self, int label, int first, int stop, Path part) noexcept nogil
    cdef double united(self, int a, int b) noexcept nogil
    cdef double traded(self, int label, int other, int first, int stop) noexcept nogil
    cdef void _start(self, int label, int session) noexcept nogil
    cdef void _add(self, int session, const double *quadratic) noexcept nogil
    cdef double _finish(self, int label, int session) noexcept nogil
    cdef const double *_message(self, bint backward, int label, int source, int to) noexcept nogil
