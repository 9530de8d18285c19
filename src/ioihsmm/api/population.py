"""Several fitted animals as users hold them: the tables and figures of the population."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..analysis.population import findings_of, population_tables
from ..analysis.subjects import read_subjects
from ..errors import ConvergenceWarning, InputError
from ..results.fit_files import load_posterior
from ..settings.load import load_settings
from ..support.wording import counted
from .fit import Fit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Population:
    """Stages, setbacks and group comparisons of fitted animals. Warns if some have not converged.

    Args:
        fits: Fits or their folders; or one folder, such as `results/fits`, that holds them all.
        config: Settings, as nested dictionaries or a YAML file. `analysis` and `seed` are used.
        groups: The table of subjects, as a data frame or a file. It outranks
            `analysis.groups.table`.

    Attributes:
        tables: Each table by name, such as `subjects` and `group_tests`.
    """

    def __init__(
        self,
        fits: Iterable[Fit | Path | str] | Fit | Path | str,
        config: Mapping[str, Any] | Path | str | None = None,
        *,
        groups: pd.DataFrame | Path | str | None = None,
    ) -> None:
        settings = load_settings(config)
        self._thresholds = settings.analysis
        animals = [
            findings_of(fit.posterior if isinstance(fit, Fit) else load_posterior(fit), settings)
            for fit in _each(fits)
        ]
        if not animals:
            raise InputError("Expected at least one fit, found none.")
        asked = settings.analysis.groups
        names = [animal.subject for animal in animals]
        members = read_subjects(asked.table if groups is None else groups, asked, names)
        self.tables = population_tables(animals, settings, members)
        if not self.tables["subjects"]["converged"].all():
            warnings.warn(repr(self), ConvergenceWarning, stacklevel=2)

    def plot(self, name: str = "figure3") -> "Figure":
        """A figure by name, such as `figure3`, `stages` or `groups`."""
        return self._figure(name)[0]

    def caption(self, name: str = "figure3") -> str:
        """The caption of that figure."""
        return self._figure(name)[1]

    def _figure(self, name: str) -> tuple["Figure", str]:
        from ..plots.population import FIGURES, population_figure  # matplotlib is slow to import

        if name not in FIGURES:
            raise InputError(f"Expected one of the figures {', '.join(FIGURES)}; found {name!r}.")
        return population_figure(name, self.tables, self._thresholds)

    def __repr__(self) -> str:
        subjects = self.tables["subjects"]
        kind = "simulated animal" if subjects["simulated"].all() else "animal"
        summary = f"{counted(len(subjects), kind)}: {subjects['learned'].sum()} reached stage 3"
        if doubtful := (~subjects["converged"]).sum():
            fate = "included" if self._thresholds.include_unconverged else "left out"
            summary += f"; {doubtful} NOT converged, and {fate} (analysis.include_unconverged)"
        return f"{summary}."


def _each(fits: Iterable[Fit | Path | str] | Fit | Path | str) -> Iterable[Fit | Path | str]:
    """A folder stands for those inside it or, without any, for itself."""
    if isinstance(fits, Path | str):
        return sorted(Path(fits).expanduser().glob("[!.]*/")) or [fits]
    return [fits] if isinstance(fits, Fit) else fits
