"""Which of a fit's trials each of a user's own rows is."""

from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from ..settings.text import value_key
from ..support.wording import counted, listed
from .animal import Animal
from .formats import Cells, Column, by_position, read_cells
from .layout import find_column, joined, key_layout, session_name
from .layout.codes import read_choices
from .layout.columns import Layout
from .layout.keep import Keep
from .questions import warn
from .sessions import day_of
from .sessions.clocks import as_quantity
from .sessions.dates import readings

_SPELLINGS: tuple[Callable[[str], Hashable], ...] = (
    str,
    lambda text: session_name(text).casefold(),
    value_key,
)


def fitted_rows(frame: pd.DataFrame, animal: Animal, settings: Settings) -> NDArray[np.int64]:
    """(rows,) the position of each row among the animal's trials, or −1 if it was not fitted.

    The frame has the columns of the table that was fitted, or the standard names, in any types.
    With trial numbers it may have any of the rows, in any order; without, whole sessions.

    Raises:
        InputError: If no row matches, or if the rows' choices are not the fitted ones.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected the trials as a DataFrame, found {type(frame).__name__}.")
    cells = read_cells(by_position(frame), (), settings.data)
    layout = key_layout(cells, settings, ("subject", "session", "trial", "choice", "reward"))
    if "subject" in layout:
        subjects = joined(cells, layout, "subject")
        if not (mine := _matches(subjects, [animal.subject]) == 0).any():
            raise InputError(
                f"Expected rows of {animal.subject!r} in the column {layout['subject']!r}, found "
                f"{listed(subjects.unique(), 6)}."
            )
        cells = cells.rows(mine)
    time = settings.data.columns.time and find_column(cells, settings.data.columns.time)
    if time and (times := as_quantity(cells.frame[time])) is not None:
        cells = cells.rows(np.argsort(times, kind="stable"))
    kept = Keep(settings.data).rows(cells, if_present=True)
    session = _sessions(cells, layout, animal, bool(settings.data.daily_sessions))
    known = pd.MultiIndex.from_arrays([animal.session_index, animal.trials["trial"]])
    wanted = pd.MultiIndex.from_arrays([session, _trials(cells, layout, animal, session, kept)])
    found = np.where(kept, known.get_indexer(wanted), -1)
    _check(cells, layout, animal, settings, found, kept)
    positions = np.full(len(frame), -1)
    positions[cells.frame.index] = found
    return positions


def _sessions(cells: Cells, layout: Layout, animal: Animal, daily: bool) -> NDArray[np.int64]:
    if "session" in layout:
        names = joined(cells, layout, "session")
        return _matches(day_of(names) if daily else names, animal.sessions)
    if len(animal.sessions) > 1:
        raise InputError(
            f"Expected a column 'session' with {animal.subject}'s sessions "
            f"({listed(animal.sessions, 3)}), found {listed(list(cells.frame))}."
        )
    return np.zeros(len(cells.frame), np.int64)


def _matches(column: pd.Series, names: list[str]) -> NDArray[np.int64]:
    """(rows,) the position of each cell among `names`, or −1.

    pandas makes a number of `007` and a time stamp of a date, so those match too, where that
    cannot mean another name.
    """
    codes, distinct = pd.factorize(column)
    texts = distinct.tolist()
    ways: list[tuple[list[Hashable], list[Hashable]]] = [
        ([*map(key, names)], [*map(key, texts)]) for key in _SPELLINGS
    ]
    if stamps := readings(texts).get("ymd"):
        for dates in readings(names).values():
            ways.append(([dates[name] for name in names], [stamps[text] for text in texts]))
    best = np.full(len(texts), -1)
    for ours, theirs in ways:
        index = pd.Index(ours, dtype=object)
        found = index.get_indexer(pd.Index(theirs, dtype=object)) if index.is_unique else best
        if (found >= 0).sum() > (best >= 0).sum() and np.array_equal(
            found[best >= 0], best[best >= 0]
        ):
            best = found
    return best[codes]


def _trials(
    cells: Cells, layout: Layout, animal: Animal, session: NDArray, kept: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """(rows,) the trials' numbers. Without a column of them, the order of a session's rows."""
    if "trial" in layout:
        numbered = kept & (session >= 0)
        trial = np.zeros(len(session), np.int64)
        if numbered.any():
            trial[numbered] = Column(cells.rows(numbered), layout["trial"]).whole_numbers()
        return trial
    fitted = np.split(animal.trials["trial"].to_numpy(), animal.session_starts[1:-1])
    trial = np.full(len(session), np.iinfo(np.int64).min)
    for position in np.unique(session[session >= 0]):
        rows, numbers = session == position, fitted[position]
        if (rows & kept).sum() == len(numbers):
            trial[rows & kept] = numbers
        elif rows.sum() >= numbers[-1] > len(numbers):  # some rows were left out of the fit
            trial[rows] = np.arange(1, rows.sum() + 1)
        else:
            raise InputError(
                f"Without a column 'trial', expected all {len(numbers):,} rows of the session "
                f"{animal.sessions[position]!r}, in their order, found {(rows & kept).sum():,}. "
                "Join first, and choose rows afterwards."
            )
    return trial


def _check(
    cells: Cells, layout: Layout, animal: Animal, settings: Settings, found: NDArray, kept: NDArray
) -> None:
    matched = found >= 0
    if not matched.any():
        raise InputError(
            f"No row is one of {animal.subject}'s fitted trials. Their sessions are "
            f"{listed(animal.sessions, 6)}, and their numbers start at {animal.trials['trial'][0]}."
        )
    if "choice" in layout:
        column = Column(cells.rows(matched), layout["choice"])
        choice = read_choices(column, layout, settings.data)
        column.refuse(
            np.isfinite(choice) & (choice != animal.choice[found[matched]]),
            "the choice that was fitted on this trial",
            "The rows may be sorted otherwise, or be another animal's. If you have only recoded "
            "this column, join without it.",
        )
    if lost := int((kept & ~matched).sum()):
        message = f"{animal.subject}: the fit lacks {counted(lost, 'row')}, which get no state."
        warn(message)
