"""Rows without trial numbers: whether they are in order, and whether any was written twice."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..support.wording import counted
from .clocks import as_times, is_number
from .header import words
from .lookalikes import is_named_like
from .notes import warn
from .rows import Rows, label_of, unused_columns

_ENOUGH = 12  # steps, which do not all fall by chance
_SHORTEST = 20  # rows of what could be a session
_MOST_COPIES = 0.8  # of the rows; a column with more equal values is no clock


def repeated_rows(rows: pd.DataFrame) -> NDArray[np.bool_]:
    """(rows,) the later copies of rows that are equal in every column, a clock or count included.

    Without either, equal rows are just trials that went alike.
    """
    repeated, session = np.zeros(len(rows), bool), pd.factorize(rows["session"])[0]
    for name in unused_columns(rows):
        times = as_times(rows[name])
        if counts := times is None and is_number(rows[name]):
            times = rows[name].to_numpy(float, na_value=np.nan)
        if times is None:
            continue
        stamped = np.isfinite(times)
        keys = pd.DataFrame({"session": session, "time": times})
        twice = keys.duplicated(keep=False).to_numpy() & stamped
        if (keys.duplicated().to_numpy() & stamped).mean() > _MOST_COPIES:
            continue
        repeated[twice] = rows[twice].duplicated()
        left = keys[stamped & ~repeated]
        steps = left.groupby("session")["time"].diff().dropna()
        rises = len(steps) > _ENOUGH and (steps == 1).all() if counts else (steps > 0).mean() > 0.95
        if len(steps) > 1 and rises and not left.duplicated().any():
            return repeated
        repeated[:] = False
    return repeated


def check_order(animal: Rows) -> None:
    """Without trial numbers, no other column may speak against the order of the rows."""
    for name in animal.others:
        if (values := animal.quantities.get(name)) is None or name in animal.steady:
            continue
        column, label = animal.rows[name], label_of(name)
        counts = is_number(column) and bool((column.dropna() % 1 == 0).all())
        steps = np.diff(values[animal.order])
        falls = animal.within & (steps < 0)
        if not falls.any():
            continue
        keys = pd.DataFrame({"session": animal.session, "value": values})
        distinct = not keys.duplicated().any()
        if counts and distinct and is_named_like(label, "trial"):
            raise InputError(
                f"{animal.file} has no column 'trial', which means that the rows are in the order "
                f"of the trials, but its column {label!r} is not in order.\nSet data.columns.trial "
                f"to {label!r} or, if really the rows are in the order of the trials, to false."
            )
        advice = "or set data.columns.trial to false if the rows are in order."
        span = keys.groupby("session")["value"].agg(["min", "max", "size"])
        numbering = counts and distinct and (span["max"] - span["min"] + 1 == span["size"]).all()
        backwards = falls.sum() == animal.within.sum()
        fault = "falls" if backwards else "is out of order"
        if animal.within.sum() >= _ENOUGH and backwards and not is_number(column):
            raise InputError(
                f"{animal.file}: the times in {label!r} run backwards, and there is no column "
                f"'trial'. Sort the rows by time, name the trials' numbers in data.columns.trial, "
                f"{advice}"
            )
        if animal.within.sum() >= _ENOUGH and (
            numbering or backwards or (distinct and not is_number(column) and falls.sum() > 1)
        ):
            warn(
                f"{animal.subject}: the column {label!r} {fault} "
                "within sessions, but the rows' order is taken for that of the trials. Sort the "
                f"rows by time, name the trials' numbers in data.columns.trial, {advice}"
            )
            return
        explained = any(animal.changes(other)[falls].all() for other in animal.steady)
        if name in animal.counters and not explained and _starts_sessions(animal, name, falls):
            session = animal.rows["session"].iloc[animal.order[falls.argmax()]]
            warn(
                f"{animal.subject}: {label!r} starts again within the session {session!r} "
                f"({counted(int(falls.sum()), 'time')} in all), whose rows are taken for one "
                f"session. If they are several, name them apart, {advice}"
            )
            return
    _check_sorted(animal)


def _starts_sessions(animal: Rows, name: str, falls: NDArray[np.bool_]) -> bool:
    """Whether a count or clock starts again as it would with a new session, and all others too."""
    if is_named_like(label_of(name), "trial"):
        return True
    if any(is_named_like(word, "part") for word in words(label_of(name))):
        return False
    runs = np.diff(np.flatnonzero(np.r_[True, falls | ~animal.within, True]))
    return runs.min() >= _SHORTEST and all((s[falls] < 0).all() for s in animal.counters.values())


def _check_sorted(animal: Rows) -> None:
    """A spreadsheet that was sorted by the stimulus has lost the order of its trials."""
    stimulus = animal.rows["stimulus"].to_numpy()
    steps = np.diff(stimulus[animal.order])[animal.within]
    moves = steps[steps != 0]
    if (
        animal.session.any()
        and _ENOUGH <= len(moves) < len(steps) / 2
        and abs(np.sign(moves).mean()) == 1
    ):
        warn(
            f"{animal.subject}: each session's rows are sorted by the stimulus, but their order is "
            "taken for that of the trials. Name the trials' numbers in data.columns.trial, or set "
            "that to false if the rows are in order."
        )
