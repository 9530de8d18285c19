"""Tests and intervals across animals, which carry the doubt about each animal's states.

A p-value comes from shuffling the animals, with a statistic that is averaged over the posterior
draws, so it is exact whatever the draws' spread. An interval pools the draws by Rubin's rules.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

from ..support.streams import stream
from .estimates import Estimates, average, one_row, posterior_mean

BATCH = 1000
ROUNDING = 1e-9
LEVEL = 0.05
"""Intervals hold 95%, and the report takes a p up to this for an effect."""

Statistic = Callable[[NDArray], NDArray]


@dataclass(frozen=True)
class Shuffles:
    """The random rearrangements behind one p-value, which depend on nothing but `seed` and `keys`.

    A test gives the observed statistic and p, which is NaN if no shuffle changes the statistic.
    SciPy's `permutation_test` cannot keep to strata.
    """

    number: int
    seed: int
    keys: tuple[str, ...] = ()

    def of(self, *keys: str) -> "Shuffles":
        """Those of one test among several."""
        return Shuffles(self.number, self.seed, (*self.keys, *keys))

    def test(self, statistic: Statistic, strata: NDArray[np.int64]) -> tuple[float, float]:
        """Shuffle within `strata` (animals,). `statistic` takes orders (shuffles, animals)."""
        animals = np.arange(len(strata))

        def orders(rng: np.random.Generator, n: int) -> NDArray:
            order = np.tile(animals, (n, 1))
            for stratum in np.unique(strata):
                order[:, strata == stratum] = rng.permuted(order[:, strata == stratum], axis=1)
            return order

        return self._test(statistic, animals, orders)

    def test_signs(self, differences: NDArray) -> float:
        """The p of a mean of 0 in `differences` (animals,), by flipping their signs."""
        scaled = unit(differences)
        return self._test(
            lambda signs: abs(signs @ scaled),
            np.ones(len(scaled)),
            lambda rng, n: rng.choice([-1.0, 1.0], (n, len(scaled))),
        )[1]

    def _test(
        self, statistic: Statistic, observed: NDArray, draw: Callable[..., NDArray]
    ) -> tuple[float, float]:
        rng = stream(self.seed, *self.keys)
        sizes = np.diff([*range(0, self.number, BATCH), self.number])
        values = np.concatenate(
            [statistic(observed[None]), *(statistic(draw(rng, n)) for n in sizes)]
        )
        excess = values - values[0]
        return values[0], np.mean(excess >= -ROUNDING) if np.ptp(excess) > ROUNDING else np.nan


def unit(values: NDArray) -> NDArray[np.float64]:
    """`values` scaled to length 1 along the last axis; 0 if they are all but 0."""
    length = np.linalg.norm(values, axis=-1, keepdims=True)
    return values / np.where(length > ROUNDING, length, np.inf)


def residual_maker(strata: NDArray[np.int64], *covariates: NDArray) -> NDArray[np.float64]:
    """(animals, animals) takes out each stratum's mean and the `covariates`, each (animals,)."""
    design = np.column_stack([strata[:, None] == np.unique(strata), *covariates]).astype(float)
    return np.eye(len(strata)) - design @ np.linalg.pinv(design, rtol=ROUNDING)


def score_statistic(score: NDArray, variance: NDArray) -> Statistic:
    """The χ² of a score test, as a function of designs (shuffles, columns, animals).

    `score` is (animals,) and its `variance` (animals, animals). A design holds the groups'
    indicators, or a trait.
    """

    def statistic(design: NDArray) -> NDArray:
        excess = design @ score
        covariance = (design.reshape(-1, len(score)) @ variance).reshape(design.shape) @ design.mT
        # The groups' excesses sum to 0, so their covariance is singular.
        covariance += 1e-11 * (1 + variance.trace()) * np.eye(design.shape[1])
        return np.vecdot(excess, np.linalg.solve(covariance, excess[..., None])[..., 0])

    return statistic


def explained(values: NDArray, strata: NDArray[np.int64], *covariates: NDArray) -> Statistic:
    """The share of the variance of `values` (animals,) that a design explains: a partial R²."""
    residuals = residual_maker(strata, *covariates)
    return score_statistic(unit(residuals @ values), residuals)


def holm(p: pd.Series) -> pd.Series:
    """`p`, corrected for the number of tests that it holds."""
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def rubin(estimates: NDArray, variance: float, freedom: float = np.inf) -> NDArray[np.float64]:
    """The mean of `estimates` (draws,) and the ends of its 95% interval.

    `variance` is that of one draw's estimate over samples of animals.
    """
    between = estimates.var(ddof=1) * (1 + 1 / len(estimates)) if len(estimates) > 1 else 0
    reach = stdtrit(freedom, 1 - LEVEL / 2) if np.isfinite(freedom) else ndtri(1 - LEVEL / 2)
    half = reach * np.sqrt(variance + between)
    return estimates.mean() + np.array([0, -half, half])


def completed(draws: NDArray) -> NDArray[np.float64]:
    """`draws` (draws, animals), each gap filled with the animal's `posterior_mean`."""
    mean = posterior_mean(draws)
    return np.where(np.isnan(draws + mean), mean, draws)


def paired_test(differences: NDArray, shuffles: Shuffles) -> dict[str, float]:
    """Is the mean of `differences` (draws, animals), each within an animal, other than 0?"""
    differences = completed(differences)
    differences = differences[:, ~np.isnan(differences[0])]
    n = differences.shape[1]
    ends, p = np.full(3, np.nan), np.nan
    if n > 1:
        ends = rubin(differences.mean(1), differences.var(1, ddof=1).mean() / n, n - 1)
        p = shuffles.test_signs(differences.mean(0))
    elif n:
        ends[0] = differences.mean()
    return {
        "animals": n,
        **dict(zip(("difference", "ci_low", "ci_high"), ends, strict=True)),
        "p": p,
    }


def pooled_correlation(
    x: NDArray, y: NDArray, shuffles: Shuffles | None, strata: NDArray[np.int64] | None = None
) -> dict[str, float]:
    """Pearson's r of `x` and `y`, each (draws, animals), in the mean over draws.

    It is over the animals that have both in most draws, and within `strata` (animals,). The
    interval is pooled on Fisher's scale. Without `shuffles` there is no p.
    """
    x, y = completed(x), completed(y)
    both = ~np.isnan(x[0] + y[0])
    strata = (np.zeros(len(both), int) if strata is None else strata)[both]
    found = {"animals": both.sum(), **dict.fromkeys(["r", "p", "ci_low", "ci_high"], np.nan)}
    if (freedom := len(strata) - len(set(strata)) - 2) < 0:
        return found
    x, y = np.broadcast_arrays(*(unit(v[:, both] @ residual_maker(strata)) for v in (x, y)))
    if not (x.any() and y.any()):
        return found
    r = np.vecdot(x, y)
    _, low, high = np.tanh(
        rubin(np.arctanh(r * (1 - ROUNDING)), 1 / freedom if freedom else np.inf)
    )
    found |= {"r": r.mean(), "ci_low": low, "ci_high": high}
    if shuffles:
        # Each draw of x meets all draws of y. An animal's two measures can vary together over its
        # draws, and a shuffle breaks that tie, so that matched draws would pass it for an effect.
        first, second = x.mean(0), y.mean(0)
        found["p"] = shuffles.test(lambda order: abs(second[order] @ first), strata)[1]
    return found


def correlation(x: NDArray, y: NDArray, shuffles: Shuffles, **facts: Any) -> Estimates:
    """Pearson's r over the animals that have both `x` and `y`, each (versions, animals).

    `p`, `ci_low` and `ci_high` rest on the point estimates. `pooled_correlation` is in `*_pooled`.
    """
    both = ~np.isnan(x + y)
    dx, dy = (np.where(both, v - average(v, both)[:, None], 0) for v in (x, y))
    spread = np.sqrt((dx**2).sum(1) * (dy**2).sum(1))
    r = (dx * dy).sum(1) / np.where((both.sum(1) > 2) & (spread > 1e-12), spread, np.nan)
    n, p, low, high = both[0].sum(), np.nan, np.nan, np.nan
    if np.isfinite(first := r[0].clip(-1, 1)):
        with np.errstate(divide="ignore", invalid="ignore"):
            p = 2 * stdtr(n - 2, -abs(first) * np.sqrt((n - 2) / (1 - first**2)))
            ends = np.tanh(rubin(np.arctanh(first[None]), 1 / (n - 3)))
        low, high = ends[1:] if n > 3 else (-1.0, 1.0)
    pooled = {f"{name}_pooled": v for name, v in pooled_correlation(x[1:], y[1:], shuffles).items()}
    return one_row({"r": r}, **facts, animals=n, p=p, ci_low=low, ci_high=high, **pooled)
