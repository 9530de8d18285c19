"""One animal's figures, and the tables that they are drawn from."""

from functools import cached_property
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis.choice_tables import OMITS, condition_table, has_pmf, strategy_table
from ..analysis.learning_curve import curve_table
from ..analysis.repertoire import repertoire_table
from ..analysis.state_tables import pmf_table, state_table
from ..analysis.switches import switch_table
from ..analysis.trial_weights import weight_table
from ..plots.animal import Heading
from ..plots.colours import colour_rule, state_looks
from ..plots.conditions import plot_conditions
from ..plots.curves import plot_curve, plot_curves
from ..plots.diagnostics import plot_diagnostics
from ..plots.explore import PAGE_TABLES, Page, explore_page
from ..plots.overview import plot_overview
from ..plots.profiles import plot_profiles, pmf_profiles
from ..plots.session import plot_probabilities, plot_session
from ..plots.style import save_figure
from ..posterior.excerpt import excerpt_rows
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics
from ..posterior.tables import behaviour_table, cooccupancy_table, observed_rates, session_table
from ..posterior.verdict import mean_states, share_of_change
from ..support.files import atomic, write_table
from .kinds import FIGURES, PAGE, TABLES

_DRAWN_BY = {"curves": "learning_curve", "conditions": "by_condition"}
"""The methods of the figures whose names a table has too."""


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
        if session is None:
            session, configured = posterior.settings.figures.excerpt(posterior.animal.subject)
            trials = trials or configured
        self._posterior, self._shown = posterior, (session, trials)
        self._heading = Heading.of(posterior)

    @cached_property
    def behaviour(self) -> pd.DataFrame:
        return behaviour_table(self._posterior)

    @cached_property
    def excerpt(self) -> pd.DataFrame:
        animal = self._posterior.animal
        rows = excerpt_rows(animal, self.sessions, *self._shown)
        weights = weight_table(self._posterior, animal.session_index[rows[:1]]).filter(
            regex="^weight_"
        )
        return self.behaviour.loc[rows].join(weights).reset_index(drop=True)

    @cached_property
    def sessions(self) -> pd.DataFrame:
        return session_table(self._posterior)

    @cached_property
    def states(self) -> pd.DataFrame:
        return state_table(self._posterior)

    @cached_property
    def repertoire(self) -> pd.DataFrame:
        return repertoire_table(self._posterior)

    @cached_property
    def switches(self) -> pd.DataFrame:
        return switch_table(self._posterior)

    @cached_property
    def psychometrics(self) -> pd.DataFrame:
        return pmf_table(self._posterior)

    @cached_property
    def strategies(self) -> pd.DataFrame:
        return strategy_table(self._posterior)

    @cached_property
    def curves(self) -> pd.DataFrame:
        return curve_table(self._posterior)

    @cached_property
    def weights(self) -> pd.DataFrame:
        return weight_table(self._posterior)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        return condition_table(self._posterior)

    @cached_property
    def cooccupancy(self) -> pd.DataFrame:
        return cooccupancy_table(self._posterior)

    def overview(self) -> tuple[Figure, str]:
        """Figure 1."""
        tables = self.behaviour, self.sessions, self._looks, self._profiles
        words = mean_states(self._posterior), colour_rule(self.states)
        return plot_overview(*tables, self.excerpt["session"].iloc[0], *words, self._heading)

    def session(self) -> tuple[Figure, str]:
        """Figure 2."""
        posterior = self._posterior
        about = posterior.animal.regressors, share_of_change(posterior.diagnostics)
        return plot_session(self.excerpt, self.sessions, self._looks, *about, self._heading)

    def probabilities(self, ax: Axes) -> Figure:
        """That panel of figure 2."""
        rows = excerpt_rows(self._posterior.animal, self.sessions, *self._shown)
        return plot_probabilities(self.behaviour.loc[rows], self._looks, self._heading, ax)

    def profiles(self, ax: Axes | None = None) -> Figure:
        """Every state's psychometric function, or else its strategy, in one panel."""
        stimuli = self.behaviour["stimulus"]
        return plot_profiles(self._profiles, stimuli, self._looks, self._heading, ax)

    def learning_curve(self) -> tuple[Figure, str]:
        """Performance, tendencies and weights over sessions."""
        return plot_curves(*self._curve_parts)

    def curve(self, quantity: str, ax: Axes | None = None) -> Figure:
        """One panel of `learning_curve`."""
        return plot_curve(*self._curve_parts, quantity, ax)

    def by_condition(self) -> tuple[Figure, str]:
        """Behaviour with each of `analysis.conditions` on and off."""
        names, sessions = (
            self._posterior.settings.analysis.conditions,
            self._posterior.animal.sessions,
        )
        stimuli = self.behaviour["stimulus"]
        return plot_conditions(self.conditions, names, stimuli, sessions, self._heading)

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

    def explore(self) -> Page:
        """The interactive view."""
        tables = {name: getattr(self, name) for name in PAGE_TABLES}
        return explore_page(self._posterior, tables, self._looks)

    @cached_property
    def _looks(self) -> pd.DataFrame:
        return state_looks(self.states, self._posterior.settings.analysis, self._heading.chance)

    @property
    def _profiles(self) -> pd.DataFrame:
        if not has_pmf(animal := self._posterior.animal):
            return self.strategies.assign(last=True)
        if not animal.task.omissions:
            return pmf_profiles(self.psychometrics)
        omits = self.strategies[self.strategies["measure"] == OMITS].assign(last=True)
        return pd.concat([pmf_profiles(self.psychometrics), omits], ignore_index=True)

    @property
    def _curve_parts(self) -> tuple[pd.DataFrame, str | None, Heading]:
        posterior = self._posterior
        reason = Psychometrics(posterior.animal, posterior.settings).no_performance
        curves = self.curves.assign(**observed_rates(posterior.animal))
        return curves, reason, Heading.of(posterior, "learning_curve")


def write_description(posterior: Posterior, folder: Path) -> None:
    """Write the `TABLES` and `FIGURES`, and conditions and PDFs if they are asked for."""
    description, settings, captions = Description(posterior), posterior.settings, []
    asked = ("conditions",) if settings.analysis.conditions else ()
    for name in (*TABLES, *asked):
        write_table(getattr(description, name), folder / f"{name}.csv")
    for name in (*FIGURES, *asked):
        figure, caption = getattr(description, _DRAWN_BY.get(name, name))()
        save_figure(figure, folder / name, ("png", "pdf") if settings.figures.pdf else ("png",))
        captions.append(f"{name}.png\n{caption}\n")
    description.explore().save(folder / PAGE)
    with atomic(folder / "captions.txt") as path:
        path.write_text("\n".join(captions), encoding="utf-8")
