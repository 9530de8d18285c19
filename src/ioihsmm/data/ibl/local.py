"""Sessions in a folder of ALF files, through ONE's local mode. The folder is only read."""

import json
import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from one.alf import io as alf
from one.alf.cache import make_parquet_db
from one.alf.exceptions import ALFError
from one.api import One
from pyarrow import ArrowException

from ...errors import InputError
from ..limits import check_parquet, check_size
from ..sources import alf_files
from .layouts import Session
from .protocols import BIASED, TRAINING, tasks
from .server import Unusable
from .training import COLUMNS, NEEDED

_SESSION = re.compile(r"(?P<session>.*/[^/]+/\d{4}-\d\d-\d\d/\d{1,3})/(?P<inside>.+)")
_ATTRIBUTES = ["table", "intervals", *COLUMNS]
_LATEST = "~"  # ONE takes the last revision that sorts before this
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
        client, sessions = cache(_client), []
        for path, files in self._files[subject].items():
            day, number = path.parts[-2:]
            start = pd.to_datetime(day, errors="coerce") + pd.Timedelta(seconds=int(number))
            collections = {
                re.sub(r"(/#[^/]*#)?/[^/]*\Z", "", f) for f in files if "_ibl_trials" in f
            }
            found = sorted(name for name in collections if re.fullmatch(r"alf(/task_\d+)?", name))
            protocols = _protocols(path, files) or self._indexed.get(
                (subject, day, int(number)), {}
            )
            for task in sorted({*map(_task_number, found), *protocols}) or [0]:
                own = [name for name in found if _task_number(name) == task]
                load = cache(partial(_load, client, path, own[-1] if own else None))
                protocol, problem = protocols.get(task, ""), None
                if not protocol:
                    try:
                        protocol = _by_blocks(load())
                    except Unusable as error:
                        problem = str(error)
                name = f"{day}_{number}" + f"_task_{task:02}" * bool(task)
                known = None if start is pd.NaT else start
                eid = "/".join(path.parts[-3:])
                sessions.append(Session(eid, known, protocol, load, task, name, problem))
        return sessions


def _by_blocks(table: pd.DataFrame) -> str:
    """`probabilityLeft` varies in training too, but not in long runs of 0.2, 0.5 and 0.8."""
    if "probabilityLeft" not in table or table["probabilityLeft"].isna().all():
        raise Unusable("neither its protocol nor probabilityLeft is recorded")
    left = table["probabilityLeft"].dropna().round(3).to_numpy(float)
    runs = np.diff([0, *(np.flatnonzero(np.diff(left)) + 1), len(left)])
    blocks = np.isclose(left[:, None], _BLOCKS).any(1).all() and len(runs) > 1
    if blocks and np.median(runs) >= _SHORTEST_BLOCKS:
        return f"{BIASED[0]}, judging by its blocks"
    return f"{TRAINING[0]}, judging by its lack of blocks"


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
        (subject, str(day), number): tasks(protocol)
        for subject, day, number, protocol in rows.dropna().itertuples(index=False)
        if protocol
    }


def _client(subject: Path) -> One:
    """ONE over one mouse's folder, with its index in a temporary one."""
    root = subject.parents[2] if subject.parent.name == "Subjects" else subject.parent
    with TemporaryDirectory() as index:
        make_parquet_db(subject, out_dir=index)
        return One(cache_dir=root, tables_dir=index, mode="local")


def _load(client: Callable[[Path], One], session: Path, collection: str | None) -> pd.DataFrame:
    """The latest revision of a task's trials. Attributes that are not needed may be faulty."""
    if collection is None:
        raise Unusable("its trials have not been extracted")
    try:
        with _quiet():
            session = session.resolve()
            one = client(session.parents[1])
            files = one.load_object(
                one.path2eid(session),
                "trials",
                collection,
                _LATEST,
                attribute=_ATTRIBUTES,
                download_only=True,
                check_hash=False,  # the index has none
            )
            files = [path for path in files if _is_safe(path)]
            if not files:
                raise Unusable("its files are empty")
            arrays = alf.load_object(files, short_keys=True)
    except InputError:
        raise
    except (ALFError, OSError, ValueError, EOFError, AssertionError, ArrowException) as error:
        raise Unusable(f"ONE cannot read its files: {error}") from None
    if np.shape(arrays.get("intervals"))[1:] == (2,):
        arrays["intervals_0"], arrays["intervals_1"] = arrays["intervals"].T
    columns = {name: values for name, values in arrays.items() if np.ndim(values) == 1}
    lengths = {len(columns[name]) for name in NEEDED if name in columns}
    if len(lengths) > 1:
        raise Unusable("its choices, contrasts and outcomes differ in length")
    return pd.DataFrame({name: each for name, each in columns.items() if len(each) in lengths})


def _is_safe(path: Path) -> bool:
    """Refuses what is too large, and pickled arrays: ONE would unpickle them, which runs code."""
    if not path.stat().st_size or path.suffix not in (".npy", ".pqt"):
        return False
    if path.suffix == ".npy":
        array = np.load(path, mmap_mode="r", allow_pickle=False)
        check_size(str(path), array.nbytes, len(np.atleast_1d(array)))
    else:
        check_parquet(str(path), pq.read_metadata(path))
    return True


@contextmanager
def _quiet() -> Iterator[None]:
    """ONE's remarks on revisions and lengths, which are dealt with here."""
    logger = logging.getLogger("one.alf.io")
    before, logger.disabled = logger.disabled, True
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.disabled = before
