from .collapsed cimport Judge


# `label` was drawn for a segment of `own`, by the labels' presence in sessions first … stop − 1.
cdef struct Partner:
    int label, own, first, stop
    double total


cdef Partner draw_partner(Judge judge, int segment) noexcept nogil
cdef double log_reverse_over_forward(Judge judge, Partner partner) noexcept nogil
