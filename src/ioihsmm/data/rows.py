"""One animal's rows, and how the values of its unused columns lie among them."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings import Settings
from .animal import CORRECT
from .dates import NO_YEAR, readings
from .regressors import STANDARD_COLUMNS
from .text import as_text

SPARE = "\0"
"""Marks a column that has a standard name but not that role, while it is examined."""
_LONG_RUN = 4  # rows, on average


@dataclass
class Rows:
    """One animal's rows. An array of (rows − 1,) is about the step from each row to the next."""

    subject: str
    rows: pd.DataFrame
    named: set[str]
    file: str
    settings: Settings

    @cached_property
    def session(self) -> NDArray[np.int64]:
        return pd.factorize(self.rows["session"])[0]

    @cached_property
    def order(self) -> NDArray[np.int64]:
        """The rows session by session, and within each as in the table."""
        return np.argsort(self.session, kind="stable")

    @cached_property
    def within(self) -> NDArray[np.bool_]:
        """Whether a step of `order` stays in its session."""
        return np.diff(self.session[self.order]) == 0

    @cached_property
    def others(self) -> list[str]:
        return unused_columns(self.rows)

    @cached_property
    def steady(self) -> dict[str, NDArray[np.int64]]:
        """The codes of the columns that vary, but stay constant over long runs of rows."""
        found = {}
        for name in self.others:
            column = self.rows[name]
            if column.dtype.kind == "O":
                column = column.replace("", None)
            codes = pd.Series(pd.factorize(column)[0]).replace(-1, np.nan).ffill().bfill()
            runs = 1 + np.count_nonzero(np.diff(codes.fillna(0)))
            if runs > 1 and runs * _LONG_RUN <= len(codes):
                found[name] = codes.to_numpy(np.int64)
        return found

    @cached_property
    def counters(self) -> dict[str, NDArray[np.float64]]:
        """The steps along `order` of the columns that rise from trial to trial."""
        found = {}
        for name in ["trial"] * ("trial" in self.named) + self.others:
            column = self.rows[name]
            times = (
                column.to_numpy(float, na_value=np.nan) if is_number(column) else as_times(column)
            )
            if times is not None:
                steps = np.diff(times[self.order])
                inside = steps[self.within & np.isfinite(steps)]
                if len(inside) >= _LONG_RUN and (inside > 0).mean() > 0.75:
                    found[name] = steps
        return found

    def changes(self, name: str) -> NDArray[np.bool_]:
        """Whether a steady column changes on a step of `order` within a session."""
        return (np.diff(self.steady[name][self.order]) != 0) & self.within

    def values(self, name: str) -> list[str]:
        return [text for text in as_text(self.rows[name].drop_duplicates()) if text]


def unused_columns(rows: pd.DataFrame) -> list[str]:
    """The columns that are only carried along, or are regressors."""
    return [name for name in rows if name not in ("subject", CORRECT, *STANDARD_COLUMNS)]


def label_of(name: str) -> str:
    """A column's name as the user wrote it."""
    return name.removeprefix(SPARE)


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_dates(column: pd.Series) -> NDArray[np.datetime64] | None:
    """(rows,) the dates of a steady column, in the reading that keeps them closest together."""
    codes, texts = pd.factorize(as_text(column).replace("", None).ffill().bfill())
    if not len(texts) or not all(re.search(r"\d\D+\d|\d{6}", text) for text in texts[:3]):
        return None
    if column.dtype.kind == "f" and (column.dropna() % 1 != 0).any():
        return None
    found = [
        np.array([each[text] for text in texts], "M8[s]") for each in readings(list(texts)).values()
    ]
    found = [dates for dates in found if dates[0].item().year != NO_YEAR]
    return min(found, key=np.ptp)[codes] if found else None


def as_times(column: pd.Series) -> NDArray[np.float64] | None:
    """(rows,) seconds, if the column could be a clock: fractions, large numbers or time stamps."""
    if is_number(column):
        values = column.to_numpy(float, na_value=np.nan)
        known = values[np.isfinite(values)]
        return (
            values
            if len(known) and (np.ptp(known) > 10 * len(known) or (known % 1).any())
            else None
        )
    first = str(column.iloc[0])
    if re.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d.*", first):
        stamps = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
        return (stamps - stamps.iloc[0]).dt.total_seconds().to_numpy()
    return None
