cimport cython

from .inputs cimport ChainInputs
from .segments cimport Segments
from .variates cimport bitgen_t

# A bit for each label.
ctypedef unsigned long long LabelSet


@cython.final
cdef class Transitions:
    cdef ChainInputs inputs
    cdef double alpha, gamma
    cdef double[::1] log_popularity, mass, log_mass, row_mass, log_row_mass
    cdef int[:, ::1] counts
    cdef int[::1] leaving, entering, opening

    cdef inline double opening_weight(self, int label) noexcept nogil:
        """Proportional to the probability that a further session starts in this label."""
        return self.inputs.first_state_concentration / self.inputs.n_labels + self.opening[label]

    cdef inline void count(self, Segments segments) noexcept nogil:
        self.log_prior(segments)

    cdef void refresh(self) noexcept nogil
    cdef void copy(self, Transitions source) noexcept nogil
    cdef void forget(self) noexcept nogil
    cdef double observe(self, Segments segments, int first, int stop) noexcept nogil
    cdef void withdraw(self, Segments segments, int first, int stop) noexcept nogil
    cdef double log_prior(self, Segments segments) noexcept nogil
    cdef void propose_popularity(self, LabelSet chosen, bitgen_t *rng) noexcept nogil
    cdef double log_popularity_weight(self, LabelSet chosen) noexcept nogil
    cdef double _log_rest(self, LabelSet chosen) noexcept nogil
