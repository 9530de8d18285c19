from .collapsed cimport Judge


cdef void split_or_merge(Judge judge) noexcept nogil
cdef void shift(Judge judge) noexcept nogil
