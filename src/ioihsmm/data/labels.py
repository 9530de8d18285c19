"""Unused columns that could name animals or days, where no count or clock says so.

Two mice that share each day, in a table without trial numbers, lie among the rows just as the
two halves of a session do. Only the values can tell: the more they look like animals' names, the
less it takes for a warning or a refusal. Quantities and switches pass.
"""

from enum import IntEnum

import numpy as np
import pandas as pd

from ..errors import InputError
from ..support.wording import listed
from .clocks import DAY, as_dates, is_number
from .counters import is_part_of_time
from .header import name_key, words
from .lookalikes import is_named_like
from .notes import warn
from .pieces import find_doubt, is_animal, is_code
from .regressors import user_columns
from .rows import Rows, label_of

_SWITCHES = {"true", "false", "yes", "no", "on", "off", "left", "right", "l", "r", "pre", "post"}
_LONGEST = 40  # characters of a label; notes are longer


class Kind(IntEnum):
    """How much a column's values look like the names of animals."""

    OTHER = 0
    COUNT = 1  # 1, 2, 3
    LABEL = 2  # Ada, Bo; or 17, 23
    CODE = 3  # A12, B7
    ANIMAL = 4  # m1, KS014


def check_labels(animal: Rows, names: list[str]) -> None:
    """Refuse, or warn once, where one of these steady columns may tell animals or days apart."""
    doubts = []
    for name in names:
        if not (kind := _kind(animal, name)):
            continue
        values, splits = animal.values(name), _split_share(animal, name) > 0.5
        if splits and all(map(is_part_of_time, values)):
            raise animal.refusal(name, "changes within sessions", is_day=True)
        if splits and not animal.session.any():
            raise animal.refusal(name, "all rows would be one session")
        if not animal.may_be_several:
            if splits and kind >= Kind.CODE:
                doubts.append(name)
            continue
        together = splits or _share_days(animal, name)
        if (
            kind == Kind.ANIMAL
            or (splits and kind >= Kind.LABEL)
            or (together and kind == Kind.CODE)
        ):
            raise animal.as_subject(name, f"its column {label_of(name)!r} holds")
        if together or (kind == Kind.CODE and len(values) <= animal.session.max()):
            doubts.append(name)
    for name in doubts[:1]:
        warn(
            f"{animal.subject}: the unused column {label_of(name)!r} holds "
            f"{listed(animal.values(name), 3)}, each for long runs of rows. If it tells animals "
            "apart, add it to data.columns.subject; if not, list it in data.within_session."
        )


def check_session_names(animal: Rows) -> None:
    """Sessions `m1_day1` and `m2_day1` are not one animal's."""
    doubt = find_doubt(animal.rows["session"].unique().tolist())
    if doubt and all(map(is_animal, doubt.rests)):
        raise InputError(
            f"{animal.file} has no column 'subject', which means that it is one animal, but the "
            f"names of its sessions hold {listed(doubt.rests, 3)}.\nName a column of the animals "
            "in data.columns.subject or, if really it is one animal, set that to false."
        )


def _kind(animal: Rows, name: str) -> Kind:
    label, settings, column = label_of(name), animal.settings, animal.rows[name]
    used = [*user_columns(settings.regressors), *settings.analysis.conditions, *settings.data.keep]
    if name_key(label) in map(name_key, used) or pd.isna(column.iloc[0]) or column.iloc[0] == "":
        return Kind.OTHER
    values = animal.values(name)
    if any(is_named_like(word, "setting") for word in words(label)) or as_dates(column) is not None:
        return Kind.OTHER
    if is_number(column):
        numbers = column.dropna().unique().astype(float)
        if (numbers % 1).any() or numbers.min() < 1 or not (numbers % 5).any():
            return Kind.OTHER  # a fraction, a switch, or round numbers such as 20 and 80
        kind = Kind.LABEL if numbers.min() > 10 else Kind.COUNT
    elif _SWITCHES.issuperset(map(str.casefold, values)) or max(map(len, values)) > _LONGEST:
        return Kind.OTHER
    elif all(map(is_animal, values)):
        return Kind.ANIMAL
    else:
        kind = Kind.CODE if all(map(is_code, values)) else Kind.LABEL
    return Kind.CODE if kind and words(label)[-1:] in (["id"], ["pid"], ["uid"]) else kind


def _split_share(animal: Rows, name: str) -> float:
    """The share of sessions that the column cuts into parts which could be sessions themselves."""
    changes = animal.changes(name)
    if not changes.any() or animal.returns(name):
        return 0.0
    for steps in animal.counters.values():
        per_session = animal.within.all() or (steps[~animal.within] < 0).mean() > 0.5
        if per_session and (steps[changes] > 0).all():
            return 0.0
    return len(np.unique(animal.session[animal.order][1:][changes])) / (animal.session.max() + 1)


def _share_days(animal: Rows, name: str) -> bool:
    """Whether most days have sessions with several of the column's values."""
    first = np.unique(animal.session, return_index=True)[1]
    times = as_dates(animal.rows["session"].iloc[first])
    if times is None or all(map(is_part_of_time, animal.values(name))):
        return False
    return bool(
        (pd.Series(animal.steady[name][first]).groupby(times // DAY).nunique() > 1).mean() > 0.5
    )
