"""Starts the packaged workflow from any folder."""

import os
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from ..errors import InputError
from ..settings import Settings
from ..settings.load import load_settings
from ..support.cores import usable_cores
from .configuration import BUNDLE, DEMO, hand_down
from .layout import Layout
from .study import Study

SLURM_PROFILE = "workflow/profiles/slurm"


def launch(
    table: str | None, out: Path, config: Path | None, cores: int | None, extra: Sequence[str]
) -> int:
    """Run the workflow into `out`, with `extra` arguments for Snakemake; give its exit status."""
    out = out.expanduser().absolute()
    data = {} if table is None else {"table": table}
    source = DEMO if table is None and config is None else config
    settings = load_settings(source, {"data": data, "workflow": {"results": out}})
    Study(settings).foresee()  # refuses a mistake before anything is written
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: cannot make the folder {out}: {error.strerror}.") from None

    # Snakemake works inside `out`, so that its records stay with the results.
    hand_down(load_settings(_anchored(settings), {"workflow": {"results": "."}}))
    paths = Layout(out)
    paths.mistake.unlink(missing_ok=True)
    status = _snakemake(_arguments(out, cores, extra))
    if status and paths.mistake.exists():
        raise InputError(paths.mistake.read_text(encoding="utf-8"))
    return status


def _anchored(settings: Settings) -> Settings:
    """The same settings, with paths that hold in any working directory."""

    def absolute(path: Path | str | None) -> str | None:
        return None if path is None else os.fspath(Path(path).expanduser().absolute())

    data = settings.data
    paths = {
        "data": {"table": absolute(data.table), "ibl": {"cache": absolute(data.ibl.cache)}},
        "analysis": {"groups": {"table": absolute(settings.analysis.groups.table)}},
        "neural": {"signals": absolute(settings.neural.signals)},
    }
    return load_settings(settings, paths)


def _arguments(out: Path, cores: int | None, extra: Sequence[str]) -> list[str]:
    if not Path(SLURM_PROFILE).exists():
        packaged = str(BUNDLE / SLURM_PROFILE)
        extra = [packaged if word.rstrip("/") == SLURM_PROFILE else word for word in extra]
    elsewhere = any(word.startswith(("--profile", "--executor")) for word in extra)
    limit = [] if cores is None and elsewhere else [f"--cores={usable_cores(cores)}"]
    return [
        f"--snakefile={BUNDLE / 'Snakefile'}",
        f"--workflow-profile={BUNDLE / 'profiles' / 'default'}",
        f"--directory={out}",
        *limit,
        *extra,
    ]


def _snakemake(arguments: list[str]) -> int:
    """In this process, so that ending the command ends the run."""
    from snakemake.cli import main

    try:
        with chdir("."):
            main(arguments)
    except SystemExit as end:
        return int(end.code or 0)
    return 0
