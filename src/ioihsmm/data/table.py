"""All files of a source as one table in the standard coding, its rows as they came."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError
from ..settings import Settings
from ..support.wording import listed
from .cells import Cells, as_text, read_cells
from .column import NOT_A_TRIAL, Column
from .layout import Layout, find_layout, wanted_names
from .limits import MAX_ANIMAL_TRIALS, check_count
from .meanings import read_values
from .sources import file_stem, find_files, session_names

Source: TypeAlias = Path | str | pd.DataFrame
UNNAMED_SUBJECT = "animal"


@dataclass(frozen=True)
class Table:
    """The trials of the subjects that were asked for.

    Attributes:
        rows: `subject`, `session`, `trial` (NaN where the file has none) and the columns of
            `read_values`.
        origins: For each row, `file` (a position in `files`) and `row`, for messages.
        files: The names of the files.
        layouts: Where each file has its columns.
    """

    rows: pd.DataFrame
    origins: pd.DataFrame
    files: list[str]
    layouts: list[Layout]

    def place(self, position: int) -> str:
        """Where a row came from."""
        file, row = (self.origins[part].iloc[position] for part in ("file", "row"))
        return f"{self.files[file]}, row {row}"


def read_rows(source: Source, settings: Settings) -> Table:
    """Rows of subjects outside `data.subjects` are not looked at, so they may be faulty."""
    asked = [unicodedata.normalize("NFC", name) for name in settings.data.subjects]
    tables, layouts, defaults = _open(source, settings)

    subjects: dict[str, None] = {}
    parts, origins = [], []
    for number, (cells, layout) in enumerate(zip(tables, layouts, strict=True)):
        subject, session = (unicodedata.normalize("NFC", name) for name in defaults[number])
        names = pd.Series(subject, range(len(cells.frame)))
        if "subject" in layout:
            names = Column(cells, layout["subject"]).names()
        subjects |= dict.fromkeys(names.unique())
        if asked:
            keep = names.isin(asked).to_numpy()
            cells, names = replace(cells, frame=cells.frame[keep]), names[keep]
            if names.empty:
                continue
        counts = names.value_counts()  # an early refusal saves the reading of millions of cells
        check_count(counts.index[0], counts.iloc[0], "trials", MAX_ANIMAL_TRIALS)
        part = pd.DataFrame({"subject": names.array, "session": session, "trial": np.nan})
        if "session" in layout:
            part["session"] = _sessions(Column(cells, layout["session"]))
        if "trial" in layout:
            part["trial"] = Column(cells, layout["trial"]).whole_numbers()
        parts.append(pd.concat([part, read_values(cells, layout, settings)], axis=1))
        origins.append(pd.DataFrame({"file": number, "row": cells.frame.index.to_flat_index()}))
    if unknown := [name for name in asked if name not in subjects]:
        raise InputError(
            f"data.subjects: expected some of the table's subjects ({listed(subjects)}), "
            f"found {listed(unknown)}."
        )
    rows = pd.concat(parts, ignore_index=True)
    rows["session"] = _one_spelling(rows["subject"], rows["session"])
    for name in rows.columns[rows.dtypes == "object"]:  # numbers in one file, text in another
        rows[name] = as_text(rows[name])
    origin = pd.concat(origins, ignore_index=True)
    return Table(rows, origin, [cells.name for cells in tables], layouts)


def _open(
    source: Source, settings: Settings
) -> tuple[list[Cells], list[Layout], list[tuple[str, str]]]:
    """Each file's cells and layout, and its subject and session for where it has no such column."""
    data, wanted = settings.data, wanted_names(settings)
    if isinstance(source, pd.DataFrame):
        cells = read_cells(source, wanted, data)
        subject = data.subjects[0] if data.subjects else UNNAMED_SUBJECT
        return [cells], [find_layout(cells, settings, among_files=False)], [(subject, "1")]
    if not isinstance(source, Path | str):
        raise InputError(f"Expected trials as a path or DataFrame, found {type(source).__name__}.")
    paths = find_files(source)
    among_files = len(paths) > 1 or paths[0].name != Path(source).name
    tables = [read_cells(path, wanted, data) for path in paths]
    layouts = [find_layout(cells, settings, among_files) for cells in tables]
    return tables, layouts, _default_names(paths, tables, layouts)


def _sessions(column: Column) -> pd.Series:
    names = column.names()
    summary = column.texts.str.fullmatch(r"(?i)(totals?|sum|mean|average):?")
    column.refuse(column.missing | column.spread(summary), "a session's name", NOT_A_TRIAL)
    return names


def _default_names(
    paths: list[Path], tables: list[Cells], layouts: list[Layout]
) -> list[tuple[str, str]]:
    names = [session_names(path) for path in paths]
    unnamed = [
        number
        for number, layout in enumerate(layouts)
        if "subject" not in layout and "session" in layout
    ]
    sessions = [
        (names[number][0], session)
        for number in unnamed
        for session in Column(tables[number], layouts[number]["session"]).texts
    ]
    if len(paths) > 1 and len(unnamed) == len(sessions) == len(set(sessions)):
        return names  # each file is one session, and says which

    owners: dict[str, Path] = {}
    for number in unnamed:
        stem = file_stem(paths[number])
        names[number] = (stem, stem)
        if (owner := owners.setdefault(stem, paths[number])) != paths[number]:
            raise InputError(
                f"{owner} and {paths[number]} would both be the subject {stem!r}. Name each file "
                "after its animal, or give them a column 'subject'."
            )
    return names


def session_name(text: str) -> str:
    """A session's cell as `Animal.trials` has it, but for letter case: `1.0` is `1`."""
    return re.sub(r"\A(-?\d+)[.,]0+\Z", r"\1", text)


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
