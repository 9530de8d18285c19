"""Step 4: Metropolis steps on α, γ and β, in logs."""

cimport cython
from libc.math cimport exp, lgamma, pow

from .state cimport CONCENTRATIONS
from .transitions cimport LabelSet
from .variates cimport accept, below, log_gamma, normal, uniform

# Near the spread of the log parameters, which the data hardly narrow.
cdef double STEP = 0.8
cdef int POPULARITY_MOVES = 4
cdef LabelSet EVERY_LABEL = -1


@cython.final
cdef class ConcentrationStep:
    def __init__(self, State state):
        self.state, self.present = state, state.transitions
        self.proposal = Transitions(state.inputs)

    cdef void run(self) noexcept nogil:
        cdef int k, _move, n = self.state.inputs.n_labels
        cdef double log_ratio, gamma
        self.proposal.copy(self.present)

        # α alone
        log_ratio = self._walk(&self.proposal.alpha)
        self._settle(log_ratio + self._log_gain())

        # γ given β
        log_ratio, gamma = self._walk(&self.proposal.gamma), self.proposal.gamma
        log_ratio += lgamma(gamma) - n * lgamma(gamma / n)
        log_ratio -= lgamma(self.present.gamma) - n * lgamma(self.present.gamma / n)
        for k in range(n):
            log_ratio += (gamma - self.present.gamma) / n * self.present.log_popularity[k]
        self._settle(log_ratio)

        # γ together with all of β
        log_ratio = self._walk(&self.proposal.gamma)
        self.proposal.count(self.state.segments)
        self.present.count(self.state.segments)
        self.proposal.propose_popularity(EVERY_LABEL, self.state.rng)
        log_ratio += self.proposal.log_popularity_weight(EVERY_LABEL)
        log_ratio -= self.present.log_popularity_weight(EVERY_LABEL)
        self._settle(log_ratio + self._log_gain())

        for _move in range(POPULARITY_MOVES):
            self._move_popularity(below(self.state.rng, n))

    cdef void _move_popularity(self, int label) noexcept nogil:
        """Write β as independent gamma variates over their sum, and move one of them."""
        cdef double shape = self.present.gamma / self.state.inputs.n_labels
        cdef double log_sum = log_gamma(self.state.rng, self.present.gamma)
        cdef double old = self.present.log_popularity[label] + log_sum, new, log_ratio = 0
        if uniform(self.state.rng) < 0.3:
            new = log_gamma(self.state.rng, shape)
        else:  # its log may be known to within 1, or only to within 1 / shape
            new = old + normal(self.state.rng) * pow(shape, -uniform(self.state.rng))
            log_ratio = shape * (new - old) - exp(new) + exp(old)
        self.proposal.log_popularity[label] = new - log_sum
        self._settle(log_ratio + self._log_gain())

    cdef double _walk(self, double *concentration) noexcept nogil:
        """Take a step in its log. Returns the log ratio of the priors, with the Jacobian."""
        cdef double step = STEP * normal(self.state.rng), old = concentration[0]
        concentration[0] = old * exp(step)
        return (
            self.state.inputs.concentration_shape * step
            - self.state.inputs.concentration_rate * (concentration[0] - old)
        )

    cdef double _log_gain(self) noexcept nogil:
        self.proposal.refresh()
        return (
            self.proposal.log_prior(self.state.segments)
            - self.present.log_prior(self.state.segments)
        )

    cdef void _settle(self, double log_ratio) noexcept nogil:
        if self.state.count(CONCENTRATIONS, accept(self.state.rng, log_ratio)):
            self.present.copy(self.proposal)
        else:
            self.proposal.copy(self.present)
