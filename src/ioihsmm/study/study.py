"""What the rules and their steps know of a run. Snakemake imports this, so it stays light."""

import hashlib
from functools import cached_property, lru_cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from ..data.sources import find_files, session_names
from ..errors import InputError
from ..settings import Settings
from ..support.files import folder_name
from .layout import PARTS, Layout
from .roster import Roster, fingerprint

FIT = ("seed", "regressors", "model", "sampler")
"""The settings that the draws depend on."""
_PLACES: dict[str, Any] = {
    "data": {"table": True, "ibl": {"cache"}},
    "analysis": {"groups": {"table"}},
    "neural": {"signals"},
    "workflow": {"results"},
}


class Study:
    """The settings in force, the results' paths, and the animals."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.paths = Layout(settings.workflow.results.expanduser())
        self.foreseen: Roster | None = None
        """A roster that is not on disk yet."""
        self.warnings: list[str] = []
        """What the running step has warned of so far."""

    @property
    def roster(self) -> Roster:
        """The animals as last read, or as `foreseen`. The cohort's job may replace the file."""
        return self.foreseen or self._saved_roster

    @property
    def _saved_roster(self) -> Roster:
        path = self.paths.roster
        status = path.stat() if path.exists() else None
        return _read_roster(path, status and (status.st_ino, status.st_mtime_ns))

    def foresee(self) -> None:
        """Read the input, if it has changed, for a dry run to plan with. Nothing is downloaded."""
        if self.settings.data.source != "ibl" and not self.has_cohort:
            from .source import expected_roster

            self.foreseen = expected_roster(self)

    def will_change(self, animal: str | None) -> bool:
        """Whether the `foreseen` roster, or an animal's table in it, differs from that on disk."""
        if not self.foreseen:
            return False
        saved, fitted = self._saved_roster, self.foreseen.fitted
        if animal is not None:
            return animal not in fitted or not saved.has(animal, fitted[animal])
        same = saved.input_hash == self.foreseen.input_hash
        return not same or saved.unfitted != self.foreseen.unfitted

    def is_current(self, animal: str, record: dict[str, Any]) -> bool:
        """Whether the fit that has this provenance holds the draws that the study asks for."""
        member = self.roster.fitted.get(animal)
        made_with = {key: record["settings"].get(key) for key in FIT}
        same_trials = bool(member and member.digest == record["input_hash"])
        return same_trials and made_with == self.pick(*FIT)

    def pick(self, *keys: str) -> dict[str, Any]:
        """Some settings, by their dotted names: those whose change makes a rule run again.

        Paths are left out, so that a study can be moved. Their files count by `file_hashes`.
        """
        everything = self.settings.model_dump(mode="json", exclude=_PLACES)
        return {key: reduce(getitem, key.split("."), everything) for key in keys}

    @cached_property
    def cohort_key(self) -> str:
        """A hash of all that reading the cohort depends on or checks.

        Tables count by content: one that is replaced by an older file is a change too.
        """
        data = self.settings.data
        tables = file_hashes(data.table if data.source == "table" else None)
        subjects = file_hashes(self.settings.analysis.groups.table)
        signals = file_hashes(self.settings.neural.signals)
        settings = self.pick(*FIT, "data", "figures", "analysis.groups", "neural")
        return fingerprint([tables, subjects, signals, settings])[:16]

    @property
    def has_cohort(self) -> bool:
        """Whether this input has been read and checked already."""
        return self.paths.cohort_stamp(self.cohort_key).exists()

    @property
    def example(self) -> str:
        """The animal of figures 1 and 2."""
        subject = self.settings.figures.subject
        return next(iter(self.roster.fitted)) if subject is None else folder_name(subject)

    @property
    def parts(self) -> list[str]:
        """The `PARTS` that this run makes and reports."""
        asked = {"figures", "population", "predictive", *self.settings.workflow.analyses}
        if self.settings.neural.signals:
            asked.add("neural")
        return [part for part in PARTS if part in asked]


@lru_cache(maxsize=1)
def _read_roster(path: Path, version: object) -> Roster:
    return Roster.read(path)


def file_hashes(source: Path | str | None) -> dict[str, str]:
    """The SHA-256 of each table behind a file, folder or glob, by what may name its animal."""
    hashes = {}
    for position, path in enumerate([] if source is None else find_files(source)):
        try:
            with path.open("rb") as file:
                alone = path.name == Path(str(source)).name
                name = f"{position}/{path.name if alone else session_names(path)}"
                hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return hashes
