"""Which of a mouse's sessions and trials are its training."""

from collections.abc import Collection

import pandas as pd

from .layouts import Session, Unusable
from .server import Record

TRAINING = "trainingChoiceWorld"
BIASED = ("biasedChoiceWorld", "ephysChoiceWorld")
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


def training_trials(
    sessions: list[Session], leave_out: Collection[str]
) -> tuple[list[pd.DataFrame], list[Record]]:
    """The table of each training session, in order, and the manifest's entry for every session."""
    tables: dict[str, pd.DataFrame] = {}
    entries = []
    trained = False
    for session in sorted(sessions, key=lambda s: (s.start or pd.Timestamp.max, s.eid)):
        name = session.start.isoformat(timespec="seconds") if session.start else ""
        trained = trained or any(protocol in session.protocol for protocol in BIASED)
        entry: Record = {"eid": session.eid, "session": name, "protocol": session.protocol}
        refusals = {
            "named in data.ibl.leave_out": session.eid in leave_out,
            "protocol unknown": not session.protocol,
            "not the training protocol": TRAINING not in session.protocol,
            "start time unknown": not name,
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
        entries.append(entry)
    return list(tables.values()), entries


def _clean(native: pd.DataFrame) -> pd.DataFrame:
    """Number the rows as ONE delivers them, from 1, and keep one of two equal ones."""
    if missing := [column for column in NEEDED if column not in native]:
        raise Unusable(f"its table lacks {', '.join(missing)}")
    if native.empty:
        raise Unusable("its table has no trials")
    native = native.reset_index(drop=True)
    table = native.reindex(columns=COLUMNS).astype(float)
    contrasts = table[["contrastLeft", "contrastRight"]]
    valid = contrasts.max(axis=1).between(0, 1) & table["choice"].isin([-1, 0, 1])
    if not valid.all():
        raise Unusable(f"no valid contrast or choice on {(~valid).sum()} of {len(valid)} trials")
    # Without a time stamp, equal rows are just trials that went alike.
    repeated = native.duplicated() & table[TIMES].notna().any(axis=1)
    return table.assign(trial=table.index + 1)[~repeated]
