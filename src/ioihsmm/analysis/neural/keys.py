"""The columns by which a row of signals names its trial."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data.animal import Animal
from ...data.cells import Cells, as_text
from ...data.column import Column
from ...data.header import name_key
from ...data.layout import find_column, require_column
from ...data.table import session_name
from ...errors import InputError
from ...settings import Settings
from ...settings.text import value_key
from ...support.wording import counted, listed


class Keys:
    """The `neural.keys` of one table's rows.

    Attributes:
        columns: The table's name for each key. Session and trial may go by their standard names,
            or by those of `data.columns`.
    """

    def __init__(self, cells: Cells, settings: Settings) -> None:
        own = {role: getattr(settings.data.columns, role) or role for role in ("session", "trial")}
        roles = {name_key(name): role for role in own for name in (role, own[role])}
        self.columns: dict[str, str] = {}
        for given in settings.neural.keys:
            key = roles.get(name_key(given), given)
            found = find_column(cells, own.get(key, key)) or find_column(cells, key)
            if name_key(key) != "subject":
                self.columns[key] = found or require_column(cells, given, "neural.keys")
        if not self.columns:
            raise InputError("neural.keys: expected columns that name a trial, found only subject.")
        self._table, self._labels = cells.name, cells.frame.index
        self._cells = pd.DataFrame(
            {
                key: column.whole_numbers() if key == "trial" else column.names()
                for key, name in self.columns.items()
                for column in [Column(cells, name)]
            }
        )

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
