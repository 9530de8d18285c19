"""Several fitted animals as users hold them: the tables and figures of the population."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..analysis.methods import REFERENCES, methods
from ..analysis.population import analyse_animal, population_tables
from ..errors import ConvergenceWarning, InputError
from ..posterior.usage import rethresholded
from ..settings import Settings
from ..settings.load import load_settings
from ..store.fit_files import load_posterior
from ..support.wording import counted
from .fit import Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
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
        self._thresholds, animals = settings.analysis, []
        self._fitted_with: list[Settings] = []
        for fit in _each(fits):
            posterior = fit.posterior if isinstance(fit, Fit) else load_posterior(fit)
            animals.append(analyse_animal(posterior, settings))
            self._fitted_with.append(rethresholded(posterior, settings))
        if not animals:
            raise InputError("Expected at least one fit, found none.")
        self.tables = population_tables(animals, settings, groups)
        if not self.tables["subjects"]["converged"].all():
            warnings.warn(repr(self), ConvergenceWarning, stacklevel=2)

    def plot(
        self, name: str = "figure3", *, ax: "Axes | None" = None, panel: str | None = None
    ) -> "Figure":
        """A figure by name, such as `figure3`, `curves` or `groups`.

        With `ax`, it is drawn into your own axes; of several panels, the one lettered `panel`.
        """
        return self._figure(name, ax, panel)[0]

    def caption(self, name: str = "figure3") -> str:
        """The caption of that figure."""
        return self._figure(name)[1]

    def summary(self) -> str:
        """What was found, in the sentences that open the workflow's report."""
        return "\n".join(self.tables["summary"]["text"])

    def methods(self) -> str:
        """A methods paragraph with the settings in force, and the references that it cites."""
        paragraphs = {methods(self.tables, settings) for settings in self._fitted_with}
        if len(paragraphs) > 1:
            raise InputError(
                "These fits were made with different settings: describe each set apart."
            )
        return "\n\n".join([*paragraphs, *REFERENCES])

    def _figure(
        self, name: str, ax: "Axes | None" = None, panel: str | None = None
    ) -> tuple["Figure", str]:
        from ..plots.population import population_figure  # matplotlib is slow to import

        return population_figure(name, self.tables, self._thresholds, ax, panel)

    def __repr__(self) -> str:
        subjects = self.tables["subjects"]
        kind = "simulated animal" if subjects["simulated"].all() else "animal"
        summary = counted(len(subjects), kind)
        if subjects["learned"].notna().any():
            summary += f": {subjects['learned'].sum()} reached stage 3"
        if doubtful := (~subjects["converged"]).sum():
            summary += f"; {doubtful} NOT converged on their states"
        return f"{summary}."


def _each(fits: Iterable[Fit | Path | str] | Fit | Path | str) -> Iterable[Fit | Path | str]:
    """A folder stands for those inside it or, without any, for itself."""
    if isinstance(fits, Path | str):
        return sorted(Path(fits).expanduser().glob("[!.]*/")) or [fits]
    return [fits] if isinstance(fits, Fit) else fits
