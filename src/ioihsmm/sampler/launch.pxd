from .allocation cimport Allocation
from .clock cimport Clock
from .segments cimport Segments


cdef bint launch(
    Allocation allocation, Clock clock, Segments present, Segments trial
) noexcept nogil
