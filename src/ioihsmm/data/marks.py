"""What marks a name as a session's or as an animal's. Snakemake imports this."""

import re
from functools import lru_cache

MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_YEAR = r"(?:19|20)\d\d"
# The 12 of `m12_03_04` and of `rat_12_24_03_04` is the animal's.
_NO_NUMBER_OF_A_NAME = r"(?!(?<=[a-z])\d+_|(?<=[a-z][-_ ])\d+(?:[-._]\d\d){3}(?!\d))"
_DATES = (
    rf"{_YEAR}[01]\d[0-3]\d(?:t?\d{{4}}(?:\d\d)?)?",
    rf"{_YEAR}[-._年]\d\d?[-._月]\d\d?日?",
    rf"[0-3]\d[0-3]\d{_YEAR}",
    rf"{_YEAR}[-._ ](?:{MONTHS})[-._ ]\d\d?",
    rf"(?<![a-z])(?:{MONTHS})[-._ ]?\d\d?,?[-._ ]\d{{4}}",
    rf"{_NO_NUMBER_OF_A_NAME}\d\d?[-._]\d\d?[-._]{_YEAR}",
    rf"{_NO_NUMBER_OF_A_NAME}\d\d(?P<gap>[-._])\d\d(?P=gap)\d\d(?!(?P=gap){_YEAR}(?!\d))",
    rf"{_NO_NUMBER_OF_A_NAME}\d\d?(?P<gap2>[-._ ]?)(?:{MONTHS})(?P=gap2)\d{{2,4}}",
)
_DATE = rf"(?<!\d)(?:{'|'.join(_DATES)})"
_TIME = r"[-_ t]\d\d[-._:h]?\d\d(?:[-._:]?\d\d)?"
_COUNTED = r"(?<![a-z])(?:day|session|sess|ses|week|visit|run|part)[-_ ]?\d+"
_LIKELY = (
    r"(?<!\d)(?:\d\d[01]\d[0-3]\d|[0-3]\d[01]\d{3}|[01]\d[0-3]\d{3})(?!\d)",
    rf"(?<![a-z\d])(?:\d\d?[-._ ]?(?:{MONTHS})|(?:{MONTHS})[-._ ]?\d\d?)(?![a-z\d])",
    rf"\A{_YEAR}[-_][01]\d\Z",
)
SESSION_STARTS = (rf"{_DATE}(?:{_TIME})?(?!\d)", _COUNTED, *_LIKELY)
"""Patterns for the piece of a name that is a session's, the most telling first."""
SESSION = re.compile("|".join(SESSION_STARTS[:2]), re.IGNORECASE)
"""A piece that can be nothing else."""
_MARKS = (rf"{_DATE}(?!\d)", _COUNTED, *_LIKELY)
_NO_ANIMAL = re.compile(
    r"(?<![a-z])(?:(?:phase|stage|step|level|block|task|box|rig)[-_ ]?\d+|[ap]m(?!\d)|morning"
    r"|afternoon|evening|(?:pre)?train(?:ing)?|test(?:ing)?|habituation|data|raw|trials|logs?"
    rf"|beh|behaviou?r|backup|old)(?![a-z])|{_COUNTED}",
    re.IGNORECASE,
)
_ANIMAL = re.compile(
    r"(?i:m|mouse|rat|animal|monkey|sub|subj|subject|participant)[-_ ]?\d+|[A-Z]{2,4}[-_]?\d{3,}"
)


def is_animal(name: str) -> bool:
    """Whether a name can hardly be anything but an animal's.

    >>> [is_animal(name) for name in ("m1", "Rat 12", "KS014", "s1", "DAY001")]
    [True, True, True, False, False]
    """
    return bool(_ANIMAL.fullmatch(name) and not SESSION.search(name))


def animals_in(name: str) -> tuple[str, ...]:
    """The pieces of a name that are such."""
    found = re.findall(rf"(?<![^\W_])(?:{_ANIMAL.pattern})(?![^\W_])", name)
    return tuple(piece.casefold() for piece in found if is_animal(piece))


@lru_cache(maxsize=2**16)
def around_session(name: str) -> tuple[str, str, str]:
    """What could name an animal before a name's date or count of days, that mark, and after it.

    >>> around_session("Ada_training_2024-03-01_box2"), around_session("Ada")
    (('ada', '2024-03-01', ''), ('ada', '', ''))
    """
    mark = next(filter(None, (re.search(each, name, re.IGNORECASE) for each in _MARKS)), None)
    sides = (name[: mark.start()], name[mark.end() :]) if mark else (name, "")
    before, after = ("_".join(re.findall(r"[^\W_]+", _NO_ANIMAL.sub(" ", side))) for side in sides)
    return before.casefold(), mark[0] if mark else "", after.casefold()
