"""Where each result of a study lies. The rules and their steps both take their paths from here."""

from dataclasses import dataclass
from pathlib import Path

from .fit_names import DESCRIPTION_FILES, POSTERIOR_FILES
from .provenance import PROVENANCE


@dataclass(frozen=True)
class Part:
    """A folder of tables about the whole study. Its record lists them all, and its figures.

    `tables` and `figures` are those that Snakemake is told of, and so can be asked for by name.
    """

    title: str
    tables: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()


PARTS = {
    "figures": Part("An example animal", figures=("figure1", "figure2")),
    "population": Part(
        "The population", ("subjects", "summary", "measures", "curves"), ("figure3", "curves")
    ),
    "predictive": Part("Predictive checks", ("checks",), ("predictive",)),
    "crossval": Part("Cross-validation", ("scores",), ("crossval",)),
    "ablations": Part("Ablations", ("scores",), ("ablations",)),
    "sensitivity": Part("Sensitivity to the priors", ("findings",), ("sensitivity",)),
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
        """What jobs hand to each other, and the study's `Shelf`."""
        return self.root / "work"

    @property
    def mistake(self) -> Path:
        """The message of a job that ended on a mistake in the input."""
        return self.work / "mistake.txt"

    @property
    def ledger(self) -> Path:
        return self.cohort / "ledger"

    @property
    def frozen(self) -> Path:
        """The settings of the present run, for its jobs on a cluster's nodes."""
        return self.work / "settings.json"

    def trials(self, animal: str) -> Path:
        return self.cohort / "trials" / f"{animal}.parquet"

    def fit(self, animal: str) -> Path:
        return self.root / "fits" / animal

    def checks(self, animal: str) -> Path:
        return self.root / "predictive" / "animals" / animal

    def export(self, animal: str) -> Path:
        return self.root / "neural" / "animals" / animal

    def rows(self, animal: str) -> Path:
        """An animal's rows of the tables about the whole study."""
        return self.work / "animals" / animal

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

    def outputs(self, kind: str, animal: str = "{animal}") -> list[Path]:
        """The files for users that a rule declares. Snakemake deletes them before it runs."""
        if kind in PARTS:
            tables = [self.table(kind, name) for name in PARTS[kind].tables]
            figures = [self.figure(n, s) for n in PARTS[kind].figures for s in (".png", ".pdf")]
            return [self.record(kind), *tables, *figures]
        folder, names = {
            "download": (self.download, ("trials.parquet", "manifest.json")),
            "fit": (self.fit(animal), POSTERIOR_FILES),
            "description": (self.fit(animal), DESCRIPTION_FILES),
            "checks": (self.checks(animal), ("checks.csv", "checks.png")),
            "export": (self.export(animal), ("states.csv", "states_filtered.csv")),
            "report": (self.root, (self.report.name,)),
        }[kind]
        return [folder / name for name in names]
