"""How long work shows itself: a bar on a terminal, plain lines in a log. Both go to stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int, int], None]
"""Takes the steps done, and the steps planned so far."""
Status = Callable[[str, int, int], None]
"""Takes a description as well."""

LOG_SECONDS = 15.0
SLOWING, SLOWEST = 1.25, 600.0
"""Lines in a log grow rarer by this factor, up to so many seconds apart."""


@contextmanager
def show_progress(label: str, unit: str = "sweeps") -> Iterator[Report]:
    """Give a function to report to."""
    with show_status() as status:
        yield lambda done, planned: status(
            f"{label}: {done:,} of {planned:,} {unit}", done, planned
        )


@contextmanager
def show_status(bar: bool = True) -> Iterator[Status]:
    """Give a function to report to. Its text is shown as it is, never as markup."""
    if not (bar and sys.stderr.isatty()):
        yield _log_lines()
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    with Progress(
        BarColumn(bar_width=20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(file=sys.stderr, soft_wrap=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    ) as display:
        task = display.add_task("", total=0, visible=False)

        def status(text: str, done: int, planned: int) -> None:
            display.update(task, description=text, completed=done, total=planned, visible=True)
            display.tasks[0].finished_time = None  # the plan may grow, so keep the clock running

        yield status


def _log_lines() -> Status:
    stream, due, pause = sys.stderr, time.monotonic(), LOG_SECONDS

    def status(text: str, done: int, planned: int) -> None:
        nonlocal due, pause
        if time.monotonic() >= due:
            due, pause = time.monotonic() + pause, min(pause * SLOWING, SLOWEST)
            print(text, file=stream, flush=True)

    return status
