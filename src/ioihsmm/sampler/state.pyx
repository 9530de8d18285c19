"""Where one chain is."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport log

from .vector cimport LOWER

import numpy as np

from ..model.draw import Draw
from ..model.wander import N_SHAPES, Wander


@cython.final
cdef class State:
    """The unknowns, which mirror `Draw`, and the generator that moves them.

    weights[label, session] counts only where active[label, session], and so does `trend`, which
    without wander is the same array. The `design` has the wander in its `offsets`. Step 1
    leaves, for step 2, each label's `quadratic`, `evidence`, `residual` and `noise` (see `Path`).
    tally[move] counts proposals and acceptances. Nothing else outlives a sweep, so a draw and the
    generator's state resume a chain exactly.
    """

    def __init__(self, ChainInputs inputs, rng):
        shape = (inputs.n_labels, inputs.n_sessions, inputs.n_regressors)
        self.inputs = inputs
        self.bit_generator = rng.bit_generator
        self.rng = <bitgen_t *>PyCapsule_GetPointer(self.bit_generator.capsule, "BitGenerator")
        self.segments = Segments(inputs.n_trials)
        self.transitions = Transitions(inputs)
        self.weights = np.zeros(shape)
        self.trend = np.zeros(shape) if inputs.wander else self.weights
        self.noise = np.zeros((*shape[:2], inputs.n_noises))
        self.active = np.zeros(shape[:2], np.uint8)
        self.dwell = np.zeros(inputs.n_labels, np.intc)
        self.drift = np.array(inputs.drift_variance)
        self.modes = np.zeros((len(inputs.knots.span) if inputs.wander else 0, shape[2]))
        self.centre, self.weight_prior = np.zeros(shape[2]), np.zeros(inputs.packed)
        self.course = np.zeros((N_SHAPES, shape[2]))
        self.wander_sd, self.day_variance, self.day_link = np.ones((3, shape[2]))
        self.offsets = np.array(inputs.trials.offsets)
        self.design = inputs.trials.design(self.offsets)
        self.evidence, self.residual = np.zeros((2, inputs.n_labels))
        self.quadratic = np.zeros((*shape[:2], inputs.packed))
        self.links = np.zeros((inputs.max_gap, inputs.n_regressors))
        self.tally = np.zeros((len(Move), 2), np.longlong)

    cdef void refresh_priors(self) noexcept nogil:
        """Derive the quadratic of a state's first weights, and the precisions of its steps."""
        cdef int gap, d, size = self.inputs.n_regressors
        cdef double precision
        self.weight_prior[0] = 0
        for d in range(size):
            precision = 1 / self.inputs.first_variance[d]
            self.weight_prior[1 + size + LOWER(d, d)] = precision
            self.weight_prior[1 + d] = precision * self.centre[d]
            self.weight_prior[0] += (log(precision) - precision * self.centre[d] ** 2) / 2
            self.day_link[d] = 1 / self.day_variance[d]
        for gap in range(self.inputs.max_gap):
            for d in range(self.inputs.n_regressors):
                self.links[gap, d] = 1 / self.step_variance(gap + 1, d)

    def restore(self, draw):
        """Move to a draw, which must belong to these inputs."""
        starts = np.asarray(self.inputs.session_starts)
        bounds, labels = draw.bounds, draw.labels
        if not (
            len(bounds) == len(labels) + 1
            and np.all(np.diff(bounds) > 0)
            and np.isin(starts, bounds).all()
            and (bounds.min(), bounds.max()) == (0, self.inputs.n_trials)
            and 0 <= labels.min() <= labels.max() < self.inputs.n_labels
            and (draw.wander is not None) == self.inputs.wander
            and 0 <= draw.dwell.min() <= draw.dwell.max() < self.inputs.n_points
        ):
            raise ValueError("expected a draw for this animal and this model")
        sessions = draw.segment_sessions(starts)
        if not np.isfinite(draw.weights[labels, sessions]).all():
            raise ValueError("expected weights for every segment")
        self.segments.clear()
        for end, label, session in zip(bounds[1:], labels, sessions):
            self.segments.append(end, label, session)
        if self.segments.repeats_a_label(0, self.segments.n):
            raise ValueError("expected neighbouring segments to differ in label")

        active = np.asarray(self.active)
        active[:] = 0
        active[labels, sessions] = 1
        np.asarray(self.weights)[:] = draw.weights
        np.asarray(self.dwell)[:] = draw.dwell
        for d in self.inputs.inferred:
            self.drift[d] = draw.drift[d]
        np.asarray(self.transitions.log_popularity)[:] = draw.log_popularity
        self.transitions.alpha, self.transitions.gamma = draw.alpha, draw.gamma
        if wander := draw.wander:
            np.asarray(self.trend)[:], np.asarray(self.modes)[:] = wander.trend, wander.modes
            np.asarray(self.centre)[:] = wander.centre
            np.asarray(self.course)[:], np.asarray(self.wander_sd)[:] = wander.course, wander.sd
            np.asarray(self.day_variance)[:] = wander.day_variance
            self.wander_trials = wander.trials

    def draw(self):
        """A copy of the unknowns."""
        n = self.segments.n
        active = np.asarray(self.active).astype(bool)[:, :, None]
        return Draw(
            bounds=np.array(self.segments.start[:n + 1]),
            labels=np.array(self.segments.label[:n]),
            weights=np.where(active, np.asarray(self.weights), np.nan),
            dwell=np.array(self.dwell),
            log_popularity=np.array(self.transitions.log_popularity),
            alpha=self.transitions.alpha,
            gamma=self.transitions.gamma,
            drift=np.array(self.drift),
            wander=Wander(
                trend=np.where(active, np.asarray(self.trend), np.nan),
                centre=np.array(self.centre),
                modes=np.array(self.modes),
                course=np.array(self.course),
                sd=np.array(self.wander_sd),
                trials=self.wander_trials,
                day_variance=np.array(self.day_variance),
            ) if self.inputs.wander else None,
        )
