"""From the amplitudes of wander and course to the trials' logits, and the slopes back again."""

cimport cython

from .vector cimport MAX_REGRESSORS, WIDEST

import numpy as np

from ..model.wander import N_SHAPES
from .inputs import padded


cdef inline int _padded(int n) noexcept nogil:
    return (n + WIDEST - 1) // WIDEST * WIDEST


@cython.final
cdef class Offsets:
    """`bases` holds each session's basis at to_knots[session], and its transpose at from_knots."""

    def __init__(self, State state):
        self.state, self.inputs, self.n_shapes = state, state.inputs, N_SHAPES
        knots = self.inputs.knots
        self.first_mode, self.edges = knots.first_mode.astype(np.intc), knots.edges.astype(np.intc)
        self.share = np.pad(knots.share, (0, WIDEST)).astype(np.float32)
        matrices = [
            np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % WIDEST))).ravel()
            for basis in knots.bases for matrix in (basis, basis.T)
        ]
        starts = np.cumsum([0, *map(len, matrices)], dtype="long")
        self.to_knots, self.from_knots = starts[::2].copy(), starts[1::2].copy()
        self.bases = np.concatenate(matrices).astype(np.float32)
        self.stride = padded(max(map(len, knots.bases)))
        self.values, self.slopes, self.amplitudes = np.zeros(
            (3, self.inputs.n_regressors * self.stride), np.float32
        )
        self.logits = np.array(self.inputs.trials.offsets)
        self.design = self.inputs.trials.design(self.logits)

    cdef void hold_states(self) noexcept nogil:
        """Note the logits of the states' present weights, to which `weigh` adds."""
        cdef float level[2 * MAX_REGRESSORS]
        cdef Polyline line = Polyline(NULL, 1, &self.share[0], &level[0], 2)
        cdef int i, d
        for i in range(self.state.segments.n):
            for d in range(self.inputs.n_regressors):
                level[2 * d] = level[2 * d + 1] = self.state.weights[
                    self.state.segments.label[i], self.state.segments.session[i], d
                ]
            line.edges = &self.state.segments.start[i]
            self.inputs.vector.interpolate(&self.design, &line)

    cdef double weigh(
        self, int session, const double *modes, const double *course, double *of_modes,
        double *of_course
    ) noexcept nogil:
        """A session's log-likelihood under these amplitudes, each (rows, regressors).

        Its slopes in the modes go to `of_modes`. Those in the course are added to `of_course`.
        """
        cdef int k, d, size = self.inputs.n_regressors, n = self.modes_of(session)
        cdef int width = _padded(n + self.n_shapes)
        cdef Polyline line = self._line(session, modes, course)
        cdef double total = self.inputs.vector.slopes(&self.design, &line, &self.slopes[0])
        self.inputs.vector.multiply(
            size, &self.slopes[0], line.width, n + 1, &self.bases[self.from_knots[session]], width,
            &self.amplitudes[0],
        )
        for d in range(size):
            for k in range(n):
                of_modes[k * size + d] = self.amplitudes[d * width + k]
            for k in range(self.n_shapes):
                of_course[k * size + d] += self.amplitudes[d * width + n + k]
        return total

    cdef void write(self) noexcept nogil:
        """Make the chain's offsets those of its present wander and course."""
        cdef Polyline line
        cdef int session
        for session in range(self.inputs.n_sessions):
            line = self._line(
                session, &self.state.modes[self.first_mode[session], 0], &self.state.course[0, 0]
            )
            self.inputs.vector.interpolate(&self.state.design, &line)

    cdef Polyline _line(
        self, int session, const double *modes, const double *course
    ) noexcept nogil:
        cdef int k, d, size = self.inputs.n_regressors, n = self.modes_of(session)
        cdef int width = _padded(n + 1)
        for d in range(size):
            for k in range(n):
                self.amplitudes[d * self.stride + k] = modes[k * size + d]
            for k in range(self.n_shapes):
                self.amplitudes[d * self.stride + n + k] = course[k * size + d]
        self.inputs.vector.multiply(
            size, &self.amplitudes[0], self.stride, n + self.n_shapes,
            &self.bases[self.to_knots[session]], width, &self.values[0],
        )
        return Polyline(
            &self.edges[self.first_mode[session]], n, &self.share[0], &self.values[0], width
        )
