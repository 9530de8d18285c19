"""All files of a source as one table in the standard coding, its rows as they came."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from ..support.wording import counted, listed
from .cells import Cells, read_cells
from .column import Column
from .conditions import is_condition, one_spelling
from .files import read_files
from .header import name_key
from .keep import Keep
from .layout import Layout, columns_of, find_column, find_layout, wanted_names
from .layout import session_name as session_name
from .limits import MAX_ANIMAL_TRIALS, check_count, check_subjects
from .meanings import read_values
from .naming import check_summaries, default_names, joined, read_sessions
from .notes import warn
from .paths import Names
from .regressors import user_columns
from .row_order import repeated_rows
from .rows import SPARE
from .sources import is_one_file
from .text import as_text
from .unused import check_unused

Source: TypeAlias = Path | str | pd.DataFrame
UNNAMED_SUBJECT = "animal"


@dataclass(frozen=True)
class Table:
    """The trials of the subjects that were asked for.

    Attributes:
        rows: `subject`, `session`, `trial` (NaN where the file has none) and the columns of
            `read_values`.
        origins: For each row, `file` (a position in `files`) and `row`, for messages; and how many
            earlier rows of its session were `skipped`, which keep their numbers.
        files: The names of the files.
        layouts: Where each file has its columns.
        settings: With which it was read.
    """

    rows: pd.DataFrame
    origins: pd.DataFrame
    files: list[str]
    layouts: list[Layout]
    settings: Settings

    def place(self, position: int) -> str:
        """Where a row came from."""
        file, row = (self.origins[part].iloc[position] for part in ("file", "row"))
        return f"{self.files[file]}, row {row}"


def read_rows(source: Source, settings: Settings, need_choice: bool = True) -> Table:
    """Rows outside `data.subjects` and `data.keep` are not looked at, so they may be faulty.

    Unless `need_choice`, a table may lack choices and rewards, and then has no responses.
    """
    asked = [unicodedata.normalize("NFC", name) for name in settings.data.subjects]
    tables, layouts, defaults = _open(source, settings, need_choice)

    keep = Keep(settings.data)
    subjects: dict[str, None] = {}
    parts, origins = [], []
    for number, (cells, layout) in enumerate(zip(tables, layouts, strict=True)):
        subject, session = (unicodedata.normalize("NFC", name) for name in defaults[number])
        names = pd.Series(subject, range(len(cells.frame)))
        if "subject" in layout:
            names = joined(cells, layout, "subject")
        subjects |= dict.fromkeys(names.unique())
        if asked:
            chosen = names.isin(asked).to_numpy()
            cells, names = replace(cells, frame=cells.frame[chosen]), names[chosen]
        kept = keep.rows(cells)
        skipped = _skipped(cells, layout, names, kept)
        if not kept.all():
            cells, names = replace(cells, frame=cells.frame[kept]), names[kept]
        if names.empty:
            continue
        for name in columns_of(layout, "subject"):
            Column(cells, name).names()
        counts = names.value_counts()  # an early refusal saves the reading of millions of cells
        check_count(counts.index[0], counts.iloc[0], "trials", MAX_ANIMAL_TRIALS)
        part = pd.DataFrame({"subject": names.array, "session": session, "trial": np.nan})
        if "session" in layout:
            part["session"] = read_sessions(cells, layout)
        if "trial" in layout:
            part["trial"] = Column(cells, layout["trial"]).whole_numbers()
        part = pd.concat([part, read_values(cells, layout, settings)], axis=1)
        check_summaries(cells, layout, part)
        for role in ("subject", "session"):
            spare = find_column(cells, role)
            if (
                spare
                and spare not in layout.values()
                and getattr(settings.data.columns, role) is not False
            ):
                part[SPARE + spare] = as_text(cells.frame[spare]).array
        parts.append(part)
        rows = cells.frame.index.to_flat_index()
        origins.append(pd.DataFrame({"file": number, "row": rows, "skipped": skipped}))
    if unknown := [name for name in asked if name not in subjects]:
        raise InputError(
            f"data.subjects: expected some of the table's subjects ({listed(subjects)}), "
            f"found {listed(unknown)}."
        )
    left = {name for part in parts for name in part["subject"].unique()}
    keep.report([name for name in asked or subjects if name and name not in left])
    rows = pd.concat(_alike(parts), ignore_index=True)
    rows["session"] = _one_spelling(rows["subject"], rows["session"])
    for name in rows.columns[rows.dtypes == "object"]:  # numbers in one file, text in another
        rows[name] = as_text(rows[name])
    for name in user_columns(settings.regressors, rows.__contains__):
        if is_condition(rows[name], settings.regressors):
            rows[name] = one_spelling(rows[name])
    origin = pd.concat(origins, ignore_index=True)
    return _examined(Table(rows, origin, [cells.name for cells in tables], layouts, settings))


def _examined(table: Table) -> Table:
    """The table without repeated rows, unless its unused columns speak against its reading."""
    rows, origins = table.rows, table.origins
    check_subjects(rows.groupby(["subject", "session"]).size().tolist(), rows["subject"].nunique())
    repeated = np.zeros(len(rows), bool)
    for subject, positions in rows.groupby("subject").indices.items():
        files = np.unique(origins["file"].to_numpy()[positions])
        named = set.intersection(*(set(table.layouts[file]) for file in files))
        own = rows.iloc[positions]
        if "trial" not in named and (twice := repeated_rows(own)).any():
            repeated[positions], own = twice, own[~twice]
            warn(
                f"{subject}: left out {counted(int(twice.sum()), 'row')} equal to an earlier one "
                f"in every column, the time or count included; first "
                f"{table.place(positions[twice][0])}."
            )
        name = table.files[files[0]] + f" (and {len(files) - 1:,} more)" * (len(files) > 1)
        check_unused(subject, own, named, name, table.settings)
    rows = rows[[name for name in rows if not name.startswith(SPARE)]]
    if repeated.any():
        before = pd.Series(repeated).groupby([rows["subject"], rows["session"]]).cumsum()
        origins = origins.assign(skipped=origins["skipped"] + before)[~repeated]
        rows, origins = rows[~repeated].reset_index(drop=True), origins.reset_index(drop=True)
    return replace(table, rows=rows, origins=origins)


def _skipped(
    cells: Cells, layout: Layout, subjects: pd.Series, kept: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """(kept rows,) the rows of its session that were left out before each."""
    if kept.all():
        return np.zeros(len(kept), np.int64)
    keys = [subjects.to_numpy()]
    if "session" in layout:
        codes, names = pd.factorize(joined(cells, layout, "session"))
        keys.append(names.map(session_name).str.casefold().to_numpy()[codes])
    return pd.Series(~kept).groupby(keys).cumsum().to_numpy()[kept]


def _alike(parts: list[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """One file's `RT` and another's `rt` are one column."""
    spellings: dict[str, str] = {}
    for part in parts:
        names = [spellings.setdefault(name_key(name), name) for name in part]
        yield part.set_axis(names, axis=1) if len(set(names)) == len(names) else part


def _open(
    source: Source, settings: Settings, need_choice: bool
) -> tuple[list[Cells], list[Layout], list[Names]]:
    """Each file's cells and layout, and its subject and session for where it has no such column."""
    data, wanted = settings.data, wanted_names(settings)
    if isinstance(source, pd.DataFrame):
        cells = read_cells(source, wanted, data)
        subject = data.subjects[0] if data.subjects else UNNAMED_SUBJECT
        return [cells], [find_layout(cells, settings, False, need_choice)], [(subject, "1")]
    if not isinstance(source, Path | str):
        raise InputError(f"Expected trials as a path or DataFrame, found {type(source).__name__}.")
    files = read_files(source, settings)
    paths, tables = list(files), list(files.values())
    among_files = not is_one_file(source) or "{session}" in (data.path_names or "")
    layouts = [find_layout(cells, settings, among_files, need_choice) for cells in tables]
    return tables, layouts, default_names(paths, tables, layouts, data)


def _one_spelling(subjects: pd.Series, sessions: pd.Series) -> pd.Series:
    """An animal's `Day1` and `day1` are one session, under the commoner spelling."""
    pairs = pd.MultiIndex.from_arrays([subjects, sessions])
    codes = np.ravel_multi_index(pairs.codes, pairs.levshape)
    _, first, inverse, counts = np.unique(
        codes, return_index=True, return_inverse=True, return_counts=True
    )
    spellings: dict[tuple[str, str], str] = {}
    names = [""] * len(first)
    distinct = pairs[first].tolist()
    for position in np.argsort(-counts, kind="stable"):
        subject, session = distinct[position]
        session = session_name(session)
        names[position] = spellings.setdefault((subject, session.casefold()), session)
    return pd.Series(pd.array(names, dtype="str").take(inverse))
