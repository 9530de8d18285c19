"""Numbers as people and spreadsheets write them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

OTHER_MARK = {".": ",", ",": "."}


def to_numbers(texts: pd.Series, decimal: str = ".") -> NDArray[np.float64]:
    """NaN for what is no number with this decimal mark. Thousands may be set apart."""
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFKC").str.replace("^[−–]", "-", regex=True)
    gap = f"[{OTHER_MARK[decimal]} '’]"
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}({gap}[0-9]{{3}})+)"
    number = f"[+-]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"
    texts = texts.where(texts.str.fullmatch(number))
    texts = texts.str.replace(gap, "", regex=True).str.replace(",", ".")
    return texts.to_numpy(object, na_value=np.nan).astype(np.float64)


def read_numbers(texts: pd.Series, expected: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """A column's numbers, and which of them are ambiguous.

    `1,250` is read as the column's other numbers suggest: a decimal beside `0,5`, and thousands
    beside `0.5`. If none tells, only the `expected` decimal mark can be trusted.
    """
    foreign = OTHER_MARK[expected]
    own = to_numbers(texts, expected)
    marked = texts.str.contains(foreign, regex=False).to_numpy()
    if not marked.any():
        return own, marked
    other = to_numbers(texts, foreign)
    for_own = (np.isnan(other) & ~np.isnan(own)).any()
    for_other = (np.isnan(own) & ~np.isnan(other)).any()
    first, second = (other, own) if for_other else (own, other)
    differ = (own != other) & np.isfinite(own) & np.isfinite(other)
    return np.where(np.isnan(first), second, first), differ & (for_own == for_other)
