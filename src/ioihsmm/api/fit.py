"""A fitted animal as users hold it: tables, figures, and the folder that they are saved in."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..analysis.choice_tables import condition_table, strategy_table
from ..analysis.learning_curve import curve_table
from ..analysis.repertoire import repertoire_table
from ..analysis.state_tables import pmf_table, state_table
from ..analysis.story import story
from ..analysis.switches import switch_table
from ..analysis.trial_weights import weight_table
from ..errors import InputError
from ..posterior.continuity import match_table
from ..posterior.excerpt import session_name
from ..posterior.posterior import Posterior
from ..posterior.tables import cooccupancy_table, joined_table, session_table, trial_table
from ..settings.load import load_settings
from ..store.archive import Archive
from ..store.fit_files import load_posterior
from ..store.fitting import save_fit
from ..store.folder import HIDDEN, locked
from ..store.saved_fit import check_replaceable
from ..support.files import given_path
from ..support.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..plots.explore import Page
    from ..plots.neural import SignalTests


class Fit:
    """One animal's states, from `ioihsmm.fit` or `ioihsmm.load`. Print it for their story.

    Each table is a fresh copy.

    Attributes:
        posterior: The draws, which the package's analyses take. It is not public.
    """

    def __init__(self, posterior: Posterior) -> None:
        self.posterior = posterior

    @property
    def subject(self) -> str:
        """The animal's name."""
        return self.posterior.animal.subject

    @property
    def converged(self) -> bool:
        """Whether the chains have converged. If not, `diagnostics["advice"]` says what to try."""
        return bool(self.posterior.diagnostics["converged"])

    @property
    def diagnostics(self) -> dict[str, Any]:
        """The content of `diagnostics.json`."""
        return deepcopy(self.posterior.diagnostics)

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting in force, as `config` takes them."""
        return self.posterior.settings.model_dump(mode="json")

    @property
    def trials(self) -> pd.DataFrame:
        """A row per trial, with its state and the probability of each state."""
        return trial_table(self.posterior)

    @property
    def states(self) -> pd.DataFrame:
        """A row per state and session, with its weights, performance, bias and lapse rates."""
        return state_table(self.posterior)

    @property
    def repertoire(self) -> pd.DataFrame:
        """A row per state: a few words on what it does, when it occurs, and its mean measures."""
        return repertoire_table(self.posterior)

    @property
    def switches(self) -> pd.DataFrame:
        """A row per likely switch within a session: its trial, its states, its probability."""
        return switch_table(self.posterior)

    @property
    def sessions(self) -> pd.DataFrame:
        """A row per session, with its accuracy and how far the chains disagree on it."""
        return session_table(self.posterior)

    @property
    def psychometrics(self) -> pd.DataFrame:
        """Each state's psychometric function, in its first and its last session."""
        return pmf_table(self.posterior)

    @property
    def strategies(self) -> pd.DataFrame:
        """How often each state stays after a win and after a loss, and chooses right."""
        return strategy_table(self.posterior)

    @property
    def curves(self) -> pd.DataFrame:
        """A row per session: weights, performance and bias, averaged over the states."""
        return curve_table(self.posterior)

    @property
    def weights(self) -> pd.DataFrame:
        """A row per trial: the weights in force, which are its state's and all that is added."""
        return weight_table(self.posterior)

    @property
    def cooccupancy(self) -> pd.DataFrame:
        """How often two trials share a state, among evenly spaced trials."""
        return cooccupancy_table(self.posterior)

    def conditions(self, *columns: str) -> pd.DataFrame:
        """Behaviour under each value of these columns; by default, of `analysis.conditions`."""
        return condition_table(self._by(columns))

    def join(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Your own rows, in their order and types, with `state` and the probabilities.

        Those are empty on rows that were not fitted, such as other animals'.
        """
        return joined_table(self.posterior, frame)

    def match(self, other: "Fit | Path | str") -> pd.DataFrame:
        """A row per state: the `other_state` in another fit of this animal, and their `overlap`.

        That is over the trials that both have. A state without any has no `other_state`.
        """
        if isinstance(other, Fit):
            return match_table(self.posterior, other.posterior)
        return match_table(self.posterior, load_posterior(given_path(other, "other")))

    def explore(self, *columns: str) -> "Page":
        """The interactive view of `explore.html`. A notebook shows it, and it has `save(path)`.

        It shows these numeric columns trial by trial; by default, those of `analysis.observe`.
        """
        from ..store.description import Description

        observe = {"analysis": {"observe": columns}} if columns else {}
        settings = load_settings(self.posterior.settings, observe)
        return Description(replace(self.posterior, settings=settings)).explore()

    def plot_overview(self, session: str | int | None = None) -> "Figure":
        """The states over all of training. `session` is marked as that of `plot_session`."""
        from ..store.description import Description  # matplotlib is slow to import

        name = session_name(self.posterior.animal, session)
        return Description(self.posterior, name).overview()[0]

    def plot_session(
        self,
        session: str | int | None = None,
        trials: tuple[int, int] | None = None,
        *,
        position: int | None = None,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """One session's states and weights, from a first trial to a last.

        Args:
            session: Its name in the table. An integer is a `position` if it is negative, or if no
                session is named by a number.
            trials: The first and the last.
            position: Its place in training: 0 is the first, and −1 the last.
            ax: Your own axes, which get the states' probabilities alone.
        """
        from ..store.description import Description

        name = session_name(self.posterior.animal, session, position)
        shown = Description(self.posterior, name, trials)
        return shown.session()[0] if ax is None else shown.probabilities(ax)

    def plot_curves(self, quantity: str | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """The learning curve. One `quantity` can go in `ax`; with `ax` alone, the weights.

        It is any panel of the task: `performance`, `bias`, `hit_rate`, `false_alarm_rate`,
        `d_prime`, `criterion`, `p_no_response`, `choices`, `weights` or `weights_of_bias`.
        """
        from ..store.description import Description

        if quantity is None and ax is None:
            return Description(self.posterior).learning_curve()[0]
        return Description(self.posterior).curve(quantity or "weights", ax)

    def plot_psychometrics(self, *, ax: "Axes | None" = None) -> "Figure":
        """Every state's psychometric function in one panel; in a task without one, `strategies`."""
        from ..store.description import Description

        return Description(self.posterior).profiles(ax)

    def plot_conditions(self, *columns: str) -> "Figure":
        """Psychometric functions and performance with each of `conditions` on and off."""
        from ..store.description import Description

        return Description(self._by(columns)).by_condition()[0]

    def plot_diagnostics(self) -> "Figure":
        """The chains' traces and ranks, co-occupancy, and where the chains disagree."""
        from ..store.description import Description

        return Description(self.posterior).diagnostics()[0]

    def predictors(self, filtered: bool = True) -> pd.DataFrame:
        """Each trial's state probabilities beside all of the input's columns, for neural data.

        If `filtered`, a trial's probabilities use only the earlier choices of its session.
        """
        from ..analysis.neural import predictor_table

        return predictor_table(self.posterior, self.posterior.settings, filtered=filtered)

    def predict(self, table: pd.DataFrame | Path | str) -> pd.DataFrame:
        """A row per trial of later sessions: its choice and states, from earlier choices only.

        That is `p_right`, `p_go` or each `p_choice_<option>`, and with omissions `p_no_response`.
        The table is read as the fitted one was. `p_other` includes states that the fit never saw.
        """
        from ..data.read import read_like
        from ..validation.new_sessions import predict_sessions

        later, _ = read_like(table, self.posterior.animal, self.posterior.settings)
        return predict_sessions(self.posterior, later)

    def simulate(self, table: pd.DataFrame | Path | str, seed: int | None = None) -> pd.DataFrame:
        """The table with a simulated `choice`, `reward` and `state`, from one posterior draw.

        It needs only sessions and stimuli. A session that was fitted is played with its own states
        and weights; any other follows the fitted ones. Without a `seed`, each call differs.
        """
        from ..data.read import read_like
        from ..data.write_back import with_responses
        from ..validation.new_sessions import simulate_sessions

        settings = self.posterior.settings
        if seed is not None:
            seed = load_settings({"seed": seed}).seed
        design, rows = read_like(table, self.posterior.animal, settings, need_choice=False)
        played = simulate_sessions(self.posterior, design, np.random.default_rng(seed))
        return with_responses(table, rows, design, played, settings)

    def test_signals(self, signals: pd.DataFrame | Path | str, **neural: Any) -> "SignalTests":
        """Whether signals, a row per trial, differ between states within sessions.

        Keyword arguments are settings of the section `neural`.
        """
        from ..analysis.neural import read_signals, signal_tables
        from ..plots.neural import SignalTests

        settings = load_settings(self.posterior.settings, {"neural": neural})
        read = read_signals(signals, settings, [self.subject])
        tables = signal_tables([self.posterior], read)
        return SignalTests(tables["tests"], tables["effects"], self.posterior.animal.simulated)

    def save(self, folder: Path | str) -> None:
        """Write every table and figure into `folder`, which `ioihsmm.load` opens again."""
        folder = given_path(folder, "folder")
        with locked(folder):
            check_replaceable(folder, self.subject, self.posterior.settings)
            save_fit(self.posterior, folder, Archive(folder / HIDDEN))

    def _by(self, columns: tuple[str, ...]) -> Posterior:
        """The posterior, with these conditions in its settings."""
        settings = self.posterior.settings
        if not (columns := columns or settings.analysis.conditions):
            raise InputError(
                "Expected a column to compare by: name one, or set analysis.conditions."
            )
        settings = load_settings(settings, {"analysis": {"conditions": columns}})
        return replace(self.posterior, settings=settings)

    def __str__(self) -> str:
        return story(self.posterior)

    def __repr__(self) -> str:
        animal = self.posterior.animal
        name = self.subject + " (simulated)" * animal.simulated
        size = counted(self.posterior.n_states, "state"), counted(len(animal.sessions), "session")
        return f"<Fit of {name}: {' in '.join(size)}, {'NOT ' * (not self.converged)}converged>"

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name != "posterior"]
