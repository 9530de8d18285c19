"""The regressors: for a whole table, for a psychometric function, and trial by trial."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..settings.regressors import RegressorSettings
from .animal import Animal

STANDARD_COLUMNS = ("session", "trial", "stimulus", "choice", "reward")
_OF_STIMULUS = ("right", "left", "stimulus", "bias")


@dataclass(frozen=True)
class _Trace:
    """A regressor that remembers the choice, or its feedback, from `lag` trials back."""

    of_feedback: bool
    lag: int
    retention: float = 0.0

    def signal(self, choice: NDArray, reward: NDArray) -> NDArray[np.float64]:
        return choice * (np.nan_to_num(2.0 * reward - 1) if self.of_feedback else 1.0)

    def step(self, value: Any, signal: Any) -> Any:
        return (1 - self.retention) * signal + self.retention * value

    def over_session(self, choice: NDArray, reward: NDArray) -> list[float]:
        signal = self.signal(choice, reward)[: -self.lag].tolist()
        values = list(accumulate(signal, self.step, initial=0.0)) if self.retention else signal
        return [0.0] * (len(choice) - len(values)) + values


def _trace(name: str, settings: RegressorSettings) -> _Trace | None:
    if name == "history":
        return _Trace(False, 1, math.exp(-settings.history_decay))
    if name == "feedback":
        return _Trace(True, 1)
    lagged = re.fullmatch(r"(choice|feedback)_([1-9][0-9]{0,2})", name)
    return _Trace(lagged[1] == "feedback", int(lagged[2])) if lagged else None


def user_columns(settings: RegressorSettings) -> list[str]:
    """The regressors in use that are not computed here, but taken from the table."""
    return [
        name for name in settings.use if name not in _OF_STIMULUS and not _trace(name, settings)
    ]


def stimulus_design(
    stimuli: ArrayLike, regressors: Sequence[str], settings: RegressorSettings
) -> NDArray[np.float64]:
    """(..., regressors) for signed `stimuli` (...), with history and users' columns at 0."""
    stimuli = np.asarray(stimuli, dtype=np.float64)
    strength = np.tanh(settings.steepness * np.abs(stimuli)) / np.tanh(settings.steepness)
    values = (strength * (stimuli > 0), strength * (stimuli < 0), stimuli, 1.0)
    columns = dict(zip(_OF_STIMULUS, values, strict=True))
    x = np.empty((*stimuli.shape, len(regressors)))
    for column, name in enumerate(regressors):
        x[..., column] = columns.get(name, 0.0)
    return x


def build_animal(
    subject: str, trials: pd.DataFrame, settings: RegressorSettings, simulated: bool = False
) -> Animal:
    """The `Animal` of a clean table, whose rows are in order and coded as `Animal.trials`."""
    types = dict(zip(STANDARD_COLUMNS, ("str", "int64", "float64", "int8", "float64"), strict=True))
    others = [name for name in trials.columns if name not in (*types, "subject")]
    trials = trials[[*types, *others]].astype(types).reset_index(drop=True)
    is_first = trials["session"].ne(trials["session"].shift()).to_numpy()
    starts = np.append(np.flatnonzero(is_first), len(trials)).astype(np.int64)

    x = stimulus_design(trials["stimulus"], settings.use, settings)
    choice, reward = trials["choice"].to_numpy(), trials["reward"].to_numpy()
    for column, name in enumerate(settings.use):
        if trace := _trace(name, settings):
            for start, end in pairwise(starts):
                x[start:end, column] = trace.over_session(choice[start:end], reward[start:end])
        elif name not in _OF_STIMULUS:
            x[:, column] = _user_column(subject, trials, name)
    return Animal(subject, trials, settings.use, x, starts, simulated)


def _user_column(subject: str, trials: pd.DataFrame, name: str) -> NDArray[np.float64]:
    if name not in trials:
        raise InputError(
            f"regressors.use names {name!r}, which is neither a built-in regressor nor a column "
            f"of {subject}'s trials ({', '.join(trials.columns)})."
        )
    values = pd.to_numeric(trials[name], errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if not np.isfinite(values).all():
        row = trials.iloc[np.argmin(np.isfinite(values))]
        raise InputError(
            f"{subject}, session {row['session']}, trial {row['trial']}: expected a finite "
            f"number in the regressor {name!r}, found {row[name]}."
        )
    return values


class RunningHistory:
    """The regressors that depend on earlier trials, for simulators that feed choices back.

    Make one at each session's start. On each trial call `fill`, draw the choices, then `record`.
    `shape` is that of the replicates which run side by side.
    """

    def __init__(
        self, regressors: Sequence[str], settings: RegressorSettings, shape: tuple[int, ...] = ()
    ) -> None:
        traces = {column: _trace(name, settings) for column, name in enumerate(regressors)}
        self._traces = {column: trace for column, trace in traces.items() if trace}
        self._values = np.zeros((*shape, len(regressors)))
        self._remembered = np.array([trace is not None for trace in traces.values()])
        self._past: list[tuple[NDArray, NDArray]] = []

    def fill(self, x: ArrayLike) -> NDArray[np.float64]:
        """(*shape, regressors): a trial's `x` (..., regressors), with history from this record."""
        return np.where(self._remembered, self._values, x)

    def record(self, choice: ArrayLike, reward: ArrayLike) -> None:
        """Note a trial's choices (−1, +1, 0 for none) and rewards (1, 0, NaN), each `shape`."""
        self._past.append((np.array(choice), np.array(reward)))
        for column, trace in self._traces.items():
            if trace.lag <= len(self._past):
                signal = trace.signal(*self._past[-trace.lag])
                self._values[..., column] = trace.step(self._values[..., column], signal)
