cimport cython

from .inputs cimport ChainInputs
from .segments cimport Segments
from .state cimport State


@cython.final
cdef class Messages:
    cdef State state
    cdef ChainInputs inputs
    cdef int n, n_labels, width
    cdef int[::1] cuts, dwell
    cdef float[::1] log_boundary, log_opening, scores, scratch, last
    cdef float[:, ::1] weights, into, log_pmf, chain, blocks, carried, starting, after
    cdef bint censored

    cdef inline void open(self, int trial) noexcept nogil:
        self.n, self.cuts[0] = 0, trial

    cdef inline void cut(self, int trial, double log_boundary) noexcept nogil:
        """Add a candidate boundary with the log of its factor, or at last the end."""
        self.n += 1
        self.cuts[self.n], self.log_boundary[self.n] = trial, log_boundary

    cdef void set_durations(self, int label, int point) noexcept nogil
    cdef void backward(self, const double *log_closing) noexcept nogil
    cdef void forward(self, int session, Segments out) noexcept nogil
    cdef double log_probability(self, Segments segments, int first, int stop) noexcept nogil
    cdef inline double _log_last(self, int i, int label) noexcept nogil
    cdef int _choose(self, int n) noexcept nogil
