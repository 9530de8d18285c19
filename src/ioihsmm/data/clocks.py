"""Columns without a role that hold dates or times."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .dates import NO_YEAR, readings
from .text import as_text

HOUR = 3600
DAY = 24 * HOUR
_LONG_TRAINING = 730 * DAY
_LONGEST_PAUSE = 90 * DAY  # numbers such as 120101 that are further apart are no dates
_UNIX = (1e9, 2.2e9)  # seconds, for the years 2001 to 2039
_DAY_NUMBERS = {"Excel": (40_000, 55_000), "MATLAB": (734_000, 749_000)}  # from 2009 to 2050
_STAMP = re.compile(r"(.*?)[ T_,]*(?<![\d:])(\d\d?):(\d\d):(\d\d(?:\.\d+)?) ?([AaPp][Mm])?[^:]*")
_MOST_DAYS = 5_000


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def date_readings(column: pd.Series) -> list[NDArray[np.float64]]:
    """(rows,) seconds, for each way to read a column as dates; the closest together first.

    An empty cell has the date above it.
    """
    column = column.ffill().bfill() if is_number(column) else column
    if is_number(column) and np.isfinite(values := column.to_numpy(float, na_value=np.nan)).all():
        if (unix := _unix(values)) is not None:
            return [unix]
        if any(low < values.min() and values.max() < high for low, high in _DAY_NUMBERS.values()):
            return [values * DAY] if np.diff(np.unique(values)).max(initial=0) < 8 else []
        if (values % 1).any():
            return []
    codes, texts = pd.factorize(as_text(column).replace("", None).ffill().bfill())
    if not 0 < len(texts) <= _MOST_DAYS or not all(map(_could_be_date, texts[:3])):
        return []
    found = []
    for dates in readings(list(texts)).values():
        seconds = np.array([dates[text] for text in texts], "M8[s]").astype(np.float64)
        if dates[texts[0]].year == NO_YEAR and not any(map(str.isalpha, texts[0])):
            continue  # 1/4 may be odds
        if not texts[0].isdigit() or np.diff(np.sort(seconds)).max(initial=0) < _LONGEST_PAUSE:
            found.append(seconds[codes])
    return sorted(found, key=np.ptp)


def as_dates(column: pd.Series) -> NDArray[np.float64] | None:
    """(rows,) seconds, if a steady column holds dates."""
    return next(iter(date_readings(column)), None)


def as_stamps(column: pd.Series) -> NDArray[np.float64] | None:
    """(rows,) seconds, if the column has a time of day on each row, with or without its date."""
    if is_number(column):
        return _unix(column.to_numpy(float, na_value=np.nan))
    first = str(column.iloc[0])
    if re.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d.*", first):
        stamps = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
        return (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
    if not _STAMP.fullmatch(first):
        return None
    codes, texts = pd.factorize(as_text(column))
    parts = pd.Series(texts).str.extract(rf"\A{_STAMP.pattern}\Z")
    hours, minutes, seconds = (parts[part].to_numpy(float, na_value=np.nan) for part in (1, 2, 3))
    half = parts[4].fillna("").str.lower().to_numpy()
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "pm"))
    days = as_dates(parts[0]) if parts[0].iloc[0] else 0
    return None if days is None else (days + HOUR * hours + 60 * minutes + seconds)[codes]


def as_times(column: pd.Series) -> NDArray[np.float64] | None:
    """(rows,) seconds, if the column could be a clock: fractions, large numbers or time stamps."""
    if not is_number(column):
        return as_stamps(column)
    values = column.to_numpy(float, na_value=np.nan)
    known = values[np.isfinite(values)]
    return values if len(known) and (np.ptp(known) > 10 * len(known) or (known % 1).any()) else None


def _could_be_date(text: str) -> bool:
    return bool(re.search(r"\d\D+\d|\d{6}|\d.?[a-z]{3}|[a-z]{3}.?\d", text, re.IGNORECASE))


def _unix(values: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """Seconds or milliseconds since 1970. Random seeds are as large, but further apart."""
    known = values[np.isfinite(values)]
    for unit in (1, 1000) if len(known) else ():
        low, high = known.min() / unit, known.max() / unit
        if _UNIX[0] < low and high < _UNIX[1] and high - low < _LONG_TRAINING:
            return values / unit
    return None
