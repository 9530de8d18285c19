"""One animal's figures, and the tables that they are drawn from."""

from functools import cached_property
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from ..analysis.psychometrics import pmf_table, state_table
from ..plots.animal import Heading
from ..plots.diagnostics import plot_diagnostics
from ..plots.overview import plot_overview
from ..plots.session import plot_session
from ..plots.style import save_figure
from ..posterior.excerpt import excerpt_table
from ..posterior.posterior import Posterior
from ..posterior.tables import behaviour_table, cooccupancy_table, session_table
from ..posterior.verdict import verdict
from ..support.files import atomic, write_table
from .fit_names import FIGURES, TABLES


class Description:
    """Makes each table once. Each figure comes with its caption.

    `session` and `trials` choose figure 2's trials; by default the settings do.
    """

    def __init__(
        self,
        posterior: Posterior,
        session: str | int | None = None,
        trials: tuple[int, int] | None = None,
    ) -> None:
        animal, diagnostics = posterior.animal, posterior.diagnostics
        if session is None:
            session, configured = posterior.settings.figures.excerpt(animal.subject)
            trials = trials or configured
        self._posterior = posterior
        self._heading = Heading(
            animal.subject, animal.simulated, diagnostics["converged"], verdict(diagnostics)
        )
        self.excerpt = excerpt_table(posterior, session, trials)
        self.sessions = session_table(posterior)

    @cached_property
    def behaviour(self) -> pd.DataFrame:
        return behaviour_table(self._posterior)

    @cached_property
    def states(self) -> pd.DataFrame:
        return state_table(self._posterior)

    @cached_property
    def psychometrics(self) -> pd.DataFrame:
        return pmf_table(self._posterior)

    @cached_property
    def cooccupancy(self) -> pd.DataFrame:
        return cooccupancy_table(self._posterior)

    def overview(self) -> tuple[Figure, str]:
        """Figure 1."""
        tables = self.behaviour, self.sessions, self.states, self.psychometrics
        return plot_overview(*tables, self.excerpt["session"].iloc[0], self._heading)

    def session(self) -> tuple[Figure, str]:
        """Figure 2."""
        return plot_session(self.excerpt, self.sessions, self.states, self._heading)

    def diagnostics(self) -> tuple[Figure, str]:
        """The grounds of the verdict."""
        posterior = self._posterior
        return plot_diagnostics(
            posterior.samples.traces,
            posterior.diagnostics,
            self.cooccupancy,
            self.sessions,
            posterior.settings.diagnostics.max_disagreement,
            self._heading,
        )


def write_description(posterior: Posterior, folder: Path) -> None:
    """Write the `fit_names.DESCRIPTION_FILES`, and PDFs if the settings ask for them."""
    description, captions = Description(posterior), []
    for name in TABLES:
        write_table(getattr(description, name), folder / f"{name}.csv")
    for name in FIGURES:
        figure, caption = getattr(description, name)()
        (folder / f"{name}.pdf").unlink(missing_ok=True)  # it would show other settings
        formats = ("png", "pdf") if posterior.settings.figures.pdf else ("png",)
        save_figure(figure, folder / name, formats)
        captions.append(f"{name}.png\n{caption}\n")
    with atomic(folder / "captions.txt") as path:
        path.write_text("\n".join(captions), encoding="utf-8")
