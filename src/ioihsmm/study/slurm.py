"""Whether SLURM reports on jobs. Its executor would wait for ever, and say nothing, if not."""

import re
import shutil
import subprocess
import threading
import time
from typing import Any

from ..errors import InputError
from ..support.workers import logger

_QUERIES = {
    "sacct": ["sacct", "-X", "--noheader", "--clusters", "all", "--name", "ioihsmm"],
    "squeue": ["squeue", "--noheader", "--states", "all", "--name", "ioihsmm"],
}
_REMEDIES = {
    ("sacct", "sacct"): "Add `--slurm-status-command squeue` to Snakemake's arguments.",
    ("squeue", "sacct"): "squeue is used only where finished jobs stay listed (SLURM's MinJobAge) "
    "for three times --slurm-init-seconds-before-status-checks, so lower that.",
}
"""By the command that was asked for, and the one that is used."""
PAUSE_SECONDS = 300.0


def watch_reports(executor: Any) -> None:
    """Refuse to start if the executor's query fails, and warn whenever it fails later."""
    command = _command(executor)
    if problem := _problem(command):
        remedy = _REMEDIES.get((executor.status_command, command), "Start the run on a login node.")
        raise InputError(f"The cluster cannot report on its jobs. {problem}\n{remedy}")

    def watch() -> None:
        while True:
            time.sleep(PAUSE_SECONDS)
            if problem := _problem(command):
                logger.warning(f"Warning: waiting for the cluster to report on its jobs. {problem}")

    threading.Thread(target=watch, daemon=True).start()


def _command(executor: Any) -> str:
    """The executor leaves squeue for sacct where finished jobs leave the queue too soon."""
    if executor.status_command is None or not shutil.which("sacct"):
        return "squeue"
    if executor.status_command == "squeue" and shutil.which("scontrol"):
        config = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True)
        age = re.search(r"^MinJobAge\s*=\s*(\d+)", config.stdout, re.MULTILINE)
        if age and int(age[1]) >= 3 * executor.init_seconds_before_status_checks:
            return "squeue"
    return "sacct"


def _problem(command: str) -> str | None:
    try:
        done = subprocess.run(_QUERIES[command], capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{command} fails: {error}"
    return f"{command} fails: {done.stderr.strip()}" if done.returncode else None
