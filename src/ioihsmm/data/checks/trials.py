"""Whether each trial occurs once, and whether rows without trial numbers are in order."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...support.wording import counted
from ..formats.header import words
from ..layout.lookalikes import is_named_like
from ..layout.paths import sessions_by_file
from ..questions import Change, Doubt, warn
from ..sessions.clocks import is_number
from .rows import Rows, label_of

_ENOUGH = 12  # steps, which do not all fall by chance
_MANY = 50  # gaps, of which one is tiny unless the values are a clock's
_SHORTEST = 20  # rows of what could be a session
_TAIL = 3  # times the usual gap
_MOST_COPIES = 0.8  # of the rows; a column with more equal values is no clock
_AS_THEY_ARE: Change = {"columns": {"trial": False}}


def without_copies(animal: Rows) -> Rows:
    """Without the later of rows that are equal in every column, a clock or count included.

    If there is neither, equal rows are just trials that went alike.
    """
    for name, times in () if "trial" in animal.layout else animal.quantities.items():
        keys = pd.DataFrame({"session": animal.session, "time": times}).dropna()
        if not 0 < keys.duplicated().mean() <= _MOST_COPIES:
            continue
        twice = keys.index[keys.duplicated(keep=False)]
        copies = twice[animal.rows.iloc[twice].drop(columns="trial").duplicated()]
        left = keys.drop(copies)
        steps = left.groupby("session")["time"].diff().dropna()
        is_clock = np.ptp(left["time"]) > 10 * len(left) or (left["time"] % 1).any()
        is_clock |= not is_number(animal.rows[name])
        rises = (
            (steps > 0).mean() > 0.95 if is_clock else len(steps) > _ENOUGH and (steps == 1).all()
        )
        if len(steps) > 1 and rises and not left.duplicated().any():
            warn(
                f"{animal.subject}: left out {counted(len(copies), 'row')} equal to an earlier one "
                "in every column, the time or count included; first "
                f"{animal.table.place(animal.rows.index[copies[0]])}."
            )
            return replace(animal, rows=animal.rows.drop(animal.rows.index[copies]))
    return animal


def check_trials(animal: Rows) -> None:
    _check_once(animal)
    if not animal.is_open("trial") or "time" in animal.layout:
        return
    for name, values in animal.quantities.items():
        falls = animal.within & (np.diff(values[animal.order]) < 0)
        if falls.any() and name not in animal.steady:
            _check_order(animal, name, falls)
    steps = np.diff(animal.rows["stimulus"].to_numpy()[animal.order])[animal.within]
    moves = np.sign(steps[steps != 0])
    if np.count_nonzero(np.diff(animal.session)) > animal.session.max():
        _warn_of_order(animal, "the rows of different sessions are mixed")
    elif animal.session.any() and _ENOUGH <= len(moves) < len(steps) / 2 and abs(moves.mean()) == 1:
        _warn_of_order(animal, "each session's rows are sorted by the stimulus")


def check_repeats(animal: Rows, trials: pd.DataFrame) -> None:
    """Under `data.repeats: false`, no response among the `trials`, in order, is like the last."""
    if (data := animal.settings.data).repeats:
        return
    made = trials.loc[trials["choice"] != 0, ["session", "choice"]]
    if (again := (made == made.shift()).all(axis=1).to_numpy()).any():
        at = int(again.argmax())
        before, place = map(animal.table.place, made.index[at - 1 : at + 1])
        raise Doubt(
            f"{place}: expected an available option, found "
            f"{data.options[made['choice'].iloc[at] - 1]!r} ({counted(again.sum(), 'such row')} of "
            f"{animal.subject}). It was also the last choice, in {before}, and data.repeats is "
            "false." + " Does data.keep leave out trials between them?" * bool(data.keep),
            [{"repeats": True}],
        )


def _check_once(animal: Rows) -> None:
    rows, table, data = animal.rows, animal.table, animal.settings.data
    if "trial" in animal.layout:
        keys = rows[["session", "trial"]]
        again = keys.duplicated().to_numpy()
    else:
        keys = rows[["session"]]
        again = pd.Series(animal.files).groupby(animal.session).transform("first") != animal.files
    if not again.any():
        return
    second = int(again.argmax())
    first = int((keys == keys.iloc[second]).all(axis=1).argmax())
    changes: list[Change] = []
    if animal.files[first] != animal.files[second]:
        paths = [Path(table.files[file]) for file in np.unique(animal.files)]
        if "session" not in animal.layout:
            changes = sessions_by_file(paths, data)
        elif rows["session"].groupby(animal.files).nunique().max() == 1:
            changes = [{"columns": {"session": False}}]
    elif not rows.duplicated()[again].all():
        changes = [_AS_THEY_ARE]
    what = f"trial {rows['trial'].iloc[second]} of " * ("trial" in animal.layout)
    raise Doubt(
        f"{animal.subject}: {what}the session {rows['session'].iloc[second]!r} is both in "
        f"{table.place(rows.index[first])} and in {table.place(rows.index[second])} "
        f"({counted(again.sum(), 'such row')} in all). Remove a copy, name different animals or "
        "sessions apart, and number the trials of one session through, in a column 'trial'.",
        changes,
    )


def _check_order(animal: Rows, name: str, falls: NDArray[np.bool_]) -> None:
    """A count or a clock that does not rise with the rows."""
    label, values = label_of(name), animal.quantities[name]
    known = pd.Series(values).dropna().sort_values()
    own = known.groupby(animal.session[known.index])
    gaps = own.diff().dropna()
    if not ((distinct := (gaps > 0).all()) or name in animal.counters):
        return
    is_stamp, usual = not is_number(animal.rows[name]), np.median(gaps)
    counts = not is_stamp and (values % 1 == 0).all() and usual <= _ENOUGH  # not milliseconds
    is_named = is_named_like(label, "trial" if counts else "time")
    is_even = len(gaps) >= _MANY and gaps.min() > usual / 4
    # Sorted reaction times thin out towards the longest, which a clock's readings do not.
    has_tail = gaps[own.rank(pct=True) > 0.9].median() > _TAIL * usual
    is_time = is_named and (name in animal.counters or not has_tail)
    is_clock = is_stamp or (usual >= 1 and (is_time or is_even))
    explaining = [other for other in animal.steady if animal.changes(other)[falls].all()]
    in_blocks = any(is_named_like(word, "part") for n in (label, *explaining) for word in words(n))
    backwards, enough = falls.sum() == animal.within.sum(), len(gaps) >= _ENOUGH
    # A few wrong values move the others only by a place or two.
    moved = (own.rank() - known.index.to_series().groupby(own.ngroup()).rank()).abs() > 2
    is_shuffled = moved.groupby(own.ngroup()).mean().max() > 0.25
    mixed = backwards or (is_clock and not in_blocks and is_shuffled)

    fault = f"{label!r} {'runs backwards' if backwards else 'is out of order'}"
    if distinct and (is_named if counts else enough and mixed):
        raise Doubt(
            f"{animal.subject}: without a column 'trial', the rows' order is that of the trials, "
            f"but the column {fault}.",
            [{"columns": {"trial" if counts else "time": label}}, _AS_THEY_ARE],
        )
    if enough and (backwards or (gaps == 1).all()):  # a count, unless it shuffles the stimuli
        _warn_of_order(animal, fault)
    elif name in animal.counters and not explaining:
        runs = np.diff(np.flatnonzero(np.r_[True, falls | ~animal.within, True]))
        all_fall = all((steps[falls] < 0).all() for steps in animal.counters.values())
        if (counts and is_named) or (all_fall and runs.min() >= _SHORTEST and not in_blocks):
            session = animal.session_at(falls)
            _warn_of_order(animal, f"{label!r} starts again within the session {session!r}")


def _warn_of_order(animal: Rows, sign: str) -> None:
    warn(
        f"{animal.subject}: {sign}, but without a column 'trial' a session's rows are taken as "
        "they come. If that is right, set data.columns.trial to false."
    )
