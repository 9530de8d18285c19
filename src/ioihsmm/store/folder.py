"""Who may write in a folder of results: one run at a time, and over nobody else's files."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..data.sources import find_files, is_one_file
from ..errors import InputError

HIDDEN = ".ioihsmm"
"""The subfolder for what the package notes about a folder's results."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make `folder` and keep other runs out. The lock ends with its process, however that ends."""
    with ExitStack() as held:
        with writable(folder):
            try:
                held.enter_context(FileLock(folder / f"{HIDDEN}.lock", timeout=0.5))
            except Timeout:
                raise InputError(
                    f"Another run is writing to {folder}. Wait for it, or choose another folder."
                ) from None
        yield


@contextmanager
def writable(folder: Path) -> Iterator[None]:
    """Make `folder`. If that or the block cannot write there, the folder was a wrong choice."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"Expected a folder for the results, but cannot write in {folder}: {error.strerror}."
        ) from None


@contextmanager
def staging(scratch: Path) -> Iterator[Path]:
    """An empty folder within `scratch`, in which to write files before they are installed."""
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=scratch) as temporary:
        (staged := Path(temporary, "files")).mkdir()
        yield staged


def refuse_foreign(paths: Iterable[Path]) -> None:
    """Refuse to go on if any of these, which no record lists as ours, is there."""
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(
                f"Saving the results would overwrite {path}, which ioihsmm did not write. Move it "
                "away, or choose another folder."
            )


def refuse_hiding(table: object, out: Path) -> None:
    """Refuse `out` if the search for tables finds some there, since it passes over results."""
    if not isinstance(table, Path | str) or is_one_file(table):
        return
    source, inside = Path(table).expanduser().resolve(), out.resolve()
    searched = next(filter(os.path.isdir, (source, *source.parents)))
    for path in find_files(table) if inside.is_relative_to(searched) else []:
        if path.resolve().is_relative_to(inside) and not path.match(source.name):
            raise InputError(
                f"The results in {out} would hide {path}, which is among the tables. Give them a "
                f"folder of their own, such as {out / 'results'}."
            )
