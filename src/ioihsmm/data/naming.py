"""Each row's subject and session: from columns, or else from its file's path."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from ..settings.data import DataSettings
from .cells import Cells
from .column import NOT_A_TRIAL, Column
from .counters import skeleton
from .layout import _SUMMARY, Layout
from .layout import joined as joined
from .layout import read_sessions as read_sessions
from .paths import Names, names_by_pattern, names_of_animals, names_of_sessions, session_names


def check_summaries(cells: Cells, layout: Layout, part: pd.DataFrame) -> None:
    """A row of totals or a note has no response, and words where the trials have none."""
    silent = (part["choice"] == 0).to_numpy()
    if silent.all() or not silent.any():
        return
    if "session" in layout:
        column = Column(cells, layout["session"])
        alone = silent & ~part.duplicated(["subject", "session"], keep=False).to_numpy()
        shapes = column.spread(column.texts.map(skeleton)) if alone.any() else alone
        column.refuse(
            alone & ~np.isin(shapes, np.unique(shapes[~alone])), "a session's name", NOT_A_TRIAL
        )
    if silent[-1]:
        last = np.arange(len(silent)) == len(silent) - 1
        for name, cell in cells.frame.iloc[-1].items():
            if _SUMMARY.fullmatch(str(cell)) and (cells.frame[name] == cell).to_numpy().sum() == 1:
                Column(cells, name).refuse(last, "a trial", NOT_A_TRIAL)


def default_names(
    paths: list[Path], tables: list[Cells], layouts: list[Layout], data: DataSettings
) -> list[Names]:
    """Each file's subject and session, for where it has no such column."""
    if data.path_names:
        return names_by_pattern(paths, data.path_names)
    unnamed = [number for number, layout in enumerate(layouts) if "subject" not in layout]
    whole = [number for number in unnamed if "session" in layouts[number]]
    sessions = [
        (session_names(paths[number])[0], session)
        for number in whole
        for session in joined(tables[number], layouts[number], "session").unique()
    ]
    if len(paths) > 1 and len(whole) == len(sessions) == len(set(sessions)):
        whole = []  # each file is one session, and says which

    animals = names_of_animals([paths[number] for number in whole], len(whole) == len(sessions))
    names = dict(zip(whole, animals, strict=True))
    kinds = defaultdict(list)
    for number in sorted(set(range(len(paths))) - set(whole)):
        kinds["subject" not in layouts[number], "session" not in layouts[number]].append(number)
    for (subject, session), numbers in kinds.items():
        found = [("", "")] * len(numbers)
        if subject or session:
            asks = subject and data.columns.subject is None
            found = names_of_sessions([paths[number] for number in numbers], asks, session)
        names |= zip(numbers, found, strict=True)
    return [names[number] for number in range(len(paths))]
