"""Whether a signal follows the states within sessions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orth

from .segments import Sequences

NEGLIGIBLE = 1e-6
"""In trials: the least by which a direction of the centred indicators has to vary."""

Row = dict[str, Any]


class WithinSessionTest:
    """Regression of a signal on state indicators and covariates, all centred in each session.

    The null is the same regression on each surrogate sequence. Sessions in one state throughout
    say nothing either way, and are left out of it.
    """

    def __init__(self, sequences: Sequences, recorded: NDArray[np.bool_], covariates: NDArray):
        """For signals that have values on the (trials,) `recorded`; `covariates` is (trials, n)."""
        self._sequences, self._used = sequences, recorded & sequences.varies
        counts = sequences.totals(self._used)
        self._visits = counts[0] > 0
        self._sizes = counts[0].sum(axis=1).clip(min=1)
        switching = np.count_nonzero(counts, axis=2) > 1
        self._about = {
            "trials": int(recorded.sum()),
            "sessions": len(np.unique(sequences.session[recorded])),
            "switching_sessions": int(switching[0].sum()),
        }
        # The animal is tested only if its state changes on recorded trials; so is a surrogate.
        self._comparable = switching[1:].any(axis=1)

        centred = [self._standardised(column)[0] for column in covariates.T]
        self._basis = orth(np.column_stack([np.zeros(len(recorded)), *centred]), rcond=1e-9)
        gram = counts.sum(axis=1)[:, None] * np.eye(counts.shape[2])
        gram -= counts.mT @ (counts / self._sizes[:, None])
        for direction in self._basis.T:
            shared = sequences.totals(direction).sum(axis=1)
            gram -= shared[:, None] * shared[..., None]
        # The indicators sum to one, so the Gram matrix is always singular.
        values, self._vectors = np.linalg.eigh(gram)
        self._inverse = 1 / np.where(values > NEGLIGIBLE, values, np.inf)

    def __call__(self, signal: NDArray[np.float64]) -> tuple[Row, list[Row]]:
        """The test of a (trials,) signal, and its difference between each two states that meet."""
        residual, scale = self._standardised(signal)
        residual -= self._basis @ (residual @ self._basis)
        refusals = {
            "the state never changes within a session's recorded trials": (
                not self._about["switching_sessions"]
            ),
            "the signal is constant within the sessions whose state changes": not scale,
            "the covariates explain all of the signal": residual @ residual < 1e-12,
            "the covariates cannot be told from the states": not self._inverse[0].any(),
            "no surrogate changes state within the recorded trials": not self._comparable.any(),
        }
        if reason := next((reason for reason, holds in refusals.items() if holds), None):
            return self._about | {"reason": reason}, []

        projections = np.vecmat(self._sequences.totals(residual).sum(axis=1), self._vectors)
        explained = np.vecdot(projections**2, self._inverse) / (residual @ residual)
        observed, null = explained[0], explained[1:][self._comparable]
        test = {
            "r_squared": observed,
            "null_median": np.median(null),
            "null_95": np.quantile(null, 0.95),
            "surrogates": len(null),
            "p": (1 + np.sum(null >= observed * (1 - 1e-9))) / (1 + len(null)),
        }
        coefficients = self._vectors[0] @ (projections[0] * self._inverse[0])
        return self._about | test, self._differences(coefficients, scale)

    def _standardised(self, values: NDArray) -> tuple[NDArray[np.float64], float]:
        """(trials,) centred by session and of length 1, 0 where unused; and the length before."""
        session = self._sequences.session
        values = np.where(self._used, values, 0.0)
        centred = (values - (np.bincount(session, values) / self._sizes)[session]) * self._used
        length = float(np.linalg.norm(centred))
        if length <= 1e-12 * np.linalg.norm(values):  # nothing but rounding
            return np.zeros(len(values)), 0.0
        return centred / length, length

    def _differences(self, coefficients: NDArray, scale: float) -> list[Row]:
        """Only differences between coefficients mean anything, and only outside the null space."""
        together = np.tril(self._visits.T @ self._visits.astype(int), -1)
        unknown = self._vectors[0][:, self._inverse[0] == 0]
        rows = []
        for state, reference in np.argwhere(together):
            known = np.allclose(unknown[state], unknown[reference], atol=1e-6)
            difference = coefficients[state] - coefficients[reference] if known else np.nan
            rows.append(
                {
                    "state": state + 1,
                    "reference": reference + 1,
                    "sessions": together[state, reference],
                    "difference": difference * scale,
                    "difference_in_sd": difference * np.sqrt(self._used.sum()),
                }
            )
        return rows
