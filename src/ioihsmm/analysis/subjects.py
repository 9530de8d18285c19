"""The table of subjects: each animal's groups, its traits, and measures of the user's own."""

import difflib
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.formats import name_key, numerals, read_text_table
from ..errors import InputError, InputWarning
from ..settings.analysis import GroupSettings
from ..support.wording import listed

MAX_GROUPS = 20
COLUMNS = ["subject", "grouping", "group", "stratum"]
NUMBER_COLUMNS = ["subject", "trait", "measure", "level", "stratum"]
NO_GROUP = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"]
"""How programs write an empty cell. `none`, `null` and `-` can be treatments or genotypes."""


def read_subjects(
    source: Path | str | pd.DataFrame | None, settings: GroupSettings, animals: Iterable[str]
) -> pd.DataFrame | None:
    """The groups of `animals`: a row per grouping and animal that has a group, in `COLUMNS`.

    Rows of other subjects are ignored. Without a `source` there is nothing to compare: None.
    """
    if source is None:
        if settings.by or settings.strata or settings.traits:
            raise InputError(
                "analysis.groups.by, strata and traits name columns of a table of subjects, but "
                "there is none. Set analysis.groups.table to its path."
            )
        return None
    name, table, subject, stratum = _read(source, settings, animals)
    numeric = _numeric_columns(table, settings, name)
    named = [_column(table, column, name, "for analysis.groups.by") for column in settings.by]
    others = [subject, stratum.name, *(column for *_, column in numeric)]
    groupings = named or [column for column in table if column not in others]
    if not groupings and not settings.traits:
        raise InputError(f"{name} needs a column of groups, such as genotype, but has no other.")

    members = []
    for grouping in dict.fromkeys(groupings):
        columns = table[subject], grouping, table[grouping], stratum
        rows = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))).dropna(subset="group")
        if _comparable(rows, f"{name}, column {grouping!r}", settings):
            members.append(rows)
    return pd.concat(members, ignore_index=True) if members else None


def read_numbers(
    source: Path | str | pd.DataFrame | None, settings: GroupSettings, animals: Iterable[str]
) -> pd.DataFrame | None:
    """A row per animal and number, its `level`: each is a `trait` or else a `measure`."""
    if source is None:
        return None
    name, table, subject, stratum = _read(source, settings, animals)
    parts = []
    for kind, called, column in _numeric_columns(table, settings, name):
        texts = table[column].dropna()
        level, ambiguous = numerals.read_numbers(texts, ".")
        if (wrong := ~np.isfinite(level) | ambiguous).any():
            row = texts.index[wrong][0]
            raise InputError(
                f"{name}, column {column!r} (analysis.groups.{kind}s): expected a number or an "
                f"empty cell, found {texts[row]!r} for {table[subject][row]}."
                + " Is its comma a decimal mark? Write a point, or none."
                * int(ambiguous.any())
            )
        columns = {"subject": table[subject], kind: called, "stratum": stratum}
        rows = pd.DataFrame(columns).loc[texts.index].assign(level=level)
        _check_strata(rows, f"{name}, column {column!r}", settings)
        parts.append(rows.reindex(columns=NUMBER_COLUMNS))
    return pd.concat(parts, ignore_index=True) if parts else None


def _read(
    source: Path | str | pd.DataFrame, settings: GroupSettings, animals: Iterable[str]
) -> tuple[str, pd.DataFrame, str, pd.Series]:
    """What messages call the table, the animals' rows, the column of names, and the strata."""
    name = "The table of subjects" + ("" if isinstance(source, pd.DataFrame) else f" {source}")
    table = read_text_table(source, key="subject")
    subject = _column(table, "subject", name, "to name the animals")
    table = _rows_of(table, subject, list(animals), name)
    table = table.mask(table.isin(NO_GROUP) & (table.columns != subject))
    stratum = pd.Series("all", table.index)
    if settings.strata:
        stratum = table[_column(table, settings.strata, name, "for analysis.groups.strata")]
    return name, table, subject, stratum


def _numeric_columns(
    table: pd.DataFrame, settings: GroupSettings, name: str
) -> list[tuple[str, str, str]]:
    """For each trait and own measure: which of the two, its name in the settings, its column."""
    columns = {name_key(column): column for column in table}
    purpose = "for analysis.groups.traits"
    traits = [("trait", t, _column(table, t, name, purpose)) for t in settings.traits]
    own = [
        ("measure", m, columns[name_key(m)]) for m in settings.measures if name_key(m) in columns
    ]
    return list(dict.fromkeys(traits + own))


def _check_strata(rows: pd.DataFrame, where: str, settings: GroupSettings) -> None:
    if (unplaced := rows["stratum"].isna()).any():
        raise InputError(
            f"{where}: every animal that has a value needs a {settings.strata!r} "
            f"(analysis.groups.strata), but it is empty for {listed(rows['subject'][unplaced])}."
        )


def _column(table: pd.DataFrame, wanted: str, name: str, purpose: str) -> str:
    """The column called `wanted`, however it is spelled."""
    for column in table:
        if name_key(column) == name_key(wanted):
            return column
    raise InputError(
        f"{name} needs a column {wanted!r} {purpose}, but has {listed(table.columns)}."
    )


def _rows_of(table: pd.DataFrame, subject: str, animals: list[str], name: str) -> pd.DataFrame:
    """The one row of each of `animals`."""
    known = set(table[subject].dropna())
    if missing := [animal for animal in animals if animal not in known]:
        near = difflib.get_close_matches(missing[0], sorted(known - set(animals)), n=1)
        raise InputError(
            f"{name} needs a row for every animal, but has none for {listed(missing)}. "
            + (f"Is {near[0]!r} meant to be {missing[0]!r}? " if near else "")
            + "To keep an animal out of a comparison, give it a row with an empty group."
        )
    table = table[table[subject].isin(animals)]
    if (twice := table[subject].duplicated()).any():
        repeated = listed(table.loc[twice, subject].unique())
        raise InputError(f"{name} needs one row per animal, but has several for {repeated}.")
    return table


def _comparable(rows: pd.DataFrame, where: str, settings: GroupSettings) -> bool:
    """Whether these groups can be compared. A column that was not asked for only gets a warning."""
    groups = rows["group"].unique()
    _check_strata(rows, where, settings)
    if len(groups) < 2:
        problem = f"expected two groups or more, found {listed(groups) or 'none'}"
    elif len(groups) > MAX_GROUPS or (len(groups) == len(rows) > 2):
        problem = (
            f"expected up to {MAX_GROUPS} groups that animals share, "
            f"found {len(groups)} values among {len(rows)} animals"
        )
    elif rows.groupby("stratum")["group"].nunique().max() < 2:
        problem = (
            f"expected different groups within some {settings.strata!r} (analysis.groups.strata), "
            "found one in each, so the two cannot be told apart"
        )
    else:
        if len({group.casefold() for group in groups}) < len(groups):
            message = f"{where}: groups that differ only in case are kept apart: {listed(groups)}."
            warnings.warn(message, InputWarning, stacklevel=2)
        return True
    if settings.by:
        raise InputError(f"{where} (analysis.groups.by): {problem}.")
    message = (
        f"{where} is not compared: {problem}. Choose columns with analysis.groups.by, and name "
        "quantities in analysis.groups.traits or analysis.groups.measures."
    )
    warnings.warn(message, InputWarning, stacklevel=2)
    return False
