"""How long work shows itself: a bar on a terminal, plain lines in a log. Both go to stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int, int], None]
"""Takes the steps done, and the steps planned so far."""

LOG_SECONDS = 15.0


@contextmanager
def show_progress(label: str, unit: str = "sweeps") -> Iterator[Report]:
    """Give a function to report to. `label` is shown as it is, never as markup."""
    if not sys.stderr.isatty():
        yield _log_lines(label, unit)
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.completed:,} of {task.total:,} " + unit),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as display:
        task = display.add_task(label, total=0, visible=False)

        def report(done: int, planned: int) -> None:
            display.update(task, completed=done, total=planned, visible=True)
            display.tasks[0].finished_time = None  # the plan may grow, so keep the clock running

        yield report


def _log_lines(label: str, unit: str) -> Report:
    due = time.monotonic()

    def report(done: int, planned: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_SECONDS
            print(f"{label}: {done:,} of {planned:,} {unit}", file=sys.stderr, flush=True)

    return report
