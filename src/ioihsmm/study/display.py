"""What a run says while it lasts, and at its end."""

import logging
import signal
import sys
from collections.abc import Callable
from typing import Any

from ..store.saved_fit import verdict_lines
from ..support import workers
from ..support.files import read_table
from ..support.progress import Status
from ..support.wording import counted, listed
from .reading import cautions
from .study import Study


def closing_lines(study: Study) -> list[str]:
    """What a run says last: which animals to doubt on which finding, and where the report is."""
    from ..analysis.verdicts import FINDINGS, unconverged

    # The report's verdicts, which follow the user's thresholds where a fit's own do not.
    roster, animals = study.roster, read_table(study.paths.table("population", "subjects"))
    fitted = [member.subject for member in roster.fitted.values()]
    animals = animals[animals["subject"].isin(fitted)]
    lines = [f"Fitted {counted(len(animals), 'animal')}{' (simulated)' * roster.simulated}."]
    for finding, name in FINDINGS.items():
        if doubtful := list(unconverged(animals, finding)):
            lines.append(f"NOT converged on {name}: {listed(doubtful)}.")
    if roster.unfitted:
        lines.append(f"Not fitted: {listed([member.subject for member in roster.unfitted])}.")
    return [*lines, f"The report is {study.paths.report.resolve()}"]


def conclude(study: Study, say: Callable[..., None]) -> None:
    """Say from the results what no job has said here, as when they ran on a cluster or earlier."""
    if not study.is_current("cohort"):
        return
    warned = [f"Warning: {text}" for p in study.parts for text in study.contents(p)["warnings"]]
    for line in cautions(study.roster) + warned:
        say(line, warning=True)
    for animal in study.roster.fitted:
        if study.is_current("fit", animal) and (saved := study.saved(animal)):
            for line in verdict_lines(saved.subject, saved.diagnostics):
                say(line)
    whole = study.is_current("report")
    print(*closing_lines(study) if whole else [f"The results are in {study.paths.root}"], sep="\n")


class Display(logging.Handler):
    """Shows the progress of the run and of its jobs, and each of their messages once.

    Snakemake's events come through the plugin `snakemake_logger_plugin_ioihsmm`.
    """

    def __init__(self, status: Status) -> None:
        super().__init__()
        self._status, self._said, self._errors = status, set[str](), sys.stderr
        self._handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)}
        self.done = self.total = 0
        self.executing = self.failed = self.interrupted = False

    def __enter__(self) -> "Display":
        workers.logger.addHandler(self)
        return self

    def __exit__(self, *error: object) -> None:
        workers.logger.removeHandler(self)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def say(self, text: str, warning: bool = False) -> None:
        if text not in self._said and not self.interrupted:
            self._said.add(text)
            print(text, file=self._errors if warning else sys.stdout, flush=True)

    def emit(self, record: Any) -> None:
        event, detail = getattr(record, "event", None), ""
        if event == "workflow_started":
            self.executing = True
        elif event == "onstart":  # by now Snakemake has set a handler that would wait for jobs
            for number, handler in self._handlers.items():
                if handler != signal.SIG_IGN:
                    signal.signal(number, self._interrupt)
        elif event == "run_info":
            self.total = record.stats["total"]
        elif event == "progress":
            self.done, self.total = record.done, record.total
        elif record.levelno == logging.DEBUG:
            detail = f"; {record.getMessage()}"
        else:
            self.failed |= record.levelno >= logging.ERROR
            self.say(record.getMessage(), warning=record.levelno >= logging.WARNING)
        if detail or event == "progress":
            self._status(
                f"{self.done:,} of {self.total:,} jobs done{detail}", self.done, self.total
            )

    def _interrupt(self, number: int, frame: Any) -> None:
        if not self.interrupted:
            self.interrupted = True
            workers.interrupt()
            if callable(handler := self._handlers[signal.Signals(number)]):
                handler(number, frame)
            raise KeyboardInterrupt
