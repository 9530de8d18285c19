"""Several fitted animals as users hold them: the tables and figures of the population."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..analysis.methods import REFERENCES, methods
from ..analysis.population import Unfitted, analyse_animal, population_tables
from ..data.animal import Animal
from ..errors import ConvergenceWarning, InputError
from ..posterior.usage import rethresholded
from ..settings import Settings
from ..settings.load import load_settings, read_config
from ..store.fit_files import load_posterior
from ..store.layout import Layout
from ..store.older_formats import stored_settings, study_record
from ..store.roster import Roster
from ..support.files import given_path
from ..support.wording import counted
from .fit import Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Population:
    """Stages, setbacks and group comparisons of fitted animals. Warns if some have not converged.

    Args:
        fits: Fits or their folders; or one folder that holds them all, such as a study's.
        config: Settings, as nested dictionaries or a YAML file. `analysis` and `seed` are used.
            For a study, they change those that it was run with.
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
        settings, unfitted, found_in = load_settings(config), [], None
        if study := _study(fits):
            changes = read_config(config) if isinstance(config, Path | str) else config
            settings = load_settings(stored_settings(study_record(study.root)), changes)
            if not (roster := Roster.read(study.roster)).fitted:
                raise InputError(f"{study.roster} is damaged. Run the study again to mend it.")
            fits = list(map(study.fit, roster.fitted))
            unfitted = [
                Unfitted(member.subject, str(member.reason), member.sessions, member.trials)
                for member in roster.unfitted
            ]
        elif isinstance(fits, Fit):
            fits = [fits]
        elif isinstance(fits, str) or not isinstance(fits, Iterable):
            found_in = given_path(fits, "fits")
            fits = _folders(found_in)
        self._thresholds, animals = settings.analysis, []
        self._fitted_with: list[Settings] = []
        seen: dict[str, bytes] = {}
        for fit in fits:
            own = fit.posterior if isinstance(fit, Fit) else load_posterior(given_path(fit, "fits"))
            if found_in:
                _check_new(own.animal, seen, found_in)
            animals.append(analyse_animal(own, settings))
            self._fitted_with.append(rethresholded(own, settings))
        if not animals:
            raise InputError("Expected at least one fit, found none.")
        self.tables = population_tables([*animals, *unfitted], settings, groups)
        if not self.tables["subjects"]["converged"].dropna().all():
            warnings.warn(str(self), ConvergenceWarning, stacklevel=2)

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
        return f"<Population of {str(self).removesuffix('.')}>"

    def __str__(self) -> str:
        subjects = self.tables["subjects"].dropna(subset="converged")  # those that have a fit
        kind = "simulated animal" if subjects["simulated"].all() else "animal"
        summary = counted(len(subjects), kind)
        if subjects["learned"].notna().any():
            summary += f": {subjects['learned'].sum()} reached stage 3"
        if doubtful := (~subjects["converged"]).sum():
            summary += f"; {doubtful} NOT converged on their states"
        return f"{summary}."


def _study(fits: object) -> Layout | None:
    """The study whose folder, or whose `fits/`, this is."""
    if not isinstance(fits, Path | str):
        return None
    folder = Path(fits).expanduser().resolve()
    study = Layout(folder.parent if folder == Layout(folder.parent).fit("") else folder)
    return study if study_record(study.root) and study.roster.exists() else None


def _folders(folder: Path) -> list[Path]:
    """Those inside it with any part of a fit, however damaged; without any, the folder itself."""
    parts = ("posterior.nc", "input.parquet", "diagnostics.json")
    return sorted({p.parent for name in parts for p in folder.glob(f"[!.]*/{name}")}) or [folder]


def _check_new(animal: Animal, seen: dict[str, bytes], folder: Path) -> None:
    """Refuse an animal whose trials another has too, as when it was renamed and fitted again."""
    own = animal.trials[["stimulus", "choice"]].to_numpy(float).tobytes()
    for subject, other in seen.items():
        if own.startswith(other) or other.startswith(own):
            raise InputError(
                f"The fits of {subject!r} and {animal.subject!r} in {folder} have the same trials, "
                "so one animal would count twice. Move one of them away, or list the fits to use."
            )
    seen[animal.subject] = own
