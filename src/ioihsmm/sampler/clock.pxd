from .allocation cimport Allocation
from .segments cimport Segments


cdef struct Clock:
    double log_duration
    int side


cdef Clock guess_clock(Allocation allocation) noexcept nogil
cdef Clock read_clock(Allocation allocation, Segments split) noexcept nogil
cdef double log_read_over_guess(Allocation allocation, Segments split, Clock clock) noexcept nogil
