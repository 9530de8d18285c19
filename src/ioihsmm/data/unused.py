"""What the columns without a role say about an animal's rows.

A column that would change the result is known by how its values lie among the rows, whatever it
is called. Names only add to that, where the rows cannot tell.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from ..settings.data import DataSettings
from .clocks import DAY, HOUR, as_dates, as_stamps, date_readings, is_number
from .header import name_key, words
from .labels import check_labels, check_session_names
from .lookalikes import is_named_like
from .notes import warn
from .outcomes import check_outcomes
from .row_order import check_order
from .rows import SPARE, Rows, label_of, unused_columns
from .text import as_text

_NIGHT = 6 * HOUR
_OVERNIGHT = 16 * HOUR  # longer than the rest of an animal that works all night in its cage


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
    for name in animal.counters:
        if name_key(name) not in (*allowed, "trial"):
            _check_stamps(animal, name)
    check_labels(animal, steady)
    if animal.may_be_several and "session" in named:
        check_session_names(animal)
    if "trial" not in named and settings.data.columns.trial is None:
        check_order(animal)
    if "reward" not in named and settings.data.columns.reward is None:
        check_outcomes(subject, rows, [n for n in animal.others if n[0] != SPARE], file, settings)


def check_dates(subject: str, trials: pd.DataFrame, data: DataSettings) -> None:
    """Refuse an order of sessions, as of a database's keys, that a column of dates contradicts."""
    first = trials.drop_duplicates("session")
    for name in unused_columns(first) if len(first) > 1 else ():
        found = date_readings(first[name]) if first[name].nunique() > len(first) / 2 else []
        if found and all((np.diff(times) < 0).any() for times in found):
            at = int((np.diff(found[0]) < 0).argmax())
            sessions, dates = (
                as_text(first[each].iloc[at : at + 2]).tolist() for each in ("session", name)
            )
            line = (
                f"columns: {{session: {name!r}}}  # or {[name, data.columns.session or 'session']}"
            )
            raise InputError(
                f"{subject}: by their names, the session {sessions[0]!r} is before "
                f"{sessions[1]!r}, but the column {name!r} has {dates[0]!r} and {dates[1]!r} for "
                f"them. Say which order is that of time:\n  data:\n    {line}\n"
                "    session_order: names  # or rows, for the order of the table"
            )


def _check_animal(animal: Rows, name: str) -> None:
    """A column that is named like an animal's, where none is."""
    if not animal.may_be_several:
        return
    label, values = label_of(name), animal.values(name)
    a_key_of_sessions = (
        len(values) == animal.session.max() + 1 > 2 and not animal.changes(name).any()
    )
    if is_named_like(label, "subject") or (words(label) == ["id"] and not a_key_of_sessions):
        raise animal.as_subject(name, f"its column {label!r} holds")


def _check_day(animal: Rows, name: str) -> None:
    """A column whose change splits a session into what seem to be several."""
    changes = animal.changes(name)
    is_one = animal.settings.data.columns.session is False
    if not changes.any() or (is_one and not animal.may_be_several):
        return
    label, session = label_of(name), animal.rows["session"].iloc[animal.order[changes.argmax()]]
    steps = [each[changes] for each in animal.counters.values()]
    restarts = [
        other
        for other, step in zip(animal.counters, steps, strict=True)
        if (step <= 0).mean() > 0.5
    ]
    goes_on = any((step == 1).all() for step in steps)

    dates = as_dates(animal.rows[name])
    if dates is not None and not is_one and not animal.returns(name):
        gaps = np.abs(np.diff(dates[animal.order])[changes])
        once = np.bincount(animal.session[animal.order][1:][changes]).max() == 1
        if once and goes_on and not restarts and (gaps == DAY).all() and changes.mean() < 0.5:
            warn(
                f"{animal.subject}: the date in {label!r} changes within the session {session!r}, "
                "which is taken to run past midnight. If those are two sessions, add the column "
                "to data.columns.session; if one, to data.within_session."
            )
        elif (gaps > _NIGHT).any():
            raise animal.refusal(name, f"the session {session!r} has several of these dates", True)
    if "trial" in restarts and _is_twice(animal):
        raise animal.refusal(name, "the trials' numbers start again where it changes")
    if _comes_back(animal, changes):
        raise animal.refusal(name, f"the session {session!r} comes again under another of them")
    if restarts and len(restarts) == len(steps) and not _are_blocks(animal, name, restarts):
        raise animal.refusal(name, f"{label_of(restarts[0])!r} starts again where it changes")
    if is_named_like(label, "session") and dates is None and not is_one:
        raise animal.refusal(name, f"changes within the session {session!r}", True)


def _are_blocks(animal: Rows, name: str, restarts: list[str]) -> bool:
    """Whether a column with which all counts start again only divides a session."""
    column, own = animal.rows[name], set(words(label_of(name)))
    of_parts = all(
        any(word in own or is_named_like(word, "part") for word in words(other))
        for other in restarts
    )
    return (
        "trial" in animal.named
        or of_parts
        or any(is_named_like(word, "part") for word in own)
        or (is_number(column) and column.abs().max() <= 1 and bool((column.dropna() % 1).any()))
        or (animal.returns(name) and bool(animal.session.any()))
    )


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
    if not animal.may_be_several:
        return
    starts = np.flatnonzero(np.diff(animal.session, prepend=-1) != 0)
    changed = np.diff(codes[starts]) != 0
    if animal.changes(name).any() or changed.sum() != codes.max() or changed.mean() > 0.5:
        return
    first = animal.rows["session"].iloc[starts]
    times = as_dates(first)
    times = pd.to_numeric(first, errors="coerce").to_numpy() if times is None else times
    if np.array_equal(times[1:] < times[:-1], changed):
        evidence = f"its sessions go back in time wherever {label_of(name)!r} changes, between"
        raise animal.as_subject(name, evidence)


def _check_stamps(animal: Rows, name: str) -> None:
    """Each trial's own date and time may show a night in what is called one session."""
    if (stamps := as_stamps(animal.rows[name])) is None:
        return
    times = pd.Series(stamps).groupby(animal.session)
    pause = times.agg(lambda each: each.sort_values().diff().max())
    several = (pause > _OVERNIGHT) | ((pause > _NIGHT) & (times.max() - times.min() > DAY))
    if several.any() and animal.settings.data.columns.session is not False:
        session = animal.rows["session"].unique()[several.idxmax()]
        raise InputError(
            f"{animal.file}: the session {session!r} of {animal.subject!r} may be several days, as "
            f"its column {name!r} has a pause of {pause[several.idxmax()] / HOUR:.0f} hours. Give "
            "each day's rows a session of their own or, if it is one, add to the configuration:\n"
            f"  data:\n    within_session: [{name!r}]"
        )
