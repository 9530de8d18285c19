"""What an analysis of the population consists of. Each module in `questions/` has one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from ..settings import Settings
from ..settings.analysis import AnalysisSettings
from ..settings.task import Task
from .fitted_animal import FittedAnimal, at_chance
from .inference import Shuffles

Tables = dict[str, pd.DataFrame]
"""By name. A table or a column whose name starts with `_` is for the analyses alone."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """The fitted animals of a study.

    Attributes:
        tables: Their rows, one animal after the other, and the tables of the analyses so far.
        members, numbers: From the table of subjects, if there is one: see `subjects`.
    """

    tables: Tables
    settings: Settings
    members: pd.DataFrame | None
    numbers: pd.DataFrame | None

    @property
    def limits(self) -> AnalysisSettings:
        return self.settings.analysis

    @property
    def applied(self) -> AnalysisSettings:
        """The thresholds as they stand against this task's chance level, for sentences."""
        return at_chance(self.limits, self["subjects"]["chance"].mean())

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def measure(self, name: str) -> pd.DataFrame:
        """The rows of the animals that have this measure, indexed by subject."""
        measures = self["measures"]
        return measures[measures["measure"] == name].set_index("subject")

    def shuffles(self, *keys: str) -> Shuffles:
        """Those of the test that the `keys` name."""
        return Shuffles(self.limits.groups.permutations, self.settings.seed, keys)


class Sentence(NamedTuple):
    """What was found `about` something. It is withheld unless its `finding` has converged."""

    text: str
    finding: str | None = None
    about: str = ""


@dataclass(frozen=True)
class Analysis:
    """One question about a population, from each animal's rows to the report's sentences.

    Attributes:
        rank: Its place in the report. It can use the tables of those before it.
        finding: The one whose verdict its tables carry, unless their rows name their own.
        figures: Each one's name, and the table without which it is left out, or `table.column`.
            The function of that name, in the module of this name in `plots.population`, draws it.
        methods: Its sentences in the methods paragraph, if one of its figures is there. Braces
            name settings under `analysis`, and `{within}` the strata. It may depend on the task.
        left_out: Why it is not defined for an animal's task, in words that follow "because".
            Such an animal has no rows, and if all are such, the report gives only the reason.
        of_animal: Its rows for one animal. `subjects` and `sessions` are columns for those tables.
        of_cohort: Its tables about all animals. One without rows is not written.
        measures: Those that it can add to `measures`, in which `{regressor}` stands for each one.
    """

    rank: int
    question: str
    finding: str | None
    figures: Mapping[str, str]
    sentences: Callable[[Cohort], Iterable[Sentence]]
    methods: str | Callable[[Task], str]
    left_out: Callable[[FittedAnimal], str | None] = lambda _: None
    of_animal: Callable[[FittedAnimal], Tables] = lambda _: {}
    of_cohort: Callable[[Cohort], Tables] = lambda _: {}
    measures: tuple[str, ...] = ()

    def figures_in(self, tables: Mapping[str, pd.DataFrame]) -> list[str]:
        """Those of its figures that have something to show."""
        needs = {name: source.partition(".") for name, source in self.figures.items()}
        return [
            name
            for name, (table, _, column) in needs.items()
            if table in tables and (not column or tables[table].get(column, pd.Series()).count())
        ]
