cimport cython

from .inputs cimport ChainInputs
from .quadratics cimport Quadratics
from .segments cimport Segments
from .state cimport State


@cython.final
cdef class Path:
    cdef State state
    cdef ChainInputs inputs
    cdef Quadratics quadratics
    cdef int n
    cdef int[::1] session, first_range
    cdef int[:, ::1] ranges
    cdef double[:, ::1] quadratic, factor, messages, noise, weights, trend
    cdef double[::1] step

    cdef inline void gather(self, Segments segments, int label) noexcept nogil:
        self.gather_part(segments, label, 0, segments.n)

    cdef inline const double *_link(self, int i) noexcept nogil:
        """The precision of the step out of row i; NULL for the last."""
        return self.state.link(self.session[i + 1] - self.session[i]) if i + 1 < self.n else NULL

    cdef void gather_part(self, Segments segments, int label, int first, int stop) noexcept nogil
    cdef void expand_here(self) noexcept nogil
    cdef void fetch(self, int label) noexcept nogil
    cdef double integrate(self) noexcept nogil
    cdef void whiten(self) noexcept nogil
    cdef void smooth(self) noexcept nogil
    cdef double colour(self) noexcept nogil
    cdef double reflect(self, int label, int i) noexcept nogil
    cdef double row_residual(self, int i, const double *weights) noexcept nogil
    cdef double residual(self) noexcept nogil
    cdef void keep_row(self, int label, int i) noexcept nogil
    cdef void _whiten_row(self, int i, const double *following) noexcept nogil
    cdef void _colour_row(self, int i, const double *following, const double *noise) noexcept nogil
    cdef void store(self, int label, double evidence, double residual) noexcept nogil
