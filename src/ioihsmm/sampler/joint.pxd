cimport cython

from .allocation cimport Allocation
from .collapsed cimport Judge
from .segments cimport Segments
from .state cimport State


@cython.final
cdef class JointMove:
    cdef State state
    cdef Judge judge
    cdef Allocation allocation
    cdef Segments trial
    cdef int begin, end

    cdef void run(self) noexcept nogil
    cdef void _split(self, Segments present) noexcept nogil
    cdef void _merge(self, Segments present) noexcept nogil
    cdef int _any_segment(self, Segments present) noexcept nogil
    cdef bint _screen(self, int a, int b) noexcept nogil
    cdef void _aim(self, Segments merged, int a, int b) noexcept nogil
    cdef double _log_merge_over_split(self, Segments split) noexcept nogil
