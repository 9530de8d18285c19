"""Sessions in a folder of ALF files. The folder is only read."""

import json
import re
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pyarrow import ArrowException

from ...errors import InputError
from ..limits import check_parquet, check_size
from ..sources import alf_files
from .server import Unusable
from .training import ATTRIBUTES, Session, from_arrays

_SESSION = re.compile(r"(?P<session>.*/[^/]+/\d{4}-\d\d-\d\d/\d{1,3})/(?P<inside>.+)")
_TRIALS = re.compile(r"alf/(?:task_(\d+)/)?(?:#([^/]*)#/)?_ibl_trials\.[^/]*\.(?:npy|pqt)")
_BLOCKS = (0.2, 0.5, 0.8)
_SHORTEST_BLOCKS = 15  # trials, at the median


class Folder:
    """Mice whose sessions are folders `subject/date/number/`, as a rig and a release keep them."""

    name = "folder"

    def __init__(self, folder: Path) -> None:
        self._files: dict[str, dict[Path, list[str]]] = defaultdict(lambda: defaultdict(list))
        for path in alf_files(folder):
            if match := _SESSION.fullmatch(path.absolute().as_posix()):
                session = Path(match["session"])
                self._files[session.parts[-3]][session].append(match["inside"])
        if not self._files:
            raise InputError(
                f"data.ibl.folder: expected SUBJECT/DATE/NUMBER/alf/_ibl_trials.* below {folder}, "
                "found none."
            )
        self._indexed = _indexed_protocols(folder.expanduser() / "sessions.pqt")

    def subjects(self, wanted: tuple[str, ...]) -> set[str]:
        """The names of the mice on offer."""
        return set(self._files)

    def sessions(self, subject: str) -> list[Session]:
        """One for each task of each session. Without a recorded protocol, its blocks tell it."""
        sessions = []
        for path, files in self._files[subject].items():
            day, number = path.parts[-2:]
            start = pd.to_datetime(day, errors="coerce") + pd.Timedelta(seconds=int(number))
            found = defaultdict(list)
            for match in sorted(
                filter(None, map(_TRIALS.fullmatch, files)), key=lambda m: m[2] or ""
            ):
                found[int(match[1] or 0)].append(path / match[0])
            protocols = _protocols(path, files) or self._indexed.get(
                (subject, day, int(number)), {}
            )
            for task in sorted({*found, *protocols}) or [0]:
                arrays = cache(partial(_arrays, found[task]))
                protocol, problem = protocols.get(task, ""), None
                if not protocol:
                    try:
                        protocol = _by_blocks(arrays())
                    except Unusable as error:
                        problem = str(error)
                name = f"{day}_{number}" + f"_task_{task:02}" * bool(task)
                known = None if start is pd.NaT else start
                eid = "/".join(path.parts[-3:])
                load = partial(lambda get: from_arrays(get()), arrays)
                sessions.append(Session(eid, known, protocol, load, task, name, problem))
        return sessions


def _by_blocks(arrays: dict[str, NDArray]) -> str:
    """`probabilityLeft` varies in training too, but not in long runs of 0.2, 0.5 and 0.8."""
    left = pd.to_numeric(np.ravel(arrays.get("probabilityLeft", [])), errors="coerce")
    if not len(left := left[np.isfinite(left)].round(3)):
        raise Unusable("neither its protocol nor probabilityLeft is recorded")
    runs = np.diff([0, *(np.flatnonzero(np.diff(left)) + 1), len(left)])
    blocks = np.isclose(left[:, None], _BLOCKS).any(1).all() and len(runs) > 1
    if blocks and np.median(runs) >= _SHORTEST_BLOCKS:
        return "biasedChoiceWorld, judging by its blocks"
    return "trainingChoiceWorld, judging by its lack of blocks"


def _task_number(collection: str) -> int:
    return int(match[1]) if (match := re.search(r"_(\d+)\Z", collection)) else 0


def _protocols(session: Path, files: list[str]) -> dict[int, str]:
    """Each task's protocol, from the settings that the rig saved."""
    protocols = {}
    for name in files:
        if "_iblrig_taskSettings" in name:
            try:
                protocol = json.loads((session / name).read_bytes())["PYBPOD_PROTOCOL"]
            except (OSError, ValueError, KeyError, TypeError):
                continue  # the session's blocks tell its protocol, and the manifest says so
            protocols[_task_number(name.partition("/")[0])] = str(protocol or "")
    return protocols


def _indexed_protocols(path: Path) -> dict[tuple[str, str, int], dict[int, str]]:
    """The protocols in the table of sessions that ONE keeps in its cache, if there is one."""
    try:
        rows = pd.read_parquet(path, columns=["subject", "date", "number", "task_protocol"])
    except (OSError, ArrowException):
        return {}
    return {
        (subject, str(day), number): dict(enumerate(protocol.split("/")))
        for subject, day, number, protocol in rows.dropna().itertuples(index=False)
        if protocol
    }


def _arrays(files: list[Path]) -> dict[str, NDArray]:
    """Each attribute's last revision. ONE's loader would unpickle an array, which runs code."""
    if not files:
        raise Unusable("its trials have not been extracted into alf/, as ibllib does")
    arrays = {}
    try:
        latest = {path.name.split(".")[1]: path for path in files if path.stat().st_size}
        for name, path in latest.items():
            if name in ATTRIBUTES:
                arrays[name] = np.load(path, mmap_mode="r", allow_pickle=False)
                check_size(str(path), arrays[name].nbytes, len(np.atleast_1d(arrays[name])))
                arrays[name] = np.array(arrays[name])
        if table := latest.get("table"):
            check_parquet(str(table), pq.read_metadata(table))
            arrays |= {name: each.to_numpy() for name, each in pd.read_parquet(table).items()}
    except InputError:
        raise
    except (OSError, ValueError, EOFError, ArrowException) as error:
        raise Unusable(f"its files cannot be read: {error}") from None
    return arrays
