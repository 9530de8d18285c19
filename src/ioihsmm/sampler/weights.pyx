"""Step 1: each state's weights, and the drift variances where they are inferred."""

cimport cython
from libc.math cimport M_PI, cos, exp, log, sin, sqrt

from .state cimport DRIFT, NEWTON, REFLECTION, WEIGHTS
from .variates cimport accept, below, exponential, normal, uniform

import numpy as np

# Rounding can put even the present weights outside the slice; by then the bracket is 0 wide.
cdef int MOST_SHRINKS = 100
cdef double DRIFT_STEP = 1.5
# Weights further from their mean than this many standard deviations of χ² are not reflected. They
# would else land in the likelihood's flat tail, which they are slow to leave. Reflection keeps
# that distance, so the rule is symmetric.
cdef double FURTHEST = 6
cdef int SETTLING_STEPS = 10


@cython.final
cdef class WeightStep:
    def __init__(self, State state, Path path, plan):
        self.state, self.path, self.newton = state, path, plan.newton
        self.drifts = plan.drifts * np.sum(state.inputs.drift_spread)
        # With too little drift for its trials, a session's weights cannot move without the others.
        loose = max(state.inputs.drift_variance) * state.inputs.n_trials > state.inputs.n_sessions
        self.reflected = plan.reflected if loose else 0
        self.present, self.auxiliary = np.zeros(
            (2, state.inputs.n_sessions, state.inputs.n_noises)
        )

    cdef void run(self) noexcept nogil:
        cdef int label
        self.state.refresh_priors()
        for label in range(self.state.inputs.n_labels):
            self.path.gather(self.state.segments, label)
            if self.path.n == 0:
                self.path.store(label, 0, 0)
                continue
            if uniform(self.state.rng) < self.newton:
                self._newton(label)
                self.path.gather(self.state.segments, label)
            self.path.fetch(label)
            if uniform(self.state.rng) < self.reflected:
                self._reflect(label)
            else:
                self._slice(label)
        if uniform(self.state.rng) < self.drifts:
            self._move_drift()

    cdef void settle(self) noexcept nogil:
        """At a chain's start, take each label's weights from 0 to their peak by Newton's method."""
        cdef int label, i, _step
        self.state.refresh_priors()
        for label in range(self.state.inputs.n_labels):
            self.path.gather(self.state.segments, label)
            self.path.fetch(label)
            for _step in range(SETTLING_STEPS):
                self.path.expand_here()
                self.path.integrate()
                self.path.smooth()
            for i in range(self.path.n):
                self.path.keep_row(label, i)

    cdef void _newton(self, int label) noexcept nogil:
        """Propose a path from the Gaussian of the expansions at the present weights.

        The cached expansions are near each session's own best weights. Where the prior holds a
        state far from those, they mislead the other two moves, but not this one.
        """
        cdef int i, d
        self.path.fetch(label)
        self.path.expand_here()
        cdef double log_ratio = self.path.integrate()
        for i in range(self.path.n):
            for d in range(self.state.inputs.n_noises):
                self.path.noise[i, d] = normal(self.state.rng)
        log_ratio += self.path.colour()
        self.path.expand_here()
        log_ratio -= self.path.integrate()
        for i in range(self.path.n):
            log_ratio -= self.path.row_residual(
                i, &self.state.weights[label, self.path.session[i], 0]
            )
        if self.state.count(NEWTON, accept(self.state.rng, log_ratio)):
            for i in range(self.path.n):
                self.path.keep_row(label, i)

    cdef void _reflect(self, int label) noexcept nogil:
        """Overrelaxation: each session's weights jump to the far side of their Gaussian's mean.

        Where weights and segments hold each other in place, they so go further than by a draw.
        """
        cdef int i, size = self.state.inputs.n_noises
        cdef double total = 0, residual, proposed
        for i in range(self.path.n):
            residual = self.path.row_residual(i, &self.path.weights[i, 0])
            if self.path.reflect(label, i) < size + FURTHEST * sqrt(2 * size):
                proposed = self.path.row_residual(i, &self.path.weights[i, 0])
                if self.state.count(REFLECTION, accept(self.state.rng, proposed - residual)):
                    residual = proposed
                    self.path.keep_row(label, i)
            total += residual
        cdef double evidence = self.path.integrate()
        self.path.fetch(label)
        self.path.whiten()
        self.path.store(label, evidence, total)

    cdef void _slice(self, int label) noexcept nogil:
        """Elliptical slice sampling of the path's noise, with its residual as the likelihood."""
        cdef int i, d, _shrink, size = self.state.inputs.n_noises
        cdef double evidence = self.path.integrate()
        self.path.whiten()
        cdef double residual = self.path.residual()
        cdef double level = residual - exponential(self.state.rng)
        self.path.store(label, evidence, residual)
        for i in range(self.path.n):
            for d in range(size):
                self.present[i, d] = self.path.noise[i, d]
                self.auxiliary[i, d] = normal(self.state.rng)

        cdef double angle = 2 * M_PI * uniform(self.state.rng), along, across
        cdef double low = angle - 2 * M_PI, high = angle
        for _shrink in range(MOST_SHRINKS):
            along, across = cos(angle), sin(angle)
            for i in range(self.path.n):
                for d in range(size):
                    self.path.noise[i, d] = (
                        along * self.present[i, d] + across * self.auxiliary[i, d]
                    )
            residual = self.path.colour()
            if self.state.count(WEIGHTS, residual >= level):
                self.path.store(label, evidence, residual)
                return
            if angle < 0:
                low = angle
            else:
                high = angle
            angle = low + (high - low) * uniform(self.state.rng)

    cdef void _move_drift(self) noexcept nogil:
        """A random walk on one log variance. The noise stays, so the weights move along."""
        cdef int label, d = below(self.state.rng, self.state.inputs.inferred.shape[0])
        d = self.state.inputs.inferred[d]
        cdef double present = self.state.drift[d], spread = self.state.inputs.drift_spread[d]
        cdef double step = min(DRIFT_STEP, 2 * spread) * normal(self.state.rng)
        cdef double offset = log(present / self.state.inputs.drift_variance[d])
        cdef double log_ratio = -step * (offset + step / 2) / spread ** 2
        for label in range(self.state.inputs.n_labels):
            log_ratio -= self.state.evidence[label] + self.state.residual[label]
        self.state.drift[d] = present * exp(step)
        self.state.refresh_priors()
        if self.state.count(DRIFT, accept(self.state.rng, log_ratio + self._replay(False))):
            self._replay(True)
        else:
            self.state.drift[d] = present
            self.state.refresh_priors()

    cdef double _replay(self, bint keep) noexcept nogil:
        """Evidence plus residual over all labels, from their noise and the present drift."""
        cdef int label, i, d
        cdef double total = 0, evidence, residual
        for label in range(self.state.inputs.n_labels):
            self.path.gather(self.state.segments, label)
            evidence = self.path.integrate()
            for i in range(self.path.n):
                for d in range(self.state.inputs.n_noises):
                    self.path.noise[i, d] = self.state.noise[label, self.path.session[i], d]
            residual = self.path.colour()
            total += evidence + residual
            if keep:
                self.path.store(label, evidence, residual)
        return total
