"""Dates in the names of sessions, in every way in which they could be meant."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import lru_cache

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAMES = "|".join(_MONTHS) + (
    "|january|february|march|april|june|july|august|sept|september|october|november|december"
)
_NAMED_MONTH = rf"(?<![a-z])(?P<m>{MONTH_NAMES})(?![a-z])"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_TIME = re.compile(r"(?<!\d)(\d\d?)(?:[:.](\d\d))?(?:[:.](\d\d))?\s*([ap])\.?m\b|(\d\d?):(\d\d)")
_EARLY_TIME = re.compile(
    r"(?<!\d)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*[ap]m\b)?)"
    r"(?: (?:[a-z]{3,4}|[+-]\d{4})(?= \d{4}))?"
)
_EAST_ASIAN = re.compile(r"(?:(\d{4})[年년] ?)?(?<!\d)(1[0-2]|0?[1-9])[月월] ?(\d\d?)[日일]")
NO_YEAR = 1600
"""The year of a date that has none: a leap year in which nobody trained a mouse."""

LOOKS_LIKE_DATE = re.compile(r"\d\d?/\d\d?/\d\d|\d\d?[-.]\d\d?[-.]\d{4}|\d{4}[-./]\d\d?[-./]\d")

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
            yield {
                a + b + c: start + parts[a] + first_gap + parts[b] + second_gap + parts[c]
                for a, b, c in map(tuple, ("ymd", "dmy", "mdy"))
            }
    yield {"dmy": rf"{_DAY}[-/._ ]*{_NAMED_MONTH}", "mdy": rf"{_NAMED_MONTH}[-/._ ]*{_DAY}"}
    for digits, gap in ((r"\d\d?", "/"), (r"\d\d", "[.-]")):
        day, month = f"(?P<d>{digits})", f"(?P<m>{digits})"
        yield {"dmy": rf"^{day}{gap}{month}\.?$", "mdy": rf"^{month}{gap}{day}\.?$"}


def readings(names: Collection[str]) -> dict[str, Dates]:
    """The names' dates for each order of day, month and year in which all of them have one."""
    lengths = {len(name) if name.isdigit() else 0 for name in names}
    width = max(lengths) if lengths in ({5, 6}, {7, 8}) else 0  # a spreadsheet ate the 0 of 010919
    for form in _forms():
        found = {}
        for order, pattern in form.items():
            compiled = re.compile(rf"(?<!\d){pattern}(?!\d)")
            dates = {}
            for name in names:
                if (date := _date(compiled, _plain(name).zfill(width))) is None:
                    break
                dates[name] = date
            else:
                found[order] = dates
        if found:
            return found
    return {}


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    """In lower case, with the time last, and with Chinese, Japanese and Korean dates as English."""

    def english(match: re.Match[str]) -> str:
        month = _MONTHS[int(match[2]) - 1]
        return f" {match[3]} {month} {match[1] or ''} "

    return _time_last(_EAST_ASIAN.sub(english, name.lower()))


def _time_last(name: str) -> str:
    """A time before the date, or before the year as `ctime` writes it, is no part of the date."""
    if (time := _EARLY_TIME.search(name)) and re.search(r"\d{4}|\d\D+\d+\D+\d", name[time.end() :]):
        before, after = name[: time.start()], name[time.end() :]
        if not re.search(r"\d{4}|\d\D+\d+\D+\d", before):
            return f"{before.rstrip()} {after.lstrip(' ,_')} {time[1]}"
    return name


def _date(pattern: re.Pattern[str], name: str) -> datetime | None:
    if not (match := pattern.search(name)):
        return None
    month = match["m"]
    month = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    year = int(match.groupdict().get("y", NO_YEAR))
    if year < 100:
        year += 1900 if year >= 69 else 2000
    try:
        return datetime(year, month, int(match["d"]), *_time(name[match.end() :]))
    except ValueError:
        return None


def _time(text: str) -> tuple[int, int]:
    """The hour and minute, or midnight. Finer parts are left to the names' natural order."""
    if not (match := _TIME.search(text)):
        return 0, 0
    if match[4]:
        return int(match[1]) % 12 + 12 * (match[4] == "p"), int(match[2] or 0)
    return int(match[5]), int(match[6])
