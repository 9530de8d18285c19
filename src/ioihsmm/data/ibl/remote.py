"""The two forms in which a database holds trials: a table per mouse, or a table per session."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from pyarrow import ArrowException

from ...settings.ibl import IblSettings
from ..limits import check_parquet
from .server import Record, Server, Unusable
from .training import ATTRIBUTES, Load, Session, from_arrays

SESSION_TRIALS = "_ibl_trials.table.pqt"
SUBJECT_TRIALS = "_ibl_subjectTrials.table.pqt"
SUBJECT_SESSIONS = "_ibl_subjectSessions.table.pqt"

Parts = dict[int | None, Load]
"""How to get the trials of each task of a session; under None, those that name no task."""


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
        """Also those that only the database has, as aggregates lack what failed to extract."""
        trials = _table(self._server, self._datasets[subject, SUBJECT_TRIALS], SUBJECT_TRIALS)
        if not {"session", "session_start_time"} <= set(trials):
            raise Unusable(f"{SUBJECT_TRIALS} lacks session or session_start_time")
        if trials["session"].isna().any():
            raise Unusable(f"{SUBJECT_TRIALS} has trials without a session")
        tables = dict(list(trials.groupby(trials["session"].astype(str))))
        listed = {row["id"]: row for row in _sessions_of(self._server, subject)}
        facts = {eid: table.iloc[0].dropna().to_dict() for eid, table in tables.items()}
        if not all(_protocol(facts[eid], listed.get(eid, {})) for eid in tables):
            with suppress(Unusable):  # those sessions are then left out, as of unknown protocol
                listed = self._listed(subject) | {k: v for k, v in listed.items() if _protocol(v)}

        sessions = []
        for eid in tables | listed:
            own, row = facts.get(eid, {}), listed.get(eid, {})
            start = _time(own.get("session_start_time") or row.get("start_time"))
            protocol = _protocol(own, row)
            parts: Parts = {}
            if eid in tables:
                protocol, parts = _parts_of_aggregate(tables[eid], protocol)
            absent = partial(_refuse, f"no trials in {SUBJECT_TRIALS}")
            sessions += _tasks(eid, start, protocol, parts, absent, self._server.settings)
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
        return {subject for subject in wanted if _sessions_of(self._server, subject)}

    def sessions(self, subject: str) -> list[Session]:
        """Sessions outside the release too, since one of them may have ended training."""
        datasets, sessions = cache(partial(self._datasets, subject)), []
        for row in _sessions_of(self._server, subject):
            eid, protocol = row["id"], _protocol(row)

            def load(task: int | None, eid: str = eid) -> pd.DataFrame:
                return self._trials(
                    lambda name: [
                        each for each in datasets(name)[eid] if task in (None, _task(each))
                    ]
                )

            found = datasets(SESSION_TRIALS)[eid] or datasets(_array("choice"))[eid]
            tasks = {_task(each) if "/" in protocol else None for each in found}
            parts: Parts = {task: partial(load, task) for task in tasks}
            absent = partial(_table, self._server, [], SESSION_TRIALS)
            start = _time(row["start_time"])
            sessions += _tasks(eid, start, protocol, parts, absent, self._server.settings)
        return sessions

    def _datasets(self, subject: str, name: str) -> dict[str, list[Record]]:
        """By session."""
        found = defaultdict(list)
        for each in self._server.records("datasets", subject=subject, name=name, tag=self._release):
            found[(each["session"] or "")[-36:]].append(each)
        return found

    def _trials(self, revisions: Callable[[str], list[Record]]) -> pd.DataFrame:
        """Early sessions have no table, but a file for each attribute."""
        if tables := revisions(SESSION_TRIALS):
            return _table(self._server, tables, SESSION_TRIALS)
        arrays = {}
        for name in ATTRIBUTES:
            if found := revisions(_array(name)):
                path = _fetch(self._server, found, _array(name))
                try:
                    arrays[name] = np.load(path, mmap_mode="r", allow_pickle=False)
                except (ValueError, EOFError):
                    raise Unusable(f"{_array(name)} is not a readable array") from None
        return from_arrays(arrays)


def _sessions_of(server: Server, subject: str) -> list[Record]:
    return [row for row in server.records("sessions", subject=subject) if row["subject"] == subject]


def _protocol(*records: Record) -> str:
    return next(filter(None, (record.get("task_protocol") for record in records)), "")


def _array(attribute: str) -> str:
    return f"_ibl_trials.{attribute}.npy"


def _task(dataset: Record) -> int | None:
    match = re.search(r"task_(\d+)\Z", dataset.get("collection") or "")
    return int(match[1]) if match else None


def _fetch(server: Server, revisions: list[Record], name: str) -> Path:
    """The default revision among those on offer, or else the latest."""
    if not revisions:
        raise Unusable(f"no {name} in the {'release' if server.settings.release else 'database'}")
    if len({dataset.get("collection") for dataset in revisions}) > 1:
        raise Unusable(f"{name} is in several collections")
    dataset = max(revisions, key=lambda d: (bool(d["default_dataset"]), d.get("revision") or ""))
    if not server.urls(dataset):
        raise Unusable(f"{name} has no URL on {server.account.data_server} (data.ibl.data_server)")
    return server.fetch(dataset)


def _table(server: Server, revisions: list[Record], name: str) -> pd.DataFrame:
    path = _fetch(server, revisions, name)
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
    eid: str,
    start: pd.Timestamp | None,
    protocol: str,
    parts: Parts,
    absent: Load,
    ibl: IblSettings,
) -> list[Session]:
    """A `Session` for each task. Trials that name no task are those of the one with choices."""
    if list(parts) in ([None], []):
        if not (ibl.is_training(protocol) and ibl.is_biased(protocol)):
            return [Session(eid, start, protocol, parts.get(None, absent))]
        absent = partial(_refuse, "its tasks' trials cannot be told apart") if parts else absent
    return [
        Session(eid, start, name, parts.get(task, absent), task)
        for task, name in enumerate(protocol.split("/"))
    ]


def _refuse(reason: str) -> pd.DataFrame:
    raise Unusable(reason)


def _time(value: object) -> pd.Timestamp | None:
    """The time on the laboratory's clock."""
    return None if value is None else pd.Timestamp(value).tz_localize(None)
