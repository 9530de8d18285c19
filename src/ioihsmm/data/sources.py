"""Which files a path stands for. Snakemake imports this: no pandas."""

import glob
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from natsort import natsorted

from ..errors import InputError
from ..settings.data import DataSettings
from .limits import MAX_FILES
from .marks import SESSION

FORMATS = {
    "delimited": (".csv", ".tsv", ".csv.gz", ".tsv.gz"),
    "parquet": (".parquet", ".pqt", ".pq"),
    "workbook": (".xlsx", ".xlsm"),
    "nwb": (".nwb",),
}
"""The endings of tables, by the module of `formats` whose function `read` opens them."""
TEXT = (".txt", ".dat", ".txt.gz", ".dat.gz")
ONE_PATH = re.compile(
    r"/([^/]+)/(\d{4}-\d\d-\d\d)/(\d{1,3})/alf/(?:([^/#]+)/)?(?:#[^/]*#/)?[^/]+\Z"
)
_OF_RIGS = (".log", ".tab", ".out", ".asc", ".data")  # not read from a folder, but not overlooked
_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
# A folder's unreadable tables count too: they are to be refused, not passed over.
_TABLES = (*(ending for each in FORMATS.values() for ending in each), *_SPREADSHEETS, ".zarr")
_FOREIGN = {
    _SPREADSHEETS: "save it as xlsx or CSV",
    (".zarr",): "it is NWB stored as Zarr. Export it to a .nwb file, with hdmf-zarr and pynwb",
    (".mat",): "it is a MATLAB file. In MATLAB, put the trials in a table and save that with "
    "writetable(trials, 'trials.csv')",
    (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst"): "it is an archive. "
    "Unpack it, and give the table or the folder that was in it",
    (".pkl", ".pickle", ".p", ".pkl.gz", ".joblib"): "it is a pickle, and opening one can run any "
    "code. If you trust it, convert it: pandas.read_pickle(path).to_csv('trials.csv')",
    (".npy", ".npz"): "it holds NumPy arrays. Save them from a DataFrame, with to_csv. For folders "
    "of IBL's _ibl_trials.*.npy, set data.source: ibl and data.ibl.folder",
    (".rds", ".rda", ".rdata"): "it is an R file. In R, save the trials with write.csv",
    (".h5", ".hdf5", ".hdf", ".nc"): "it is an HDF5 file. Load its trials into a DataFrame, and "
    "save that with to_csv",
    (".json", ".jsonl", ".jsonable"): "it is JSON. Convert it, as with "
    "pandas.read_json(path).to_csv('trials.csv')",
    (".feather", ".arrow"): "it is a Feather file. Save it as Parquet or CSV",
    (".sav", ".dta", ".sas7bdat"): "it is a file of SPSS, Stata or SAS. Export it as CSV",
    (".db", ".sqlite", ".sqlite3"): "it is a database. Export its trials as CSV",
    (".psydat", ".edat2", ".edat3"): "it is an experiment program's own file. Export it as CSV",
}
_MOST_LISTED = 1_000_000
_LITTER = (".", "~$", "__MACOSX")
_OF_SESSION = re.compile(r"_ibl_trials\..*|_iblrig_taskSettings\.raw.*\.json|sessions\.pqt")
_OF_A_FIT = ["trials.csv", "input.parquet", "states.csv", "sessions.csv", "psychometrics.csv"]
_OF_A_FIT += ["cooccupancy.csv", "captions.txt", "curves.csv", "strategies.csv", "weights.csv"]
_OF_A_FIT += ["repertoire.csv", "switches.csv"]
DESCRIPTION = re.compile(
    r"(?i)(.*_)?(participants|subjects|sessions|samples|scans|channels|electrodes|probes|metadata)"
)
"""The names of tables that lie beside the trials, and describe them."""


def find_files(source: Path | str, with_text: bool = False) -> list[Path]:
    """A file itself, or the tables below a folder or matching a glob, in natural order.

    A folder's NWB files count where it has no other tables than those that describe them. Its
    `.txt` files may be notes, and are listed only `with_text`. Of ONE's revisions the last counts.
    """
    named, others = listing(source)
    if is_one_file(source):
        return named
    found = [path for path in others if ends(path, _TABLES) or path.is_dir()]
    nwb = [path for path in found if ends(path, FORMATS["nwb"]) or path.is_dir()]
    files = [path for path in named if ends(path, (*_TABLES, *TEXT)) or path.is_dir()]
    files += sorted(set(found) - set(nwb))
    if nwb and all(DESCRIPTION.fullmatch(file_stem(path)) for path in files):
        files = []
    files += nwb if all(ends(path, FORMATS["nwb"]) for path in files) else []
    files += [path for path in others if with_text and ends(path, TEXT)]
    if not files:
        raise no_tables(source)
    if len(files) > MAX_FILES:
        raise InputError(f"{source} is over the limit of {MAX_FILES:,} files.")
    by_revision = sorted(files, key=lambda file: re.findall(r"/#([^/]*)#/", file.as_posix()))
    latest = {re.sub(r"/#[^/]*#/", "/", file.as_posix()): file for file in by_revision}
    return natsorted({f.resolve(): f for f in latest.values()}.values(), key=lambda f: f.parts)


def input_files(data: DataSettings) -> list[Path]:
    """Every local file that reading the trials may depend on."""
    if data.source == "ibl" and data.ibl.folder:
        return alf_files(data.ibl.folder)
    return find_files(data.table, with_text=True) if data.source == "table" and data.table else []


def alf_files(folder: Path) -> list[Path]:
    """The files of trials and of the task's settings below a folder of IBL's sessions."""
    folder = folder.expanduser()
    if not folder.is_dir():
        advice = " Unpack the archive first." if folder.is_file() else ""
        raise InputError(f"data.ibl.folder: expected a folder, found none at {folder}.{advice}")
    return natsorted(path for path in _below(folder) if _OF_SESSION.fullmatch(path.name))


def listing(source: Path | str) -> tuple[list[Path], list[Path]]:
    """The files that `source` names or matches, and those in the folders that it does.

    Of the latter, and of a glob's, only those that could hold trials.
    """
    path = _expanded(source)
    if is_one_file(source):
        return [path], []
    named: list[Path] = []
    others: list[Path] = []
    for found in [path] if source != "" and path.is_dir() else _matching(str(source), path):
        if found.is_dir() and not _is_zarr(found):
            others += islice(filter(_could_hold_trials, _below(found)), _MOST_LISTED)
        elif _could_hold_trials(found):
            named.append(found)
        if len(named) + len(others) >= _MOST_LISTED:
            raise InputError(f"{source} is over the limit of {MAX_FILES:,} files.")
    return named, others


def is_one_file(source: Path | str) -> bool:
    """Whether `source` is a file's own path, and no folder or glob."""
    return source != "" and os.path.isfile(_expanded(source))  # noqa: PTH113 (never raises)


def foreign_format(path: Path) -> str | None:
    """If this is a kind of file that is not read: what it is, and how to convert it."""
    path = Path("folder.zarr") if path.is_dir() else path
    return next((advice for endings, advice in _FOREIGN.items() if ends(path, endings)), None)


def no_tables(source: Path | str) -> InputError:
    """The error for a folder or glob without a table, with advice on what it has instead."""
    named, others = listing(source)
    foreign = natsorted(filter(foreign_format, named + others))
    hint = f"\nCannot read {foreign[0]}: {foreign_format(foreign[0])}." if foreign else ""
    return InputError(f"{source}: expected CSV, TSV, Parquet, xlsx or NWB files, found none.{hint}")


def ends(path: Path, endings: tuple[str, ...]) -> bool:
    return path.name.lower().endswith(endings)


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name it was given)


def file_stem(path: Path) -> str:
    """The name without the extensions of its format: `m1.2.csv.gz` is `m1.2`."""
    return Path(re.sub(r"(?i)\.gz\Z", "", path.name)).stem


def session_names(path: Path) -> tuple[str, str]:
    """The subject and the session of a file that is one session, by the usual places.

    Folders that are named like sessions name the session, and the one above them the subject. So
    does ONE's `subject/date/number/alf/`. Otherwise they are the folder's name and the file's.
    """
    path = absolute(path)
    if match := ONE_PATH.search(path.as_posix()):
        further = match[4] not in (None, "task_00")
        return match[1], f"{match[2]}_{match[3]}" + f"_{match[4]}" * further
    folders = path.parent.parts
    could_be = re.compile(rf"{SESSION.pattern}|\d{{1,3}}", re.IGNORECASE).fullmatch
    sessions = list(takewhile(could_be, reversed(folders[1:])))
    while sessions and not SESSION.fullmatch(sessions[-1]):  # a number counts only below a date
        sessions.pop()
    if not sessions:
        return path.parent.name, file_stem(path)
    return folders[-len(sessions) - 1], "_".join(reversed(sessions))


def _expanded(source: Path | str) -> Path:
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)


def _could_hold_trials(path: Path) -> bool:
    if path.name == "status.csv" and (path.parent / ".ioihsmm/status.json").exists():
        return False  # `ioihsmm status` wrote it, and its folder may hold tables too
    return ends(path, (*_TABLES, *TEXT, *_OF_RIGS)) or not path.suffix or bool(foreign_format(path))


def _is_zarr(folder: Path) -> bool:
    is_store = any((folder / name).exists() for name in (".zgroup", "zarr.json"))
    return is_store and (".nwb" in folder.name.lower() or (folder / "intervals").is_dir())


def _below(folder: Path, is_source: bool = True) -> Iterator[Path]:
    """The files in a folder and its subfolders, but for results. NWB in Zarr counts as a file.

    A fit hides only its own files. A study hides its folder, even while its record is damaged.
    """
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(_LITTER)]
        record = _record(folder)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if "subject" in record or (folder / "posterior.nc").exists():
        own = {"provenance.json", *record.get("files", _OF_A_FIT)}
        paths = [path for path in paths if path.name not in own]
    elif not is_source and (record or (folder / ".ioihsmm/cohort.json").exists()):
        return
    for path in paths:
        yield from _below(path, False) if path.is_dir() and not _is_zarr(path) else [path]


def _record(folder: Path) -> dict[str, Any]:
    """What ioihsmm says of the results in a folder, if it has any."""
    with suppress(FileNotFoundError, IsADirectoryError, ValueError):
        record = json.loads((folder / "provenance.json").read_bytes())
        return record if isinstance(record, dict) and "ioihsmm_version" in record else {}
    return {}


def _matching(source: str, pattern: Path) -> Iterator[Path]:
    """Folders that exist are meant as they are written, as `exp [2024]` is."""
    root = next(filter(os.path.isdir, pattern.parents), Path())
    if not re.search(r"[*?[]", below := str(pattern.relative_to(root))):
        raise InputError(f"Cannot read {source!r}: no such file or folder.")
    paths = (root / name for name in glob.iglob(below, root_dir=root, recursive=True))  # noqa: PTH207
    return (path for path in paths if not path.name.startswith(_LITTER))
