"""A state sequence as a list of segments."""

cimport cython
from libc.string cimport memcpy

import numpy as np


@cython.final
cdef class Segments:
    """Segment i holds trials start[i] … start[i + 1] − 1. session[n] is −1."""

    def __init__(self, n_trials):
        self.start, self.label, self.session = np.zeros((3, n_trials + 1), np.intc)

    cdef void extend(self, Segments source, int first, int stop) noexcept nogil:
        """Append segments first … stop − 1 of another list."""
        cdef size_t size = (stop - first) * sizeof(int)
        if stop <= first:
            return
        memcpy(&self.start[self.n + 1], &source.start[first + 1], size)
        memcpy(&self.label[self.n], &source.label[first], size)
        memcpy(&self.session[self.n], &source.session[first], size)
        self.n += stop - first
        self.session[self.n] = -1

    cdef bint repeats_a_label(self, int first, int stop) noexcept nogil:
        """Whether two of segments first … stop − 1 are equal neighbours, which none may be."""
        cdef int i, repeats = 0
        for i in range(first + 1, stop):
            repeats |= (
                (self.label[i] == self.label[i - 1]) & (self.session[i] == self.session[i - 1])
            )
        return repeats

    cdef bint uses(self, int label, int first, int stop) noexcept nogil:
        """Whether any of segments first … stop − 1 has this label."""
        cdef int i
        for i in range(first, stop):
            if self.label[i] == label:
                return True
        return False

    cdef int containing(self, int trial) noexcept nogil:
        """The trial's segment; n for one past the last trial."""
        cdef int low = 0, high = self.n + 1, middle
        while high - low > 1:
            middle = (low + high) // 2
            if self.start[middle] <= trial:
                low = middle
            else:
                high = middle
        return low
