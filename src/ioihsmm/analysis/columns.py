"""The columns of a user's trial table that are observed, compared or among the regressors."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..data.formats import as_text
from ..data.regressors import (
    factors,
    has_value,
    is_built_in,
    level_key,
    levels,
    outside_design,
    reference_level,
)
from ..errors import InputError
from ..settings import Settings
from ..settings.analysis import AnalysisSettings
from ..settings.regressors import RegressorSettings
from ..support.wording import listed
from .subjects import NO_GROUP

MAX_LEVELS = 6


def check_columns(animals: Sequence[Animal], settings: Settings) -> None:
    """Refuse a column that is not there or not of its kind, before anything is sampled."""
    columns = [observed(animal, settings.analysis) for animal in animals]
    for name in settings.analysis.observe:
        if columns and all(own[name].isna().all() for own in columns):
            raise InputError(f"analysis.observe: expected numbers in {name!r}, but it is empty.")
    for animal, condition in product(animals, settings.analysis.conditions):
        condition_levels(animal, condition, settings)


def observed(animal: Animal, thresholds: AnalysisSettings) -> dict[str, pd.Series]:
    """Each of `analysis.observe`, as numbers."""
    columns = {}
    for name in thresholds.observe:
        cells = animal.column(name, "analysis.observe")
        columns[name] = pd.to_numeric(cells, errors="coerce").astype(float)
        texts = as_text(cells[columns[name].isna()])
        if len(wrong := texts[~texts.isin(["", *NO_GROUP])]):
            raise InputError(
                f"analysis.observe: expected numbers in {name!r}, found "
                f"{listed(wrong.unique(), 3)} for {animal.subject}. To compare the values of a "
                "text, use analysis.conditions."
            )
    return columns


def own_factors(animal: Animal, settings: RegressorSettings) -> dict[str, NDArray[np.float64]]:
    """Each factor (trials,) that the regressors take from the table, such as `drug=cno`."""
    used = {f for name in animal.regressors for f in factors(name, animal.trials.__contains__)}
    own = sorted(factor for factor in used if not is_built_in(factor, settings))
    return dict(zip(own, outside_design(animal.trials, own, settings).T, strict=True))


def condition_levels(animal: Animal, name: str, settings: Settings) -> dict[str, NDArray[np.bool_]]:
    """The trials (trials,) with each value of a condition, the reference first.

    A trial whose cell is empty has none.
    """
    cells = animal.column(name, "analysis.conditions")
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    column = pd.Series(distinct, name=cells.name)
    values = [level for level in levels(column) if level not in ("", *NO_GROUP)]
    if len(values) > MAX_LEVELS:
        raise InputError(
            f"analysis.conditions: expected up to {MAX_LEVELS} values in {name!r}, found "
            f"{len(values):,} for {animal.subject}: {listed(values, 8)}."
        )
    reference = level_key(reference_level(column, settings.regressors))
    values.sort(key=lambda level: level_key(level) != reference)
    return {level: has_value(column, [level])[codes] for level in values}
