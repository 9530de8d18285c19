from .collapsed cimport Judge


cdef void relabel(Judge judge) noexcept nogil
cdef void swap(Judge judge) noexcept nogil
cdef void swap_in_role(Judge judge, bint short_sessions) noexcept nogil
