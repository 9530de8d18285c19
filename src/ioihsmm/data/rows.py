"""One animal's rows, and how the values of its unused columns lie among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from ..support.wording import listed
from .animal import CORRECT
from .clocks import as_dates, as_times, is_number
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

    @property
    def may_be_several(self) -> bool:
        """Whether nothing has said which rows are one animal's."""
        return "subject" not in self.named and self.settings.data.columns.subject is None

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
    def quantities(self) -> dict[str, NDArray[np.float64]]:
        """The columns of numbers, and those of times in seconds."""
        found = {}
        for name in ["trial", *self.others]:
            column = self.rows[name]
            times = (
                column.to_numpy(float, na_value=np.nan) if is_number(column) else as_times(column)
            )
            if times is not None:
                found[name] = times
        return found

    @cached_property
    def counters(self) -> dict[str, NDArray[np.float64]]:
        """The steps along `order` of the columns that rise from trial to trial."""
        found = {}
        for name in ["trial"] * ("trial" in self.named) + self.others:
            if (times := self.quantities.get(name)) is not None:
                steps = np.diff(times[self.order])
                inside = steps[self.within & np.isfinite(steps)]
                if len(inside) >= _LONG_RUN and (inside > 0).mean() > 0.75:
                    found[name] = steps
        return found

    def changes(self, name: str) -> NDArray[np.bool_]:
        """Whether a steady column changes on a step of `order` within a session."""
        return (np.diff(self.steady[name][self.order]) != 0) & self.within

    def returns(self, name: str) -> bool:
        """Whether a steady column comes back to an earlier value within a session."""
        pairs = self.session * (self.steady[name].max() + 1) + self.steady[name]
        return len(np.unique(pairs)) <= self.session.max() + self.changes(name).sum()

    def values(self, name: str) -> list[str]:
        return [text for text in as_text(self.rows[name].drop_duplicates()) if text]

    def refusal(self, name: str, evidence: str, is_day: bool = False) -> InputError:
        """The question whether a steady column tells animals or days apart."""
        label, columns = label_of(name), self.settings.data.columns

        def beside(role: str, first: bool) -> str:
            given = getattr(columns, role) or role
            names = [given] if isinstance(given, str) else list(given)
            both = [label, *names] if first else [*names, label]
            return repr(both if role in self.named else label)

        # The column that changes more slowly comes first, so that the joined names sort by time.
        slower = np.count_nonzero(np.diff(self.steady[name])) <= np.count_nonzero(
            np.diff(self.session)
        )
        session = beside("session", bool(slower) or as_dates(self.rows[name]) is not None)
        lines = [
            f"    columns: {{subject: {beside('subject', True)}}}  # if it tells animals apart",
            f"    columns: {{session: {session}}}  # if it tells sessions apart",
            f"    within_session: [{label!r}]  # if it changes within one session of one animal",
        ]
        if columns.session is False:
            del lines[1]
        elif is_day or "subject" in self.named or columns.subject is False:
            lines[:2] = [lines[1]] if is_day or columns.subject is False else lines[1::-1]
        return InputError(
            f"{self.file}: the rows of {self.subject!r} may be of several animals or days. The "
            f"unused column {label!r} holds {listed(self.values(name), 3)}, and {evidence}.\n"
            "Add one of these lines to the configuration:\n  data:\n" + "\n".join(lines)
        )

    def as_subject(self, name: str, evidence: str) -> InputError:
        """The question whether a column is the missing one of subjects."""
        return InputError(
            f"{self.file} has no column 'subject', which means that it is one animal, but "
            f"{evidence} {listed(self.values(name), 3)}.\nSet data.columns.subject to "
            f"{label_of(name)!r} or, if really it is one animal, to false."
        )


def unused_columns(rows: pd.DataFrame) -> list[str]:
    """The columns that are only carried along, or are regressors."""
    return [name for name in rows if name not in ("subject", CORRECT, *STANDARD_COLUMNS)]


def label_of(name: str) -> str:
    """A column's name as the user wrote it."""
    return name.removeprefix(SPARE)
