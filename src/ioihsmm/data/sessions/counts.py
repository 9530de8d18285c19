"""Names of sessions that are no evident dates, in every way in which they could be meant."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
from natsort import natsort_keygen

from ...settings.text import value_key
from .dates import NO_YEAR

Key = Callable[[str], Any]
"""What a name is sorted by."""

_SEQUENCES = (
    "morning|am noon|midday afternoon|pm evening night",
    "mon|monday tue|tues|tuesday wed|wednesday thu|thur|thurs|thursday fri|friday sat|saturday "
    "sun|sunday",
)
PARTS_OF_TIME = {
    word: rank
    for sequence in _SEQUENCES
    for rank, spellings in enumerate(sequence.split(), 1)
    for word in spellings.split("|")
}
_UNITS = {"stage": 0, "phase": 0, "month": 0, "week": 1, "wk": 1, "w": 1, "day": 2, "d": 2}
_CLOCK = re.compile(r"(?<![a-z\d])(?<!day )(1[0-2]|0?[1-9])(?:[:.](\d\d))?\s?([ap])m\b")
_PAIR = re.compile(r"(|.*[\W_])(\d\d?)(?:[-._/ ]|\. |(?=\d\d\Z))(\d\d?)(?!\s?[apAP][mM])\D*")
_DAY_AND_WORD = re.compile(r"[0-3]?\d\W*(?:de )?([^\W\d_]{3,})")  # 1. März, 28. Februar
_WEEK, _MONTH = 7, 31
_SKIPPED = 3  # a count that jumps by more is probably no count
_natural = natsort_keygen(key=lambda name: re.sub(r"(?<=\D)[\s_]+", "", name))


def natural_key(name: str) -> tuple:
    """By whole numbers and letters from the left, with morning before afternoon."""
    return _natural(_in_numbers(name))


def is_counted(one: str, another: str) -> bool:
    """Whether two names first differ in a count, since the alphabet says nothing of time."""
    these, those = (re.findall(r"\d+|[^\W\d_]+", _in_numbers(name)) for name in (one, another))
    for at, (this, that) in enumerate(zip(these, those, strict=False)):
        if this.isdigit() and that.isdigit():
            if int(this) != int(that):
                months = {
                    found[1] for name in (one, another) if (found := _DAY_AND_WORD.match(name))
                }
                return len(months) < 2 or abs(int(this) - int(that)) <= _SKIPPED
        elif this != that:
            in_a_row = len(this) == len(that) == 1 and abs(ord(this) - ord(that)) == 1
            return in_a_row and (at > 0 or len(these) == len(those) == 1)
    return True


def count_keys(names: Sequence[str], by_columns: bool, one_day: bool) -> Iterator[tuple[str, Key]]:
    """The plausible readings, the likeliest first, each described or named by its `date_order`.

    Names that were joined `by_columns` count from the left. Those of `one_day` share their date.
    """
    fractions = {re.sub(r"\A[^.,]*[.,]?", "", name) for name in names}
    if not (by_columns or one_day):
        yield from _days_and_months(names)
    if all(re.fullmatch(r"[-−+]?\d*[.,]?\d+", name) for name in names):
        if {each for each in fractions if len(each) == 2 and each[0] != "0"} - {"25", "50", "75"}:
            yield "counts", natural_key  # 1.9, 1.10
        yield "numbers", lambda name: float(value_key(name))
        return
    signed = [name for name in names if re.fullmatch(r"\D*[-−]\d+\D*", name)]
    spaced = any(re.search(r"(\A|[\s_(])[-−]\d", name) for name in signed)
    if spaced or 0 < len(signed) < len(names):  # but `day-1, day-2` has only separators
        yield "counts with a minus sign", _signed_key
        if spaced or any(re.fullmatch(r"[^\d-]*0+\D*", name) for name in names):
            return
    yield "counts", natural_key
    if not by_columns and _may_count_from_the_right(names, one_day):
        yield "counts that start from the last number", lambda name: (_numbers(name)[::-1], name)
    if all(name.casefold() in PARTS_OF_TIME or re.fullmatch(r"\d+:[\d:]+", name) for name in names):
        yield "times that pass midnight or a Sunday", names.index


def days_since_pause(days: dict[str, date]) -> dict[str, int]:
    """Without a year, training starts after the longest pause, which need not span New Year."""
    distinct = np.unique([day.toordinal() for day in days.values()])
    first = distinct[np.diff(distinct, prepend=distinct[-1] - 366).argmax()]
    return {name: (day.toordinal() - first) % 366 for name, day in days.items()}


def _in_numbers(name: str) -> str:
    def hours(match: re.Match[str]) -> str:
        return f"{int(match[1]) % 12 + 12 * (match[3] == 'p')}.{match[2] or 0}"

    def rank(match: re.Match[str]) -> str:
        return f".{PARTS_OF_TIME[match[0]]}" if match[0] in PARTS_OF_TIME else match[0]

    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", name.casefold())
    if re.search(r"\d\D+\d+\s?[ap]m\b", text):
        text = _CLOCK.sub(hours, text)
    return re.sub(r"[\s_]*\.(?=\d)", ".", re.sub(r"[a-z]+", rank, text))


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", name)]


def _signed_key(name: str) -> tuple:
    number = re.search(r"-?\d+", name.replace("−", "-"))
    return int(number[0]) if number else 0, natural_key(name)


def _may_count_from_the_right(names: Sequence[str], one_day: bool) -> bool:
    """As in `rig2_day1`: if the table is in that order, or the last unit is the larger one, or
    the last number alone counts the sessions one by one."""
    numbers = [_numbers(name)[::-1] for name in names]
    if len(set(map(len, numbers))) > 1 or len(numbers[0]) < 2:
        return False
    units = [_UNITS.get(unit, 3) for unit in re.findall(r"([a-z]*)[\s_-]?\d+", names[0].casefold())]
    counts = len(names) > 2 and (np.diff(sorted(each[0] for each in numbers)) == 1).all()
    if one_day:  # a last number of four or six digits may be the time
        return bool(re.search(r"\b(\d{4}|\d{6})\D*\Z", names[0].replace("_", " ")))
    is_written = numbers == sorted(numbers) and units[-1] <= units[0]
    return bool(is_written or units[-1] < units[-2] or (counts and units[-1] <= units[0]))


def _days_and_months(names: Sequence[str]) -> Iterator[tuple[str, Key]]:
    """Two small numbers may be a date. If they look like counts, only as days in a row."""
    found = [match.groups() for name in names if (match := _PAIR.fullmatch(name))]
    if len(found) < len(names) or len({prefix for prefix, _, _ in found}) > 1:
        return
    pairs = np.array([[int(a), int(b)] for _, a, b in found])
    jump = max(np.diff(np.unique(each)).max(initial=0) for each in (pairs[:, 0], [0, *pairs[:, 1]]))
    longest = _WEEK if jump <= _SKIPPED or re.search(r"\d{3}\Z", names[0]) else _MONTH
    for order, parts in (("dmy", pairs[:, ::-1]), ("mdy", pairs)):
        with suppress(ValueError):
            days = days_since_pause(
                {n: date(NO_YEAR, *p) for n, p in zip(names, parts, strict=True)}
            )
            if np.diff(sorted(days.values())).max() <= longest:
                yield order, {name: (days[name], natural_key(name)) for name in names}.get
