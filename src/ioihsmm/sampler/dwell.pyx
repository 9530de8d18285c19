"""One state's durations on the grid: summed out exactly, or their grid point drawn exactly."""

cimport cython

from .segments cimport trials_key
from .variates cimport categorical, uniform

import numpy as np

cdef int SLOTS = 1024


@cython.final
cdef class Dwell:
    def __init__(self, ChainInputs inputs):
        self.inputs = inputs
        self.coefficients = np.zeros(inputs.n_shapes)
        self.posterior = np.zeros(inputs.log_survival.shape[1], np.float32)
        self.keys, self.values = np.zeros(SLOTS, np.ulonglong), np.zeros(SLOTS)

    cdef double integrate(self, Segments segments, int label) noexcept nogil:
        """log P(the label's durations). It is cached, since a sweep repeats many proposals.

        No label follows itself within a session, so its trials decide its durations.
        """
        cdef unsigned long long key = 0
        cdef int i
        for i in range(segments.n):
            if segments.label[i] == label:
                key += trials_key(segments.start[i], segments.start[i + 1])
        if not key:
            return 0
        cdef Py_ssize_t slot = key % SLOTS
        if self.keys[slot] != key:
            self.keys[slot], self.values[slot] = key, self._weigh(segments, label)
        return self.values[slot]

    cdef double _weigh(self, Segments segments, int label) noexcept nogil:
        """Leave the label's unnormalised `posterior`, and return the log of its mass."""
        cdef int i, shape, first, completed = 0, total = 0
        for shape in range(self.inputs.n_shapes):
            self.coefficients[shape] = 0
        for i in range(segments.n):
            if segments.label[i] == label and not segments.closes(i):
                completed += 1
                total += segments.length(i) - 1
                for shape in range(self.inputs.n_shapes):
                    self.coefficients[shape] += self.inputs.coefficients[segments.length(i), shape]

        for shape in range(self.inputs.n_shapes):
            first = shape * self.inputs.n_means
            self.inputs.vector.affine(
                &self.inputs.dwell_prior[first], &self.inputs.dwell_base[first],
                &self.inputs.dwell_slope[first], self.coefficients[shape], completed, total,
                self.inputs.n_means, &self.posterior[first],
            )
        for i in range(segments.n):
            if segments.label[i] == label and segments.closes(i):
                self.inputs.vector.add(
                    &self.inputs.log_survival[segments.length(i), 0], self.inputs.n_points,
                    &self.posterior[0],
                )
        return self.inputs.vector.exponentiate(&self.posterior[0], self.inputs.n_points)

    cdef int draw(self, Segments segments, int label, bitgen_t *rng) noexcept nogil:
        """The label's grid point, from the prior if it has no segment."""
        cdef int i, low = 0, high = self.inputs.n_points - 1
        if segments.uses(label, 0, segments.n):
            self._weigh(segments, label)
            return categorical(rng, &self.posterior[0], self.inputs.n_points)
        cdef double quantile = uniform(rng)
        while low < high:
            i = (low + high) // 2
            if self.inputs.dwell_prior_cdf[i] > quantile:
                high = i
            else:
                low = i + 1
        return low
