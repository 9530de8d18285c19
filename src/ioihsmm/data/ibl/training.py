"""Which of a mouse's sessions and trials are its training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...settings.ibl import IblSettings
from .server import Record, Unusable

NEEDED = ["contrastLeft", "contrastRight", "choice", "feedbackType"]
TIMES = [
    "intervals_0",
    "intervals_1",
    "stimOn_times",
    "goCue_times",
    "firstMovement_times",
    "response_times",
    "feedback_times",
]
# A fixed set, so that one mouse's table does not depend on which others were downloaded.
COLUMNS = [*NEEDED, "probabilityLeft", "rewardVolume", *TIMES]
ATTRIBUTES = ["intervals", *(name for name in COLUMNS if not name.startswith("intervals"))]
"""The same as files `_ibl_trials.NAME.npy`."""
_WITHOUT_CHOICES = ("habituation", "passive", "spontaneous")

Load = Callable[[], pd.DataFrame]


@dataclass(frozen=True)
class Session:
    """One task of a session, of any protocol.

    Attributes:
        load: Gives its native table, or raises `Unusable`.
        task: Its place among the session's tasks, whose protocols are joined by `/`.
        name: By default the time of its start.
        problem: Why its protocol could not be told.
    """

    eid: str
    start: pd.Timestamp | None
    protocol: str
    load: Load
    task: int = 0
    name: str | None = None
    problem: str | None = None


def from_arrays(arrays: Mapping[str, NDArray]) -> pd.DataFrame:
    """The native table of a file for each attribute. Those that are not needed may be faulty."""
    columns = {name: values for name, values in arrays.items() if np.ndim(values) == 1}
    if np.shape(arrays.get("intervals", ()))[1:] == (2,):
        columns["intervals_0"], columns["intervals_1"] = arrays["intervals"].T
    lengths = {len(columns[name]) for name in NEEDED if name in columns}
    if len(lengths) > 1:
        raise Unusable("its choices, contrasts and outcomes differ in length")
    return pd.DataFrame({name: each for name, each in columns.items() if len(each) in lengths})


def training_trials(
    sessions: list[Session], settings: IblSettings
) -> tuple[list[pd.DataFrame], list[Record], list[Record]]:
    """The table of each training session, in order, and the manifest's entry for every session.

    Last come the entries of the sessions that were lost: those of the time of training in which
    the mouse made choices, or may have.
    """
    tables: dict[str, pd.DataFrame] = {}
    entries, lost = [], []
    trained = False
    for session in sorted(sessions, key=lambda s: (s.start or pd.Timestamp.max, s.eid, s.task)):
        name = session.start.isoformat(timespec="seconds") if session.start else ""
        name = session.name or name + f"_task_{session.task:02}" * bool(name and session.task)
        trained = trained or settings.is_biased(session.protocol)
        entry: Record = {"eid": session.eid, "session": name, "protocol": session.protocol}
        refusals = {
            "named in data.ibl.leave_out": session.eid in settings.leave_out,
            session.problem or "protocol unknown": not session.protocol,
            "not the training protocol": not settings.is_training(session.protocol),
            "start time unknown": session.start is None,
            "not before the first biased session": trained,
            "starts in the same second as another session": name in tables,
        }
        try:
            if reason := next((reason for reason, holds in refusals.items() if holds), None):
                raise Unusable(reason)
            native = session.load()
            table = tables[name] = _clean(native).assign(session=name, eid=session.eid)
            counts = {"trials": len(table), "duplicates": len(native) - len(table)}
            entry |= {"used": True, "reason": None, **counts}
        except Unusable as error:
            entry |= {"used": False, "reason": str(error)}
            wanted = any(
                not any(word in task for word in _WITHOUT_CHOICES)
                for task in session.protocol.split("/")
            )
            if wanted and not trained and session.eid not in settings.leave_out:
                lost.append(entry)
        entries.append(entry)
    return list(tables.values()), entries, lost


def _clean(native: pd.DataFrame) -> pd.DataFrame:
    """Number the rows as ONE delivers them, from 1, and keep one of two equal ones."""
    if missing := [column for column in NEEDED if column not in native]:
        raise Unusable(f"its table lacks {', '.join(missing)}")
    if native.empty:
        raise Unusable("its table has no trials")
    native = native.reset_index(drop=True)
    try:
        table = native.reindex(columns=COLUMNS).astype(float)
    except (TypeError, ValueError):
        raise Unusable("its table has text where numbers belong") from None
    contrasts = table[["contrastLeft", "contrastRight"]]
    valid = contrasts.max(axis=1).between(0, 1) & table["choice"].isin([-1, 0, 1])
    if not valid.all():
        raise Unusable(f"no valid contrast or choice on {(~valid).sum()} of {len(valid)} trials")
    # Without a time stamp, equal rows are just trials that went alike.
    repeated = native.duplicated() & table[TIMES].notna().any(axis=1)
    table["reaction_time"] = table["response_times"] - table["stimOn_times"]
    return table.assign(trial=table.index + 1)[~repeated]
