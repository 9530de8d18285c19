"""Step 5: the wander, its SDs and the course at once, by Hamiltonian Monte Carlo (Neal 2011)."""

cimport cython
from libc.math cimport fabs, sqrt
from libc.string cimport memcpy, memset

from .days cimport stretch_days
from .state cimport TIME, WANDER
from .variates cimport accept, normal, uniform

import numpy as np

from ..model.wander import N_SHAPES

cdef double TIME_STEP = 0.6
# How far the guess at an SD lies from it, against the scale of its prior.
cdef double GUESS = 0.4
# A plan's steps are for so many unknowns. More need shorter ones, by the fourth root.
PLANNED_UNKNOWNS = 1400


@cython.final
cdef class WanderStep:
    """The rows of `position` are the modes in units of their prior SD, the course, and the SDs.

    Each has a normal prior, of this `mean` and `precision`. Its `mobility` is about its posterior
    variance, going by the `information` that the trials hold at the sessions' anchors.
    """

    def __init__(self, State state, Quadratics quadratics, plan):
        self.state, self.inputs, self.quadratics = state, state.inputs, quadratics
        self.offsets, self.scales = Offsets(state), Scales(state)
        self.of_course, self.of_sd = len(state.modes), len(state.modes) + N_SHAPES
        parts = [
            np.split(np.outer(np.mean(basis**2, axis=1), curvature), [len(basis) - N_SHAPES])
            for basis, curvature in zip(self.inputs.knots.bases, np.asarray(quadratics.information))
        ]
        self.information = np.vstack([*(own for own, _ in parts), sum(rest for _, rest in parts)])
        self.position, self.mean, self.precision, self.mobility, self.momentum, self.slope = (
            np.zeros((6, self.of_sd + 1, self.inputs.n_regressors))
        )
        self.modes, self.sizes = np.zeros_like(state.modes), np.zeros(len(state.modes))
        finer = max(np.size(self.position) / PLANNED_UNKNOWNS, 1) ** 0.25
        self.step, self.leaps = plan.step / finer, round(plan.leaps * finer)
        self.wanders, self.days = plan.wanders, plan.days
        self.offsets.write()

    cdef void run(self) noexcept nogil:
        if not uniform(self.state.rng) < self.wanders:
            return
        self.scales.run()
        stretch_days(self.state, self.days)
        self.offsets.hold_states()
        self._prepare()
        self._move_time(self._leap())
        self.offsets.write()
        self.quadratics.forget()

    cdef void _prepare(self) noexcept nogil:
        """A mobility must not depend on what moves, so it goes by a random guess at each SD.

        Given the guess, the SD has a second normal prior around it. An SD may pass through 0: its
        size alone counts, so its own normal prior is the half-normal.
        """
        cdef int k, d
        cdef double sd, doubt, guess, total
        for k in range(self.of_course):
            self.sizes[k] = sqrt(self.scales.variances[k])
        for d in range(self.inputs.n_regressors):
            sd, doubt = self.state.wander_sd[d], GUESS * self.inputs.wander_sd[d]
            guess, total = sd + doubt * normal(self.state.rng), 0
            for k in range(self.of_course):
                self.position[k, d] = self.state.modes[k, d] / (sd * self.sizes[k])
                self.precision[k, d] = 1
                self.mobility[k, d] = 1 / (
                    1
                    + (guess ** 2 + doubt ** 2) * self.scales.variances[k] * self.information[k, d]
                )
                total += self.scales.variances[k] * self.information[k, d]
            for k in range(self.of_course, self.of_sd):
                self.position[k, d] = self.state.course[k - self.of_course, d]
                self.precision[k, d] = 1 / self.inputs.course_sd[d] ** 2
                self.mobility[k, d] = 1 / (self.precision[k, d] + self.information[k, d])
            k = self.of_sd
            self.position[k, d] = sd
            self.precision[k, d] = 1 / self.inputs.wander_sd[d] ** 2 + 1 / doubt ** 2
            self.mean[k, d] = guess / doubt ** 2 / self.precision[k, d]
            self.mobility[k, d] = 1 / (self.precision[k, d] + total)

    cdef double _leap(self) noexcept nogil:
        """Leapfrog steps from `position`, and their test. Returns the log-likelihood after it."""
        cdef double step = self.step * (0.6 + 0.6 * uniform(self.state.rng))
        cdef int k, d, leap, size = self.inputs.n_regressors
        for k in range(self.of_sd + 1):
            for d in range(size):
                self.momentum[k, d] = normal(self.state.rng) / sqrt(self.mobility[k, d])
        cdef double before = self._weigh(), after = before, energy = self._energy()
        for leap in range(self.leaps):
            self._push(step if leap else step / 2, step)
            after = self._weigh()
        self._push(step / 2, 0)
        energy -= self._energy()
        if not self.state.count(WANDER, accept(self.state.rng, energy + after - before)):
            return before
        self.state.modes[...] = self.modes
        memcpy(
            &self.state.course[0, 0], &self.position[self.of_course, 0],
            (self.of_sd - self.of_course) * size * sizeof(double),
        )
        for d in range(size):
            self.state.wander_sd[d] = fabs(self.position[self.of_sd, d])
        return after

    cdef double _energy(self) noexcept nogil:
        """Less the log density of the prior and of the momentum."""
        cdef int k, d
        cdef double total = 0
        for k in range(self.of_sd + 1):
            for d in range(self.inputs.n_regressors):
                total += self.precision[k, d] * (self.position[k, d] - self.mean[k, d]) ** 2
                total += self.mobility[k, d] * self.momentum[k, d] ** 2
        return total / 2

    cdef void _push(self, double push, double step) noexcept nogil:
        cdef double *position = &self.position[0, 0]
        cdef double *momentum = &self.momentum[0, 0]
        cdef const double *slope = &self.slope[0, 0]
        cdef const double *mean = &self.mean[0, 0]
        cdef const double *precision = &self.precision[0, 0]
        cdef const double *mobility = &self.mobility[0, 0]
        cdef int i, n = (self.of_sd + 1) * self.inputs.n_regressors
        for i in range(n):
            momentum[i] += push * (slope[i] - precision[i] * (position[i] - mean[i]))
        for i in range(n):
            position[i] += step * mobility[i] * momentum[i]

    cdef double _weigh(self) noexcept nogil:
        """The log-likelihood at `position`, with its `modes` and its `slope`."""
        cdef int k, d, size = self.inputs.n_regressors
        cdef const double *sd = &self.position[self.of_sd, 0]
        cdef double *of_sd = &self.slope[self.of_sd, 0]
        cdef const double *position = &self.position[0, 0]
        cdef double *modes = &self.modes[0, 0]
        cdef double *slope = &self.slope[0, 0]
        for k in range(self.of_course):
            for d in range(size):
                modes[k * size + d] = sd[d] * self.sizes[k] * position[k * size + d]
        cdef double total = self._weigh_modes(&self.position[self.of_course, 0])
        for k in range(self.of_course):
            for d in range(size):
                of_sd[d] += slope[k * size + d] * self.sizes[k] * position[k * size + d]
                slope[k * size + d] *= sd[d] * self.sizes[k]
        return total

    cdef void _move_time(self, double present) noexcept nogil:
        """A random walk on the log time constant, with each amplitude in proportion to its SD."""
        cdef double log_ratio = self.scales.propose_time(TIME_STEP), stretch
        cdef int k, d
        for k in range(self.of_course):
            stretch = sqrt(self.scales.proposed[k]) / self.sizes[k]
            for d in range(self.inputs.n_regressors):
                self.modes[k, d] = stretch * self.state.modes[k, d]
        log_ratio += self._weigh_modes(&self.state.course[0, 0]) - present
        if self.state.count(TIME, accept(self.state.rng, log_ratio)):
            self.scales.keep_time()
            self.state.modes[...] = self.modes

    cdef double _weigh_modes(self, const double *course) noexcept nogil:
        """The log-likelihood under `modes`, and the `slope` in those and in the course."""
        cdef double total = 0
        cdef int session, first
        memset(
            &self.slope[self.of_course, 0], 0,
            (self.of_sd + 1 - self.of_course) * self.inputs.n_regressors * sizeof(double),
        )
        for session in range(self.inputs.n_sessions):
            first = self.offsets.first_mode[session]
            total += self.offsets.weigh(
                session, &self.modes[first, 0], course, &self.slope[first, 0],
                &self.slope[self.of_course, 0],
            )
        return total
