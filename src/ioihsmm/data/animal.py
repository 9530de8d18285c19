"""One animal's trials, ready to be fitted."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..support.wording import listed
from .formats import name_key

CORRECT = "ioihsmm_correct"
"""The column of `Animal.trials` that holds `data.columns.correct`. No user's has this name."""


@dataclass(frozen=True, eq=False)
class Animal:
    """All trials of one subject, in order.

    Attributes:
        subject: The name, as the user wrote it.
        trials: A row per trial, indexed from 0: `session` (text), `trial` (integer), `stimulus`
            (−1…1; 0 throughout in a task without one), `choice` (−1 left, +1 right, 0 no
            response) and `reward` (1, 0, or NaN if unknown). The user's other columns follow.
        regressors: The names of the columns of `x`.
        x: (trials, regressors).
        session_starts: (sessions + 1,) the first row of each session, then the number of rows.
        simulated: Whether the choices came from a simulator.
        in_ibl_columns: Whether it was just read from a table in IBL's own columns.
    """

    subject: str
    trials: pd.DataFrame
    regressors: tuple[str, ...]
    x: NDArray[np.float64]
    session_starts: NDArray[np.int64]
    simulated: bool = False
    in_ibl_columns: bool = False

    @property
    def choice(self) -> NDArray[np.int8]:
        """(trials,) −1 left, +1 right, 0 no response."""
        return self.trials["choice"].to_numpy(np.int8)

    @property
    def has_stimulus(self) -> bool:
        """Whether the task has one. If not, there is no psychometric function."""
        return bool(self.trials["stimulus"].any())

    @property
    def names_correct_side(self) -> bool:
        """Whether a column, and not the stimulus, says which side is correct."""
        return CORRECT in self.trials

    @property
    def correct_side(self) -> NDArray[np.int8]:
        """(trials,) −1 left, +1 right, 0 if neither is better or the table does not say."""
        side = self.trials[CORRECT if self.names_correct_side else "stimulus"]
        return np.sign(side.to_numpy()).astype(np.int8)

    @property
    def sessions(self) -> list[str]:
        """The sessions' names, in order."""
        return self.trials["session"].iloc[self.session_starts[:-1]].tolist()

    @property
    def session_index(self) -> NDArray[np.int64]:
        """(trials,) the position of each trial's session, from 0."""
        lengths = np.diff(self.session_starts)
        return np.repeat(np.arange(len(lengths)), lengths)

    def column(self, name: str, setting: str) -> pd.Series:
        """The column of `trials` that a setting names, whatever its letter case and spacing."""
        for label in (name, *self.trials):
            if label in self.trials and name_key(label) == name_key(name):
                return self.trials[label]
        raise InputError(
            f"{setting}: expected a column of {self.subject}'s trials "
            f"({listed([label for label in self.trials if label != CORRECT])}), found {name!r}."
        )

    def digest(self) -> str:
        """SHA-256 of all that the sampler sees of this animal."""
        digest = hashlib.sha256(repr((self.subject, self.regressors)).encode())
        for array in (self.x, self.choice, self.session_starts):
            digest.update(np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()
