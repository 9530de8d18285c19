cimport cython

from .collapsed cimport Judge
from .inputs cimport ChainInputs
from .state cimport State


@cython.final
cdef class Dealer:
    cdef State state
    cdef ChainInputs inputs
    cdef Judge judge
    cdef int n
    cdef int labels[2]
    cdef double evidence
    cdef int[::1] used, session, present, dealt
    cdef double[:, :, ::1] messages

    cdef void run(self) noexcept nogil
    cdef int _sort_labels(self) noexcept nogil
    cdef bint _collect(self, int a, int b) noexcept nogil
    cdef double _deal(self, int *sides, bint draw) noexcept nogil
    cdef void _propose(self) noexcept nogil
