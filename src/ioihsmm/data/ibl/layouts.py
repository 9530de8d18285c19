"""The two forms in which a database holds trials: a table per mouse, or a table per session."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pandas as pd
import pyarrow.parquet as pq
from pyarrow import ArrowException

from ..limits import check_parquet
from .protocols import is_biased, is_training, tasks
from .server import Record, Server, Unusable

SESSION_TRIALS = "_ibl_trials.table.pqt"
SUBJECT_TRIALS = "_ibl_subjectTrials.table.pqt"
SUBJECT_SESSIONS = "_ibl_subjectSessions.table.pqt"

Load = Callable[[], pd.DataFrame]
Parts = dict[int | None, Load]
"""How to get the trials of each task of a session; under None, those that name no task."""


@dataclass(frozen=True)
class Session:
    """One task of a session, of any protocol.

    Attributes:
        load: Gives its native table, or raises `Unusable`.
        task: Its place among the session's tasks.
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


class Aggregates:
    """Mice whose sessions come in one table each."""

    name = "aggregates"

    def __init__(self, server: Server) -> None:
        self._server = server
        self._datasets: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for name in (SUBJECT_TRIALS, SUBJECT_SESSIONS):
            for dataset in server.records("datasets", name=name, tag=server.settings.release):
                if subject := _subject_of(dataset):
                    self._datasets[subject, name].append(dataset)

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
        listed = {}
        if "task_protocol" not in trials:
            listed = self._listed(subject)
        elif trials["task_protocol"].fillna("").eq("").any():
            with suppress(Unusable):  # those sessions are then left out, as of unknown protocol
                listed = self._listed(subject)

        sessions = []
        for eid in tables | listed:
            first_trial = tables[eid].iloc[0].dropna().to_dict() if eid in tables else {}
            facts = listed.get(eid, {}) | first_trial
            start = _time(facts.get("session_start_time") or facts.get("start_time"))
            if start is None and eid not in tables and (day := _time(facts.get("date"))):
                start = day.replace(hour=23, minute=59, second=59)
            protocol = facts.get("task_protocol") or listed.get(eid, {}).get("task_protocol", "")
            parts: Parts = {}
            if eid in tables:
                protocol, parts = _parts_of_aggregate(tables[eid], protocol)
            absent = partial(_refuse, f"no trials in {SUBJECT_TRIALS}")
            sessions += _tasks(eid, start, protocol, parts, absent)
        return sessions

    def _listed(self, subject: str) -> dict[str, Record]:
        """The rows of a mouse's table of sessions, by session id."""
        table = _table(self._server, self._datasets[subject, SUBJECT_SESSIONS], SUBJECT_SESSIONS)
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
        sessions, load = [], partial(_table, self._server, name=SESSION_TRIALS)
        for row in self._records(subject):
            protocol, by_task = row["task_protocol"] or "", defaultdict(list)
            for dataset in datasets[row["id"]]:
                task = re.search(r"task_(\d+)\Z", dataset.get("collection") or "")
                by_task[int(task[1]) if task and "/" in protocol else None].append(dataset)
            parts: Parts = {task: partial(load, revisions) for task, revisions in by_task.items()}
            start = _time(row["start_time"])
            sessions += _tasks(row["id"], start, protocol, parts, partial(load, []))
        return sessions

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
    if not server.urls(dataset):
        raise Unusable(f"{name} has no URL on {server.account.data_server} (data.ibl.data_server)")
    path = server.fetch(dataset)
    try:
        check_parquet(f"{name} ({path})", pq.read_metadata(path))
        return pd.read_parquet(path)
    except ArrowException:
        raise Unusable(f"{name} is not a readable Parquet table") from None


def _subject_of(dataset: Record) -> str | None:
    """An aggregate is in `[aggregates/]Subjects/[lab/]subject/[#revision#/]`, as ONE reads it."""
    for file in dataset["file_records"][:1]:
        path = f"{file.get('data_repository_path') or ''}/{file['relative_path']}"
        folders = [part for part in path.split("/")[:-1] if part and not part.startswith("#")]
        if "subjects" in map(str.casefold, folders[:-1]):
            return folders[-1]
    return None


def _parts_of_aggregate(table: pd.DataFrame, protocol: str) -> tuple[str, Parts]:
    """A session's protocol, and its tasks' rows as far as the aggregate tells them apart."""
    if "task_protocol" in table and table["task_protocol"].nunique() > 1:
        named = table["task_protocol"].fillna("")
        groups = [rows for _, rows in table.groupby(named.ne(named.shift()).cumsum().to_numpy())]
        protocol = "/".join(rows["task_protocol"].fillna("").iloc[0] for rows in groups)
        return protocol, {task: rows.copy for task, rows in enumerate(groups)}
    if "/" in protocol and "protocol_number" in table and table["protocol_number"].notna().all():
        return protocol, {int(task): rows.copy for task, rows in table.groupby("protocol_number")}
    return protocol, {None: table.copy}


def _tasks(
    eid: str, start: pd.Timestamp | None, protocol: str, parts: Parts, absent: Load
) -> list[Session]:
    """A `Session` for each task. Trials that name no task are those of the one with choices."""
    if list(parts) in ([None], []):
        if not (is_training(protocol) and is_biased(protocol)):
            return [Session(eid, start, protocol, parts.get(None, absent))]
        absent = partial(_refuse, "its tasks' trials cannot be told apart") if parts else absent
    return [
        Session(eid, start, name, parts.get(task, absent), task)
        for task, name in tasks(protocol).items()
    ]


def _refuse(reason: str) -> pd.DataFrame:
    raise Unusable(reason)


def _time(value: object) -> pd.Timestamp | None:
    """The time on the laboratory's clock."""
    return None if value is None else pd.Timestamp(value).tz_localize(None)
