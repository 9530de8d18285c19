"""Step 5: the wander and the course, given the states, by Hamiltonian Monte Carlo (Neal 2011)."""

cimport cython
from libc.math cimport fabs, sqrt
from libc.string cimport memcpy, memset

from .state cimport COURSE, SCALES, WANDER
from .variates cimport accept, normal, uniform

import numpy as np

from ..model.wander import N_SHAPES

cdef int SHARED = -1  # in place of a session: the course, and then the wander's SDs
cdef double TIME_STEP = 0.5


@cython.final
cdef class WanderStep:
    """Each move fills `position`, with its prior's `precision` and a `mass` that does not depend on it.

    A mass is about the posterior's precision, going by the curvature at the sessions' anchors.
    """

    def __init__(self, State state, Quadratics quadratics, plan):
        self.state, self.inputs, self.quadratics = state, state.inputs, quadratics
        self.wanders, self.courses = plan.wanders, plan.courses
        self.step, self.leaps = plan.step, plan.leaps
        self.offsets, self.scales = Offsets(state), Scales(state)
        information = [
            np.outer(np.mean(basis**2, axis=1), curvature)
            for basis, curvature in zip(self.inputs.knots.bases, np.asarray(quadratics.information))
        ]
        self.mode_information = np.vstack([rows[:len(rows) - N_SHAPES] for rows in information])
        self.course_information = sum(rows[len(rows) - N_SHAPES:] for rows in information)
        self.modes, self.of_modes = np.zeros((2, *np.shape(state.modes)))
        self.position, self.precision, self.mass, self.momentum, self.slope = np.zeros(
            (5, max(map(np.size, information)))
        )
        self.offsets.write()

    cdef void run(self) noexcept nogil:
        cdef int session
        if not uniform(self.state.rng) < self.wanders:
            return
        self.offsets.hold_states()
        self.scales.run()
        for session in range(self.inputs.n_sessions):
            self._move_session(session)
        if uniform(self.state.rng) < self.courses:
            self._move_time(self._move_shared())
        self.offsets.write()
        self.quadratics.forget()

    cdef void _move_session(self, int session) noexcept nogil:
        """The amplitudes of one session's cosines."""
        cdef int k, d, n = 0, first = self.offsets.first_mode[session]
        cdef double log_likelihood
        for k in range(first, self.offsets.first_mode[session + 1]):
            for d in range(self.inputs.n_regressors):
                self.position[n] = self.state.modes[k, d]
                self.precision[n] = 1 / (self.scales.variances[k] * self.state.wander_sd[d] ** 2)
                self.mass[n] = self.precision[n] + self.mode_information[k, d]
                n += 1
        if self.state.count(WANDER, self._leap(session, n, &log_likelihood)):
            memcpy(&self.state.modes[first, 0], &self.position[0], n * sizeof(double))

    cdef double _move_shared(self) noexcept nogil:
        """The course, and the SDs with all amplitudes in proportion. Returns the log-likelihood.

        An SD may pass through 0. Its size alone counts, so its normal prior is the half-normal.
        """
        cdef int k, d, n = 0, size = self.inputs.n_regressors
        cdef double log_likelihood
        for k in range(self.offsets.n_shapes):
            for d in range(size):
                self.position[n] = self.state.course[k, d]
                self.precision[n] = 1 / self.inputs.course_sd[d] ** 2
                self.mass[n] = self.precision[n] + self.course_information[k, d]
                n += 1
        for d in range(size):
            self.position[n + d] = self.state.wander_sd[d]
            self.mass[n + d] = self.precision[n + d] = 1 / self.inputs.wander_sd[d] ** 2
            for k in range(self.modes.shape[0]):
                self.mass[n + d] += self.mode_information[k, d] * (
                    self.state.modes[k, d] / self.state.wander_sd[d]
                ) ** 2
        if self.state.count(COURSE, self._leap(SHARED, n + size, &log_likelihood)):
            memcpy(&self.state.course[0, 0], &self.position[0], n * sizeof(double))
            self.state.modes[...] = self.modes
            for d in range(size):
                self.state.wander_sd[d] = fabs(self.position[n + d])
        return log_likelihood

    cdef void _move_time(self, double present) noexcept nogil:
        """A random walk on the log time constant, with each amplitude in proportion to its SD."""
        cdef double log_ratio = self.scales.propose_time(TIME_STEP), stretch
        cdef int k, d
        for k in range(self.modes.shape[0]):
            stretch = sqrt(self.scales.proposed[k] / self.scales.variances[k])
            for d in range(self.inputs.n_regressors):
                self.modes[k, d] = stretch * self.state.modes[k, d]
        log_ratio += self._weigh_all(&self.state.course[0, 0], NULL) - present
        if self.state.count(SCALES, accept(self.state.rng, log_ratio)):
            self.scales.keep_time()
            self.state.modes[...] = self.modes

    cdef bint _leap(self, int session, int n, double *log_likelihood) noexcept nogil:
        """Leapfrog steps from `position`, and their test. Leaves the log-likelihood that results."""
        cdef double step = self.step * (0.6 + 0.6 * uniform(self.state.rng)), push = step / 2
        cdef double before = self._weigh(session), after = before, log_ratio = 0
        cdef double *position = &self.position[0]
        cdef double *momentum = &self.momentum[0]
        cdef int i, _leap
        for i in range(n):
            momentum[i] = sqrt(self.mass[i]) * normal(self.state.rng)
            log_ratio += self.precision[i] * position[i] ** 2 + momentum[i] ** 2 / self.mass[i]
        for _leap in range(self.leaps):
            for i in range(n):
                momentum[i] += push * (self.slope[i] - self.precision[i] * position[i])
                position[i] += step * momentum[i] / self.mass[i]
            after, push = self._weigh(session), step
        for i in range(n):
            momentum[i] += step / 2 * (self.slope[i] - self.precision[i] * position[i])
            log_ratio -= self.precision[i] * position[i] ** 2 + momentum[i] ** 2 / self.mass[i]
        cdef bint accepted = accept(self.state.rng, log_ratio / 2 + after - before)
        log_likelihood[0] = after if accepted else before
        return accepted

    cdef double _weigh(self, int session) noexcept nogil:
        """The log-likelihood at `position`, with its `slope`."""
        if session != SHARED:
            return self.offsets.weigh(
                session, &self.position[0], &self.state.course[0, 0], &self.slope[0], NULL
            )
        cdef int k, d, size = self.inputs.n_regressors, n = self.offsets.n_shapes * size
        cdef double stretch
        for d in range(size):
            stretch = self.position[n + d] / self.state.wander_sd[d]
            for k in range(self.modes.shape[0]):
                self.modes[k, d] = stretch * self.state.modes[k, d]
        memset(&self.slope[0], 0, (n + size) * sizeof(double))
        cdef double total = self._weigh_all(&self.position[0], &self.slope[0])
        for d in range(size):
            for k in range(self.modes.shape[0]):
                self.slope[n + d] += self.of_modes[k, d] * self.state.modes[k, d]
            self.slope[n + d] /= self.state.wander_sd[d]
        return total

    cdef double _weigh_all(self, const double *course, double *of_course) noexcept nogil:
        """The log-likelihood of all sessions, under `modes`."""
        cdef double total = 0
        cdef int session, first
        for session in range(self.inputs.n_sessions):
            first = self.offsets.first_mode[session]
            total += self.offsets.weigh(
                session, &self.modes[first, 0], course, &self.of_modes[first, 0], of_course
            )
        return total
