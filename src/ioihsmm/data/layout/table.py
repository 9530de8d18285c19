"""All files of a source as one table in the standard coding, its rows as they came."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ...settings import Settings
from ...support.wording import listed
from ..formats import Cells, Column, as_text, name_key
from ..formats.column import NOT_A_TRIAL
from ..limits import MAX_ANIMAL_TRIALS, check_count
from ..questions import Doubt
from ..regressors.conditions import is_condition, one_spelling
from ..regressors.design import user_columns
from .columns import Layout, columns_of, find_column, find_layout
from .keep import Keep, registered_once
from .lookalikes import is_named_like
from .paths import Names, path_names
from .values import read_values

SPARE = "\0"
"""Marks a column that has a standard name but not that role, until it has been examined."""
_SUMMARY = r"(?i)(grand |sub-?|overall )?(totals?|sum|mean|average):?"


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
    """

    rows: pd.DataFrame
    origins: pd.DataFrame
    files: list[str]
    layouts: list[Layout]

    def place(self, position: int) -> str:
        """Where a row came from."""
        file, row = (self.origins[part].iloc[position] for part in ("file", "row"))
        return f"{self.files[file]}, row {row}"


def read_table(
    tables: list[Cells], paths: list[Path], one_file: bool, settings: Settings, need_choice: bool
) -> Table:
    """Rows outside `data.subjects` and `data.keep` are not looked at, so they may be faulty.

    Args:
        paths: Of the `tables`; none for a DataFrame.
        one_file: Whether the table was given alone, so that it cannot be taken for one session.
        need_choice: If not, a table may lack choices and rewards, and then has no responses.
    """
    data = settings.data
    among_files = bool(paths) and (not one_file or "{session}" in (data.path_names or ""))
    layouts = [find_layout(cells, settings, among_files, need_choice) for cells in tables]
    defaults = _default_names(tables, layouts, paths, settings)
    asked = [unicodedata.normalize("NFC", name) for name in data.subjects]
    keep, subjects = Keep(data), dict[str, None]()
    parts, origins = [], []
    for number, (cells, layout) in enumerate(zip(tables, layouts, strict=True)):
        subject, session = (unicodedata.normalize("NFC", name) for name in defaults[number])
        names = pd.Series(subject, range(len(cells.frame)))
        if "subject" in layout:
            names = joined(cells, layout, "subject")
        subjects |= dict.fromkeys(names.unique())
        if asked:
            chosen = names.isin(asked).to_numpy()
            cells, names = cells.rows(chosen), names[chosen]
        kept = keep.rows(cells)
        kept &= registered_once(cells, layout, names, kept, data)
        skipped = _skipped(cells, layout, names, kept)
        if not kept.all():
            cells, names = cells.rows(kept), names[kept]
        if not names.empty:
            parts.append(_read_part(cells, layout, names, session, settings))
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
    if data.columns.subject is None and not any("subject" in layout for layout in layouts):
        _check_namesakes(rows)
    rows["session"] = _one_spelling(rows["subject"], rows["session"])
    for name in rows.columns[rows.dtypes == "object"]:  # numbers in one file, text in another
        rows[name] = as_text(rows[name])
    for name in user_columns(settings.regressors, rows.__contains__):
        if is_condition(rows[name], settings.regressors):
            rows[name] = one_spelling(rows[name])
    files = [cells.name for cells in tables]
    return Table(rows, pd.concat(origins, ignore_index=True), files, layouts)


def joined(cells: Cells, layout: Layout, role: str) -> pd.Series:
    """(rows,) the subject or the session as text, from its one column or several."""
    first, *others = (Column(cells, name).normalised() for name in columns_of(layout, role))
    return first.str.cat(others, sep="_") if others else first


def read_sessions(cells: Cells, layout: Layout) -> pd.Series:
    """(rows,) the sessions' names, none of which may be missing."""
    for name in columns_of(layout, "session"):
        column = Column(cells, name)
        summary = column.spread(column.texts.str.fullmatch(_SUMMARY))
        column.refuse(column.missing | summary, "a session's name", NOT_A_TRIAL)
    return joined(cells, layout, "session")


def session_name(text: str) -> str:
    """A session's cell as `Animal.trials` has it, but for letter case: `1.0` is `1`."""
    return re.sub(r"\A(-?\d+)[.,]0+\Z", r"\1", text)


def _default_names(
    tables: list[Cells], layouts: list[Layout], paths: list[Path], settings: Settings
) -> list[Names]:
    """Each table's subject and session, for where it has no such column."""
    if not paths:
        return [(next(iter(settings.data.subjects), "animal"), "1")]
    sessions: list[list[str]] = [
        joined(cells, layout, "session").unique().tolist()
        if "session" in layout and "subject" not in layout
        else []
        for cells, layout in zip(tables, layouts, strict=True)
    ]
    return path_names(paths, ["subject" in each for each in layouts], sessions, settings.data)


def _read_part(
    cells: Cells, layout: Layout, subjects: pd.Series, session: str, settings: Settings
) -> pd.DataFrame:
    for name in columns_of(layout, "subject"):
        Column(cells, name).names()
    counts = subjects.value_counts()  # an early refusal saves the reading of millions of cells
    check_count(counts.index[0], counts.iloc[0], "trials", MAX_ANIMAL_TRIALS)
    keys = {"subject": subjects.array, "session": session, "trial": np.nan}
    if "session" in layout:
        keys["session"] = read_sessions(cells, layout)
    if "trial" in layout:
        keys["trial"] = Column(cells, layout["trial"]).whole_numbers()
    values = read_values(cells, layout, settings)
    for role in ("subject", "session"):
        spare = find_column(cells, role)
        taken = [name for key, name in layout.items() if key not in ("time", "date")]
        if spare and spare not in taken and getattr(settings.data.columns, role) is not False:
            values[f"{SPARE}{spare}"] = as_text(cells.frame[spare]).array
    part = pd.DataFrame(keys | values)
    _check_summaries(cells, layout, part)
    return part


def _check_summaries(cells: Cells, layout: Layout, part: pd.DataFrame) -> None:
    """A row of totals or a note has no response, and words where the trials have none."""
    silent = (part["choice"] == 0).to_numpy()
    if silent.all() or not silent.any():
        return
    if "session" in layout:
        column = Column(cells, layout["session"])
        alone = silent & ~part.duplicated(["subject", "session"], keep=False).to_numpy()
        shapes = column.spread(
            pd.factorize(column.texts.str.replace(r"\d+[a-z]?", "0", regex=True))[0]
        )
        column.refuse(alone & ~np.isin(shapes, shapes[~alone]), "a session's name", NOT_A_TRIAL)
    for name, cell in cells.frame.iloc[-1].items() if silent[-1] else ():
        if re.fullmatch(_SUMMARY, str(cell)) and (same := cells.frame[name] == cell).sum() == 1:
            Column(cells, name).refuse(same.to_numpy(), "a trial", NOT_A_TRIAL)


def _check_namesakes(rows: pd.DataFrame) -> None:
    """Files that their paths make several animals may name one, in a column such as `mouse`."""
    for name in (name for name in rows if name != "subject" and is_named_like(name, "subject")):
        pairs = rows[[name, "subject"]].drop_duplicates().replace("", None).dropna()
        if len(same := pairs[pairs.duplicated(name, keep=False)]):
            raise Doubt(
                f"By their paths, {listed(same['subject'].unique(), 3)} are several animals, but "
                f"the column {name!r} has {listed(as_text(same[name]).unique(), 3)} for them.",
                [{"columns": {"subject": each}} for each in (name, False)],
            )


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


def _one_spelling(subjects: pd.Series, sessions: pd.Series) -> pd.Series:
    """An animal's `Day1` and `day1` are one session, under the commoner spelling."""
    groups = sessions.groupby([subjects, sessions])
    sizes, spellings = groups.size(), dict[Names, str]()
    for subject, session in sizes.sort_values(ascending=False, kind="stable").index:
        spellings.setdefault((subject, session_name(session).casefold()), session_name(session))
    names = [spellings[subject, session_name(name).casefold()] for subject, name in sizes.index]
    return pd.Series(pd.array(names, dtype="str").take(groups.ngroup().to_numpy()))
