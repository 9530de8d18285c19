"""Where each result lies. The rules and their steps both take their paths from here."""

from dataclasses import dataclass
from pathlib import Path

RECORD = "provenance.json"


@dataclass(frozen=True)
class Part:
    """A folder of tables about the whole study, and the figures drawn from them."""

    title: str
    tables: tuple[str, ...]
    figures: tuple[str, ...]


PARTS = {
    "figures": Part("An example animal", ("figure1", "figure2"), ("figure1", "figure2")),
    "population": Part("The population", ("subjects",), ("figure3",)),
    "predictive": Part("Predictive checks", ("checks",), ("predictive",)),
    "crossval": Part("Cross-validation", ("scores", "differences", "left_out"), ("crossval",)),
    "ablations": Part("Ablations", ("scores", "differences", "left_out"), ("ablations",)),
    "recovery": Part("Recovery of known states", ("scores", "segments"), ("recovery",)),
    "planning": Part("Planning a study", ("power",), ("planning",)),
    "neural": Part("States and neural signals", ("tests",), ("neural",)),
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
    def converged(self) -> Path:
        """The population's tables and figures without the animals that have not converged."""
        return self.root / "population_converged"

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

    def trials(self, animal: str) -> Path:
        return self.cohort / "trials" / f"{animal}.parquet"

    def fit(self, animal: str) -> Path:
        return self.root / "fits" / animal

    def checks(self, animal: str) -> Path:
        return self.root / "predictive" / animal

    def export(self, animal: str) -> Path:
        return self.root / "neural" / animal

    def scratch(self, animal: str) -> Path:
        """An animal's checkpoints, and its rows of the tables about the whole study."""
        return self.work / "animals" / animal

    def case(self, name: str) -> Path:
        """The rows of one of recovery's simulated animals."""
        return self.work / "cases" / name

    def log(self, *names: str) -> Path:
        return self.root / "logs" / f"{'/'.join(names)}.log"

    def record(self, part: str) -> Path:
        return self.root / part / RECORD

    def table(self, part: str, name: str) -> Path:
        return self.root / part / f"{name}.csv"

    def figure(self, name: str, suffix: str = "") -> Path:
        return self.root / "figures" / f"{name}{suffix}"

    def products(self, part: str) -> list[Path]:
        """Every file of one of `PARTS`."""
        tables = [self.table(part, name) for name in PARTS[part].tables]
        figures = [self.figure(n, s) for n in PARTS[part].figures for s in (".png", ".pdf")]
        return [self.record(part), *tables, *figures]
