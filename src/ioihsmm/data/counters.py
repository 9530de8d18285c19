"""Names of sessions that are no evident dates, in every way in which they could be meant."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import permutations
from typing import Any

import numpy as np
from natsort import natsort_keygen

from .dates import NO_YEAR

Keys = Mapping[str, Any]
"""What each name is sorted by."""

_SEQUENCES = (
    "morning|am noon|midday afternoon|pm evening night",
    "mon|monday tue|tues|tuesday wed|wednesday thu|thur|thurs|thursday fri|friday sat|saturday "
    "sun|sunday",
)
_RANKS = {
    word: rank
    for sequence in _SEQUENCES
    for rank, spellings in enumerate(sequence.split(), 1)
    for word in spellings.split("|")
}
_UNITS = {"month": 0, "week": 1, "wk": 1, "w": 1, "day": 2, "d": 2}
_SMALLER_UNITS = ("session", "sess", "ses", "s", "run", "block", "part")
_COUNTER = re.compile(r"([\s_.-]*(\d+([\s_.-]*[a-z]\b)?|\b[a-z]\b))+")
_CLOCK = re.compile(r"(?<![a-z\d])(?<!day )(1[0-2]|0?[1-9])(?:[:.](\d\d))?\s?([ap])m\b")
_PAIR = re.compile(r"(.*?)(?<!\d)(\d\d?)([-._/ ]|\. )(\d\d?)(?!\d|\s?[apAP][mM])(\D*)")
_NEGATIVE = re.compile(r"(\D*?)([-−]?)(\d+)(\D.*)?")
_WEEK, _MONTH = 7, 31
_MOST_NUMBERS = 3
_SKIPPED = 3  # a count that jumps by more is probably no count
_natural = natsort_keygen(key=lambda name: re.sub(r"(?<=\D)[\s_]+", "", name))


def natural_key(name: str) -> tuple:
    """By whole numbers and letters from the left, with morning before afternoon."""
    return _natural(_in_numbers(name))


def skeleton(name: str) -> str:
    """A name without what counts: names that share it follow one pattern."""
    return _COUNTER.sub("0", re.sub(r"[-−](?=\d)", "", _in_numbers(name)))


def is_part_of_time(name: str) -> bool:
    """Whether a name is a weekday, or a part of the day."""
    return name.casefold() in _RANKS


def counter_readings(
    names: Sequence[str], numbers: Keys | None, date_order: str | None
) -> dict[str, Keys]:
    """The plausible readings, by their description or, for dates, their `date_order`.

    Args:
        numbers: The names' values, if all are numbers.
    """
    counts = {name: natural_key(name) for name in names}
    found: dict[str, Keys] = {"counts": counts}
    if numbers is not None:
        found = {"numbers": numbers}
        fractions = {name.replace(",", ".").partition(".")[2] for name in names}
        long = {fraction for fraction in fractions if len(fraction) == 2} - {"25", "50", "75"}
        if long and all(re.fullmatch(r"\d+([.,][1-9]\d?)?", name) for name in names):
            # As a number, nobody writes 1.10 beside 1.9.
            padded = any(fraction.endswith("0") for fraction in long) and "9" in fractions
            found = ({} if padded else found) | {"counts": counts}
    elif negative := _negative(names):
        found = negative | ({} if _surely_negative(names) else found)
    else:
        found |= _by_units(names) or _by_other_numbers(names) or _wrapped(names)
    dates, sure = _day_and_month(names)
    if date_order in dates:
        return {date_order: dates[date_order]}
    return sure or found | _plausible(dates, names)


def _in_numbers(name: str) -> str:
    def hours(match: re.Match[str]) -> str:
        return f"{int(match[1]) % 12 + 12 * (match[3] == 'p')}.{match[2] or 0}"

    def rank(match: re.Match[str]) -> str:
        return f".{_RANKS[match[0]]}" if match[0] in _RANKS else match[0]

    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", name.casefold())
    if re.search(r"\d\D+\d+\s?[ap]m\b", text):
        text = _CLOCK.sub(hours, text)
    return re.sub(r"[\s_]*\.(?=\d)", ".", re.sub(r"[a-z]+", rank, text))


def _negative(names: Sequence[str]) -> dict[str, Keys]:
    """`day -1` before `day 0`, unless every name has the hyphen as a separator."""
    parts = [match for name in names if (match := _NEGATIVE.fullmatch(name.casefold()))]
    signed = [match for match in parts if match[2]]
    if len(parts) < len(names) or not signed:
        return {}
    if len(signed) == len(parts) and all(match[1][-1:].isalnum() for match in signed):
        return {}
    keys = [
        (natural_key(m[1].strip(" _")), -int(m[3]) if m[2] else int(m[3]), natural_key(m[4] or ""))
        for m in parts
    ]
    return {"counts with a minus sign": dict(zip(names, keys, strict=True))}


def _surely_negative(names: Sequence[str]) -> bool:
    spaced = any(re.search(r"[\s_(][-−]\d", name) for name in names)
    return spaced or any(re.fullmatch(r"[^\d-]*0+(\D.*)?", name) for name in names)


def _by_units(names: Sequence[str]) -> dict[str, Keys]:
    """In `run2_day1`, the larger unit may count first although it comes last."""
    ranks = _UNITS | dict.fromkeys(_SMALLER_UNITS, len(_UNITS))
    keys = {}
    for name in names:
        pairs = re.findall(r"([a-z]+)[\s_-]?(\d+)", name.casefold())
        units = sorted((ranks[unit], int(number)) for unit, number in pairs if unit in ranks)
        if len(units) < 2:
            return {}
        keys[name] = (units, natural_key(name))
    return {"counts of the larger unit first": keys}


def _by_other_numbers(names: Sequence[str]) -> dict[str, Keys]:
    """Of several numbers in a name, a later one may be that of time, as in `rig2_day1`.

    It is plausible if the table is in its order, or if it alone counts the sessions one by one.
    """
    numbers = [[int(digits) for digits in re.findall(r"\d+", name)] for name in names]
    if len(set(map(skeleton, names))) > 1 or len(set(map(len, numbers))) > 1:
        return {}
    varying = [column for column in zip(*numbers, strict=True) if len(set(column)) > 1]
    in_order = list(names) == sorted(names, key=natural_key)
    for columns in list(permutations(varying))[1:] if len(varying) <= _MOST_NUMBERS else ():
        keys, steps = list(zip(*columns, strict=True)), np.diff(sorted(columns[0]))
        counts = len(names) > 2 and all(step == 1 for step in steps)
        if len(set(keys)) == len(keys) and (counts or (keys == sorted(keys) and not in_order)):
            return {"counts that start from a later number": dict(zip(names, keys, strict=True))}
    return {}


def _wrapped(names: Sequence[str]) -> dict[str, Keys]:
    """Weekdays and hours come round again: the table's Friday may be before its Monday."""
    cyclic = all(
        is_part_of_time(name) or re.fullmatch(r"\d\d?:\d\d(:\d\d)?", name) for name in names
    )
    ordered = sorted(names, key=natural_key)
    first = ordered.index(names[0])
    if cyclic and first and list(names) == ordered[first:] + ordered[:first]:
        return {"times that pass midnight or a Sunday": {name: n for n, name in enumerate(names)}}
    return {}


def _pairs(names: Sequence[str]) -> list[tuple[int, int]] | None:
    """The two small numbers in which alone the names differ, but for a letter at their end."""
    if all(re.fullmatch(r"\d{3,4}", name) for name in names):
        return [divmod(int(name), 100) for name in names]
    found = [match for name in names if (match := _PAIR.fullmatch(name))]
    if len(found) < len(names) or len({match[1] for match in found}) > 1:
        return None
    return [(int(match[2]), int(match[4])) for match in found]


def _day_and_month(names: Sequence[str]) -> tuple[dict[str, Keys], dict[str, Keys]]:
    """The readings as dates without a year, and those of them that leave no doubt."""
    pairs = _pairs(names)
    dates: dict[str, Keys] = {}
    for order in ("dmy", "mdy") if pairs else ():
        assert pairs
        try:
            days = [date(NO_YEAR, *(p[::-1] if order == "dmy" else p)).toordinal() for p in pairs]
        except ValueError:
            continue
        # Training starts after the year's longest pause, which need not span New Year.
        distinct = np.unique(days)
        first = distinct[np.diff(distinct, prepend=distinct[-1] - 366).argmax()]
        keys = [((day - first) % 366, natural_key(n)) for day, n in zip(days, names, strict=True)]
        dates[order] = dict(zip(names, keys, strict=True))
    if pairs and "dmy" in dates and all(re.search(r"\d\. ?\d\d?\.(?!\d)", n) for n in names):
        return dates, {"dmy": dates["dmy"]}  # 30.1. is written so in German
    if pairs and not _are_counts(pairs) and not names[0].replace(".", "").isdigit():
        return dates, {order: keys for order, keys in dates.items() if _pause(keys) <= _WEEK}
    return dates, {}


def _plausible(dates: dict[str, Keys], names: Sequence[str]) -> dict[str, Keys]:
    """Numbers that look like counts are dates only if those would be days in a row."""
    pairs = _pairs(names)
    strict = not pairs or _are_counts(pairs) or names[0].isdigit()
    longest = _WEEK if strict else _MONTH
    return {order: keys for order, keys in dates.items() if _pause(keys) <= longest}


def _are_counts(pairs: list[tuple[int, int]]) -> bool:
    first, second = (np.unique(numbers) for numbers in zip(*pairs, strict=True))
    return bool(np.diff(first).max(initial=0) <= _SKIPPED >= np.diff(second, prepend=0).max())


def _pause(keys: Keys) -> int:
    """The most days between two sessions."""
    return int(np.diff(sorted(key[0] for key in keys.values())).max())
