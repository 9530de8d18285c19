from .allocation cimport Allocation
from .segments cimport Segments


cdef bint launch(Allocation allocation, Segments present, Segments trial) noexcept nogil
