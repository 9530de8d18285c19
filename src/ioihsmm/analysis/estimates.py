"""Numbers computed both on the point estimate and on posterior draws.

Their first axis is `versions`: the point estimate at 0, then `DRAWS` draws. Animals are fitted
independently, so version `i` of all animals together is one draw of the whole population.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

DRAWS = 400


@dataclass(frozen=True, eq=False)
class Estimates:
    """A table in which some columns are uncertain.

    Attributes:
        rows: The columns that have one value.
        values: The other columns, each (versions, rows). NaN where undefined.
    """

    rows: pd.DataFrame
    values: dict[str, NDArray]

    def __getitem__(self, name: str) -> NDArray:
        return self.values[name]

    def where(self, keep: ArrayLike) -> "Estimates":
        """The rows at which `keep` (rows,) is true."""
        keep = np.asarray(keep, bool)
        values = {name: value[:, keep] for name, value in self.values.items()}
        return Estimates(self.rows[keep].reset_index(drop=True), values)

    def table(self) -> pd.DataFrame:
        """Point estimates, with `NAME_low` and `NAME_high`: the central 95% of the draws.

        A true-or-false column gets its posterior probability, `p_NAME`, instead.
        """
        columns = {}
        for name, value in self.values.items():
            columns[name] = value[0]
            if value.dtype == bool:
                columns[f"p_{name}"] = value[1:].mean(0)
            else:
                ends = pd.DataFrame(value[1:]).quantile([0.025, 0.975], interpolation="nearest")
                columns[f"{name}_low"], columns[f"{name}_high"] = ends.to_numpy()
        return self.rows.assign(**columns)


def stack(parts: Sequence[Estimates]) -> Estimates:
    """The rows of all `parts`, one after the other."""
    rows = pd.concat([part.rows for part in parts], ignore_index=True)
    values = {name: np.hstack([part[name] for part in parts]) for name in parts[0].values}
    return Estimates(rows, values)


def one_row(values: dict[str, NDArray], **facts: Any) -> Estimates:
    """A single row, from `values` that are each (versions,)."""
    rows = pd.DataFrame(facts, index=[0])
    return Estimates(rows, {name: value[:, None] for name, value in values.items()})


def average(
    values: NDArray | np.generic, weights: ArrayLike = True, axis: int | tuple[int, ...] = -1
) -> NDArray:
    """The weighted mean of the values that are not NaN; NaN if none has weight."""
    known = ~np.isnan(values)
    weights = known * weights
    with np.errstate(invalid="ignore"):
        return (np.where(known, values, 0) * weights).sum(axis, float) / weights.sum(axis)


def mean_over_animals(values: NDArray, **facts: Any) -> Estimates:
    """A row per point of `values` (versions, animals, points): its mean and standard error."""
    estimate = pd.DataFrame(values[0], dtype=float)
    rows = pd.DataFrame({**facts, "animals": estimate.count(), "sem": estimate.sem()})
    return Estimates(rows, {"mean": average(values, axis=1)})


def correlation(x: NDArray, y: NDArray, **facts: Any) -> Estimates:
    """Pearson's r over the animals that have both `x` and `y`, each (versions, animals).

    `p`, `ci_low` and `ci_high` take the animals as a sample, at the point estimate.
    """
    from scipy import stats

    both = ~np.isnan(x + y)
    dx, dy = (np.where(both, v - average(v, both)[:, None], 0) for v in (x, y))
    spread = np.sqrt((dx**2).sum(1) * (dy**2).sum(1))
    r = (dx * dy).sum(1) / np.where((both.sum(1) > 2) & (spread > 1e-12), spread, np.nan)
    p = low = high = np.nan
    if np.isfinite(r[0]):
        test = stats.pearsonr(x[0, both[0]], y[0, both[0]])
        p, (low, high) = test.pvalue, test.confidence_interval()
    return one_row({"r": r}, **facts, animals=both[0].sum(), p=p, ci_low=low, ci_high=high)
