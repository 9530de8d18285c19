"""The rows that are chosen by their values."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import counted, listed
from ..formats import Cells, Column, as_text
from ..questions import Doubt, warn
from ..regressors import has_value
from .columns import IBL_SESSION, Layout, find_column, require_column


class Keep:
    """Chooses the rows of one table after another, and then says what it left out."""

    def __init__(self, data: DataSettings) -> None:
        self._wanted = data.keep
        self._seen: dict[str, dict[str, None]] = {name: {} for name in data.keep}
        self._rows: Counter[str] = Counter()

    def rows(self, cells: Cells, if_present: bool = False) -> NDArray[np.bool_]:
        """(rows,) whether each has a wanted value in every column that is named.

        With `if_present`, a column that the table lacks is no fault, and leaves nothing out.
        """
        kept = np.ones(len(cells.frame), bool)
        for name, values in self._wanted.items():
            if if_present and not find_column(cells, name):
                continue
            column = Column(cells, require_column(cells, name, "data.keep"))
            self._seen[name] |= dict.fromkeys(column.texts)
            kept &= column.spread(has_value(column.texts, values))
        self._rows.update(all=len(kept), kept=int(kept.sum()))
        return kept

    def report(self, lost_subjects: Collection[str]) -> None:
        """Warn of what was left out, and refuse if that is everything."""
        if not self._wanted:
            return
        notes = [
            f"No row has {value!r} in {name!r}, which holds {listed(seen, 6)}."
            for name, seen in self._seen.items()
            for value in self._wanted[name]
            if not has_value(pd.Series(list(seen), dtype="str"), [value]).any()
        ]
        if not self._rows["kept"]:
            raise InputError(" ".join(["data.keep leaves no row.", *notes]))
        if lost_subjects:
            notes.insert(0, f"No row is left of {listed(lost_subjects)}.")
        if (left_out := self._rows["all"] - self._rows["kept"]) or notes:
            count = f"data.keep leaves out {left_out:,} of {counted(self._rows['all'], 'row')}."
            warn(" ".join([count, *notes]))


def registered_once(
    cells: Cells, layout: Layout, subjects: pd.Series, kept: NDArray[np.bool_], data: DataSettings
) -> NDArray[np.bool_]:
    """(rows,) in IBL's aggregate, whether the id of each row's session is not to be left out."""
    if layout.get("session") != IBL_SESSION or not (key := find_column(cells, "session")):
        return kept
    ids, starts = (as_text(cells.frame[name]).to_numpy() for name in (key, IBL_SESSION))
    wanted = ~np.isin(ids, data.ibl.leave_out)
    if not wanted.any():
        raise InputError(f"data.ibl.leave_out leaves no session of {cells.name}.")
    if not wanted.all():
        warn(f"{cells.name}: data.ibl.leave_out leaves out {counted((~wanted).sum(), 'row')}.")
    found = pd.DataFrame({"subject": subjects.to_numpy(), "start": starts, "id": ids})
    for (_, start), own in found[kept & wanted].groupby(["subject", "start"])["id"]:
        if len(twins := own.unique().tolist()) > 1 and "session 2" not in layout:
            raise Doubt(
                f"{cells.name}: the session of {start} is registered as {listed(twins)}.",
                [
                    *({"ibl": {"leave_out": [*data.ibl.leave_out, twin]}} for twin in twins[::-1]),
                    {"columns": {"session": [IBL_SESSION, key]}},
                ],
            )
    return wanted
