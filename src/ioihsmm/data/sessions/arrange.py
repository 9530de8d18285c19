"""A table's sessions in order, and a number for every trial."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import listed
from ..formats import as_text, name_key
from ..layout.table import SPARE, Table
from ..limits import (
    MAX_ANIMAL_TRIALS,
    MAX_SESSION_TRIALS,
    MAX_SESSIONS,
    check_count,
    check_subjects,
)
from ..questions import Doubt
from .clocks import DAY, as_dates, as_quantity, as_stamps
from .dates import CLOCK
from .order import Sessions, session_order

_MOST_A_DAY = 5  # sessions of a single trial


def arrange(table: Table, data: DataSettings) -> tuple[Table, dict[str, list[str]]]:
    """The table with a number for every trial, and each subject's sessions in the order of time."""
    rows = table.rows
    if data.daily_sessions:
        rows = rows.assign(session=day_of(rows["session"]))
    groups = rows.groupby(["subject", "session"], sort=False)
    sizes = groups.size()
    if data.daily_sessions is None and sizes.median() < 2:
        names = sizes.index.to_frame(index=False)
        if len(names) > _MOST_A_DAY * len(
            names.assign(session=day_of(names["session"])).drop_duplicates()
        ):
            raise Doubt(
                f"Nearly every trial would be a session of its own, as the sessions' names are "
                f"time stamps: {listed(names['session'].tolist(), 3)}.",
                [{"daily_sessions": True}, {"daily_sessions": False}],
            )
    check_subjects(sizes.tolist(), sizes.index.levshape[0])
    sessions = {}
    for subject, own in sizes.groupby(level=0):
        check_count(subject, own.sum(), "trials", MAX_ANIMAL_TRIALS)
        check_count(subject, len(own), "sessions", MAX_SESSIONS)
        longest = f"trials in the session {own.idxmax()[1]!r}"
        check_count(subject, own.max(), longest, MAX_SESSION_TRIALS)
        sessions[subject] = own.index.get_level_values(1).tolist()

    if rows["trial"].isna().any():
        numbers = groups.cumcount() + 1 + table.origins["skipped"]
        if data.columns.time:
            times = as_quantity(column := _column(rows, data.columns.time))
            if times is None or np.isnan(times).any():
                raise _unfit("time", "a number or a time", column)
            numbers = pd.Series(times).groupby(groups.ngroup()).rank("first")
        rows = rows.assign(trial=rows["trial"].fillna(numbers))
    table = replace(table, rows=rows.astype({"trial": np.int64}))
    if not data.columns.date:
        return table, session_order(sessions, data)
    first = rows.drop_duplicates(["subject", "session"]).groupby("subject")
    return table, {subject: _by_column(subject, own, data) for subject, own in first}


def day_of(stamps: pd.Series) -> pd.Series:
    """Time stamps without their time of day."""
    if (seconds := as_stamps(pd.to_numeric(stamps, errors="coerce"))) is not None:
        return as_text(pd.Series(pd.to_datetime(seconds // DAY, unit="D"), stamps.index))
    days = stamps.str.replace(CLOCK, "", regex=True).str.strip(" T_,")
    return days.where(days != "", stamps)


def _by_column(subject: str, first: pd.DataFrame, data: DataSettings) -> list[str]:
    """The order of sessions, by the dates in their `first` rows."""
    names, column = first["session"].tolist(), _column(first, str(data.columns.date))
    if not (found := as_dates(column)):
        raise _unfit("date", "a date", column)
    times = {order: pd.to_datetime(seconds, unit="s") for order, seconds in found.items()}
    dates = {order: dict(zip(names, each, strict=True)) for order, each in times.items()}
    return Sessions(subject, names, data).by_date(dates)


def _column(rows: pd.DataFrame, name: str) -> pd.Series:
    labels = {name_key(label.removeprefix(SPARE)): label for label in rows}
    return rows[labels.get(name_key(name), name)]


def _unfit(role: str, expected: str, column: pd.Series) -> InputError:
    found = listed(sorted(set(as_text(column))), 4)
    return InputError(f"data.columns.{role}: expected {expected} on every row, found {found}.")
