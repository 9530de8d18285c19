"""Cells of any type as text."""

import datetime

import numpy as np
import pandas as pd

BLANKS = " \t\r\n\u00a0\u202f\u200b\ufeff"


def as_text(column: pd.Series) -> pd.Series:
    """Cells of any type as a person would have typed them."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype("str").fillna("").str.strip(BLANKS)
    if column.dtype.kind == "O" and not isinstance(column.dtype, pd.CategoricalDtype):
        # It may hold lists, or both 1 and True, which factorize cannot take.
        return as_text(column.astype(object).map(_typed, na_action="ignore").astype("str"))
    codes, values = pd.factorize(column)
    texts = pd.array([*map(_typed, np.asarray(values)), ""], dtype="str")
    return as_text(pd.Series(texts.take(codes), column.index, name=column.name))


def _typed(value: object) -> str:
    if isinstance(value, datetime.datetime | np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)
