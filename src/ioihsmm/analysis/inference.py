"""Means, differences and correlations over animals, each with one interval and one p.

An animal enters by its posterior mean, whose errors are then part of the variation between
animals. Where two ways of testing rest on different assumptions, we report the larger p and the
wider interval, which hold if either assumption does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

from ..support.streams import stream

LEVEL = 0.05
"""Intervals hold 95%, and the report takes a p up to this for an effect."""
CREDIBLE = 0.95
"""The posterior probability from which something counts as found in an animal."""
ROUNDING = 1e-9
BATCH = 2000
LEAST_RELIABILITY = 0.25
"""A correlation is at most doubled for the doubt about a measure. Its interval has no limit."""
FEW_ANIMALS = "There are too few animals, or they are too alike."


def average(values: ArrayLike, weights: ArrayLike = True, axis: int | tuple = -1) -> NDArray:
    """The weighted mean of the values that are not NaN; NaN if none has weight."""
    known = ~np.isnan(values)
    weights = known * np.asarray(weights)
    with np.errstate(invalid="ignore"):
        return (np.where(known, values, 0) * weights).sum(axis, float) / weights.sum(axis)


def mean_over_animals(values: ArrayLike, step: float = 0, shared: ArrayLike = 0) -> pd.DataFrame:
    """A row per column of `values` (animals, ...): `animals`, their `mean`, and its interval.

    Student's interval is too short for skewed values, whose rare large ones a small sample lacks.
    So each end allows for one more animal as far out as the furthest, and further by as much as
    that side's tail is the longer.

    Args:
        step: For counts and shares, by how much an animal may differ though none here does.
        shared: The size of an error that all animals may have, which does not average out.
    """
    table = np.asarray(values, float)
    table = table[:, None] if table.ndim == 1 else table
    n, mean = (~np.isnan(table)).sum(0), average(table, axis=0)
    deviation, freedom = np.nan_to_num(table - mean), np.where(n > 1, n - 1, np.nan)
    far = np.array([side.max(0, initial=0) for side in (-deviation, deviation)])
    further = np.maximum(2 * far - far.min(0), step) / n.clip(1)
    errors = np.sqrt((deviation**2).sum(0) / (freedom * n) + further**2)
    below, above = np.hypot(stdtrit(freedom, 1 - LEVEL / 2) * errors, shared)
    return pd.DataFrame(
        {"animals": n, "mean": mean, "ci_low": mean - below, "ci_high": mean + above}
    )


def paired_test(differences: ArrayLike, inflation: float = 1) -> dict:
    """Student's test of whether `differences` (animals,), each within an animal, average 0.

    Args:
        inflation: Of the variance, where the differences are not quite independent.
    """
    known = pd.Series(np.asarray(differences, float)).dropna()
    mean, error, freedom = known.mean(), known.sem() * inflation**0.5, len(known) - 1
    error = error if error > ROUNDING else np.nan
    half, p = stdtrit(freedom, 1 - LEVEL / 2) * error, 2 * stdtr(freedom, -abs(mean) / error)
    found = {
        "animals": len(known),
        "difference": mean,
        "ci_low": mean - half,
        "ci_high": mean + half,
    }
    return found | {"p": p, "reason": FEW_ANIMALS if np.isnan(p) else None}


def holm(p: pd.Series) -> pd.Series:
    """`p`, corrected for the number of tests that it holds."""
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def with_holm(tests: pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """`tests` with `p_holm` after `p`, corrected among the rows with one value of `by`."""
    tests, corrected = (
        tests.copy(),
        tests.groupby(by)["p"].transform(holm) if by else holm(tests["p"]),
    )
    tests.insert(list(tests).index("p") + 1, "p_holm", corrected)
    return tests


def indicators(labels: ArrayLike) -> NDArray[np.float64]:
    """(animals, labels), in the order of their first appearance."""
    codes, distinct = pd.factorize(np.asarray(labels))
    return np.eye(len(distinct))[codes]


class Effect(NamedTuple):
    """An estimate, the ends of its 95% interval, and its p."""

    value: float
    low: float
    high: float
    p: float

    def widened(self, other: "Effect") -> "Effect":
        """This estimate, with the interval that spans both and the larger p."""
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Effect(self.value, low, high, max(self.p, other.p))


class Contrast:
    """The sum, by `weights`, of the first coefficients of a regression on `design` (animals, ...).

    Each animal has a variance of its own (HC2 errors), so for two groups it is Welch's test.

    Attributes:
        shares: (animals,) what each animal's value counts in the estimate.
        testable: Whether the design determines both the estimate and its error.
    """

    def __init__(self, design: NDArray, weights: Sequence[float]) -> None:
        wanted = np.pad(np.asarray(weights, float), (0, design.shape[1] - len(weights)))
        solve = np.linalg.pinv(design, rtol=ROUNDING)
        self.shares, self.residuals = wanted @ solve, np.eye(len(design)) - design @ solve
        self._free = self.residuals.diagonal().clip(ROUNDING)
        counts = abs(self.shares) > ROUNDING
        self._lever = counts * self.shares**2 / self._free
        self.determined = np.allclose(self.shares @ design, wanted)
        self.testable = self.determined and bool((self._free[counts] > 1e-6).all())

    def error(self, values: NDArray) -> NDArray[np.float64]:
        """The standard error, for `values` (..., animals)."""
        return np.sqrt((values @ self.residuals) ** 2 @ self._lever)

    def t(self, values: NDArray) -> NDArray[np.float64]:
        """The estimate's size against its error."""
        scale = ROUNDING * (1 + abs(values).max())
        size = abs(values @ self.shares)
        return (size > scale) * size / self.error(values).clip(scale)

    def effect(self, values: NDArray, groups: NDArray | None = None) -> Effect:
        """By Student's t, with Satterthwaite's degrees of freedom for the `groups`' variances."""
        members = np.ones((len(values), 1)) if groups is None else groups
        spread = members @ ((values @ self.residuals) ** 2 @ members / (self._free @ members))
        scaled = self.residuals * np.sqrt(self._lever)
        parts = scaled.T * (spread / (spread.max() or 1) + ROUNDING) @ scaled
        freedom = parts.trace() ** 2 / (parts**2).sum()
        value, half = values @ self.shares, stdtrit(freedom, 1 - LEVEL / 2) * self.error(values)
        return Effect(value, value - half, value + half, 2 * stdtr(freedom, -self.t(values)))


@dataclass(frozen=True)
class Shuffles:
    """The random orders behind one p, which depend on nothing but `seed` and `keys`.

    SciPy's `permutation_test` cannot keep to strata.
    """

    number: int
    seed: int
    keys: tuple[str, ...]

    def t(self, contrasts: Sequence[Contrast], values: NDArray, strata: NDArray) -> NDArray:
        """(1 + number, contrasts) their `t` as it is, and then with the animals shuffled.

        `strata` (animals, strata) says among whom an animal is shuffled.
        """
        rng, found = stream(self.seed, *self.keys), []
        for start in range(0, self.number + 1, BATCH):
            shuffled = np.tile(values, (min(BATCH, self.number + 1 - start), 1))
            for members in strata.T.astype(bool):
                shuffled[not start :, members] = rng.permuted(
                    shuffled[not start :, members], axis=1
                )
            found.append(np.column_stack([contrast.t(shuffled) for contrast in contrasts]))
        return np.vstack(found)

    @staticmethod
    def p(t: NDArray) -> float:
        """From a statistic (1 + number,) whose first value is the observed one."""
        return float(np.mean(t >= t[0] * (1 - 1e-6)))


def correlation(
    x: NDArray,
    y: NDArray,
    doubts: tuple[Any, Any],
    shuffles: Shuffles,
    nuisance: NDArray | None = None,
    strata: NDArray | None = None,
) -> Effect | None:
    """Pearson's r of `x` and `y` (animals,), or None if they are too few or too alike.

    Errors in the animals' values weaken a correlation, so r is corrected for them (Spearman 1904).
    The interval spans the corrected one and the uncorrected one, since posterior means that a prior
    has drawn together need less correction.

    Args:
        doubts: The posterior variances (animals,) of `x` and of `y`.
        nuisance: (animals, ...) what is taken out of both; by default the `strata`.
    """
    strata = np.ones((len(x), 1)) if strata is None else strata
    nuisance = strata if nuisance is None else nuisance
    if len(x) < 5 or (freedom := len(x) - np.linalg.matrix_rank(nuisance) - 2) < 1:
        return None
    both = np.column_stack([x, y])
    both = both - nuisance @ np.linalg.lstsq(nuisance, both)[0]
    variances = (both**2).sum(0) / (freedom + 2)
    if variances.min() < ROUNDING**2:
        return None
    x, y = (both / np.sqrt(variances)).T
    if not (slope := Contrast(np.column_stack([x, nuisance]), [1])).testable:
        return None
    r, by_t = np.clip(y @ slope.shares, ROUNDING - 1, 1 - ROUNDING), slope.effect(y)
    # Fisher's interval, as much wider as the slope's is for allowing unequal variances.
    usual = stdtrit(freedom + 1, 1 - LEVEL / 2) * np.sqrt((1 - r**2) / (freedom + 1))
    half = max(1, (by_t.high - by_t.value) / usual) * stdtrit(np.inf, 1 - LEVEL / 2) / freedom**0.5
    ends = np.tanh(np.arctanh(r) + np.array([-half, half]))
    reliability = 1 - np.array([np.mean(doubt) for doubt in doubts]) / variances
    corrected = r / np.sqrt(max(reliability.clip(0).prod(), LEAST_RELIABILITY))
    ends = np.r_[ends, ends / np.sqrt(max(reliability.clip(0).prod(), ROUNDING))].clip(-1, 1)
    p = max(by_t.p, shuffles.p(shuffles.t([slope], y, strata)[:, 0]))
    return Effect(np.clip(corrected, -1, 1), ends.min(), ends.max(), p)


def correlation_row(animals: int, found: Effect | None, reason: str = FEW_ANIMALS) -> dict:
    """The columns of a table of correlations. Without a result, they give the `reason`."""
    values = dict(zip(("r", "ci_low", "ci_high", "p"), found or [np.nan] * 4, strict=True))
    return {"animals": animals, **values, "reason": None if found else reason}
