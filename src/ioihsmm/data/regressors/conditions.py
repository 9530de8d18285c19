"""Columns of text as regressors: an indicator `column=value` for each value but the reference."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from ...settings.regressors import RegressorSettings
from ...settings.text import value_key
from ..formats import as_text, name_key

_CONTROLS = ("control", "ctrl", "baseline", "vehicle", "veh", "saline", "sham", "none", "off", "no")


def level_key(text: str) -> str:
    """What all spellings of a value share. A colon would read as an interaction."""
    return value_key(text.replace(":", "/"))


def named_reference(name: str, settings: RegressorSettings) -> str | None:
    """What `regressors.reference` says of a column."""
    named = {name_key(column): value for column, value in settings.reference.items()}
    return named.get(name_key(name))


def is_condition(column: pd.Series, settings: RegressorSettings) -> bool:
    """Whether a column's values are names, and not quantities."""
    if named_reference(str(column.name), settings) is not None:
        return True
    return column.dtype.kind not in "biuf" and pd.to_numeric(column, errors="coerce").isna().all()


def levels(column: pd.Series) -> list[str]:
    """A column's values in natural order, one spelling of each."""
    spellings = {level_key(text): text for text in sorted(as_text(column).unique())}
    return [spellings[key].replace(":", "/") for key in natsorted(spellings)]


def one_spelling(column: pd.Series) -> pd.Series:
    """`Saline` and `saline` as whichever is commoner."""
    texts, spellings = as_text(column), dict[str, str]()
    commonest_first = texts.value_counts().index
    return texts.map({t: spellings.setdefault(level_key(t), t) for t in commonest_first})


def reference_level(column: pd.Series, settings: RegressorSettings) -> str:
    """The value without an indicator: as set, or the usual name of a control, or the first."""
    named = named_reference(str(column.name), settings)
    return _likely_control(levels(column)) if named is None else named


def indicators(column: pd.Series, settings: RegressorSettings) -> list[str]:
    """The names of the regressors that stand for a column."""
    reference = level_key(reference_level(column, settings))
    return [f"{column.name}={level}" for level in levels(column) if level_key(level) != reference]


def has_value(column: pd.Series, values: Collection[str]) -> NDArray[np.bool_]:
    """(rows,) whether a cell is one of `values`, however it is spelt."""
    codes, texts = pd.factorize(as_text(column))
    wanted = set(map(level_key, values))
    for alike in ({"true", "1"}, {"false", "0"}):  # formats differ in how they store these
        wanted |= alike if wanted & alike else set()
    return np.array([level_key(text) in wanted for text in texts], bool)[codes]


def _likely_control(values: list[str]) -> str:
    spellings = {value.casefold(): value for value in values}
    return next((spellings[word] for word in _CONTROLS if word in spellings), values[0])
