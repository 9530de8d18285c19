"""The order of an animal's sessions."""

import re
import warnings
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from natsort import natsort_keygen

from ..errors import InputError, InputWarning
from ..settings.data import DataSettings
from ..support.wording import listed
from .dates import LOOKS_LIKE_DATE, NO_YEAR, Dates, readings
from .numerals import read_numbers

_natural = natsort_keygen(key=lambda name: re.sub(r"(?<=\D)[\s_]+", "", name.casefold()))
_COUNTER = re.compile(r"[\s_.-]*(\d+([\s_.-]*[a-z]\b)?|\b[a-z]\b)")
_LONG_TRAINING = timedelta(days=730)
_HALF_A_YEAR = timedelta(days=183)
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_KEEP_ROWS = "data.session_order: rows keeps the order of the table"


def session_order(
    sessions: Mapping[str, Sequence[str]], data: DataSettings
) -> dict[str, list[str]]:
    """Each subject's sessions in the order of time, from their names in the order of the table."""
    if data.session_order == "rows":
        return {subject: list(names) for subject, names in sessions.items()}
    # One animal's 25/08 tells how another's 01/09 is meant.
    shared = readings({name for names in sessions.values() for name in names})
    return {
        subject: _ordered(subject, list(names), shared or readings(names), data)
        for subject, names in sessions.items()
    }


def _ordered(
    subject: str, names: list[str], dates: dict[str, Dates], data: DataSettings
) -> list[str]:
    if len(names) == 1:
        return names
    if dates:
        return _by_date(subject, names, dates, data.date_order)
    if dated := [name for name in names if LOOKS_LIKE_DATE.search(name)]:
        odd = next((name for name in names if not readings([dated[0], name])), dated[-1])
        raise InputError(
            f"{subject}: expected all sessions to be real dates, written in one way, found "
            f"{listed(dict.fromkeys([dated[0], odd]))}. Write them as 2019-08-25; or {_KEEP_ROWS}."
        )
    numbers, _ = read_numbers(pd.Series(names, dtype="str"), ".")
    if np.isfinite(numbers).all():
        return _sorted(subject, dict(zip(names, numbers, strict=True)))
    ordered = _sorted(subject, {name: _natural(name) for name in names})
    if len({_COUNTER.sub("0", name.casefold()) for name in names}) > 1:
        warnings.warn(
            f"{subject}: the sessions' names follow no one pattern, and were put in alphabetical "
            f"order: {listed(ordered, 6)}. If that is not their order in time, number or date "
            f"them; or {_KEEP_ROWS}.",
            InputWarning,
            stacklevel=2,
        )
    return ordered


def _by_date(
    subject: str, names: list[str], dates: dict[str, Dates], order: str | None
) -> list[str]:
    """Only the order matters, so dates that sort alike however they are read are not ambiguous."""

    def span(reading: Dates) -> timedelta:
        return max(map(reading.__getitem__, names)) - min(map(reading.__getitem__, names))

    if order in dates:
        dates = {order: dates[order]}
    elif order and "ymd" not in dates:
        raise InputError(
            f"{subject}: expected dates with the {_ORDERS[order]} (data.date_order), found "
            f"sessions that cannot all be read so: {listed(names, 6)}."
        )
    # 170614, 170615 are a day apart, and not the 17th of June in two years.
    dates = {key: each for key, each in dates.items() if span(each) < _LONG_TRAINING} or dates
    orders = {
        key: _sorted(subject, {name: (each[name], _natural(name)) for name in names})
        for key, each in dates.items()
    }
    (first, ordered), *others = orders.items()
    for second, other in others:
        for one, another in zip(ordered, other, strict=True):
            if one != another:
                raise InputError(
                    f"{subject}: the sessions' dates are ambiguous. With the {_ORDERS[first]}, "
                    f"{one!r} is before {another!r}; with the {_ORDERS[second]}, after it. Say "
                    f"which in the configuration:\n  data:\n    date_order: {first}  # or {second}"
                )
    times = [dates[first][name] for name in ordered]
    if times[0].year == NO_YEAR and times[-1] - times[0] > _HALF_A_YEAR:
        raise InputError(
            f"{subject}: without a year, the session {ordered[0]!r} could be before or after "
            f"{ordered[-1]!r}. Add the year; or {_KEEP_ROWS}."
        )
    return ordered


def _sorted(subject: str, keys: Mapping[str, Any]) -> list[str]:
    ordered = sorted(keys, key=keys.__getitem__)
    for one, another in pairwise(ordered):
        if keys[one] == keys[another]:
            raise InputError(
                f"{subject}: the sessions {one!r} and {another!r} could be one or two. "
                f"If they are one, write them alike; if two, {_KEEP_ROWS}."
            )
    return ordered
