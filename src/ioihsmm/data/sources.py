"""Which files a path stands for. Snakemake imports this: no pandas."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from natsort import natsorted

from ..errors import InputError
from ..settings.data import DataSettings
from .limits import MAX_FILES
from .paths import file_stem as file_stem
from .paths import session_names as session_names

PARQUET = (".parquet", ".pqt", ".pq")
WORKBOOK = (".xlsx", ".xlsm")
NWB = ".nwb"
TEXT = (".txt", ".dat", ".txt.gz", ".dat.gz")
_OF_RIGS = (".log", ".tab", ".out", ".asc", ".data")  # not read from a folder, but not overlooked
_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
# A folder's unreadable spreadsheets count too: they are to be refused, not passed over.
_TABLES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", *PARQUET, *WORKBOOK, *_SPREADSHEETS)
_FOREIGN = {
    _SPREADSHEETS: "save it as xlsx or CSV",
    (".mat",): "it is a MATLAB file. In MATLAB, put the trials in a table and save that with "
    "writetable(trials, 'trials.csv')",
    (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst"): "it is an archive. "
    "Unpack it, and give the table or the folder that was in it",
    (".pkl", ".pickle", ".p", ".pkl.gz", ".joblib"): "it is a pickle, and opening one can run any "
    "code. If you trust it, convert it: pandas.read_pickle(path).to_csv('trials.csv')",
    (
        ".npy",
        ".npz",
    ): "it holds NumPy arrays. Put them in a DataFrame, a column each, and save that "
    "with to_csv. For folders of IBL's _ibl_trials.*.npy, set data.source: ibl and data.ibl.folder",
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


def find_files(source: Path | str, with_text: bool = False) -> list[Path]:
    """A file itself, or the tables below a folder or matching a glob, in natural order.

    A folder's NWB files count where it has no other tables. Its `.txt` files may be notes, and are
    listed only `with_text`.
    """
    named, others = listing(source)
    if is_one_file(source):
        return named
    files = [path for path in named + others if _ends(path, _TABLES)]
    files += [path for path in named if _ends(path, (*TEXT, NWB))]
    files = files or [path for path in others if _ends(path, (NWB,))]
    files += [path for path in others if with_text and _ends(path, TEXT)]
    if not files:
        raise no_tables(source)
    if len(files) > MAX_FILES:
        raise InputError(f"{source} is over the limit of {MAX_FILES:,} files.")
    return natsorted({file.resolve(): file for file in files}.values(), key=lambda f: f.parts)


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
    try:
        return natsorted(_below(folder, lambda path: _OF_SESSION.fullmatch(path.name)))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


def listing(source: Path | str) -> tuple[list[Path], list[Path]]:
    """The files that `source` names or matches, and those in the folders that it does.

    Of the latter, and of a glob's, only those that could hold trials.
    """
    path = _expanded(source)
    named: list[Path] = []
    others: list[Path] = []
    try:
        if is_one_file(source):
            return [path], []
        for found in [path] if source != "" and path.is_dir() else _matching(str(source), path):
            if found.is_dir():
                others += islice(_below(found, _could_hold_trials), _MOST_LISTED)
            elif _could_hold_trials(found):
                named.append(found)
            if len(named) + len(others) >= _MOST_LISTED:
                raise InputError(f"{source} is over the limit of {MAX_FILES:,} files.")
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return named, others


def is_one_file(source: Path | str) -> bool:
    """Whether `source` is a file's own path, and no folder or glob."""
    return source != "" and os.path.isfile(_expanded(source))  # noqa: PTH113 (never raises)


def foreign_format(path: Path) -> str | None:
    """If this is a kind of file that is not read: what it is, and how to convert it."""
    return next((advice for endings, advice in _FOREIGN.items() if _ends(path, endings)), None)


def no_tables(source: Path | str) -> InputError:
    """The error for a folder or glob without a table, with advice on what it has instead."""
    named, others = listing(source)
    foreign = natsorted(filter(foreign_format, named + others))
    hint = f"\nCannot read {foreign[0]}: {foreign_format(foreign[0])}." if foreign else ""
    return InputError(f"{source}: expected CSV, TSV, Parquet, xlsx or NWB files, found none.{hint}")


def _expanded(source: Path | str) -> Path:
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)


def _ends(path: Path, endings: tuple[str, ...]) -> bool:
    return path.name.lower().endswith(endings)


def _could_hold_trials(path: Path) -> bool:
    known = _ends(path, (*_TABLES, *TEXT, *_OF_RIGS, NWB)) or foreign_format(path) is not None
    return known or not path.suffix


def _below(folder: Path, wanted: Callable[[Path], object]) -> Iterator[Path]:
    """The files in a folder and its subfolders, but for those of results."""
    for path in folder.iterdir():
        if path.name.startswith(_LITTER):
            continue
        if path.is_dir():
            if not any((path / mark).exists() for mark in ("posterior.nc", "provenance.json")):
                yield from _below(path, wanted)
        elif wanted(path):
            yield path


def _matching(source: str, pattern: Path) -> Iterator[Path]:
    if not re.search(r"[*?[]", source):
        raise InputError(f"Cannot read {source!r}: no such file or folder.")
    paths = map(Path, glob.iglob(str(pattern), recursive=True))  # noqa: PTH207
    return (path for path in paths if not path.name.startswith(_LITTER))
