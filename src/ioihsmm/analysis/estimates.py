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
CREDIBLE = 0.95
"""The posterior probability from which something counts as found in an animal."""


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
        """Point estimates, with the central 95% of the draws and their `posterior_mean`.

        Those are `NAME_low`, `NAME_high` and `NAME_posterior`. A true-or-false column gets its
        posterior probability, `p_NAME`, instead.
        """
        columns, means = {}, {}
        for name, value in self.values.items():
            columns[name] = value[0]
            if value.dtype == bool:
                columns[f"p_{name}"] = value[1:].mean(0)
            else:
                columns[f"{name}_low"], columns[f"{name}_high"] = interval(value[1:])
                means[f"{name}_posterior"] = posterior_mean(value[1:])
        return pd.concat([self.rows, pd.DataFrame(columns | means, self.rows.index)], axis=1)


def interval(draws: NDArray) -> NDArray:
    """(2, rows) the ends of the central 95% of those `draws` (draws, rows) that are not NaN."""
    last = (~np.isnan(draws)).sum(0).clip(1) - 1
    ends = np.rint(np.outer([0.025, 0.975], last)).astype(int)
    return np.take_along_axis(np.sort(draws, axis=0), ends, 0)


def posterior_mean(draws: NDArray) -> NDArray[np.float64]:
    """The mean of `draws` (draws, ...) where at least half of them are not NaN."""
    return np.where(np.isnan(draws).mean(0) <= 0.5, average(draws, axis=0), np.nan)


def stack(parts: Sequence[Estimates]) -> Estimates:
    """The rows of all `parts`, one after the other. A column that a part lacks is NaN there."""
    rows = pd.concat([part.rows for part in parts], ignore_index=True)
    names = {name: len(value) for part in parts for name, value in part.values.items()}
    values = {
        name: np.hstack(
            [
                part[name] if name in part.values else np.full((versions, len(part.rows)), np.nan)
                for part in parts
            ]
        )
        for name, versions in names.items()
    }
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


def standard_error(values: NDArray) -> NDArray[np.float64]:
    """(points,) of the mean of those `values` (animals, points) that are not NaN."""
    n = (~np.isnan(values)).sum(0)
    variance = average((values - average(values, axis=0)) ** 2, axis=0)
    return np.sqrt(variance / np.where(n > 1, n - 1, np.nan))


def mean_over_animals(values: NDArray, **facts: Any) -> Estimates:
    """A row per point of `values` (versions, animals, points): its mean and standard error."""
    errors = {
        "animals": (~np.isnan(values[0])).sum(0),
        "sem": standard_error(values[0]),
        "sem_posterior": standard_error(posterior_mean(values[1:])),
    }
    return Estimates(pd.DataFrame(facts | errors), {"mean": average(values, axis=1)})
