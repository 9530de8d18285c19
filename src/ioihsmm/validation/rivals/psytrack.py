"""The baseline of Roy et al. (2021): weights in a Gaussian random walk over trials.

Unknowns are ordered trial by trial, so the Hessian of the log posterior is banded. A trial whose
`choice` is 0 keeps its place in the walk and adds no likelihood.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.optimize import minimize
from scipy.special import expit

Array = NDArray[np.float64]

INITIAL_SD = 16.0  # of the first trial's weights, as in the psytrack package
FIRST_GUESS = (2.0**-5, 2.0**-2)  # of the step sizes within and between sessions
STEP_BOUNDS = (2.0**-13, 2.0**3)
MAX_NEWTON_STEPS = 200


@dataclass(frozen=True, eq=False)
class RandomWalk:
    """One animal's choices under the random-walk prior.

    Step sizes are standard deviations, (kinds, regressors): the first row within sessions and the
    last between them, so that a single row serves for both.

    Attributes:
        x: (trials, regressors).
        choice: (trials,) −1 left, +1 right, 0 missing or held out.
        session_starts: (sessions + 1,).
    """

    x: Array
    choice: NDArray[np.int8]
    session_starts: NDArray[np.int64]

    def fit(self, session_steps: bool = True) -> tuple[Array, Array]:
        """The step sizes of highest Laplace evidence, and their MAP weights."""
        first = np.repeat(FIRST_GUESS[: 1 + session_steps], self.x.shape[1])
        weights = np.zeros_like(self.x)

        def loss(log_steps: Array) -> tuple[float, Array]:
            nonlocal weights
            steps = np.exp(log_steps).reshape(-1, self.x.shape[1])
            weights = self.weights(steps, start=weights)
            evidence, gradient = self.evidence(steps, weights)
            return -evidence, -gradient.ravel()

        found = minimize(
            loss,
            np.log(first),
            jac=True,
            method="L-BFGS-B",
            bounds=[np.log(STEP_BOUNDS)] * len(first),
            options={"gtol": 0.1, "ftol": 1e-6},  # stops within about 0.1 nats of the best
        )
        steps = np.exp(found.x).reshape(-1, self.x.shape[1])
        return steps, self.weights(steps, start=weights)

    def weights(self, steps: Array, start: Array | None = None) -> Array:
        """(trials, regressors) the MAP weights, by Newton's method with step halving."""
        precision = self._precision(steps)
        weights = np.zeros_like(self.x) if start is None else start
        value = self._log_joint(weights, precision)
        for _ in range(MAX_NEWTON_STEPS):
            p = expit(self._logits(weights))
            residual = np.where(self.choice == 0, 0, (self.choice > 0) - p)
            pull = precision * _increments(weights)
            gradient = residual[:, None] * self.x + np.diff(pull, axis=0, append=0)
            move = _solve(_factor(self.x, self._curvature(p), precision), gradient)
            gain = np.vdot(gradient, move)
            if gain < 1e-3:  # convergence is quadratic, so this last step leaves almost nothing
                return weights + move
            while (moved := self._log_joint(weights + move, precision)) < value:
                move /= 2
            weights, value = weights + move, moved
        raise ArithmeticError("Newton's method did not find the random walk's MAP weights")

    def evidence(self, steps: Array, weights: Array) -> tuple[float, Array]:
        """The Laplace log evidence at the MAP `weights`, and its gradient in log `steps`."""
        x, precision = self.x, self._precision(steps)
        p = expit(self._logits(weights))
        curvature = self._curvature(p)
        forward = _factor(x, curvature, precision)
        evidence = (
            self._log_joint(weights, precision)
            + np.log(precision).sum() / 2
            - np.log(forward[0]).sum()
        )

        # Eliminating trials from either end gives what the past and the future know of each one.
        onward = np.vstack([precision[1:], np.zeros_like(precision[:1])])
        backward = _factor(x[::-1], curvature[::-1], onward[::-1], last=precision[0])
        past = _pivots(forward, onward) - np.einsum("t,ti,tj->tij", curvature, x, x)
        covariance = np.linalg.inv(past + _pivots(backward, precision[::-1])[::-1])
        shrinkage = np.einsum("tii->ti", past) - np.einsum("tij,tij->ti", past @ covariance, past)

        # The MAP moves with the step sizes, and the Hessian's determinant with it.
        logit_variance = np.einsum("ti,ti->t", np.einsum("tij,tj->ti", covariance, x), x)
        shift = _solve(forward, (logit_variance * curvature * (2 * p - 1))[:, None] * x)
        increments = _increments(weights)
        by_trial = precision * increments * (increments + _increments(shift))
        by_trial -= shrinkage / precision

        gradient = np.zeros_like(steps)
        between = by_trial[self.session_starts[1:-1]].sum(axis=0)
        gradient[0] += by_trial[1:].sum(axis=0) - between
        gradient[-1] += between
        return float(evidence), gradient

    def last_covariance(self, steps: Array, weights: Array) -> Array:
        """(regressors, regressors) of the last trial's weights, around the MAP `weights`."""
        curvature = self._curvature(expit(self._logits(weights)))
        factor = _factor(self.x, curvature, self._precision(steps))
        d = self.x.shape[1]
        return np.linalg.inv(_pivots(factor[:, -d:], np.zeros((1, d)))[0])

    def _precision(self, steps: Array) -> Array:
        """(trials, regressors) one over the variance of the step into each trial."""
        precision = np.tile(steps[0] ** -2, (len(self.x), 1))
        precision[self.session_starts[:-1]] = steps[-1] ** -2
        precision[0] = INITIAL_SD**-2
        return precision

    def _logits(self, weights: Array) -> Array:
        return np.einsum("td,td->t", self.x, weights)

    def _curvature(self, p: Array) -> Array:
        return np.where(self.choice == 0, 0, p * (1 - p))

    def _log_joint(self, weights: Array, precision: Array) -> float:
        misfit = np.logaddexp(0, -self.choice * self._logits(weights))[self.choice != 0].sum()
        return float(-misfit - np.vdot(precision, _increments(weights) ** 2) / 2)


def _increments(weights: Array) -> Array:
    return np.diff(weights, axis=0, prepend=0)


def _factor(x: Array, curvature: Array, precision: Array, last: Array | float = 0.0) -> Array:
    """(regressors + 1, trials × regressors) the lower banded Cholesky factor of minus the Hessian.

    `last` is a further prior precision on the last trial's weights.
    """
    n, d = x.shape
    bands = np.zeros((d + 1, n, d))
    scaled = curvature[:, None] * x
    for k in range(d):
        bands[k, :, : d - k] = scaled[:, k:] * x[:, : d - k]
    bands[0] += precision
    bands[0, :-1] += precision[1:]
    bands[0, -1] += last
    bands[d, :-1] = -precision[1:]
    return cholesky_banded(bands.reshape(d + 1, -1), lower=True, check_finite=False)


def _solve(factor: Array, right: Array) -> Array:
    return cho_solve_banded((factor, True), right.ravel(), check_finite=False).reshape(right.shape)


def _pivots(factor: Array, onward: Array) -> Array:
    """(trials, regressors, regressors) each trial's precision given it and those eliminated before.

    `onward` (trials, regressors) is the precision of the step to the next trial, which is removed.
    """
    n, d = onward.shape
    rows, columns = np.tril_indices(d)
    blocks = np.zeros((n, d, d))
    blocks[:, rows, columns] = factor.T.reshape(n, d, d + 1)[:, columns, rows - columns]
    pivots = blocks @ blocks.mT
    pivots[:, range(d), range(d)] -= onward
    return pivots
