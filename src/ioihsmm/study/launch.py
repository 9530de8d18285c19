"""Chooses a run's settings, and starts the packaged workflow from any folder."""

import io
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, chdir, redirect_stderr
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..settings import Settings
from ..settings.load import load_settings, read_config
from ..store.folder import writable
from ..store.kinds import fingerprint
from ..support import workers
from ..support.cores import usable_cores
from ..support.files import write_json
from ..support.progress import show_status
from .display import Display, conclude
from .reading import expected_roster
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
    if not arguments.dryrun and settings.data.source != "ibl" and not study.is_current("cohort"):
        workers.call(None, expected_roster, study)  # refuses a mistake before anything is written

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
    with study.locked():
        pass  # the run takes the lock itself, but a refusal should not reach the log
    return _displayed(study, parser, arguments, verbose)


def _displayed(study: Study, parser: ArgumentParser, arguments: Namespace, verbose: bool) -> int:
    log = study.paths.log("snakemake")
    log.parent.mkdir(exist_ok=True)
    arguments.logger = [*arguments.logger, "ioihsmm"]
    with show_status(bar=not verbose) as status, Display(status) as display, ExitStack() as stack:
        if not verbose:
            stack.enter_context(redirect_stderr(stack.enter_context(log.open("w", buffering=1))))
        success = _snakemake(parser, arguments)
    if display.interrupted:
        raise KeyboardInterrupt
    if study.paths.mistake.exists():
        raise InputError(study.paths.mistake.read_text(encoding="utf-8").rstrip())
    if not success:
        if not verbose:
            own = [] if display.failed else log.read_text().splitlines()[-LOG_TAIL:]
            ending = f"Error: the run failed. What was finished is kept. Snakemake's log is {log}"
            print(*own, ending, sep="\n", file=sys.stderr)
        return 1
    if display.executing:  # and not just listing, as with --summary
        if not display.total:
            print("Nothing to be done.")
        conclude(study.again(), display.say)
    return 0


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

    named = any(word.startswith("--profile") for word in extra)
    if not named and (profile := os.getenv("SNAKEMAKE_PROFILE")):
        extra = [*extra, f"--profile={profile}"]
    if not Path(SLURM_PROFILE).exists():
        packaged = re.compile(rf"(--profile=)?(\./)?{SLURM_PROFILE}/?").fullmatch
        extra = [
            f"{m[1] or ''}{BUNDLE / SLURM_PROFILE}" if (m := packaged(w)) else w for w in extra
        ]
    words = [
        f"--snakefile={BUNDLE / 'Snakefile'}",
        f"--workflow-profile={BUNDLE / 'profiles' / 'default'}",
        f"--directory={out}",
        *([] if cores is None else [f"--cores={usable_cores(cores)}"]),
        *extra,
    ]
    with redirect_stderr(io.StringIO()) as said:
        try:
            parser, arguments = parse_args(words)
        except SystemExit as end:
            if not end.code:
                raise
            problem = said.getvalue().splitlines()[-1]
            raise InputError(f"Snakemake refuses its arguments. {problem}") from None
    if arguments.executor in (None, "local") and not (arguments.cores or arguments.jobs):
        arguments.cores = usable_cores(None)  # on a cluster, `cores` would cap each job's threads
    if is_never_reached(arguments.max_jobs_per_timespan):
        arguments.max_jobs_per_timespan = None
    return parser, arguments


def is_never_reached(limit: Any) -> bool:
    """Whether a limit on the rate of jobs is Snakemake's default, or milder.

    Under any limit, each finished job leaves a timer that wakes Snakemake every second, and a large
    study spends a core on them.
    """
    return bool(limit) and limit.max_jobs >= 100 * limit.timespan


def _snakemake(parser: ArgumentParser, arguments: Namespace) -> bool:
    """In this process, so that ending the command ends the run."""
    from snakemake.cli import args_to_api

    with chdir("."):
        return bool(args_to_api(arguments, parser))
