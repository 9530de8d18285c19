"""Columns that hold dates or times."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..formats import as_text
from .dates import NO_YEAR, readings

HOUR = 3600
DAY = 24 * HOUR
LONG_TRAINING = 730 * DAY
_LONGEST_PAUSE = 90 * DAY  # numbers such as 120101 that are further apart are no dates
_UNIX = (1e9, 2.2e9)  # seconds, for the years 2001 to 2039
_DAY_NUMBERS = {"Excel": (40_000, 55_000), "MATLAB": (734_000, 749_000)}  # from 2009 to 2050
_STAMP = r"\A(.*?)[ T_,]*(?<![\d:])(\d\d?:\d\d:\d\d(?:\.\d+)?) ?([AaPp][Mm])?[^:]*\Z"
_MOST_DAYS = 5_000

Seconds = NDArray[np.float64]


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_quantity(column: pd.Series) -> Seconds | None:
    """(rows,) a column of numbers as it is, or one of time stamps in seconds."""
    return column.to_numpy(float, na_value=np.nan) if is_number(column) else as_stamps(column)


def as_dates(column: pd.Series) -> dict[str, Seconds]:
    """(rows,) for each order in which a column holds dates. An empty cell has the date above."""
    if is_number(column):
        values = column.astype(float)
        if not np.isfinite(values.max()) or values.max() < _DAY_NUMBERS["Excel"][0]:
            return {}
        values = values.ffill().bfill()
        if (unix := as_stamps(values)) is not None:
            return {"ymd": unix}
        if any(low < values.min() and values.max() < high for low, high in _DAY_NUMBERS.values()):
            in_a_row = np.diff(np.unique(values)).max(initial=0) < 8
            return {"ymd": values.to_numpy() * DAY} if in_a_row else {}
        if (values % 1).any():
            return {}
    codes, texts = pd.factorize(as_text(column).replace("", None).ffill().bfill())
    found = {}
    for order, dates in readings(list(texts)).items() if 0 < len(texts) <= _MOST_DAYS else ():
        seconds = np.array(list(dates.values()), "M8[s]").astype(np.float64)
        are_odds = dates[texts[0]].year == NO_YEAR and not any(map(str.isalpha, texts[0]))  # 1/4
        are_keys = texts[0].isdigit() and np.diff(np.sort(seconds)).max(initial=0) > _LONGEST_PAUSE
        if not (are_odds or are_keys):
            found[order] = seconds[codes]
    return dict(sorted(found.items(), key=lambda each: np.ptp(each[1])))


def as_stamps(column: pd.Series) -> Seconds | None:
    """(rows,) if the column has a time of day on each row, with or without its date."""
    if is_number(column):
        values = column.astype(float)
        for times in (values, values / 1000):  # random seeds are as large, but further apart
            if _UNIX[0] < times.min() <= times.max() < min(_UNIX[1], times.min() + LONG_TRAINING):
                return times.to_numpy()
        return None
    if re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d", first := str(column.iloc[0])):
        stamps = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
        return (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
    if not re.match(_STAMP, first):
        return None
    day, clock, half = (part for _, part in as_text(column).str.extract(_STAMP).items())
    time = pd.to_timedelta(clock, errors="coerce").dt.total_seconds()
    time = time.where(half.isna(), time % (12 * HOUR) + 12 * HOUR * half.str.lower().eq("pm"))
    days = next(iter(as_dates(day).values()), None) if day.iloc[0] else 0
    return None if days is None else days + time.to_numpy()
