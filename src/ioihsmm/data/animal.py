"""One animal's trials, ready to be fitted."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..settings.task import Task
from ..support.wording import listed
from .formats import name_key

CORRECT = "ioihsmm_correct"
"""The column of `Animal.trials` that holds `data.columns.correct`. No user's has this name."""
ANOTHER = -1
"""Its value, among options, after a wrong choice if the table does not say which was right."""
CUE = "ioihsmm_cue"
"""Among options, the column that holds the cued one, coded like `choice`."""
BARRED = "ioihsmm_barred"
"""And that which holds `data.columns.available`: bit k is set if option k could not be chosen."""
OUR_COLUMNS = (CORRECT, CUE, BARRED)


@dataclass(frozen=True, eq=False)
class Animal:
    """All trials of one subject, in order.

    Attributes:
        subject: The name, as the user wrote it.
        trials: A row per trial, indexed from 0: `session` (text), `trial` (integer), `stimulus`
            (−1…1; 0 throughout in a task without one), `choice` (−1 left, +1 right, 0 no
            response) and `reward` (1, 0, or NaN if unknown). The user's other columns follow.
            Go is coded as right is. Options count from 1, and `stimulus` is their cue's strength.
        regressors: The names of the columns of `x`.
        x: (trials, regressors); with options, (trials, options, regressors).
        session_starts: (sessions + 1,) the first row of each session, then the number of rows.
        simulated: Whether the choices came from a simulator.
        in_ibl_columns: Whether it was just read from a table in IBL's own columns.
        held_out: (trials,) the responses that `holding_out` has taken from `trials`, as codes, with
            0 for an omission. They are masked on all other trials.
    """

    subject: str
    trials: pd.DataFrame
    regressors: tuple[str, ...]
    x: NDArray[np.float64]
    session_starts: NDArray[np.int64]
    simulated: bool = False
    in_ibl_columns: bool = False
    task: Task = Task()  # noqa: RUF009
    held_out: np.ma.MaskedArray | None = None

    @property
    def choice(self) -> NDArray[np.int8]:
        """(trials,) one of `task.codes`, or 0 for no response."""
        return self.trials["choice"].to_numpy(np.int8)

    @property
    def chosen(self) -> NDArray[np.int64]:
        """(trials,) the same as a position in `task.codes`, or −1."""
        return self.positions(self.choice)

    def positions(self, codes: NDArray) -> NDArray[np.int64]:
        """Where each of `codes` is in `task.codes`; −1 for any other value."""
        known = np.isin(codes, self.task.codes)
        return np.where(known, np.searchsorted(self.task.codes, codes), -1)

    @property
    def omitted(self) -> NDArray[np.bool_]:
        """(trials,) those without a response, apart from any that are held out."""
        return (self.choice == 0) & (self.held_out is None or np.ma.getmaskarray(self.held_out))

    @property
    def available(self) -> NDArray[np.bool_]:
        """(trials, options) what the animal could choose."""
        available = offered(self.trials, self.task)
        if not self.task.repeats:
            made = self.choice if self.held_out is None else self.choice + self.held_out.filled(0)
            by_session = pd.Series(made).where(made != 0).groupby(self.session_index)
            last = by_session.ffill().groupby(self.session_index).shift().to_numpy()
            available &= last[:, None] != self.task.codes
        return available

    def holding_out(self, rows: NDArray[np.bool_]) -> Self:
        """Without its responses or omissions on `rows` (trials,). The regressors stay."""
        held_out = np.ma.masked_array(self.choice, ~rows)
        if self.held_out is not None:
            held_out = np.ma.where(np.ma.getmaskarray(self.held_out), held_out, self.held_out)
        return replace(
            self, trials=self.trials.assign(choice=self.choice * ~rows), held_out=held_out
        )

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
        """(trials,) coded like `choice`, or `ANOTHER`; 0 if none is better or it is not known."""
        if self.names_correct_side:
            return self.trials[CORRECT].to_numpy(np.int8)
        sign = np.sign(self.trials["stimulus"].to_numpy())
        if self.task.options:
            sign = sign * self.trials.get(CUE, 0)
        elif self.task.go_nogo and self.has_stimulus:
            sign = np.where(sign > 0, 1, -1)
        return np.asarray(sign, np.int8)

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
        labels = [label for label in self.trials if label not in OUR_COLUMNS]
        raise InputError(
            f"{setting}: expected a column of {self.subject}'s trials ({listed(labels)}), "
            f"found {name!r}."
        )

    def digest(self) -> str:
        """SHA-256 of all that the sampler sees of this animal."""
        digest = hashlib.sha256(repr((self.subject, self.regressors)).encode())
        barred = np.flatnonzero(~self.available)
        for array in (self.x, self.choice, self.session_starts, barred):
            digest.update(np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()


def offered(trials: pd.DataFrame, task: Task) -> NDArray[np.bool_]:
    """(trials, options) those that the table does not mark as unavailable."""
    barred = trials[BARRED].to_numpy() if BARRED in trials else np.zeros(len(trials), int)
    return barred[:, None] >> np.arange(len(task.codes)) & 1 == 0
