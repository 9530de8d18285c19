"""Chooses a run's settings, and starts the packaged workflow from any folder."""

import io
import logging
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..settings import Settings
from ..settings.load import load_settings, read_config
from ..store.folder import writable
from ..store.identity import fingerprint
from ..support import workers
from ..support.cores import usable_cores
from ..support.files import write_json
from ..support.progress import Status, show_status
from .cohort import cautions, expected_roster
from .fits import verdict_lines
from .report import closing_lines
from .study import BUNDLE, Study

DEMO = BUNDLE / "config" / "config.yaml"
SLURM_PROFILE = "workflow/profiles/slurm"
LOG_TAIL = 15
"""Lines of Snakemake's log that are shown when it fails for a reason of its own."""


def choose_settings(files: Sequence[Path], *overrides: Mapping[str, Any]) -> Settings:
    """The settings of `snakemake --configfile FILES --config OVERRIDES`.

    The demonstration's apply only where neither chooses the data. Files are read anew, because
    Snakemake's reader turns a subject called 010 into 8.
    """
    if files:
        settings = load_settings(files[0])
    elif all(load_settings(each).data.source == "simulated" for each in overrides):
        settings = load_settings(DEMO)
    else:
        settings = load_settings()
    for changes in (*map(read_config, files[1:]), *overrides):
        settings = load_settings(settings, changes)
    return settings


def launch(
    out: Path,
    config: Path | None,
    overrides: Mapping[str, Any],
    cores: int | None = None,
    extra: Sequence[str] = (),
    verbose: bool = False,
) -> int:
    """Run the workflow into `out`, with `extra` arguments for Snakemake; give its exit status."""
    from snakemake.cli import parse_config

    out = out.expanduser().absolute()
    parser, arguments = _parse(out, cores, extra)
    files = [*filter(None, [config]), *(arguments.configfile or [])]
    settings = _anchored(choose_settings(files, overrides, parse_config(arguments.config)))
    study = Study(load_settings(settings, {"workflow": {"results": out}}))
    study.check_folder()
    if not arguments.dryrun and settings.data.source != "ibl" and study.outdated("cohort"):
        with _quiet():  # refuses a mistake before anything is written
            workers.call(None, expected_roster, study)

    # Snakemake works inside `out`, so that its records move with the results.
    content = load_settings(settings, {"workflow": {"results": "."}}).model_dump(
        mode="json", exclude_unset=True
    )
    path = out / ".snakemake" / f"settings-{fingerprint(content)[:16]}.json"
    with writable(out):
        write_json(content, path)
    arguments.configfile, arguments.config = [path], None
    if arguments.dryrun:
        return int(not _snakemake(parser, arguments))
    with study.claimed():
        pass  # the run takes the lock itself, but a refusal should not reach the log
    return _watched(study, parser, arguments, verbose)


def _watched(study: Study, parser: ArgumentParser, arguments: Namespace, verbose: bool) -> int:
    log = study.paths.log("snakemake")
    log.parent.mkdir(exist_ok=True)
    with show_status(bar=not verbose) as status, _Watcher(status) as watcher, ExitStack() as stack:
        if not verbose:
            stack.enter_context(redirect_stderr(stack.enter_context(log.open("w", buffering=1))))
        success = _snakemake(parser, arguments)
    if watcher.interrupted:
        raise KeyboardInterrupt
    if study.paths.mistake.exists():
        raise InputError(study.paths.mistake.read_text(encoding="utf-8").rstrip())
    if not success:
        if not verbose:
            own = [] if watcher.failed else log.read_text().splitlines()[-LOG_TAIL:]
            ending = f"Error: the run failed. What was finished is kept. Snakemake's log is {log}"
            print(*own, ending, sep="\n", file=sys.stderr)
        return 1
    if watcher.idle:
        print("Nothing to be done.")
    if watcher.idle or watcher.total:  # and not just a listing, such as --summary
        _conclude(study, watcher.say)
    return 0


def _conclude(study: Study, say: Callable[..., None]) -> None:
    """Say from the results what no job has said here, as when they ran on a cluster or earlier."""
    study = Study(study.settings, study.files)
    if study.outdated("cohort"):
        return
    warned = [f"Warning: {text}" for p in study.parts for text in study.contents(p)["warnings"]]
    for line in cautions(study.roster) + warned:
        say(line, warning=True)
    for animal in study.roster.fitted:
        if not study.outdated("fit", animal):
            for line in verdict_lines(study, animal):
                say(line)
    whole = not study.outdated("report")
    print(*closing_lines(study) if whole else [f"The results are in {study.paths.root}"], sep="\n")


class _Watcher(logging.Handler):
    """Shows the progress of Snakemake and of its jobs, and each of their messages once."""

    def __init__(self, status: Status) -> None:
        super().__init__()
        self._status, self._said = status, set[str]()
        self._errors = sys.stderr
        self._handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)}
        self.done = self.total = 0
        self.idle = self.failed = self.interrupted = False

    def __enter__(self) -> "_Watcher":
        from snakemake.logging import logger

        logger.addFilter(self._overhear)  # Snakemake removes handlers that it did not add
        workers.logger.addHandler(self)
        return self

    def __exit__(self, *error: object) -> None:
        from snakemake.logging import logger

        logger.removeFilter(self._overhear)
        workers.logger.removeHandler(self)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def say(self, text: str, warning: bool = False) -> None:
        if text not in self._said and not self.interrupted:
            self._said.add(text)
            print(text, file=self._errors if warning else sys.stdout, flush=True)

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.DEBUG:
            self._show(f"; {record.getMessage()}")
        else:
            self.failed |= record.levelno >= logging.ERROR
            self.say(record.getMessage(), warning=record.levelno >= logging.WARNING)

    def _show(self, detail: str = "") -> None:
        self._status(f"{self.done:,} of {self.total:,} jobs done{detail}", self.done, self.total)

    def _overhear(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "progress":
            self.done, self.total = record.done, record.total
            self._show()
        elif event == "run_info":  # by now Snakemake has set a handler that would wait for jobs
            self.total = record.stats["total"]
            for number, handler in self._handlers.items():
                if handler != signal.SIG_IGN:
                    signal.signal(number, self._interrupt)
        self.idle |= str(record.msg).startswith("Nothing to be done")
        return True

    def _interrupt(self, number: int, frame: Any) -> None:
        if not self.interrupted:
            self.interrupted = True
            workers.interrupt()
            if callable(handler := self._handlers[signal.Signals(number)]):
                handler(number, frame)
            raise KeyboardInterrupt


@contextmanager
def _quiet() -> Iterator[None]:
    handler = logging.NullHandler()
    workers.logger.addHandler(handler)
    try:
        yield
    finally:
        workers.logger.removeHandler(handler)


def _anchored(settings: Settings) -> Settings:
    """The same settings, with paths that hold in any working directory."""

    def absolute(path: Path | str | None) -> str | None:
        return None if path is None else os.fspath(Path(path).expanduser().absolute())

    data = settings.data
    paths = {
        "data": {
            "table": absolute(data.table),
            "ibl": {"cache": absolute(data.ibl.cache), "folder": absolute(data.ibl.folder)},
        },
        "analysis": {"groups": {"table": absolute(settings.analysis.groups.table)}},
        "neural": {"signals": absolute(settings.neural.signals)},
    }
    return load_settings(settings, paths)


def _parse(out: Path, cores: int | None, extra: Sequence[str]) -> tuple[ArgumentParser, Namespace]:
    from snakemake.cli import parse_args

    if not Path(SLURM_PROFILE).exists():
        packaged = str(BUNDLE / SLURM_PROFILE)
        extra = [packaged if word.rstrip("/") == SLURM_PROFILE else word for word in extra]
    elsewhere = any(word.startswith(("--profile", "--executor")) for word in extra)
    words = [
        f"--snakefile={BUNDLE / 'Snakefile'}",
        f"--workflow-profile={BUNDLE / 'profiles' / 'default'}",
        f"--directory={out}",
        *([] if cores is None and elsewhere else [f"--cores={usable_cores(cores)}"]),
        *extra,
    ]
    with redirect_stderr(io.StringIO()) as said:
        try:
            return parse_args(words)
        except SystemExit as end:
            if not end.code:
                raise
    raise InputError(f"Snakemake refuses its arguments. {said.getvalue().splitlines()[-1]}")


def _snakemake(parser: ArgumentParser, arguments: Namespace) -> bool:
    """In this process, so that ending the command ends the run."""
    from snakemake.cli import args_to_api

    with chdir("."):
        return bool(args_to_api(arguments, parser))
