"""Paths within a study, for those who read its results. `KINDS` says where each is written."""

from pathlib import Path

from .folder import HIDDEN
from .kinds import KINDS
from .older_formats import is_unlisted_study
from .provenance import PROVENANCE


class Layout:
    """The paths below `root`. An `animal` is a subject's `folder_name`, or a wildcard.

    Attributes:
        work: What jobs hand to each other, and the study's `Archive`.
        frozen: The settings of the present run, for its jobs on a cluster's nodes.
        mistake: The message of a job that ended on a mistake in the input.
    """

    def __init__(self, root: Path) -> None:
        self.root, self.work = root, root / "work"
        (self.roster,), (self.report,) = self.outputs("cohort"), self.outputs("report")
        self.frozen, self.mistake = root / HIDDEN / "run.json", root / HIDDEN / "mistake.txt"

    @property
    def is_study(self) -> bool:
        return (self.root / HIDDEN / "cohort.json").exists() or is_unlisted_study(self.root)

    def folder(self, kind: str, name: str = "") -> Path:
        return self.root / KINDS[kind].folder.format(name)

    def outputs(self, kind: str, name: str = "") -> list[Path]:
        return [self.folder(kind, name) / file for file in KINDS[kind].files]

    def trials(self, animal: str) -> Path:
        return self.root / "cohort" / "trials" / f"{animal}.parquet"

    def fit(self, animal: str) -> Path:
        return self.folder("fit", animal)

    def checks(self, animal: str) -> Path:
        return self.folder("checks", animal)

    def export(self, animal: str) -> Path:
        return self.folder("export", animal)

    def log(self, *names: str) -> Path:
        return self.root / "logs" / f"{'/'.join(filter(None, names))}.log"

    def record(self, part: str) -> Path:
        return self.root / part / PROVENANCE

    def table(self, part: str, name: str) -> Path:
        return self.root / part / f"{name}.csv"

    def figure(self, name: str, suffix: str = "") -> Path:
        return self.root / "figures" / f"{name}{suffix}"
