"""Posterior draws as the columns of a table."""

import numpy as np
from numpy.typing import NDArray

DECIMALS = 6
ENDS = ("", "_low", "_high")


def summaries(values: dict[str, NDArray]) -> dict[str, NDArray[np.float64]]:
    """`NAME`, `NAME_low` and `NAME_high` (rows,): mean and central 95% of each (draws, rows).

    Draws that are NaN are left out.
    """
    columns: dict[str, NDArray[np.float64]] = {}
    for name, draws in values.items():
        ordered, known = np.sort(draws, axis=0), np.isfinite(draws).sum(0)
        rank = np.array([[0.025], [0.975]]) * np.maximum(known - 1, 0)
        below, above = (
            np.take_along_axis(ordered, f(rank).astype(int), 0) for f in (np.floor, np.ceil)
        )
        mean = np.nansum(draws, axis=0, dtype=float) / np.where(known, known, np.nan)
        ends = mean, *(below + (above - below) * (rank % 1))  # `nanquantile` would loop over rows
        columns |= {f"{name}{suffix}": end for suffix, end in zip(ENDS, ends, strict=True)}
    return columns
