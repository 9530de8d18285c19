"""Processes that run one job after another, so that the libraries are imported once for many.

A worker ends as soon as the process that started it does, however that ends. What a job logs
under `ioihsmm` is written to the job's log, and logged again in that process.
A library's pool would fail every job when one process is killed, and could not let one save first.
"""

import atexit
import gc
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from ..errors import InputError, InputWarning

T = TypeVar("T")
logger = logging.getLogger("ioihsmm")

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""Chains have a core each, and idle BLAS threads would only spin."""


class JobError(Exception):
    """A job ended on something other than a mistake in the input."""


_idle: list[subprocess.Popen] = []
_busy: set[subprocess.Popen] = set()
_noted: list[str] = []


def call(log: Path | str | None, function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)` in a worker, whose output goes to `log` or nowhere. Thread-safe."""
    if log:
        Path(log).parent.mkdir(parents=True, exist_ok=True)
    worker = _hire()
    assert worker.stdin and worker.stdout
    _busy.add(worker)
    try:
        _send(worker.stdin, (Path.cwd(), log, pickle.dumps((function, arguments))))
        while isinstance(reply := pickle.load(worker.stdout), logging.LogRecord):
            if log:
                logger.handle(reply)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        code = worker.wait()
        cause = "was killed, perhaps for want of memory" if code == -9 else "was interrupted"
        raise JobError(f"The job {cause} (status {code}).") from None
    finally:
        _busy.discard(worker)
    _idle.append(worker)
    result, error = reply
    if error:
        raise error
    return result


def interrupt() -> None:
    """Have the running jobs save what they have done, and end."""
    for worker in list(_busy):
        worker.terminate()


def noted_warnings() -> list[str]:
    """Each `InputWarning` of the running job so far."""
    return list(_noted)


def _hire() -> subprocess.Popen:
    with suppress(IndexError):
        while True:
            if (worker := _idle.pop()).poll() is None:
                return worker
    # The worker inherits the mask, so that Ctrl-C waits until `serve` can take it.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as workers; workers.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@atexit.register
def dismiss() -> None:
    """End the idle workers."""
    while _idle:
        _idle.pop().communicate()


def _send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> None:
    """The life of a worker."""
    replies = os.fdopen(os.dup(1), "wb")
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    logger.setLevel(logging.DEBUG)
    logger.addHandler(_Relay(replies))
    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = _note
    gc.set_threshold(100_000)  # searching the libraries' many objects for garbage is slow
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, _unwind)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        while True:
            _send(replies, _run(*requests.get()))
            gc.collect()
            gc.freeze()
    except KeyboardInterrupt:
        os._exit(130)


def _listen(requests: queue.SimpleQueue) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


def _unwind(number: int, frame: object) -> None:
    """Only the first signal counts, so that a second does not cut the saving short."""
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt


def _run(folder: Path, log: Path | str | None, job: bytes) -> tuple[Any, Exception | None]:
    _noted.clear()
    try:
        os.chdir(folder)
        with Path(log or os.devnull).open("a") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        function, arguments = pickle.loads(job)
        return function(*arguments), None
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return None, InputError(str(error))
    except Exception as error:
        with suppress(OSError):  # the disk may be full
            traceback.print_exc()
        cause = f"{type(error).__name__}: {error}" if log else traceback.format_exc()
        return None, JobError(cause)
    finally:
        with suppress(OSError):
            sys.stdout.flush()


def _note(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
    if not isinstance(message, InputWarning):
        print(f"{category.__name__}: {message}", file=sys.stderr)
    elif str(message) not in _noted:
        _noted.append(str(message))
        logger.warning("Warning: %s", message)


class _Relay(logging.Handler):
    """Progress is logged at the level DEBUG, and stays out of the job's log."""

    def __init__(self, replies: IO[bytes]) -> None:
        super().__init__()
        self._replies = replies

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if record.levelno > logging.DEBUG:
            print(text, file=sys.stderr)
        _send(self._replies, logging.makeLogRecord({"levelno": record.levelno, "msg": text}))
