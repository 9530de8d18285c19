"""The tables among a source's files, with a word on every file that may have been missed."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import counted
from ..questions import warn
from ..sources import (
    DESCRIPTION,
    TEXT,
    ends,
    file_stem,
    find_files,
    foreign_format,
    listing,
    no_tables,
)
from .cells import Cells, NoTrials, read_cells
from .delimited import has_column
from .header import name_key


def read_files(
    source: Path | str, wanted: Collection[str], data: DataSettings
) -> dict[Path, Cells]:
    """The cells of each table. A folder's text file is one if its header has the choice."""
    named, others = listing(source)
    paths = find_files(source, with_text=True)
    doubtful = {path for path in others if ends(path, TEXT)} - set(named)
    certain = {_place(path) for path in paths if path not in doubtful}
    choice = data.columns.choice or "choice"
    tables, empty = {}, {}
    for path in paths:
        if path not in doubtful or (_place(path) not in certain and has_column(path, choice, data)):
            try:
                tables[path] = read_cells(path, wanted, data)
            except NoTrials as error:
                empty[path] = error
    described = [
        path
        for path, cells in tables.items()
        if DESCRIPTION.fullmatch(file_stem(path))
        and name_key(choice) not in map(name_key, cells.frame)
    ]
    if len(described) < len(tables):
        empty |= {path: NoTrials(tables.pop(path).name) for path in described}
    if not tables:
        raise next(iter(empty.values()), None) or no_tables(source)
    if empty:
        names = ", ".join(map(str, list(empty)[:10]))
        warn(f"{counted(len(empty), 'file')} without trials left out: {names}.")
    _warn_of_unread([*tables, *empty], [*named, *others])
    _warn_of_collections(str(source), paths)
    return _named_apart(tables)


def _named_apart(tables: dict[Path, Cells]) -> dict[Path, Cells]:
    """Sessions with one name, such as a day for their start, are several if their ids differ."""
    namesakes = defaultdict(list)
    for path, cells in tables.items():
        if cells.session_id and "session" in cells.frame:
            namesakes[tuple(cells.frame.filter(["subject", "session"]).iloc[0])].append(path)
    for paths in namesakes.values():
        for path in paths if len({tables[path].session_id for path in paths}) > 1 else ():
            frame, key = tables[path].frame, tables[path].session_id
            names = frame["session"].astype(str) + f"_{key}"
            tables[path] = replace(tables[path], frame=frame.assign(session=names))
    return tables


def _warn_of_unread(read: list[Path], every: list[Path]) -> None:
    """`day2.mat` among `day1.csv` and `day3.csv` is a session that would be lost."""
    places, shapes = set(map(_place, read)), set(map(_shape, read))
    unread = [path for path in every if _place(path) not in places]
    if missed := [path for path in unread if _shape(path) in shapes]:
        advice = foreign_format(missed[0]) or "it is of another kind, or has no column of choices"
        warn(
            f"{counted(len(missed), 'file')} named like the tables not read, such as {missed[0]}: "
            f"{advice}."
        )
    elif missed := [path for path in unread if ends(path, (".nwb",))]:
        warn(f"Beside other tables, NWB files such as {missed[0]} are read only through a glob.")


def _warn_of_collections(source: str, read: list[Path]) -> None:
    """A glob `alf/NAME` misses the sessions that keep their trials in `alf/task_00/`."""
    above, alf, name = source.rpartition("/alf/")
    if alf and "/" not in name and "*" in source:
        with suppress(InputError):
            if missed := sorted(set(find_files(f"{above}/alf/**/{name}")) - set(read)):
                warn(
                    f"The glob misses {counted(len(missed), 'table')}, such as {missed[0]}. "
                    f"To read all, end it with alf/**/{name}."
                )


def _place(path: Path) -> tuple[str, str]:
    return re.sub(r"/#[^/]*#\Z", "", path.parent.as_posix()), file_stem(path)


def _shape(path: Path) -> str:
    return re.sub(r"\d+", "0", file_stem(path).casefold())
