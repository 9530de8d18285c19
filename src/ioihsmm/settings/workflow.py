"""Settings: what the workflow makes, and where."""

from pathlib import Path
from typing import Literal

from .section import Section

Analysis = Literal["crossval", "recovery", "ablations", "sensitivity", "planning", "neural"]


class WorkflowSettings(Section):
    """What the workflow makes, and where."""

    results: Path = Path("results")
    """Folder that `snakemake` writes to; `ioihsmm run` takes it from `--out`."""
    analyses: tuple[Analysis, ...] = ("crossval", "recovery")
    """What a run and its report hold besides fits, predictive checks and population results."""
