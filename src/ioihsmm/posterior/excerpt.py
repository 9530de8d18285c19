"""The trials of figure 2."""

from collections.abc import Sequence
from numbers import Integral
from typing import cast

import pandas as pd

from ..data.animal import Animal
from ..errors import InputError
from ..settings import Settings


def excerpt_rows(
    animal: Animal,
    sessions: pd.DataFrame,
    session: str | int | None = None,
    trials: tuple[int, int] | None = None,
) -> pd.Index:
    """The positions of one session's trials, from the first of `trials` to the last.

    By default it is the one of `sessions` (`sessions.csv`) with the most states in use; among
    equals, it is undisputed and long.
    """
    if session is None:
        order = ["states_in_use", "disputed", "trials"]
        sessions = sessions.round({"states_in_use": 0})
        session = sessions.sort_values(order, ascending=[False, True, False])["session"].iloc[0]
    return _rows(animal, str(session), trials).index


def session_name(animal: Animal, session: object, position: object = None) -> str | None:
    """That of a session given by name or by `position`, from 0 or backwards from −1; or None.

    An integer is a name if the sessions are numbered, since 3 must not mean one session in an
    animal and another in the next. Otherwise, or if it is negative, it is a position too.
    """
    names = animal.sessions
    if session is not None and position is not None:
        raise InputError("Expected a session or a position, found both.")
    if session is not None:
        if str(session) in names or not isinstance(session, Integral) or isinstance(session, bool):
            return str(session)
        if int(session) >= 0 and any(name.isdecimal() for name in names):
            raise InputError(
                f"{animal.subject} has no session {session}. Its sessions run from {names[0]} to "
                f"{names[-1]}. To count them from 0, write plot_session(position={session})."
            )
        position = session
    if position is None:
        return None
    whole = isinstance(position, Integral) and not isinstance(position, bool)
    if not whole or position not in range(-len(names), len(names)):
        raise InputError(
            f"Expected the position of one of {animal.subject}'s sessions, from 0 to "
            f"{len(names) - 1} or from -1 backwards, found {position!r}. Their names run from "
            f"{names[0]} to {names[-1]}."
        )
    return names[cast(int, position)]


def check_excerpts(animals: Sequence[Animal], settings: Settings) -> None:
    """Refuse, before any sampling, a figure 2 that could not be drawn."""
    figures, subjects = settings.figures, [animal.subject for animal in animals]
    # A run on some of the animals may well leave the example out.
    if figures.subject not in (None, *subjects) and not settings.data.subjects:
        raise InputError(
            f"figures.subject: expected an animal that can be fitted, such as {subjects[0]!r}, "
            f"found {figures.subject!r}."
        )
    for animal in animals:
        session, trials = figures.excerpt(animal.subject)
        try:
            if session is not None:
                _rows(animal, session, trials)
        except InputError as error:
            hint = " To choose for one animal alone, set figures.subject."
            hint *= figures.subject is None and len(animals) > 1
            raise InputError(f"figures: {error}{hint}") from None


def _rows(animal: Animal, session: str, trials: tuple[int, int] | None) -> pd.DataFrame:
    names = animal.sessions
    if session not in names:
        raise InputError(
            f"{animal.subject} has no session {session}. Its sessions run from {names[0]} to "
            f"{names[-1]}."
        )
    rows = animal.trials[animal.trials["session"] == session]
    lowest, highest = rows["trial"].min(), rows["trial"].max()
    first, last = trials or (lowest, highest)
    rows = rows[rows["trial"].between(first, last)]
    if rows.empty:
        raise InputError(
            f"{animal.subject}, session {session}, has no trial from {first} to {last}. Its "
            f"trials run from {lowest} to {highest}."
        )
    return rows
