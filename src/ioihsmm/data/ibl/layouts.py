"""The two forms in which a database holds trials: a table per mouse, or a table per session."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from pyarrow import ArrowException

from .server import Record, Server

SESSION_TRIALS = "_ibl_trials.table.pqt"
SUBJECT_TRIALS = "_ibl_subjectTrials.table.pqt"
SUBJECT_SESSIONS = "_ibl_subjectSessions.table.pqt"


class Unusable(Exception):
    """The reason why the database's record of a mouse or a session cannot be used."""


@dataclass(frozen=True)
class Session:
    """A session of any protocol. `load` gives its native table, or raises `Unusable`."""

    eid: str
    start: pd.Timestamp | None
    protocol: str
    load: Callable[[], pd.DataFrame]


class Aggregates:
    """Mice whose sessions come in one table each."""

    name = "aggregates"

    def __init__(self, server: Server) -> None:
        self._server = server
        self._datasets: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for name in (SUBJECT_TRIALS, SUBJECT_SESSIONS):
            for dataset in server.records("datasets", name=name, tag=server.settings.release):
                for file in dataset["file_records"][:1]:  # Subjects/<lab>/<subject>/…
                    self._datasets[file["relative_path"].split("/")[2], name].append(dataset)

    def subjects(self, wanted: tuple[str, ...]) -> set[str]:
        """The names of the mice on offer."""
        return {subject for subject, _ in self._datasets}

    def sessions(self, subject: str) -> list[Session]:
        """The sessions that either of a mouse's two tables names."""
        trials = _table(self._server, self._datasets[subject, SUBJECT_TRIALS], SUBJECT_TRIALS)
        if not {"session", "session_start_time"} <= set(trials):
            raise Unusable(f"{SUBJECT_TRIALS} lacks session or session_start_time")
        if trials["session"].isna().any():
            raise Unusable(f"{SUBJECT_TRIALS} has trials without a session")
        tables = dict(list(trials.groupby(trials["session"].astype(str))))
        listed = self._listed(subject, needed="task_protocol" not in trials)

        def load(eid: str) -> pd.DataFrame:
            if eid not in tables:
                raise Unusable(f"no trials in {SUBJECT_TRIALS}")
            return tables[eid]

        sessions = []
        for eid in tables | listed:
            first_trial = tables[eid].iloc[0].dropna().to_dict() if eid in tables else {}
            facts = listed.get(eid, {}) | first_trial
            start = _time(facts.get("session_start_time") or facts.get("start_time"))
            if start is None and eid not in tables and (day := _time(facts.get("date"))):
                start = day.replace(hour=23, minute=59, second=59)
            sessions.append(Session(eid, start, facts.get("task_protocol", ""), partial(load, eid)))
        return sessions

    def _listed(self, subject: str, needed: bool) -> dict[str, Record]:
        """The rows of a mouse's table of sessions, by session id."""
        datasets = self._datasets[subject, SUBJECT_SESSIONS]
        if not needed and not any(map(self._server.url, datasets)):
            return {}
        table = _table(self._server, datasets, SUBJECT_SESSIONS)
        key = next((name for name in ("session", "eid", "id") if name in table), None)
        rows = table.set_index(key) if key else table
        return {str(eid): row.dropna().to_dict() for eid, row in rows.iterrows()}


class SessionFiles:
    """Mice whose sessions have a table each."""

    name = "sessions"

    def __init__(self, server: Server) -> None:
        self._server = server
        self._release = server.settings.release

    def subjects(self, wanted: tuple[str, ...]) -> set[str]:
        """The names of the release's mice or, without a release, those of `wanted` that exist."""
        if self._release:
            return {row["subject"] for row in self._server.records("sessions", tag=self._release)}
        return {subject for subject in wanted if self._records(subject)}

    def sessions(self, subject: str) -> list[Session]:
        """Sessions outside the release too, since one of them may have ended training."""
        datasets = defaultdict(list)
        for dataset in self._server.records(
            "datasets", subject=subject, name=SESSION_TRIALS, tag=self._release
        ):
            datasets[(dataset["session"] or "")[-36:]].append(dataset)
        return [
            Session(
                row["id"],
                _time(row["start_time"]),
                row["task_protocol"] or "",
                partial(_table, self._server, datasets[row["id"]], SESSION_TRIALS),
            )
            for row in self._records(subject)
        ]

    def _records(self, subject: str) -> list[Record]:
        rows = self._server.records("sessions", subject=subject)
        return [row for row in rows if row["subject"] == subject]


def _table(server: Server, revisions: list[Record], name: str) -> pd.DataFrame:
    """The default revision among those on offer, or else the latest."""
    if not revisions:
        raise Unusable(f"no {name} in the {'release' if server.settings.release else 'database'}")
    if len({dataset.get("collection") for dataset in revisions}) > 1:
        raise Unusable(f"{name} is in several collections")
    dataset = max(revisions, key=lambda d: (bool(d["default_dataset"]), d.get("revision") or ""))
    url = server.url(dataset)
    if url is None:
        raise Unusable(f"{name} has no URL on {server.account.data_server} (data.ibl.data_server)")
    try:
        return pd.read_parquet(server.fetch(dataset, url))
    except ArrowException:
        raise Unusable(f"{name} is not a readable Parquet table") from None


def _time(value: object) -> pd.Timestamp | None:
    """The time on the laboratory's clock."""
    return None if value is None else pd.Timestamp(value).tz_localize(None)
