"""One animal's rows, and how the values of its unused columns lie among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...settings import Settings
from ..animal import OUR_COLUMNS
from ..formats import as_text
from ..layout import Table
from ..layout.table import SPARE
from ..regressors.design import STANDARD_COLUMNS
from ..sessions.clocks import as_quantity

_LONG_RUN = 4  # rows, on average


@dataclass
class Rows:
    """One animal's `rows` of a `table`, and its `sessions` in the order of time.

    An array of (rows − 1,) is about the step from each row to the next, along `order`.
    """

    subject: str
    rows: pd.DataFrame
    sessions: list[str]
    table: Table
    settings: Settings

    @cached_property
    def files(self) -> NDArray[np.int64]:
        """(rows,) positions among the table's files."""
        return self.table.origins["file"].to_numpy()[self.rows.index]

    @cached_property
    def layout(self) -> dict[str, str]:
        """The roles that have a column in all of its files."""
        first, *others = (self.table.layouts[file] for file in np.unique(self.files))
        return {role: name for role, name in first.items() if all(role in o for o in others)}

    def is_open(self, role: str) -> bool:
        """Whether neither a column nor a setting says anything of this role."""
        return role not in self.layout and getattr(self.settings.data.columns, role) is None

    @cached_property
    def session(self) -> NDArray[np.int64]:
        """(rows,) numbered as they first occur."""
        return pd.factorize(self.rows["session"])[0]

    @cached_property
    def order(self) -> NDArray[np.int64]:
        """The rows session by session, and within each as in the table."""
        return np.argsort(self.session, kind="stable")

    @cached_property
    def within(self) -> NDArray[np.bool_]:
        """Whether a step stays in its session."""
        return np.diff(self.session[self.order]) == 0

    @cached_property
    def others(self) -> list[str]:
        """The columns that are only carried along, or are regressors."""
        ours = ("subject", *OUR_COLUMNS, *STANDARD_COLUMNS)
        return [name for name in self.rows if name not in ours]

    @cached_property
    def steady(self) -> dict[str, NDArray[np.int64]]:
        """The codes of the columns that vary, but stay constant over long runs of rows."""
        found = {}
        for name in self.others:
            column = self.rows[name]
            column = column.replace("", None) if column.dtype.kind == "O" else column
            codes = pd.Series(pd.factorize(column)[0]).replace(-1, np.nan).ffill().bfill()
            runs = 1 + np.count_nonzero(np.diff(codes.fillna(0)))
            if runs > 1 and runs * _LONG_RUN <= len(codes):
                found[name] = codes.to_numpy(np.int64)
        return found

    @cached_property
    def quantities(self) -> dict[str, NDArray[np.float64]]:
        """The columns of numbers, and those of times in seconds."""
        names = ["trial"] * ("trial" in self.layout) + self.others
        return {name: each for name in names if (each := as_quantity(self.rows[name])) is not None}

    @cached_property
    def counters(self) -> dict[str, NDArray[np.float64]]:
        """The steps of the columns that rise from trial to trial."""
        found = {}
        for name, values in self.quantities.items():
            steps = np.diff(values[self.order])
            inside = steps[self.within & np.isfinite(steps)]
            if len(inside) >= _LONG_RUN and (inside > 0).mean() > 0.75:
                found[name] = steps
        return found

    def changes(self, name: str) -> NDArray[np.bool_]:
        """Whether a steady column changes on a step within a session."""
        return (np.diff(self.steady[name][self.order]) != 0) & self.within

    def returns(self, name: str) -> bool:
        """Whether a steady column comes back to an earlier value within a session."""
        pairs = self.session * (self.steady[name].max() + 1) + self.steady[name]
        return len(np.unique(pairs)) <= self.session.max() + self.changes(name).sum()

    def session_at(self, steps: NDArray[np.bool_]) -> str:
        """The session of the first of these steps."""
        return self.rows["session"].iloc[self.order[steps.argmax()]]

    def values(self, name: str) -> list[str]:
        return [text for text in as_text(self.rows[name].drop_duplicates()) if text]

    def in_order(self) -> pd.DataFrame:
        """The rows by session and trial. Their index is their position in the table."""
        session = pd.Index(self.sessions).get_indexer(self.rows["session"])
        names = [name for name in self.rows if not name.startswith(SPARE)]
        return self.rows[names].iloc[np.lexsort((self.rows["trial"], session))]


def label_of(name: str) -> str:
    """A column's name as the user wrote it."""
    return name.removeprefix(SPARE)
