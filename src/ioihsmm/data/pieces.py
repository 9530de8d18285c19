"""The pieces of a name that could be a session's or an animal's. Snakemake imports this too."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .dates import MONTH_NAMES

GAPS = "-_ ."
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_YEAR = r"(?:19|20)\d\d"
# The 12 of `m12_03_04` and of `rat_12_24_03_04` is the animal's.
_NO_NUMBER_OF_A_NAME = r"(?!(?<=[a-z])\d+_|(?<=[a-z][-_ ])\d+(?:[-._]\d\d){3}(?!\d))"
_DATES = (
    rf"{_YEAR}(?P<gap>[-._]?)[01]\d(?P=gap)[0-3]\d",
    rf"{_YEAR}[-._年]\d\d?[-._月]\d\d?日?",
    rf"[0-3]\d[0-3]\d{_YEAR}",
    rf"(?<![a-z]){_MONTH}[-._ ]?\d\d?[-._ ]\d{{4}}",
    rf"{_NO_NUMBER_OF_A_NAME}\d\d?[-._]\d\d?[-._]{_YEAR}",
    rf"{_NO_NUMBER_OF_A_NAME}\d\d(?P<gap2>[-._])\d\d(?P=gap2)\d\d(?!(?P=gap2){_YEAR}(?!\d))",
    rf"{_NO_NUMBER_OF_A_NAME}\d\d?(?P<gap3>[-._ ]?){_MONTH}(?P=gap3)\d{{2,4}}",
)
_DATE = rf"(?<!\d)(?:{'|'.join(_DATES)})(?:[-_ t]\d\d[-._:h]?\d\d(?:[-._:]?\d\d)?)?(?!\d)"
_DAY_OF_MONTH = (
    rf"(?<![a-z\d])(?:\d\d?[-._ ]?(?:{MONTH_NAMES})|(?:{MONTH_NAMES})[-._ ]?\d\d?)(?![a-z\d])"
)
_COUNTED = r"(?<![a-z])(?:day|session|sess|ses|week|visit|run|part)[-_ ]?\d+"
SESSION = re.compile(f"{_DATE}|{_COUNTED}", re.IGNORECASE)
"""A piece of a name that can only be a session's."""
_TELLING = (_DATE, _COUNTED, r"(?<!\d)\d\d[01]\d[0-3]\d(?!\d)", _DAY_OF_MONTH)
_NUMBER = r"(?<=[-_ .])[a-z]{0,2}\d+\Z"
PIECES = (*_TELLING, _NUMBER)
"""The session's piece of a name, the most telling first."""
_NOT_AN_ANIMAL = re.compile(
    r"(?<![a-z])(?:(?:phase|stage|step|level|block|task|box|rig|w|wk|v)[-_ ]?\d+"
    rf"|[ap]m|morning|afternoon|evening)(?![a-z])|{_COUNTED}",
    re.IGNORECASE,
)
_FURTHER = re.compile(r"\A[-_ .(]*(?:0\d\d|\d\d?|[a-z])\)?(?![a-z\d])", re.IGNORECASE)
_ANIMAL = re.compile(
    r"(?i:m|mouse|rat|animal|monkey|sub|subj|subject|participant)[-_ ]?\d+|[A-Z]{2,4}[-_]?\d{3,}"
)
_CODE = re.compile(r"[^\W\d_]{1,4}[-_]?\d+[^\W\d_]?")


@dataclass(frozen=True)
class Doubt:
    """Names that differ in more than their session.

    Attributes:
        rests: What is left without the session, each with the position of a name that has it.
        pattern: The value of `data.path_names` that takes those rests for animals.
        shared: Whether several rests go with one session, as animals' names do.
    """

    rests: dict[str, int]
    pattern: str
    shared: bool


def is_animal(name: str) -> bool:
    """Whether a name can hardly be anything but an animal's.

    >>> [is_animal(name) for name in ("m1", "Rat 12", "KS014", "s1", "DAY001")]
    [True, True, True, False, False]
    """
    return bool(_ANIMAL.fullmatch(name) and not SESSION.search(name))


def is_code(name: str) -> bool:
    """Whether a name is a few letters and a number, and no count of days or stages."""
    return is_animal(name) or bool(_CODE.fullmatch(name) and rest(name))


def piece(name: str) -> re.Match[str] | None:
    """The date, or the count of days or sessions, in a name."""
    return _first(name, _TELLING)


def rest(name: str, found: re.Match[str] | None = None) -> str:
    """What is left of a name without its session: perhaps an animal."""
    if found := found or piece(name):
        name = name[: found.start()] + " " + _FURTHER.sub("", name[found.end() :])
    return "_".join(filter(None, re.split(f"[{GAPS}]+", _NOT_AN_ANIMAL.sub("", name))))


def pattern_of(name: str, found: re.Match[str]) -> str:
    """A value of `data.path_names` that takes the rest of this name for the animal."""
    before, after = name[: found.start()], name[found.end() :]
    if before:
        return "{subject}" + before[len(before.rstrip(GAPS)) :] + "{session}"
    return "{session}" + after[: len(after) - len(after.lstrip(GAPS))] + "{subject}"


def find_doubt(names: Sequence[str]) -> Doubt | None:
    """Whether names that are taken for one animal's sessions could name several animals too."""
    known = next(filter(None, (_in_all(names, each) for each in _TELLING)), None)
    numbers = _in_all(names, _NUMBER)
    if not known and len({found[0] for found in numbers}) > 1:
        known = numbers
    if not (pieces := known or _last_to_differ(names) or numbers):
        return None
    sessions = defaultdict(set)
    rests: dict[str, tuple[str, int]] = {}
    for position, (name, found) in enumerate(zip(names, pieces, strict=True)):
        left = rest(name, found)
        sessions[left.casefold()].add(found[0])
        rests.setdefault(left.casefold(), (left, position))
    distinct = len(set().union(*sessions.values()))
    shared = sum(map(len, sessions.values())) > distinct and bool(known or distinct > 1)
    doubt = Doubt(dict(rests.values()), pattern_of(names[0], pieces[0]), shared)
    return (
        doubt if len(rests) > 1 and (known or shared or all(map(is_animal, doubt.rests))) else None
    )


def _first(name: str, pieces: Iterable[str]) -> re.Match[str] | None:
    return next(filter(None, (re.search(each, name, re.IGNORECASE) for each in pieces)), None)


def _in_all(names: Sequence[str], pattern: str) -> list[re.Match[str]]:
    found = [match for name in names if (match := _first(name, [pattern]))]
    return found if len(found) == len(names) else []


def _last_to_differ(names: Sequence[str]) -> list[re.Match[str]]:
    """Of the words after the first, the last in which the names differ: in any language."""
    backwards = [list(re.finditer(r"[^-_ ]+", name))[:0:-1] for name in names]
    words = zip(*backwards, strict=False)
    return next((list(each) for each in words if len({word[0] for word in each}) > 1), [])
