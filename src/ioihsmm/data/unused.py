"""What the columns without a role say about an animal's rows.

A column that would change the result is known by how its values lie among the rows, whatever it
is called. Names only add to that, where the rows cannot tell.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from ..support.wording import listed
from .header import name_key, words
from .lookalikes import is_named_like
from .notes import warn
from .outcomes import check_outcomes
from .row_order import check_order
from .rows import SPARE, Rows, as_dates, label_of

_NIGHT = np.timedelta64(6, "h")
_DAY = np.timedelta64(1, "D")
_PARTS_OF_A_SESSION = {"block", "blocks", "run", "epoch", "bout", "rule", "phase", "stage", "set"}


def check_unused(
    subject: str, rows: pd.DataFrame, named: set[str], file: str, settings: Settings
) -> None:
    """Refuse an animal whose rows are probably several animals' or days', or out of order.

    Args:
        rows: In the order of the table.
        named: The roles that have a column.
        file: What messages call the table.
    """
    animal = Rows(subject, rows, named, file, settings)
    allowed = {name_key(name) for name in settings.data.within_session}
    steady = [name for name in animal.steady if name_key(label_of(name)) not in allowed]
    # Of columns that change together, the one that is named like an animal or a day is offered.
    steady.sort(
        key=lambda n: not any(is_named_like(label_of(n), r) for r in ("subject", "session"))
    )
    for name in steady:
        _check_animal(animal, name)
        _check_day(animal, name)
    for name in steady:
        _check_sequence(animal, name)
    if "trial" not in named and settings.data.columns.trial is None:
        check_order(animal)
    if "reward" not in named and settings.data.columns.reward is None:
        check_outcomes(subject, rows, [n for n in animal.others if n[0] != SPARE], file, settings)


def _check_animal(animal: Rows, name: str) -> None:
    """A column that is named like an animal's, where none is."""
    if "subject" in animal.named or animal.settings.data.columns.subject is not None:
        return
    label, values = label_of(name), animal.values(name)
    a_key_of_sessions = (
        len(values) == animal.session.max() + 1 > 2 and not animal.changes(name).any()
    )
    if is_named_like(label, "subject") or (words(label) == ["id"] and not a_key_of_sessions):
        raise InputError(
            f"{animal.file} has no column 'subject', which means that it is one animal, but its "
            f"column {label!r} holds {listed(values, 3)}.\nSet data.columns.subject to {label!r} "
            "or, if really it is one animal, to false."
        )


def _check_day(animal: Rows, name: str) -> None:
    """A column whose change splits a session into what seem to be several."""
    changes = animal.changes(name)
    if not changes.any() or animal.settings.data.columns.session is False:
        return
    label, session = label_of(name), animal.rows["session"].iloc[animal.order[changes.argmax()]]
    steps = [each[changes] for each in animal.counters.values()]
    restarts = [
        other
        for other, step in zip(animal.counters, steps, strict=True)
        if (step <= 0).mean() > 0.5
    ]
    goes_on = any((step == 1).all() for step in steps)
    is_part = bool(_PARTS_OF_A_SESSION & set(words(label)))

    if (dates := as_dates(animal.rows[name])) is not None:
        gaps = np.abs(np.diff(dates[animal.order])[changes])
        once = np.bincount(animal.session[animal.order][1:][changes]).max() == 1
        if once and goes_on and not restarts and (gaps == _DAY).all() and changes.mean() < 0.5:
            warn(
                f"{animal.subject}: the date in {label!r} changes within the session {session!r}, "
                "which is taken to run past midnight. If those are two sessions, add the column "
                "to data.columns.session; if one, to data.within_session."
            )
        elif (gaps > _NIGHT).any():
            raise _refusal(
                animal, name, f"the session {session!r} has several of these dates", True
            )
    if "trial" in restarts and _is_twice(animal):
        raise _refusal(animal, name, "the trials' numbers start again where it changes")
    if _comes_back(animal, changes):
        raise _refusal(animal, name, f"the session {session!r} comes again under another of them")
    of_parts = all(set(words(other)) & {*_PARTS_OF_A_SESSION, *words(label)} for other in restarts)
    if len(restarts) == len(steps) and "trial" not in animal.named and not (is_part or of_parts):
        raise _refusal(animal, name, f"{label_of(restarts[0])!r} starts again where it changes")
    if is_named_like(label, "session") and dates is None:
        raise _refusal(animal, name, f"changes within the session {session!r}", True)


def _is_twice(animal: Rows) -> bool:
    return bool(animal.rows.duplicated(["session", "trial"]).any())


def _comes_back(animal: Rows, changes: NDArray[np.bool_]) -> bool:
    """Whether a session resumes after other sessions' rows, with another value of the column.

    Trial numbers settle it: they fit together if the table is only sorted by that column.
    """
    between = np.diff(animal.order)
    resumes = animal.within & (between > 1)
    if not resumes.any() or changes[resumes].mean() < 0.9:
        return False
    if "trial" not in animal.named:
        return True
    steps = np.diff(animal.rows["trial"].to_numpy()[animal.order])
    return bool((steps[resumes] >= between[resumes]).all())


def _check_sequence(animal: Rows, name: str) -> None:
    """Two animals that were trained on different days: the dates go back where it changes."""
    codes = animal.steady[name]
    if "subject" in animal.named or animal.settings.data.columns.subject is not None:
        return
    starts = np.flatnonzero(np.diff(animal.session, prepend=-1) != 0)
    changed = np.diff(codes[starts]) != 0
    if animal.changes(name).any() or changed.sum() != codes.max() or changed.mean() > 0.5:
        return
    first = animal.rows["session"].iloc[starts]
    times = as_dates(first)
    times = pd.to_numeric(first, errors="coerce").to_numpy() if times is None else times
    if np.array_equal(times[1:] < times[:-1], changed):
        raise InputError(
            f"{animal.file} has no column 'subject', which means that it is one animal, but its "
            f"sessions go back in time wherever the column {label_of(name)!r} changes "
            f"({listed(animal.values(name), 3)}).\nSet data.columns.subject to {label_of(name)!r} "
            "or, if really it is one animal, to false."
        )


def _refusal(animal: Rows, name: str, evidence: str, is_day: bool = False) -> InputError:
    label, columns = label_of(name), animal.settings.data.columns

    def beside(role: str, first: bool) -> str:
        given = getattr(columns, role) or role
        names = [given] if isinstance(given, str) else list(given)
        both = [label, *names] if first else [*names, label]
        return repr(both if role in animal.named else label)

    session = beside("session", name_key(label) != "session")
    lines = [
        f"    columns: {{subject: {beside('subject', True)}}}  # if it tells animals apart",
        f"    columns: {{session: {session}}}  # if it tells sessions apart",
        f"    within_session: [{label!r}]  # if it changes within one session of one animal",
    ]
    if is_day or "subject" in animal.named or columns.subject is False:
        lines[:2] = [lines[1]] if is_day or columns.subject is False else lines[1::-1]
    return InputError(
        f"{animal.file}: the rows of {animal.subject!r} may be of several animals or days. The "
        f"unused column {label!r} holds {listed(animal.values(name), 3)}, and {evidence}.\n"
        "Add one of these lines to the configuration:\n  data:\n" + "\n".join(lines)
    )
