"""One run at a time in a folder of results."""

import atexit

from filelock import FileLock, Timeout

from ..errors import InputError
from .layout import Layout


def claim(paths: Layout) -> None:
    """Hold the folder until this process ends, however it does."""
    paths.work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(paths.work.absolute() / "lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is writing to {paths.root.resolve()}. Wait for it, or choose another "
            "folder."
        ) from None
    atexit.register(lock.release)
    paths.mistake.unlink(missing_ok=True)
