"""The columns by which a row of signals names its trial."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data.animal import Animal
from ...data.formats import Cells, Column, as_text, name_key
from ...data.layout import (
    columns_of,
    find_column,
    key_layout,
    read_sessions,
    require_column,
    session_name,
)
from ...errors import InputError
from ...settings import Settings
from ...settings.text import value_key
from ...support.wording import counted, listed

_ROLES = ("subject", "session", "trial")


class Keys:
    """The `neural.keys` of one table's rows.

    Attributes:
        columns: The table's names for each key. Session and trial may go by their standard names,
            or by those of `data.columns`, where a session may take several.
        layout: The table's names for the subject, the session and the trial.
    """

    def __init__(self, cells: Cells, settings: Settings) -> None:
        self.layout = key_layout(cells, settings, _ROLES)
        if subject := find_column(cells, "subject"):
            self.layout = {k: v for k, v in self.layout.items() if not k.startswith("subject")}
            self.layout["subject"] = subject
        roles: dict[str, str] = {}
        for role in _ROLES:
            own = getattr(settings.data.columns, role) or ()
            names = [role, own] if isinstance(own, str) else [role, *own]
            roles |= dict.fromkeys(map(name_key, names), role)
        self.columns: dict[str, list[str]] = {}
        for given in settings.neural.keys:
            if (key := roles.get(name_key(given), given)) != "subject":
                found = columns_of(self.layout, key) if key in _ROLES else []
                self.columns[key] = found or [require_column(cells, given, "neural.keys")]
        if not self.columns:
            raise InputError("neural.keys: expected columns that name a trial, found only subject.")
        self._table, self._labels = cells.name, cells.frame.index
        self._cells = pd.DataFrame({key: self._read(cells, key) for key in self.columns})

    def _read(self, cells: Cells, key: str) -> pd.Series:
        first, *others = (Column(cells, name) for name in self.columns[key])
        if others:
            return read_sessions(cells, self.layout)
        return pd.Series(first.whole_numbers()) if key == "trial" else first.names()

    def locate(self, rows: NDArray[np.int64], animal: Animal) -> NDArray[np.int64]:
        """(rows,) the position of each of these rows among the animal's trials."""
        trials = Cells(f"The trial table of {animal.subject}", animal.trials)
        names = [require_column(trials, key, "neural.keys") for key in self.columns]
        known = _index(animal.trials[names].set_axis(list(self.columns), axis=1))
        wanted = _index(self._cells.iloc[rows])
        # Trials may share a key, such as an empty time stamp, as long as no row asks for it.
        if (shared := wanted.isin(known[known.duplicated()])).any():
            advice = "Add a column to neural.keys that tells them apart."
            raise self.error(rows[shared], f"{animal.subject} has several such trials", advice)
        if (twice := wanted.duplicated()).any():
            advice = "Give each trial one row, and each signal a column."
            raise self.error(rows[twice], "an earlier row is for the same trial", advice)
        first = np.flatnonzero(~known.duplicated())
        found = known[first].get_indexer(wanted)
        if (found < 0).any():
            ends = (_spelt(animal.trials[names].iloc[row]) for row in (0, -1))
            advice = (
                f"Its trials run from {' to '.join(ends)}. Write and count the keys as the trial "
                "table does, and leave out the rows of trials that were not fitted."
            )
            raise self.error(rows[found < 0], f"{animal.subject} has no such trial", advice)
        return first[found]

    def error(self, rows: NDArray[np.int64], problem: str, advice: str = "") -> InputError:
        """About the first of these rows."""
        others = f" (and {counted(len(rows) - 1, 'more row')})" if len(rows) > 1 else ""
        place = f"{self._table}, row {self._labels[rows[0]]} {_spelt(self._cells.iloc[rows[0]])}"
        return InputError(f"{place}: {problem}{others}. {advice}".rstrip())


def _index(keys: pd.DataFrame) -> pd.MultiIndex:
    """What all spellings of each key share."""
    levels = []
    for key, column in keys.items():
        codes, texts = pd.factorize(as_text(column))
        if key == "session":  # 1.1 and 1.10 may be two
            levels.append(texts.map(session_name).str.casefold().take(codes))
        else:  # a long number would not survive as a float
            plain = [
                text.lstrip("0") or "0" if text.isdigit() else value_key(text) for text in texts
            ]
            levels.append(pd.Index(plain).take(codes))
    return pd.MultiIndex.from_arrays(levels)


def _spelt(keys: pd.Series) -> str:
    return "(" + ", ".join(f"{key} {listed([str(value)])}" for key, value in keys.items()) + ")"
