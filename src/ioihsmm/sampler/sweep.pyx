"""The sweep, and the quantities that are traced along it."""

cimport cython

from .boundaries cimport move_boundaries
from .collapsed cimport Judge
from .concentrations cimport ConcentrationStep
from .deal cimport Dealer
from .joint cimport JointMove
from .paths cimport Path
from .inputs cimport ChainInputs
from .quadratics cimport Quadratics
from .relabel cimport relabel, swap, swap_in_role
from .segments cimport Segments
from .sessions cimport SessionStep
from .split cimport shift, split_or_merge
from .state cimport State
from .wander cimport WanderStep
from .weights cimport WeightStep

import numpy as np

from .samples import QUANTITIES

STEPS = ("weights", "collapsed", "sessions", "concentrations", "wander")
cdef int SETTLING_SWEEPS = 60


@cython.final
cdef class Sweeper:
    """Moves a `State` according to a `Plan`."""

    cdef readonly State state
    cdef ChainInputs inputs
    cdef WeightStep weights
    cdef WanderStep wander
    cdef Judge judge
    cdef JointMove joint
    cdef Dealer dealer
    cdef SessionStep sessions
    cdef ConcentrationStep concentrations
    cdef int relabels, swaps, roles, splits, shifts, joint_splits, deals, window
    cdef double cuts
    cdef int[::1] occupancy

    def __init__(self, State state, plan):
        quadratics = Quadratics(state)
        path = Path(state, quadratics)
        self.state, self.inputs = state, state.inputs
        self.weights = WeightStep(state, path, plan)
        if self.inputs.wander:
            self.wander = WanderStep(state, quadratics, plan)
        self.judge = Judge(state, path, Path(state, quadratics), plan.reach)
        self.joint = JointMove(self.judge, quadratics)
        self.dealer = Dealer(self.judge)
        self.sessions = SessionStep(state)
        self.concentrations = ConcentrationStep(state)
        self.occupancy = np.zeros(self.inputs.n_labels, np.intc)
        if self.inputs.n_labels > 1:
            self.relabels, self.swaps, self.roles = plan.relabels, plan.swaps, plan.roles
            self.splits, self.shifts = plan.splits, plan.shifts
            self.joint_splits, self.deals = plan.joint_splits, plan.deals
            self.cuts, self.window = plan.cuts, plan.window

    def run(self, long done, long stop, long stride=1):
        """Sweeps done + 1 … stop, without the GIL. Returns `QUANTITIES` at each `stride`."""
        trace = np.zeros((stop // stride - done // stride, len(QUANTITIES)))
        cdef double[:, ::1] rows = trace
        cdef long sweep, row = 0
        cdef int step
        with nogil:
            for sweep in range(done + 1, stop + 1):
                for step in range(5):
                    self._step(step)
                if sweep % stride == 0:
                    self._measure(self.state.segments, &rows[row, 0])
                    row += 1
        return trace

    def settle(self):
        """Take a chain's first weights, which must be 0, to their peak, and let states form.

        The wander waits meanwhile. Else it could grow to cover large switches, and stay there.
        """
        cdef int _sweep, step
        with nogil:
            self.weights.settle()
            for _sweep in range(SETTLING_SWEEPS * self.inputs.wander):
                for step in range(4):
                    self._step(step)

    def step(self, name):
        """One of `STEPS`, which must be taken in their order."""
        self._step(STEPS.index(name))

    cdef void _step(self, int step) noexcept nogil:
        cdef int _move
        if step == 0:
            self.state.transitions.refresh()
            self.weights.run()
        elif step == 1:
            self.judge.begin()
            for _move in range(self.joint_splits):
                self.joint.run()
            for _move in range(self.splits):
                split_or_merge(self.judge)
            for _move in range(self.shifts):
                shift(self.judge)
            for _move in range(self.relabels):
                relabel(self.judge)
            for _move in range(self.swaps):
                swap(self.judge)
            for _move in range(self.roles):
                swap_in_role(self.judge, self.deals > 0)
            for _move in range(self.deals):
                self.dealer.run()
            self.judge.end()
        elif step == 2:
            if self.cuts:
                self.sessions.run(self.cuts)
            if self.window:
                move_boundaries(self.state, self.state.segments, self.window)
        elif step == 3:
            self.concentrations.run()
        elif self.inputs.wander:
            self.wander.run()

    cdef void _measure(self, Segments segments, double *row) noexcept nogil:
        cdef int i, k, size, largest = 0, second = 0, fifths = 0, tenths = 0, states = 0
        cdef double log_likelihood = -self.inputs.trials.missing_log_likelihood
        for k in range(self.inputs.n_labels):
            self.occupancy[k] = 0
        for i in range(segments.n):
            self.occupancy[segments.label[i]] += segments.length(i)
            log_likelihood += self.inputs.vector.log_likelihood(
                &self.state.design, &segments.start[i], 1,
                &self.state.weights[segments.label[i], segments.session[i], 0],
            )
        for k in range(self.inputs.n_labels):
            size = self.occupancy[k]
            second, largest = max(second, min(size, largest)), max(size, largest)
            fifths += 5 * size > self.inputs.n_trials
            tenths += 10 * size > self.inputs.n_trials
            states += size > 0
        row[0], row[1], row[2], row[3] = largest, second, fifths, tenths
        row[4], row[5], row[6] = log_likelihood, segments.n, states
        row[7], row[8] = self.state.transitions.alpha, self.state.transitions.gamma
