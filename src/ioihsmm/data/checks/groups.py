"""Whether rows that are taken for one animal or session are several, or in another order.

A column that would say so is known by how its values lie among the rows, whatever it is called.
Names only add to that, where the rows cannot tell.
"""

import re

import numpy as np
import pandas as pd

from ...support.wording import listed
from ..formats import name_key
from ..formats.header import words
from ..layout import columns_of
from ..layout.lookalikes import is_named_like
from ..marks import animals_in, around_session, is_animal
from ..questions import Change, Doubt
from ..regressors import user_columns
from ..sessions.clocks import DAY, HOUR, as_dates, as_stamps, is_number
from ..sessions.counts import PARTS_OF_TIME
from .rows import Rows, label_of

_NIGHT = 6 * HOUR
_OVERNIGHT = 16 * HOUR  # longer than the rest of an animal that works all night in its cage
_SWITCHES = {"true", "false", "yes", "no", "on", "off", "left", "right", "l", "r", "pre", "post"}
_CODE = re.compile(r"[^\W\d_]{1,4}[-_]?\d+[^\W\d_]?")
_LONGEST = 40  # characters of a name; notes are longer


def check_groups(animal: Rows) -> None:
    allowed = {name_key(name) for name in animal.settings.data.within_session}
    steady = [name for name in animal.steady if name_key(label_of(name)) not in allowed]
    # Of columns that change together, the one that is named like an animal or a day is offered.
    steady.sort(
        key=lambda n: not any(is_named_like(label_of(n), r) for r in ("subject", "session"))
    )
    for name in steady:
        label = label_of(name)
        holds = f"unused column {label!r} holds {listed(animal.values(name), 3)}"
        if animal.is_open("subject") and (sign := _sign_of_animals(animal, name)):
            raise Doubt(
                f"{animal.subject} may be several animals: the {holds}, {sign}.",
                [{"columns": {"subject": label}}, {"columns": {"subject": False}}],
            )
        if split := _sign_of_split(animal, name):
            problem = f"{animal.subject} may have more sessions, or be several animals: the {holds}"
            raise Doubt(f"{problem}, and {split[0]}.", _ways_to_split(animal, name, split[1]))
    for name in animal.counters:
        if name_key(name) not in (*allowed, "trial"):
            _check_pauses(animal, name)
    named = dict.fromkeys(each for name in animal.sessions for each in animals_in(name))
    if animal.is_open("subject") and "session" in animal.layout and len(named) > 1:
        raise Doubt(
            f"{animal.subject} may be several animals: its sessions hold {listed(named, 3)}. "
            "If so, give them a column 'subject'.",
            [{"columns": {"subject": False}}],
        )
    _check_dates(animal)


def _could_be_names(animal: Rows, name: str) -> bool:
    """Not a condition, a date, a quantity or a switch."""
    label, settings, column = label_of(name), animal.settings, animal.rows[name]
    used = [*user_columns(settings.regressors), *settings.analysis.conditions, *settings.data.keep]
    if name_key(label) in map(name_key, used) or pd.isna(column.iloc[0]) or column.iloc[0] == "":
        return False
    if any(is_named_like(word, "setting") for word in words(label)):
        return False
    if is_number(column):
        numbers = column.dropna().unique().astype(float)
        if (numbers % 1).any() or numbers.min() < 1 or not (numbers % 5).any():
            return False  # a fraction, a switch, or round numbers such as 20 and 80
    values = [value.casefold() for value in animal.values(name)]
    return not (
        _SWITCHES.issuperset(values) or max(map(len, values)) > _LONGEST or as_dates(column)
    )


def _sign_of_animals(animal: Rows, name: str) -> str | None:
    label, values = label_of(name), animal.values(name)
    if is_named_like(label, "subject"):
        return "and is named like them"
    could_be = _could_be_names(animal, name)
    if could_be and all(map(is_animal, values)):
        return "which are named like them"
    is_key = is_named_like(label, "session") or len(values) > max(animal.session.max(), 2)
    if is_key or animal.changes(name).any():
        return None
    are_codes = all(_CODE.fullmatch(value) and any(around_session(value)[::2]) for value in values)
    if words(label) == ["id"] or (could_be and (are_codes or words(label)[-1:] == ["id"])):
        return "each for whole sessions"
    first = np.unique(animal.session, return_index=True)[1]
    codes, sessions = animal.steady[name][first], animal.rows["session"].iloc[first]
    changed, back = (
        np.diff(codes) != 0,
        np.diff(pd.Index(animal.sessions).get_indexer(sessions)) < 0,
    )
    back &= "session" in animal.layout  # sessions that are files come in the order of their names
    if changed.sum() == codes.max() and changed.mean() <= 0.5 and np.array_equal(back, changed):
        return "and the sessions go back in time wherever it changes"
    if could_be and not is_number(animal.rows[name]) and not _are_parts_of_time(values):
        for times in as_dates(sessions).values():
            if (pd.Series(codes).groupby(times // DAY).nunique() > 1).mean() > 0.5:
                return "which share most days"
    return None


def _sign_of_split(animal: Rows, name: str) -> tuple[str, bool] | None:
    """Why a column's changes may divide sessions, and whether rather into days than animals."""
    changes, is_one = animal.changes(name), animal.settings.data.columns.session is False
    if not changes.any() or (is_one and not animal.is_open("subject")):
        return None
    session, returns = animal.session_at(changes), animal.returns(name)
    for times in () if is_one or returns else list(as_dates(animal.rows[name]).values())[:1]:
        if (np.abs(np.diff(times[animal.order])[changes]) > _NIGHT).any():
            return f"the session {session!r} has several of these dates", True
        is_one = True  # times within a day are no sessions, whatever they are called
    is_day = is_named_like(label_of(name), "session") and not is_one
    restarts = [key for key, steps in animal.counters.items() if (steps[changes] <= 0).mean() > 0.5]
    if "trial" in restarts and animal.rows.duplicated(["session", "trial"]).any():
        return "the trials' numbers start again where it changes", is_day
    if _comes_back(animal, name):
        return f"the session {session!r} comes again under another of them", is_day
    if (
        restarts
        and len(restarts) == len(animal.counters)
        and not _are_blocks(animal, name, restarts)
    ):
        return f"{label_of(restarts[0])!r} starts again where it changes", is_day
    if is_day:
        return f"changes within the session {session!r}", True

    # Two mice that share each day lie among the rows just as the two halves of a session do.
    cut = len(np.unique(animal.session[animal.order][1:][changes])) > len(animal.sessions) / 2
    goes_on = any(
        (steps[changes] > 0).all()
        and (animal.within.all() or (steps[~animal.within] < 0).mean() > 0.5)
        for steps in animal.counters.values()
    )
    if cut and not (returns or goes_on) and _could_be_names(animal, name):
        values = animal.values(name)
        is_day = _are_parts_of_time(values)
        if (
            is_day
            or animal.is_open("subject")
            or animal.within.all()
            or all(map(_CODE.fullmatch, values))
        ):
            return "cuts most sessions into parts", is_day
    return None


def _are_parts_of_time(values: list[str]) -> bool:
    return all(value.casefold() in PARTS_OF_TIME for value in values)


def _are_blocks(animal: Rows, name: str, restarts: list[str]) -> bool:
    """Whether a column with which all counts start again only divides a session."""
    column, own = animal.rows[name], set(words(label_of(name)))
    return (
        "trial" in animal.layout
        or all(any(w in own or is_named_like(w, "part") for w in words(each)) for each in restarts)
        or any(is_named_like(word, "part") for word in own)
        or (is_number(column) and column.abs().max() <= 1 and bool((column.dropna() % 1).any()))
        or (animal.returns(name) and bool(animal.session.any()))
    )


def _comes_back(animal: Rows, name: str) -> bool:
    """Whether a session resumes after other sessions' rows, with another value of the column.

    Trial numbers settle it: they fit together if the table is only sorted by that column.
    """
    between = np.diff(animal.order)
    resumes = animal.within & (between > 1)
    if not resumes.any() or animal.changes(name)[resumes].mean() < 0.9:
        return False
    steps = np.diff(animal.rows["trial"].to_numpy()[animal.order])
    return "trial" not in animal.layout or bool((steps[resumes] >= between[resumes]).all())


def _ways_to_split(animal: Rows, name: str, is_day: bool) -> list[Change]:
    label, data = label_of(name), animal.settings.data
    subject, session = (columns_of(animal.layout, role) for role in ("subject", "session"))
    # The column that changes more slowly comes first, so that the joined names sort by time.
    own, theirs = (
        np.count_nonzero(np.diff(each)) for each in (animal.steady[name], animal.session)
    )
    is_first = own <= theirs or as_dates(animal.rows[name])
    ways = {
        "subject": [label, *subject],
        "session": [label, *session] if is_first else [*session, label],
    }
    roles = ["session"] if is_day else ["session", "subject"] if subject else ["subject", "session"]
    return [
        {"columns": {role: ways[role] if len(ways[role]) > 1 else label}}
        for role in roles
        if getattr(data.columns, role) is not False
    ] + [{"within_session": [*data.within_session, label]}]


def _check_pauses(animal: Rows, name: str) -> None:
    """Each trial's own date and time may show a night in what is called one session."""
    data = animal.settings.data
    if data.columns.session is False or (stamps := as_stamps(animal.rows[name])) is None:
        return
    times = pd.Series(stamps).groupby(animal.session)
    pause = times.agg(lambda each: each.sort_values().diff().max())
    several = (pause > _OVERNIGHT) | ((pause > _NIGHT) & (times.max() - times.min() > DAY))
    if several.any():
        raise Doubt(
            f"{animal.subject}: the session {animal.rows['session'].unique()[several.idxmax()]!r} "
            f"may be several days, as the column {name!r} has a pause of "
            f"{pause[several.idxmax()] / HOUR:.0f} hours.",
            [
                {"columns": {"session": name}, "daily_sessions": True},
                {"within_session": [*data.within_session, name]},
            ],
        )


def _check_dates(animal: Rows) -> None:
    """A column of dates may contradict an order of sessions by names, as by a database's keys."""
    data = animal.settings.data
    if data.session_order != "natural" or data.columns.date or len(animal.sessions) == 1:
        return
    first = animal.rows.drop_duplicates("session").set_index("session").loc[animal.sessions]
    for name in animal.others:
        found = as_dates(first[name]).values() if first[name].nunique() > len(first) / 2 else ()
        if found and all((np.diff(times) < 0).any() for times in found):
            at = int((np.diff(next(iter(found))) < 0).argmax())
            (one, early), (another, late) = first[name].iloc[at : at + 2].astype(str).items()
            raise Doubt(
                f"{animal.subject}: by their names, the session {one!r} is before {another!r}, but "
                f"the column {label_of(name)!r} has {early!r} and {late!r} for them.",
                [
                    {"columns": {"date": label_of(name)}},
                    {"session_order": "rows"},
                    {"session_order": "names"},
                ],
            )
