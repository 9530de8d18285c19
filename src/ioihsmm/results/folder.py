"""A fit's folder: one writer at a time, never the files of two fits, and nobody else's lost."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from .provenance import PROVENANCE, read_provenance

POSTERIOR_FILES = (PROVENANCE, "posterior.nc", "input.parquet", "trials.csv", "diagnostics.json")
"""What `load` needs. None depends on the settings of analyses or figures."""
TABLES = ("states", "sessions", "psychometrics", "cooccupancy")
FIGURES = ("overview", "session", "diagnostics")
DESCRIPTION_FILES = (
    *(f"{name}.csv" for name in TABLES),
    *(f"{name}.png" for name in FIGURES),
    "captions.txt",
)
"""What follows from the `POSTERIOR_FILES`."""
_ALL_FILES = (*POSTERIOR_FILES, *DESCRIPTION_FILES, *(f"{name}.pdf" for name in FIGURES))
_LOCK = ".ioihsmm.lock"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make `folder` and keep other runs out. The lock ends with its process, however that ends."""
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(
            f"Expected a folder for the results, but cannot write in {folder}: {error.strerror}."
        ) from None
    try:
        yield
    finally:
        lock.release()


def check_replaceable(folder: Path, subject: str) -> None:
    """Refuse a folder in which saving this subject's fit would overwrite anything but its last."""
    record = read_provenance(folder)
    if record is None:
        for path in (folder, *(folder / name for name in _ALL_FILES)):
            if path.is_file():
                raise InputError(
                    f"Saving {subject}'s fit would overwrite {path}, which is no part of a saved "
                    "fit. Choose another folder."
                )
    elif record["subject"] != subject:
        raise InputError(
            f"Saving {subject}'s fit would overwrite that of {record['subject']} in {folder}. "
            "Choose another folder."
        )


@contextmanager
def replacing(folder: Path, scratch: Path) -> Iterator[Path]:
    """An empty folder whose files, if the block succeeds, take the place of the fit in `folder`.

    It lies in `scratch`, which must be on the same file system. Other files in `folder` stay.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=scratch) as temporary:
        staged = Path(temporary, "fit")
        staged.mkdir()
        yield staged
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(folder)
            return
        # The record goes last and comes first. Wherever a kill falls, the files that are left
        # are those of one fit, and are known to be a fit's.
        for name in reversed(_ALL_FILES):
            (folder / name).unlink(missing_ok=True)
        for name in _ALL_FILES:
            if (staged / name).exists():
                shutil.move(staged / name, folder / name)
