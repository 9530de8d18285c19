"""Second-order expansions of the log-likelihood of a state's trials in one session."""

cimport cython
from libc.math cimport fabs
from libc.string cimport memcpy, memset

from .segments cimport trials_key
from .vector cimport LOWER, MAX_REGRESSORS

import numpy as np

from .inputs import gaussian

# Any point serves that depends on the trials alone, so Newton's method stops early: once it would
# gain under ENOUGH nats, or move no regressor's term of the logit by more than NEAR.
cdef int NEWTON_STEPS = 8
cdef double ENOUGH = 0.15, NEAR = 0.3
# Where choices are nearly certain the curvature is slight, and a full step would overshoot.
cdef double FURTHEST = 2


@cython.final
cdef class Quadratics:
    """A cache of expansions, each near the best weights for its own trials.

    An expansion depends on its trials and the wander alone, never on the states' weights, so it
    serves in both directions of a move, and the cache cannot change a result. The search starts
    from the session's *anchor*, the best weights for all its trials, under a weak prior around
    them. information[session, regressor] is the curvature there.
    """

    def __init__(self, State state):
        cdef ChainInputs inputs = state.inputs
        n, variance = inputs.n_regressors, inputs.initial_variance / 2
        slots = 1 << int(np.ceil(np.log2(max(2048, 16 * inputs.n_sessions))))
        cdef Design plain = inputs.trials.design(inputs.trials.offsets)
        self.state, self.inputs = state, inputs
        self.size = inputs.packed * (3 if inputs.wander else 1)
        self.keys = np.zeros(slots, np.ulonglong)
        self.values = np.zeros((slots, self.size))
        self.factor, self.nothing = np.zeros((2, inputs.packed))
        self.scales = inputs.trials.scales
        self.anchors, self.information = np.zeros((2, inputs.n_sessions, n))
        cdef const double[::1] weak = gaussian(np.zeros(n), variance)
        cdef int session, d
        for session in range(inputs.n_sessions):
            self._expand(
                &plain, &inputs.session_starts[session], 1, &weak[0],
                &self.anchors[session, 0], &self.values[0, 0],
            )
            for d in range(n):
                self.information[session, d] = self.values[0, 1 + inputs.n_regressors + LOWER(d, d)]
        self.priors = np.array([gaussian(anchor, variance) for anchor in np.asarray(self.anchors)])

    cdef const double *get(self, int session, const int *ranges, int n) noexcept nogil:
        """The row for n ranges of a session's trials; valid until the next call."""
        cdef unsigned long long key = 0
        cdef double w[MAX_REGRESSORS]
        cdef int i
        for i in range(n):
            key += trials_key(ranges[2 * i], ranges[2 * i + 1])
        cdef Py_ssize_t slot = key & (self.keys.shape[0] - 1)
        if self.keys[slot] != key:
            self.keys[slot] = key
            memcpy(w, &self.anchors[session, 0], self.inputs.n_regressors * sizeof(double))
            self._expand(
                &self.state.design, ranges, n, &self.priors[session, 0], w, &self.values[slot, 0]
            )
            self.blur(&self.values[slot, 0])
        return &self.values[slot, 0]

    cdef void forget(self) noexcept nogil:
        """To be called whenever the wander or the day effects' variance has changed."""
        memset(&self.keys[0], 0, self.keys.shape[0] * sizeof(unsigned long long))

    cdef void blur(self, double *row) noexcept nogil:
        """Make a whole row of the expansion that it starts with."""
        cdef int packed = self.inputs.packed
        if self.inputs.wander:
            memcpy(row + OF_WEIGHTS * packed, row, packed * sizeof(double))
            self.inputs.vector.eliminate(
                self.inputs.n_regressors, &self.nothing[0], row + OF_WEIGHTS * packed,
                &self.state.day_link[0], row + DAY_FACTOR * packed, row + OF_TREND * packed,
            )

    cdef void _expand(
        self, const Design *design, const int *ranges, int n, const double *prior, double *w,
        double *out
    ) noexcept nogil:
        """Move w towards the peak of the trials' likelihood times `prior`, and expand there."""
        cdef int d, _step, size = self.inputs.n_regressors
        cdef double peak[MAX_REGRESSORS]
        cdef double height, distance
        for _step in range(NEWTON_STEPS):
            height = self.inputs.vector.expand(design, ranges, n, w, out)
            height += self.inputs.vector.evaluate(size, prior, w)
            self.inputs.vector.eliminate(size, prior, out, NULL, &self.factor[0], NULL)
            if self.factor[0] - height < ENOUGH:
                return
            self.inputs.vector.colour(size, &self.factor[0], NULL, NULL, NULL, peak)
            distance = 0
            for d in range(size):
                distance = max(distance, fabs(peak[d] - w[d]) * self.scales[d])
            if distance < NEAR:
                return
            for d in range(size):
                w[d] += (peak[d] - w[d]) * min(1, FURTHEST / distance)
