cimport cython

from .inputs cimport ChainInputs
from .state cimport State


@cython.final
cdef class Scales:
    cdef State state
    cdef ChainInputs inputs
    cdef const double[::1] frequency, span
    cdef double[::1] variances, proposed
    cdef double proposed_trials

    cdef void run(self) noexcept nogil
    cdef double propose_time(self, double width) noexcept nogil
    cdef void keep_time(self) noexcept nogil
    cdef void _fill(self, double trials, double *out) noexcept nogil
    cdef void _move_time(self) noexcept nogil
    cdef void _move_sd(self, int d) noexcept nogil
    cdef void _move_states_prior(self, int d) noexcept nogil
    cdef void _walk(
        self, double *variance, double count, double squares, double median, double spread
    ) noexcept nogil
