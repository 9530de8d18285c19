"""One column's cells as names, numbers or coded values, with errors that point at the row."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..settings.text import value_key
from ..wording import listed
from .cells import Cells, as_text

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—")
_NUMBER = r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?"
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,'’ \u00a0\u202f][0-9]{3})+")


def to_numbers(texts: pd.Series) -> NDArray[np.float64]:
    """NaN for what is no number. A decimal comma and a typographic minus are understood."""
    texts = texts.str.replace("^[−–]", "-", regex=True)
    texts = texts.where(texts.str.fullmatch(_NUMBER)).str.replace(",", ".")
    return texts.to_numpy(object, na_value=np.nan).astype(np.float64)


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

    def refuse(self, bad: NDArray[np.bool_], expected: str, advice: str = "") -> None:
        """Raise an error about the first of the rows that are `bad`, if there is one."""
        if not bad.any():
            return
        first, others = int(bad.argmax()), int(bad.sum()) - 1
        text = self.texts[self._codes[first]]
        raise InputError(
            f"{self._cells.name}, row {self._cells.frame.index[first]}, column {self.name!r}: "
            f"expected {expected}, found {listed([text]) if text else 'an empty cell'}"
            + (f" (and {others:,} more such row{'s' * (others > 1)})." if others else ".")
            + (f"\n{advice}" if advice else "")
        )

    def names(self) -> pd.Series:
        """(rows,) text, which must not be empty."""
        self.refuse(self.spread(self.texts == ""), "a name on every row")
        names = pd.array([unicodedata.normalize("NFC", text) for text in self.texts], dtype="str")
        return pd.Series(names.take(self._codes))

    def numbers(self, percent: float = 0.01) -> NDArray[np.float64]:
        """(rows,) with NaN for what is no number. `percent` is the value of `1%`."""
        foreign = "." if self._cells.decimal == "," else ","
        marked = self.texts.str.contains(foreign, regex=False)
        whole = self.texts.str.fullmatch(r"[+-]?[0-9]+")
        if whole.any() and all(map(_THOUSANDS.fullmatch, self.texts[marked])):
            self.refuse(
                self.spread(marked),
                "a number that can be read in one way only",
                f"The {foreign!r} could mark decimals or thousands. Save the column without "
                f"thousands separators, and with {self._cells.decimal!r} for decimals.",
            )
        numbers = to_numbers(self.texts.str.removesuffix("%").str.rstrip())
        return self.spread(np.where(self.texts.str.endswith("%"), numbers / (1 / percent), numbers))

    def whole_numbers(self) -> NDArray[np.int64]:
        """(rows,). Among plain whole numbers, `1,000` and `1.000` are a thousand."""
        texts = self.texts
        if (to_numbers(texts) % 1 > 0).any() or texts.str.isdigit().any():
            texts = texts.map(
                lambda text: re.sub(r"[^0-9+-]", "", text) if _THOUSANDS.fullmatch(text) else text
            )
        numbers = self.spread(to_numbers(texts))
        self.refuse(~(np.abs(numbers) < 2**53) | (numbers != numbers.round()), "a whole number")
        return numbers.astype(np.int64)

    def coded(self, meanings: Mapping[str, float]) -> NDArray[np.float64]:
        """(rows,) the meaning of each cell, however it is spelt; NaN if it has none."""
        known = {value_key(text): meaning for text, meaning in meanings.items()}
        return self.spread([known.get(value_key(text), np.nan) for text in self.texts]) + 0.0
