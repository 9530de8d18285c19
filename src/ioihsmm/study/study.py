"""What the rules and their steps know of a run. Snakemake imports this, so it stays light."""

import hashlib
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from ..data.sources import find_files
from ..errors import InputError
from ..files import folder_name
from ..settings import Settings
from .layout import Layout
from .roster import Roster, fingerprint

FIT = ("seed", "regressors", "model", "sampler")
"""The settings that the draws depend on."""


class Study:
    """The settings in force, the results' paths, and the animals."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.paths = Layout(settings.workflow.results.expanduser())

    @cached_property
    def roster(self) -> Roster:
        """Only to be asked for once the cohort has been read."""
        return Roster.read(self.paths.roster)

    def pick(self, *keys: str) -> dict[str, Any]:
        """Some settings, by their dotted names: those whose change makes a rule run again."""
        everything = self.settings.model_dump(mode="json")
        return {key: reduce(getitem, key.split("."), everything) for key in keys}

    @cached_property
    def cohort_key(self) -> str:
        """A hash of all that reading the cohort depends on or checks.

        Tables count by content: one that is replaced by an older file is a change too.
        """
        data = self.settings.data
        tables = file_hashes(data.table if data.source == "table" else None)
        subjects = file_hashes(self.settings.analysis.groups.table)
        settings = self.pick(*FIT, "data", "figures", "analysis.groups", "neural")
        return fingerprint([tables, subjects, settings])[:16]

    @property
    def example(self) -> str:
        """The animal of figures 1 and 2."""
        subject = self.settings.figures.subject
        return next(iter(self.roster.fitted)) if subject is None else folder_name(subject)

    @property
    def parts(self) -> list[str]:
        """The `PARTS` that this run makes and reports."""
        optional = dict.fromkeys(self.settings.workflow.analyses)
        return ["figures", "population", "predictive", *optional]


def file_hashes(source: Path | str | None) -> dict[str, str]:
    """The SHA-256 of each table behind a file, folder or glob, by its folder's and its own name."""
    hashes = {}
    for position, path in enumerate([] if source is None else find_files(source)):
        try:
            with path.open("rb") as file:
                name = f"{position}/{path.resolve().parent.name}/{path.name}"
                hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return hashes
