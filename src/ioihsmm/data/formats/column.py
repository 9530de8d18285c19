"""One column's cells as names, numbers or coded values, with errors that point at the row."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...settings.text import value_key
from ...support.wording import counted, listed
from ..questions import Change, Doubt
from .cells import Cells
from .numerals import read_numbers, to_numbers
from .text import as_text

MISSING: tuple[str, ...] = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—")
MISSING += ("<missing>", "<undefined>")  # MATLAB's
NOT_A_TRIAL = "Fill it in or, if the row is no trial (totals, units, a note), remove the row."


class Column:
    """A column of `Cells`. Its distinct `texts` are read once each, and spread over the rows."""

    def __init__(self, cells: Cells, name: str) -> None:
        self.name = name
        self._cells = cells
        self._codes, texts = pd.factorize(as_text(cells.frame[name]))
        self.texts = pd.Series(texts)

    def spread(self, values: ArrayLike) -> NDArray:
        """(rows,) from a value for each of the `texts`."""
        return np.asarray(values)[self._codes]

    @property
    def missing(self) -> NDArray[np.bool_]:
        """(rows,) whether the cell is empty or says so."""
        return self.spread(self.texts.str.lower().isin(MISSING))

    def refuse(
        self,
        bad: NDArray[np.bool_],
        expected: str,
        advice: str = "",
        changes: Iterable[Change] = (),
    ) -> None:
        """Raise a doubt about the first of the rows that are `bad`, if there is one."""
        if not bad.any():
            return
        first, others = int(bad.argmax()), int(bad.sum()) - 1
        text = self.texts[self._codes[first]]
        raise Doubt(
            f"{self._cells.name}, row {self._cells.frame.index[first]}, column {self.name!r}: "
            f"expected {expected}, found {listed([text]) if text else 'an empty cell'}"
            + (f" (and {counted(others, 'more such row')})." if others else ".")
            + (f"\n{advice}" if advice else ""),
            changes,
        )

    def names(self) -> pd.Series:
        """(rows,) text, which must not be empty."""
        self.refuse(self.spread(self.texts == ""), "a name on every row", NOT_A_TRIAL)
        return self.normalised()

    def normalised(self) -> pd.Series:
        """(rows,) text, with one form of each accent and line break."""
        names = self.texts.str.normalize("NFC").str.replace(r"\r\n?", "\n", regex=True)
        return pd.Series(names.array.take(self._codes))

    def numbers(self, hundred_percent: float = 1.0) -> NDArray[np.float64]:
        """(rows,) with NaN for what is no number. `hundred_percent` is the value of `100%`."""
        decimal = self._cells.decimal
        numbers, ambiguous = read_numbers(self.texts.str.removesuffix("%").str.rstrip(), decimal)
        self.refuse(
            self.spread(ambiguous),
            "a number that can be read in one way only",
            "Its mark could be for decimals or for thousands. Save the column without thousands "
            f"separators, and with {decimal!r} for decimals.",
        )
        percent = self.texts.str.endswith("%")
        return self.spread(np.where(percent, numbers / (100 / hundred_percent), numbers))

    def whole_numbers(self) -> NDArray[np.int64]:
        """(rows,). `1.000` is a thousand beside `999` or `1.001`, and otherwise one."""
        both = np.array([to_numbers(self.texts, decimal) for decimal in ".,"])
        both[~(np.abs(both) < 2**53) | (both != both.round())] = np.nan
        numbers = np.fmin(*both)
        if self.texts.str.isdigit().any() or (np.isnan(both).any(axis=0) & (numbers > 999)).any():
            numbers = np.fmax(*both)
        self.refuse(self.spread(np.isnan(numbers)), "a whole number")
        return self.spread(numbers.astype(np.int64))

    def coded(self, meanings: Mapping[str, float]) -> NDArray[np.float64]:
        """(rows,) the meaning of each cell, however it is spelt; NaN if it has none."""
        known = {value_key(text): meaning for text, meaning in meanings.items()}
        return self.spread([known.get(value_key(text), np.nan) for text in self.texts]) + 0.0
