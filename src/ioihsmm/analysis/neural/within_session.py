"""Whether a signal follows the states within sessions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.sparse import csr_array

from ...posterior.partitions import spread
from ...posterior.posterior import Posterior
from .covariates import Covariates
from .noise import Array, Cosines

LONGEST_GAP = 50
"""Trials without a recording, beyond which a signal is not compared with what it was before."""
LEAST_FREEDOM = 30
"""Trials that must be left for the noise, once every covariate has taken one."""
NEGLIGIBLE = 1e-6
"""In trials: the least by which a contrast between states has to vary."""

Row = dict[str, Any]


class WithinSessionTest:
    """Regression of a signal on the states' probabilities and covariates, with drifting noise.

    Each stretch of recorded trials has its own mean, so only those with a switch compare states.
    The others help to learn the noise and the covariates' effects.
    """

    def __init__(self, posterior: Posterior, recorded: NDArray[np.bool_], covariates: Covariates):
        """For signals that have values on the (trials,) `recorded`."""
        session, rows = posterior.animal.session_index, np.flatnonzero(recorded)
        breaks = np.flatnonzero(np.diff(session[rows]) | (np.diff(rows) > LONGEST_GAP + 1)) + 1
        stretches = [part for part in np.split(rows, breaks) if len(part) > 1]
        states = np.zeros((len(recorded), posterior.n_states))
        self._meetings = np.zeros((session[-1] + 1, posterior.n_states, posterior.n_states), bool)
        self._switching = []
        for position, part in enumerate(stretches):
            if len(visited := np.unique(posterior.state[part]) - 1) > 1:
                chances = posterior.probabilities[np.ix_(part, visited)] + 1e-9
                states[np.ix_(part, visited)] = chances / chances.sum(axis=1, keepdims=True)
                self._meetings[session[part[0]]][np.ix_(visited, visited)] = True
                self._switching.append(position)
        self._about: Row = {
            "trials": len(rows),
            "sessions": len(np.unique(session[rows])),
            "switching_sessions": int(self._meetings.any(axis=(1, 2)).sum()),
        }
        if not self._switching:
            self._about["reason"] = "the state never changes within a session's recorded trials"
            return

        self._cosines = cosines = Cosines(stretches)
        self._drawn = _drawn_states(posterior, np.concatenate(stretches))
        time, self._behaviour = (_basis(cosines.of(columns)) for columns in covariates)
        known, states = _basis(np.c_[self._behaviour, time]), cosines.of(states)
        apart = states - known @ (known.T @ states)
        sizes, vectors = np.linalg.eigh(apart.T @ apart)
        self._told, self._unknown = vectors[:, sizes > NEGLIGIBLE], vectors[:, sizes <= NEGLIGIBLE]
        self._time, self._rest = time, np.c_[time, states @ self._told]
        self._span = np.c_[known, _basis(apart @ self._told)]
        self._freedom = len(known) - self._span.shape[1] - len(self._switching) + 1
        if self._freedom < LEAST_FREEDOM:
            self._about["reason"] = "too few trials were recorded to allow for the covariates"
        elif not self._told.size:
            self._about["reason"] = "the covariates cannot be told from the states"

    def __call__(self, signal: Array) -> tuple[Row, list[Row]]:
        """The test of a (trials,) signal, and its difference between each two states that meet."""
        if "reason" in self._about:
            return self._about, []
        y = self._cosines.of(signal)
        sd, residual = float(np.sqrt(np.mean(y**2))), y - self._span @ (y @ self._span)
        if np.mean(residual**2) <= 1e-12 * sd**2:
            return self._about | {"reason": "the signal has no noise"}, []
        found, covariance, influence = self._regress(y, residual)
        statistic = found @ np.linalg.solve(covariance, found) / len(found)
        test = {"p": stats.f.sf(statistic, len(found), self._freedom)}
        # Had the states been another draw's, the estimates would mix their levels. That adds to
        # the error in proportion to the levels' differences, so it leaves the test as it is.
        mixed = (self._drawn @ influence).reshape(-1, len(self._told) + 1, len(found))
        mixed[:, 1:] -= self._told
        covariance += np.mean(found**2) * np.mean(mixed.mT @ mixed, axis=0)
        return self._about | test, [r | {"sd": sd} for r in self._differences(found, covariance)]

    def _regress(self, y: Array, plain: Array) -> tuple[Array, Array, Array]:
        """The states' contrasts, their covariance, and each trial's influence on them.

        `plain` is the residual of unweighted least squares. A recording's gain changes by day, so
        the response to behaviour has a factor in each stretch with a switch. Gauss-Newton steps
        find those, at first without the states, which would take up what the factors still miss.
        """
        cosines, behaviour = self._cosines, self._behaviour
        weight = cosines.variances(plain, 1 - np.vecdot(self._span, self._span)) ** -0.5
        own = np.equal.outer(cosines.stretch, self._switching)
        gain, response, n = np.ones((len(y), 1)), np.zeros((len(y), 1)), own.shape[1]
        for step, rest in enumerate([self._time, self._time, self._rest, self._rest]):
            design = np.hstack([own * response, gain * behaviour, rest])
            design *= weight[:, None]
            gram = design.T @ design
            ridge = 1e-10 * gram.diagonal() + (np.arange(len(gram)) < n)
            inverse = np.linalg.inv(gram + np.diag(ridge))
            slopes = inverse @ (y * weight @ design)
            residual = y * weight - design @ slopes
            gain += own @ slopes[:n, None]
            response = behaviour @ slopes[n : n + behaviour.shape[1], None]
            if step == 2:
                freedom = 1 - np.vecdot(design @ inverse, design)
                weight = cosines.variances(residual / weight, freedom) ** -0.5
        contrasts = slice(-self._told.shape[1], None)
        residual *= np.sqrt(len(y) / self._freedom)
        influence = design @ inverse[:, contrasts]
        covariance = cosines.covariance(influence, residual, weight)
        return slopes[contrasts], covariance, cosines.at_trials(influence * weight[:, None])

    def _differences(self, found: Array, covariance: Array) -> list[Row]:
        """A difference that the covariates can imitate is left empty."""
        together, rows = np.tril(self._meetings.sum(axis=0), -1), []
        reach = stats.t.ppf(0.975, self._freedom)
        for state, reference in np.argwhere(together):
            pair = {"state": state + 1, "reference": reference + 1}
            rows.append(pair | {"sessions": together[state, reference]})
            if np.allclose(self._unknown[state], self._unknown[reference], atol=1e-4):
                contrast = self._told[state] - self._told[reference]
                middle, margin = contrast @ found, reach * np.sqrt(contrast @ covariance @ contrast)
                ends = {"ci_low": middle - margin, "ci_high": middle + margin}
                rows[-1] |= {"difference": middle} | ends
        return rows


def _drawn_states(posterior: Posterior, rows: NDArray[np.int64]) -> csr_array:
    """(draws × (K + 1), rows) whether some draws have each trial in `other`, in state 1, …."""
    draws = spread(list(zip(posterior.matches, posterior.samples.pooled, strict=True)), 50)
    states = np.array([matches[draw.trial_labels()[rows]] for matches, draw in draws])
    return csr_array((states[:, None] == np.c_[: posterior.n_states + 1]).reshape(-1, len(rows)))


def _basis(columns: Array) -> Array:
    """Orthonormal columns that span the same."""
    columns = columns / np.linalg.norm(columns, axis=0).clip(min=1e-9)
    sizes, vectors = np.linalg.eigh(columns.T @ columns)
    return columns @ (vectors[:, sizes > 1e-7] / np.sqrt(sizes[sizes > 1e-7]))
