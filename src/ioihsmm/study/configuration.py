"""Which settings a run of the workflow has, and how they reach its jobs."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..settings import Settings
from ..settings.load import load_settings, read_config

BUNDLE = Path(__file__).parent / "bundle"
"""The Snakefile, `workflow/`, `config/` and `profiles/`, in a checkout and in a wheel alike."""
DEMO = BUNDLE / "config" / "config.yaml"
VARIABLE = "IOIHSMM_SETTINGS"
"""Hands the settings to Snakemake and its jobs, so that editing a file changes no running study."""


def choose_settings(files: Sequence[Path], overrides: Mapping[str, Any]) -> Settings:
    """The settings of `snakemake --configfile FILES --config OVERRIDES`.

    The demo's short chains apply only where neither chooses the data. Files are read anew,
    because Snakemake's reader turns a subject called 010 into 8.
    """
    if VARIABLE in os.environ:
        settings = inherited_settings()
    elif files:
        settings, files = load_settings(files[0]), files[1:]
    else:
        simulated = load_settings(overrides).data.source == "simulated"
        settings = load_settings(DEMO if simulated else None)
    for changes in (*map(read_config, files), overrides):
        settings = load_settings(settings, changes)
    return settings


def hand_down(settings: Settings) -> None:
    """Make `settings` those of every process that this one starts."""
    os.environ[VARIABLE] = settings.model_dump_json(exclude_unset=True)


def inherited_settings() -> Settings:
    """The settings that `hand_down` was given."""
    return load_settings(json.loads(os.environ[VARIABLE]))
