"""Who may write in a folder of results: one run at a time, and over nobody else's files."""

import errno
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..data.sources import find_files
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
    """Refuse `out` if tables are searched for within it. The search passes over results."""
    for path in find_files(table) if isinstance(table, Path | str) else []:
        if path.resolve().is_relative_to(out.resolve()) and not path.match(
            Path(str(table)).name or "/"
        ):
            raise InputError(
                f"The results in {out} would hide {path}, which is among the tables. Give them a "
                f"folder of their own, such as {out / 'results'}."
            )
