"""Dates in the names of sessions, in every way in which they could be meant."""

import re
from calendar import month_abbr
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from dateutil.parser import parse

from ..marks import MONTHS

NO_YEAR = 1600
"""The year of a date that has none: a leap year in which nobody trained a mouse."""
CLOCK = re.compile(
    r"(?i)(?<![\d:])(\d\d?(?:[:.]\d\d){0,2}\s*[ap]\.?m\b|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)"
    r"(?: (?:[a-z]{3,4}|[+-]\d{4})(?= \d{4})|Z|[+-]\d\d:\d\d)?"
)
"""A time of day, and any zone after it."""
_EAST_ASIAN = re.compile(r"(?:(\d{4})[年년] ?)?(?<!\d)(1[0-2]|0?[1-9])[月월] ?(\d\d?)[日일]")
_NAMED_MONTH = rf"(?<![a-z])(?P<m>{MONTHS})(?![a-z])"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"

Dates = dict[str, datetime]


def _forms() -> Iterator[dict[str, str]]:
    """Ways to write a date, the most telling first: each is a pattern per order of its parts."""
    loose = r"[-/._, ]*(?!(?<=\d)\d)"  # may be empty, but not between two digits
    not_a_name = r"(?!(?<=[a-z])\d+([-/._ ]\d+){3})"  # the 1 of m1_25_08_19 is no day
    for year, start in ((r"(?P<y>(?:19|20)\d\d)", ""), (r"(?P<y>\d\d)", not_a_name)):
        for day, month, first_gap, second_gap in (
            (_DAY, _NAMED_MONTH, loose, loose),
            (_DAY, r"(?P<m>\d\d?)", r"(?P<gap>[-/._ ]|\. )", "(?P=gap)"),
            (r"(?P<d>\d\d)", r"(?P<m>\d\d)", "", ""),
        ):
            parts = {"d": day, "m": month, "y": year}
            end = "" if first_gap or start else r"(?:\d{4}|\d{6})?"  # 20190825143000
            yield {
                a + b + c: start + parts[a] + first_gap + parts[b] + second_gap + parts[c] + end
                for a, b, c in map(tuple, ("ymd", "dmy", "mdy"))
            }
    yield {"dmy": rf"{_DAY}[-/._ ]*{_NAMED_MONTH}", "mdy": rf"{_NAMED_MONTH}[-/._ ]*{_DAY}"}
    yield {"dmy": r"^(?P<d>\d\d?)\. ?(?P<m>\d\d?)\.$"}  # as in German
    for digits, gap in ((r"\d\d?", "/"), (r"\d\d", "[.-]")):
        day, month = f"(?P<d>{digits})", f"(?P<m>{digits})"
        yield {"dmy": rf"^{day}{gap}{month}$", "mdy": rf"^{month}{gap}{day}$"}


def readings(names: Collection[str]) -> dict[str, Dates]:
    """The names' dates for each order of day, month and year in which all of them have one."""
    lengths = {len(name) if name.isdigit() else 0 for name in names}
    width = max(lengths) if lengths in ({5, 6}, {7, 8}) else 0  # a spreadsheet ate the 0 of 010919
    for form in _forms():
        found = {}
        for order, pattern in form.items():
            with suppress(ValueError):
                found[order] = {name: _date(pattern, name.zfill(width)) for name in names}
        if found:
            return found
    return {}


def _date(pattern: str, name: str) -> datetime:
    text, time = _without_clock(name)
    if not (match := re.search(rf"(?<!\d){pattern}(?!\d)", text)):
        raise ValueError(name)
    year, month = match.groupdict().get("y", str(NO_YEAR)), match["m"][:3]
    form = f"%{'y' if len(year) == 2 else 'Y'} %{'m' if month.isdigit() else 'b'} %d"
    day = datetime.strptime(f"{year} {month} {match['d']}", form)
    return parse(time, default=day) if time else day


@lru_cache(maxsize=4096)
def _without_clock(name: str) -> tuple[str, str]:
    """In lower case, with Chinese, Japanese and Korean dates as English; and the time of day."""

    def english(match: re.Match[str]) -> str:
        return f" {match[3]} {month_abbr[int(match[2])].lower()} {match[1] or ''} "

    name = _EAST_ASIAN.sub(english, name.lower())
    clock = CLOCK.search(name)
    time = re.sub(r"\.(?=\d\d\s*[ap])", ":", clock[1]) if clock else ""
    return CLOCK.sub("", name).strip(), time
