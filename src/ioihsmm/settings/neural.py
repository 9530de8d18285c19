"""Settings: states as predictors of neural signals."""

from pathlib import Path

from pydantic import Field

from .section import Section
from .text import Texts


class NeuralSettings(Section):
    """States as predictors of neural signals."""

    signals: Path | None = None
    """Table with a row per trial: its keys, and a column per signal to test against the states."""
    keys: Texts = Field(("session", "trial"), min_length=1)
    """Columns that name a trial of an animal, in both the signals and the trial table."""
    columns: Texts = ()
    """The signals to test; empty takes all columns but the keys, subject, session and trial."""
    covariates: Texts = ()
    """Further columns of the trial table to regress out, such as running speed. The model's
    regressors, choices, rewards, their history, time and any `reaction_time` always are."""
    filter_draws: int = Field(50, ge=1)
    """Posterior draws of the parameters over which filtered probabilities are averaged."""
