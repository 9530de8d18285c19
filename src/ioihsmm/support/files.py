"""Result files: they appear whole or not at all, and users' names in them stay text."""

import hashlib
import json
import os
import re
import unicodedata
import uuid
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

UNREADABLE = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile)
"""What libraries raise on a file that is missing or damaged."""
_LONGEST_FOLDER_NAME = 60  # characters; at four bytes each, within every file system's 255
_NAME_COLUMNS = (
    "subject",
    "session",
    "group",
    "grouping",
    "stratum",
    "reference",
    "regressor",
    "reason",
    "model",
    "prior",
    "finding",
)
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[=+\-@']")


def folder_name(subject: str) -> str:
    """A name for the subject's folder that means nothing to a path, a shell or Snakemake.

    Letters, digits, `_`, and inner `.` and `-` stay. Any other name is cut down to those and
    gets a hash of itself, so that it does not depend on which other subjects there are.
    """
    name = unicodedata.normalize("NFC", subject)
    if re.fullmatch(r"\w+([.-]\w+)*", name) and len(name) <= _LONGEST_FOLDER_NAME:
        return name
    stem = "_".join(re.findall(r"\w+", name))[: _LONGEST_FOLDER_NAME - 9] or "subject"
    return f"{stem}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def given_path(path: object, name: str) -> Path:
    """The path that a user gave as the argument `name`."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{name}: expected the path of a folder, found {path!r:.60}.")
    return Path(path).expanduser()


def checksum(path: Path) -> str:
    """SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic(path: Path | str) -> Iterator[Path]:
    """A temporary path with the same suffix, renamed to `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_json(obj: Any, path: Path | str) -> None:
    """Write strict JSON: NaN and infinity are errors."""
    write_text(json.dumps(obj, indent=2, allow_nan=False, ensure_ascii=False), path)


def write_text(text: str, path: Path | str) -> None:
    """Write UTF-8, and end its last line."""
    with atomic(path) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def write_table(frame: "pd.DataFrame", path: Path | str) -> None:
    """Write CSV without the index. Text that a spreadsheet would run gets a leading `'`."""
    escaped = _map_text(frame, lambda text: f"'{text}" if _FORMULA.match(text) else text)
    with atomic(path) as temporary:
        escaped.to_csv(temporary, index=False, lineterminator="\n")


def read_table(path: Path | str) -> "pd.DataFrame":
    """The inverse of `write_table`. Names, such as `subject` and `session`, stay text."""
    import pandas as pd  # the Snakefile imports this module for `folder_name` alone

    frame = pd.read_csv(
        path,
        dtype=dict.fromkeys(_NAME_COLUMNS, "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
        skip_blank_lines=False,
    )
    return _map_text(frame, lambda cell: cell.removeprefix("'"))


def _map_text(frame: "pd.DataFrame", change: Callable[[str], str]) -> "pd.DataFrame":
    """A copy of `frame` with `change` applied to every text, the header's included."""

    def cell(value: Any) -> Any:
        return change(value) if isinstance(value, str) else value

    frame = frame.rename(columns=cell)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind == "O" and any(
            cell(value) != value for value in column.dropna().astype(str).unique()
        ):
            frame.isetitem(position, column.astype(object).map(cell))
    return frame
