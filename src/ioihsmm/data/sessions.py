"""The order of an animal's sessions. It is accepted only if every plausible reading gives it."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..settings.data import DataSettings
from ..support.wording import listed
from .counters import counter_readings, natural_key, skeleton
from .dates import LOOKS_LIKE_DATE, NO_YEAR, Dates, readings
from .notes import warn
from .numerals import read_numbers

_LONG_TRAINING = timedelta(days=730)
_HALF_A_YEAR = timedelta(days=183)
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_DAY_WORD_YEAR = re.compile(r"[0-3]?\d\W*(?:de )?([^\W\d_]{3,})\W*(?:de )?(?:19|20)?\d\d")
_KEEP_ROWS = "data.session_order: rows keeps the order of the table"


def session_order(
    sessions: Mapping[str, Sequence[str]], data: DataSettings
) -> dict[str, list[str]]:
    """Each subject's sessions in the order of time, from their names in the order of the table."""
    if data.session_order == "rows":
        return {subject: list(names) for subject, names in sessions.items()}
    if data.session_order == "names":
        return {subject: sorted(names, key=natural_key) for subject, names in sessions.items()}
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
    months = [match[1].casefold() for name in names if (match := _DAY_WORD_YEAR.fullmatch(name))]
    if len(months) == len(names) and len(set(months)) > 1:
        raise InputError(
            f"{subject}: the sessions {listed(names, 4)} look like dates, but only the English "
            f"names of months are known. Write them as 2019-08-25; or {_KEEP_ROWS}."
        )
    numbers, _ = read_numbers(pd.Series(names, dtype="str"), ".")
    plain = dict(zip(names, numbers, strict=True)) if np.isfinite(numbers).all() else None
    orders = {
        reading: _sorted(subject, keys)
        for reading, keys in counter_readings(names, plain, data.date_order).items()
    }
    (first, ordered), *others = orders.items()
    for second, other in others:
        if pair := _first_difference(ordered, other):
            dated = [reading for reading in orders if reading in _ORDERS]
            raise InputError(
                f"{subject}: the order of the sessions is ambiguous. Read as {_described(first)}, "
                f"{pair[0]!r} is before {pair[1]!r}; as {_described(second)}, after it. Say which "
                "in the configuration:\n  data:\n"
                + "".join(f"    date_order: {order}  # {_described(order)}\n" for order in dated)
                + "    session_order: rows  # the order of the table\n"
                "    session_order: names  # by the whole numbers in the names, from the left"
            )
    if plain is None and len(set(map(skeleton, names))) > 1:
        _check_words(subject, names, ordered, _counted_first(ordered))
    return ordered


def _check_words(subject: str, names: list[str], ordered: list[str], settled: bool) -> None:
    """The alphabet says nothing of time, unless the table's own order agrees with it."""
    if names != ordered and not settled:
        raise InputError(
            f"{subject}: the sessions' names follow no one pattern. The alphabet puts them in the "
            f"order {listed(ordered, 6)}, and the table in the order {listed(names, 6)}. Say "
            "which is that of time, or number or date them:\n  data:\n"
            "    session_order: rows  # or names"
        )
    warn(
        f"{subject}: the sessions' names follow no one pattern, and were put in alphabetical "
        f"order: {listed(ordered, 6)}. If that is not their order in time, number or date "
        f"them; or {_KEEP_ROWS}."
    )


def _counted_first(ordered: list[str]) -> bool:
    """Whether a count comes before the words that differ, as in `day1_saline`, `day2_drug`."""
    found = [re.match(r"(\D*)(\d+)", name.casefold()) for name in ordered]
    starts = [match for match in found if match]
    if len(starts) < len(ordered) or len({match[1] for match in starts}) > 1:
        return False
    numbers = [int(match[2]) for match in starts]
    return bool((np.diff(numbers) > 0).all() and (starts[0][1] or numbers[-1] <= 2 * len(numbers)))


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
        key: _sorted(subject, {name: (each[name], natural_key(name)) for name in names})
        for key, each in dates.items()
    }
    (first, ordered), *others = orders.items()
    for second, other in others:
        if pair := _first_difference(ordered, other):
            raise InputError(
                f"{subject}: the sessions' dates are ambiguous. With the {_ORDERS[first]}, "
                f"{pair[0]!r} is before {pair[1]!r}; with the {_ORDERS[second]}, after it. Say "
                f"which in the configuration:\n  data:\n    date_order: {first}  # or {second}"
            )
    times = dates[first]
    if times[names[0]].year == NO_YEAR and span(times) > _HALF_A_YEAR:
        raise InputError(
            f"{subject}: without a year, the session {ordered[0]!r} could be before or after "
            f"{ordered[-1]!r}. Add the year; or {_KEEP_ROWS}."
        )
    tied = [
        name
        for one, another in pairwise(ordered)
        if times[one] == times[another] and skeleton(one) != skeleton(another)
        if not another.startswith(one)  # `190825 again` follows `190825`
        for name in (one, another)
    ]
    for time in dict.fromkeys(times[name] for name in tied):
        written, spelt = ([n for n in each if times[n] == time] for each in (names, ordered))
        _check_words(subject, written, spelt, settled=False)
    return ordered


def _first_difference(one: list[str], other: list[str]) -> tuple[str, str] | None:
    return next(((a, b) for a, b in zip(one, other, strict=True) if a != b), None)


def _described(reading: str) -> str:
    return f"dates with the {_ORDERS[reading]}" if reading in _ORDERS else reading


def _sorted(subject: str, keys: Mapping[str, Any]) -> list[str]:
    ordered = sorted(keys, key=keys.__getitem__)
    for one, another in pairwise(ordered):
        if keys[one] == keys[another]:
            raise InputError(
                f"{subject}: the sessions {one!r} and {another!r} could be one or two. "
                f"If they are one, write them alike; if two, {_KEEP_ROWS}."
            )
    return ordered
