"""Who may write in a folder of results: one run at a time, and over nobody else's files."""

import errno
import fcntl
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..errors import InputError

_LOCK = ".ioihsmm.lock"
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_FULL = (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make `folder` and keep other runs out. The lock ends with its process, however that ends."""
    busy = f"Another run is writing to {folder}. Wait for it, or choose another folder."
    with ExitStack() as held:
        with writable(folder):
            file = held.enter_context((folder / _LOCK).open("a"))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(busy) from None
        except OSError as error:
            if error.errno not in _NO_FLOCK:
                raise
            held.enter_context(_marked(folder / f"{_LOCK}.holder", busy))
        yield


@contextmanager
def _marked(marker: Path, busy: str) -> Iterator[None]:
    """A lock that names its holder. A dead holder is noticed only on the same machine."""
    from filelock import SoftFileLock, Timeout

    lock = SoftFileLock(marker)
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        raise InputError(f"{busy} If it was killed on another machine, delete {marker}.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def writable(folder: Path) -> Iterator[None]:
    """Make `folder`. If that or the block cannot write there, the folder was a wrong choice."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        if error.errno in _FULL:
            raise
        raise InputError(
            f"Expected a folder for the results, but cannot write in {folder}: {error.strerror}."
        ) from None


def refuse_foreign(paths: Iterable[Path], saving: str) -> None:
    """Refuse to go on if any of these, which no record lists as ours, is there."""
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(
                f"Saving {saving} would overwrite {path}, which ioihsmm did not write. Move it "
                "away, or choose another folder."
            )
