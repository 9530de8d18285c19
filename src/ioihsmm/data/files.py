"""The tables among a source's files, with a word on every file that may have been missed."""

import re
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..settings import Settings
from ..support.wording import counted, listed
from .cells import Cells, read_cells
from .delimited import has_column
from .layout import wanted_names
from .notes import warn
from .nwb import NoTrials
from .paths import file_stem
from .sources import TEXT, find_files, foreign_format, is_one_file, listing, no_tables


def read_files(source: Path | str, settings: Settings) -> dict[Path, Cells]:
    """The cells of each table. A folder's text file is one if its header has the choice."""
    data, wanted = settings.data, wanted_names(settings)
    if is_one_file(source):
        return {path: read_cells(path, wanted, data) for path in find_files(source)}
    named, others = listing(source)
    paths = find_files(source, with_text=True)
    doubtful = {path for path in others if path.name.lower().endswith(TEXT)} - set(named)
    certain = {_place(path) for path in paths if path not in doubtful}
    choice = data.columns.choice or "choice"
    tables, empty = {}, []
    for path in paths:
        if path in doubtful and (_place(path) in certain or not has_column(path, choice, data)):
            continue
        try:
            tables[path] = read_cells(path, wanted, data)
        except NoTrials:
            empty.append(str(path))
    if empty and not tables:
        raise InputError(f"Expected trials in {listed(empty, 3)}, found no table of them.")
    if not tables:
        raise no_tables(source)
    if empty:
        warn(f"{counted(len(empty), 'NWB file')} without trials left out: {listed(empty, 3)}.")
    _warn_of_unread(list(tables), [*named, *others], set(empty))
    _warn_of_collections(str(source), list(tables))
    return tables


def _warn_of_unread(read: list[Path], every: list[Path], reported: set[str]) -> None:
    """`day2.mat` among `day1.csv` and `day3.csv` is a session that would be lost."""
    places, shapes = set(map(_place, read)), set(map(_shape, read))
    missed = [
        path
        for path in every
        if _place(path) not in places and _shape(path) in shapes and str(path) not in reported
    ]
    if missed:
        advice = foreign_format(missed[0]) or "it is of another kind, or has no column of choices"
        warn(
            f"{counted(len(missed), 'file')} named like the tables not read, such as {missed[0]}: "
            f"{advice}."
        )


def _warn_of_collections(source: str, read: list[Path]) -> None:
    """A glob `alf/NAME` misses the sessions that keep their trials in `alf/task_00/`."""
    above, alf, name = source.rpartition("/alf/")
    if alf and "/" not in name:
        with suppress(InputError):
            if missed := sorted(set(find_files(f"{above}/alf/task_*/{name}")) - set(read)):
                warn(
                    f"The glob misses {counted(len(missed), 'table')}, such as {missed[0]}. "
                    f"To read all, end it with alf/**/{name}."
                )


def _place(path: Path) -> tuple[Path, str]:
    return path.parent, file_stem(path)


def _shape(path: Path) -> str:
    return re.sub(r"\d+", "0", file_stem(path).casefold())
