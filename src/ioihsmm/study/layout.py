"""Where each result lies. The rules and their steps both take their paths from here."""

from dataclasses import dataclass
from pathlib import Path

from ..results.provenance import PROVENANCE


@dataclass(frozen=True)
class Part:
    """A folder of tables about the whole study. Its record lists them all, and its figures.

    `tables` and `figures` are those that Snakemake is told of, and so can be asked for by name.
    """

    title: str
    tables: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()


CONVERGED = "population_converged"
PARTS = {
    "figures": Part("An example animal", figures=("figure1", "figure2")),
    "population": Part("The population", ("subjects",), ("figure3",)),
    CONVERGED: Part("The population without the animals that have not converged"),
    "predictive": Part("Predictive checks", ("checks",), ("predictive",)),
    "crossval": Part("Cross-validation", ("scores",), ("crossval",)),
    "ablations": Part("Ablations", ("scores",), ("ablations",)),
    "recovery": Part("Recovery of known states", ("scores", "segments"), ("recovery",)),
    "planning": Part("Planning a study", ("power",), ("planning",)),
    "neural": Part("States and neural signals"),
}


@dataclass(frozen=True)
class Layout:
    """The paths below `root`. An `animal` is a subject's `folder_name`, or a wildcard."""

    root: Path

    @property
    def download(self) -> Path:
        return self.root / "download"

    @property
    def cohort(self) -> Path:
        return self.root / "cohort"

    @property
    def roster(self) -> Path:
        return self.cohort / "animals.json"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def work(self) -> Path:
        """What jobs hand to each other."""
        return self.root / "work"

    @property
    def mistake(self) -> Path:
        """The message of a job that ended on a mistake in the input."""
        return self.work / "mistake.txt"

    def cohort_stamp(self, key: str) -> Path:
        """Says that `cohort` holds the input whose hash is `key`."""
        return self.cohort / f".read-{key}"

    def settings_stamp(self, step: str, key: str) -> Path:
        """Dates from when the settings of `step` came to have the hash `key`."""
        return self.cohort / "settings" / f"{step}-{key}"

    def trials(self, animal: str) -> Path:
        return self.cohort / "trials" / f"{animal}.parquet"

    def fit(self, animal: str) -> Path:
        return self.root / "fits" / animal

    def superseded(self, animal: str) -> Path:
        """An animal's last fit to other trials, or with other settings."""
        return self.work / "superseded" / animal

    def checks(self, animal: str) -> Path:
        return self.root / "predictive" / "animals" / animal

    def export(self, animal: str) -> Path:
        return self.root / "neural" / "animals" / animal

    def scratch(self, animal: str) -> Path:
        """An animal's checkpoints, and its rows of the tables about the whole study."""
        return self.work / "animals" / animal

    def checkpoints(self, animal: str) -> Path:
        return self.scratch(animal) / "checkpoints"

    def case(self, name: str) -> Path:
        """The rows of one of recovery's simulated animals."""
        return self.work / "cases" / name

    def log(self, *names: str) -> Path:
        return self.root / "logs" / f"{'/'.join(names)}.log"

    def record(self, part: str) -> Path:
        return self.root / part / PROVENANCE

    def table(self, part: str, name: str) -> Path:
        return self.root / part / f"{name}.csv"

    def figure(self, name: str, suffix: str = "") -> Path:
        return self.root / "figures" / f"{name}{suffix}"

    def products(self, part: str) -> list[Path]:
        """The outputs of the rule for one of `PARTS`."""
        tables = [self.table(part, name) for name in PARTS[part].tables]
        figures = [self.figure(n, s) for n in PARTS[part].figures for s in (".png", ".pdf")]
        return [self.record(part), *tables, *figures]
