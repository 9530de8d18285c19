"""GLM-HMMs, fitted by MAP EM.

In that of Ashwood et al. (2022), each state has fixed weights. In the dynamic one (after Cuturela,
the IBL and Pillow) they take a Gaussian step between sessions, and each session may have its own
transitions. Every session starts afresh. A state responds as one of ours does, omissions included.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solveh_banded

from ...data.animal import Animal
from ...model.response import Responses
from ..chances import chances_under
from .forward_backward import forward_backward
from .glm import PRIOR_VARIANCE, Alternatives

Array = NDArray[np.float64]

# The Dirichlet priors, as counts that are added to the expected ones.
FIRST_COUNT, SWITCH_COUNT, STAY_COUNT = 0.5, 0.1, 10.0
LARGEST_MOVE = 2.0  # of a weight in one Newton step, beyond which its quadratic is not trusted


class Parameters(NamedTuple):
    """An axis of sessions has length 1 where all sessions share the value.

    Attributes:
        first: (states,) probabilities of a session's first state.
        transitions: (sessions, states, states) probabilities of the next trial's state, by row.
        weights: (sessions, states, regressors).
    """

    first: Array
    transitions: Array
    weights: Array


class Expectations(NamedTuple):
    """What the E step finds. Sums are by session where the `Parameters` are.

    Attributes:
        posterior: (trials, states) given all choices.
        counts: (sessions, states, states) expected transitions.
        gradient: (sessions, states, regressors) of the log-likelihood in the weights.
        curvature: (sessions, states, regressors, regressors) minus its Hessian, states given.
    """

    log_likelihood: float
    posterior: Array
    counts: Array
    gradient: Array
    curvature: Array


class Fitted(NamedTuple):
    """Parameters, their log posterior density up to a constant, and their E step."""

    parameters: Parameters
    value: float
    expected: Expectations


@dataclass(frozen=True, eq=False)
class GlmHmm:
    """One animal's choices, and the priors.

    Attributes:
        session_starts: (sessions + 1,).
        step: Standard deviation of a weight's step between sessions; 0 for fixed weights.
        usual: (states, states) transitions around which each session has its own; None if all
            sessions share theirs.
        concentration: The number of trials in each state that `usual` is worth in a session.
    """

    trials: Alternatives
    session_starts: NDArray[np.int64]
    step: float = 0.0
    usual: Array | None = None
    concentration: float = 0.0

    @classmethod
    def of(cls, animal: Animal, step: float = 0.0) -> Self:
        return cls(Alternatives.of(Responses.of(animal)), animal.session_starts, step)

    def fit(self, start: Parameters, rounds: int = 200, tolerance: float = 0.02) -> Fitted:
        """Climb from `start` until a round gains less than `tolerance` nats.

        A round is two EM steps and a leap along them (SQUAREM; Varadhan and Roland 2008).
        """
        sessions = len(self.session_starts) - 1
        best = self.evaluate(
            Parameters(
                start.first,
                _repeated(start.transitions, 1 if self.usual is None else sessions),
                _repeated(start.weights, sessions if self.step else 1),
            )
        )
        longest = 4.0
        for _ in range(rounds):
            once = self._climb(best)
            origin, first, second = map(_flat, (best.parameters, once.parameters, self._m(once)))
            move, bend = first - origin, second - 2 * first + origin
            length = np.clip(np.linalg.norm(move) / (np.linalg.norm(bend) + 1e-12), 1, longest)
            leap = self.evaluate(_shaped(origin + 2 * length * move + length**2 * bend, best))
            if leap.value >= once.value:
                longest *= 2 if length == longest else 1
            else:
                leap, longest = self._climb(once), max(2.0, length / 2)
            best, gain = leap, leap.value - best.value
            if gain < tolerance:
                break
        return best

    def evaluate(self, parameters: Parameters) -> Fitted:
        """The E step."""
        trials = self.trials.leads, self.trials.bounds, self.session_starts
        expected = Expectations(*forward_backward(*trials, *parameters))
        first, transitions, weights = parameters
        log_prior = (
            FIRST_COUNT * np.log(first).sum()
            + (self._prior_counts(len(first)) * np.log(transitions)).sum()
            - (self._precision(len(weights)) * _increments(weights) ** 2).sum() / 2
        )
        return Fitted(parameters, expected.log_likelihood + log_prior, expected)

    def chances(self, fitted: Fitted, rows: NDArray[np.bool_]) -> Array:
        """(rows, options) of responding with each, the state being judged from all trials."""
        weights, (trials,) = fitted.parameters.weights.swapaxes(0, 1), rows.nonzero()
        session = np.searchsorted(self.session_starts[1:], trials, side="right")
        by_state = chances_under(
            self.trials.responses[trials], weights[:, session if self.step else [0]]
        )
        return np.einsum("ts,stk->tk", fitted.expected.posterior[trials], by_state)

    def next_covariance(self, fitted: Fitted) -> Array:
        """(states, regressors, regressors) of the weights in one further session (Laplace)."""
        identity = np.eye(self.trials.leads.shape[1])
        covariance = PRIOR_VARIANCE * identity
        for curvature in fitted.expected.curvature:
            covariance = np.linalg.inv(np.linalg.inv(covariance) + curvature)
            covariance = covariance + self.step**2 * identity
        return covariance

    def _climb(self, fitted: Fitted) -> Fitted:
        """One EM step, shortened if Newton's method overshoots."""
        moved = self._m(fitted)
        for _ in range(10):
            if (climbed := self.evaluate(moved)).value >= fitted.value:
                return climbed
            moved = moved._replace(weights=(moved.weights + fitted.parameters.weights) / 2)
        return fitted

    def _m(self, fitted: Fitted) -> Parameters:
        """The M step, in which the weights take one Newton step."""
        weights, expected = fitted.parameters.weights, fitted.expected
        sessions, states, d = weights.shape
        precision = self._precision(sessions)
        gradient = expected.gradient + np.diff(precision * _increments(weights), axis=0, append=0)

        # Ordered by state, session and regressor, minus the Hessian is banded.
        bands = np.zeros((d + 1, states, sessions, d))
        for k in range(d):
            bands[k, ..., : d - k] = expected.curvature.diagonal(-k, 2, 3).swapaxes(0, 1)
        bands[0] += precision[:, 0]
        bands[0, :, :-1] += precision[1:, 0]
        bands[d, :, :-1] = -precision[1:, 0]
        move = solveh_banded(
            bands.reshape(d + 1, -1), gradient.swapaxes(0, 1).ravel(), lower=True
        ).reshape(states, sessions, d)
        move /= np.maximum(1, np.abs(move).max(axis=(1, 2), keepdims=True) / LARGEST_MOVE)
        return Parameters(
            _normalised(FIRST_COUNT + expected.posterior[self.session_starts[:-1]].sum(axis=0)),
            _normalised(expected.counts + self._prior_counts(states)),
            np.ascontiguousarray(weights + move.swapaxes(0, 1)),
        )

    def _prior_counts(self, states: int) -> Array:
        if self.usual is None:
            return np.where(np.eye(states), STAY_COUNT, SWITCH_COUNT)
        return self.concentration * self.usual

    def _precision(self, sessions: int) -> Array:
        """(sessions, 1, 1) one over the variance of the step into each session."""
        return 1 / np.array([PRIOR_VARIANCE] + [self.step**2] * (sessions - 1))[:, None, None]


def _increments(weights: Array) -> Array:
    return np.diff(weights, axis=0, prepend=0)


def _normalised(values: Array) -> Array:
    return values / values.sum(axis=-1, keepdims=True)


def _repeated(values: Array, sessions: int) -> Array:
    return np.broadcast_to(values, (sessions, *values.shape[1:])).copy()


def _flat(parameters: Parameters) -> Array:
    """One vector, in which every value is allowed."""
    first, transitions, weights = parameters
    return np.concatenate([np.log(first), np.log(transitions).ravel(), weights.ravel()])


def _shaped(flat: Array, like: Fitted) -> Parameters:
    first, transitions, weights = like.parameters
    *logs, values = np.split(flat, np.cumsum([first.size, transitions.size]))
    shares = [np.exp(part.clip(-40, 40)) for part in logs]
    return Parameters(
        _normalised(shares[0]),
        _normalised(shares[1].reshape(transitions.shape)),
        values.reshape(weights.shape),
    )
