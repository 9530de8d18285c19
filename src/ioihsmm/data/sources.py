"""Which files a path stands for, and what their names say. Snakemake imports this: no pandas."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from natsort import natsorted

from ..errors import InputError
from .limits import MAX_FILES

PARQUET = (".parquet", ".pqt", ".pq")
WORKBOOK = (".xlsx", ".xlsm")
UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers")
# A folder's unreadable spreadsheets count too: they are to be refused, not passed over.
_TABLES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", *PARQUET, *WORKBOOK, *UNREADABLE)
_TEXT = (".txt", ".txt.gz")
_LITTER = (".", "~$", "__MACOSX")
_ONE_PATH = re.compile(r"/([^/]+)/(\d{4}-\d\d-\d\d)/(\d{1,3})/alf/(#[^/]*#/)?[^/]+\Z")


def find_files(source: Path | str) -> list[Path]:
    """A file itself, or the tables below a folder or matching a glob, in natural order."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)
    try:
        if source != "" and path.is_file():
            return [path]
        found = _below(path) if source != "" and path.is_dir() else _matching(str(source), path)
        files = list(islice(found, MAX_FILES + 1))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not files:
        raise InputError(f"{source}: expected CSV, TSV, Parquet or xlsx files, found none.")
    if len(files) > MAX_FILES:
        raise InputError(f"{source} is over the limit of {MAX_FILES:,} files.")
    return natsorted({file.resolve(): file for file in files}.values(), key=lambda f: f.parts)


def file_stem(path: Path) -> str:
    """The name without the extensions of its format: `m1.2.csv.gz` is `m1.2`."""
    return Path(re.sub(r"(?i)\.gz\Z", "", path.name)).stem


def session_names(path: Path) -> tuple[str, str]:
    """The subject and the session of a file that is one session: its folder's name and its own.

    In ONE's cache all files are called alike, and `subject/date/number/alf/` names them.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name it was given)
    if match := _ONE_PATH.search(path.as_posix()):
        return match[1], f"{match[2]}_{match[3]}"
    return path.parent.name, file_stem(path)


def _below(folder: Path) -> Iterator[Path]:
    """The tables in a folder and its subfolders, but for those of results."""
    for path in folder.iterdir():
        if path.name.startswith(_LITTER):
            continue
        if path.is_dir():
            if not any((path / mark).exists() for mark in ("posterior.nc", "provenance.json")):
                yield from _below(path)
        elif path.name.lower().endswith(_TABLES):
            yield path


def _matching(source: str, pattern: Path) -> Iterator[Path]:
    if not re.search(r"[*?[]", source):
        raise InputError(f"Cannot read {source!r}: no such file or folder.")
    for path in map(Path, glob.iglob(str(pattern), recursive=True)):  # noqa: PTH207
        if path.name.startswith(_LITTER):
            continue
        if path.is_dir():
            yield from _below(path)
        elif path.name.lower().endswith((*_TABLES, *_TEXT)):
            yield path
