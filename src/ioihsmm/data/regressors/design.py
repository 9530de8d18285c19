"""The regressors: for a whole table, for a psychometric function, and trial by trial.

A regressor is a product `a:b` of one or more factors. A factor is a function of the stimulus, a
trace of earlier trials, a user's column, or the indicator `column=value`.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...errors import InputError
from ...settings.regressors import MAX_REGRESSORS, RegressorSettings
from ...support.wording import listed
from ..animal import Animal
from .conditions import has_value, indicators, is_condition, levels, reference_level
from .traces import find_trace

STANDARD_COLUMNS = ("session", "trial", "stimulus", "choice", "reward")
OF_STIMULUS = ("right", "left", "stimulus")


def factors(name: str, is_column: Callable[[str], object] = lambda name: False) -> list[str]:
    """The parts of `a:b`, unless that is the name of a column."""
    return [name] if is_column(name) else [part.strip() for part in name.split(":")]


def is_built_in(factor: str, settings: RegressorSettings) -> bool:
    """Whether a factor is computed here, and not taken from the table."""
    return factor in (*OF_STIMULUS, "bias") or find_trace(factor, settings) is not None


def user_columns(
    settings: RegressorSettings, is_column: Callable[[str], object] = lambda name: False
) -> list[str]:
    """The columns that the regressors in use take from the table."""
    used = (factor for name in settings.use for factor in factors(name, is_column))
    own = (factor for factor in used if not is_built_in(factor, settings))
    return list(dict.fromkeys(f if is_column(f) else f.partition("=")[0].strip() for f in own))


def references(trials: pd.DataFrame, settings: RegressorSettings) -> dict[str, str]:
    """For each column that is expanded into indicators, the value that they are compared with."""
    used = (factor for name in settings.use for factor in factors(name, trials.__contains__))
    return {
        factor: reference_level(trials[factor], settings)
        for factor in used
        if _is_expanded(factor, trials, settings)
    }


def stimulus_design(
    stimuli: ArrayLike,
    regressors: Sequence[str],
    settings: RegressorSettings,
    given: Mapping[str, ArrayLike] | None = None,
) -> NDArray[np.float64]:
    """(..., regressors) for signed `stimuli` (...).

    Traces and users' columns are 0, unless `given` has them: `{"drug=muscimol": 1}` turns that
    condition on, in its interactions too.
    """
    stimuli = np.asarray(stimuli, dtype=np.float64)
    values = _of_stimulus(stimuli, settings) | {k: np.asarray(v) for k, v in (given or {}).items()}
    x = np.empty((*stimuli.shape, len(regressors)))
    for column, name in enumerate(regressors):
        x[..., column] = math.prod(values.get(f, 0.0) for f in factors(name, values.__contains__))
    return x


def outside_design(
    trials: pd.DataFrame, regressors: Sequence[str], settings: RegressorSettings, subject: str = ""
) -> NDArray[np.float64]:
    """(trials, regressors) all that the animal's own choices do not change: traces count as 1."""
    values = _of_stimulus(trials["stimulus"].to_numpy(np.float64), settings)
    x = np.ones((len(trials), len(regressors)))
    for column, name in enumerate(regressors):
        for factor in factors(name, trials.__contains__):
            if factor not in values and not find_trace(factor, settings):
                values[factor] = _user_column(subject, trials, factor)
            x[:, column] *= values.get(factor, 1.0)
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

    regressors = tuple(dict.fromkeys(_expanded(subject, trials, settings)))
    if not 1 <= len(regressors) <= MAX_REGRESSORS:
        raise InputError(
            f"{subject}: expected 1 to {MAX_REGRESSORS} regressors, found {len(regressors)} "
            f"({listed(regressors, 6)}). A column of text gives one for each value but the first."
        )
    x = _design(subject, trials, starts, regressors, settings)
    return Animal(subject, trials, regressors, x, starts, simulated)


def build_like(like: Animal, trials: pd.DataFrame, settings: RegressorSettings) -> Animal:
    """`build_animal` for further trials of a fitted animal, with exactly its regressors."""
    for name in references(like.trials, settings).keys() & set(trials):
        if (new := ~has_value(trials[name], levels(like.trials[name]))).any():
            raise InputError(
                f"Expected in {name!r} the values that {like.subject} was fitted with "
                f"({listed(levels(like.trials[name]))}), found {trials[name].iloc[new.argmax()]!r}."
            )
    fixed = settings.model_copy(update={"use": like.regressors})
    return build_animal(like.subject, trials, fixed, like.simulated)


def hidden_from_history(
    animal: Animal, hidden: NDArray[np.bool_], settings: RegressorSettings
) -> Animal:
    """The animal with regressors in which the `hidden` (trials,) choices count as no response."""
    trials = animal.trials.assign(choice=np.where(hidden, 0, animal.choice))
    x = _design(animal.subject, trials, animal.session_starts, animal.regressors, settings)
    return replace(animal, x=x)


class RunningHistory:
    """The regressors that depend on earlier trials, for simulators that feed choices back.

    Make one at each session's start. On each trial call `fill`, draw the choices, then `record`.
    `shape` is that of the replicates which run side by side.
    """

    def __init__(
        self, regressors: Sequence[str], settings: RegressorSettings, shape: tuple[int, ...] = ()
    ) -> None:
        self._uses = [
            (column, trace)
            for column, name in enumerate(regressors)
            for factor in factors(name)
            if (trace := find_trace(factor, settings))
        ]
        self._values = {trace: np.zeros(shape) for _, trace in self._uses}
        self._alone = np.array([find_trace(name, settings) is not None for name in regressors])
        self._ones = np.ones((*shape, len(regressors)))
        self._past: list[tuple[NDArray, NDArray]] = []

    def fill(self, x: ArrayLike) -> NDArray[np.float64]:
        """(*shape, regressors) from a trial's row (..., regressors) of `outside_design`.

        Any other design will do, if no trace is part of an interaction.
        """
        filled = np.where(self._alone, self._ones, x)
        for column, trace in self._uses:
            filled[..., column] *= self._values[trace]
        return filled

    def record(self, choice: ArrayLike, reward: ArrayLike) -> None:
        """Note a trial's choices (−1, +1, 0 for none) and rewards (1, 0, NaN), each `shape`."""
        self._past.append((np.array(choice), np.array(reward)))
        for trace, value in self._values.items():
            if trace.lag <= len(self._past):
                self._values[trace] = trace.step(value, trace.signal(*self._past[-trace.lag]))


def _of_stimulus(stimuli: NDArray[np.float64], settings: RegressorSettings) -> dict[str, NDArray]:
    strength = np.tanh(settings.steepness * np.abs(stimuli)) / np.tanh(settings.steepness)
    right, left = strength * (stimuli > 0), strength * (stimuli < 0)
    return {"right": right, "left": left, "stimulus": stimuli, "bias": np.ones(())}


def _design(
    subject: str,
    trials: pd.DataFrame,
    starts: NDArray[np.int64],
    regressors: Sequence[str],
    settings: RegressorSettings,
) -> NDArray[np.float64]:
    x = outside_design(trials, regressors, settings, subject)
    choice, reward = trials["choice"].to_numpy(), trials["reward"].to_numpy()
    for column, name in enumerate(regressors):
        for factor in factors(name, trials.__contains__):
            if trace := find_trace(factor, settings):
                for start, end in pairwise(starts):
                    x[start:end, column] *= trace.over_session(choice[start:end], reward[start:end])
    return x


def _is_expanded(factor: str, trials: pd.DataFrame, settings: RegressorSettings) -> bool:
    own = factor in trials and not is_built_in(factor, settings)
    return own and is_condition(trials[factor], settings)


def _expanded(subject: str, trials: pd.DataFrame, settings: RegressorSettings) -> Iterator[str]:
    """The regressors' names, with each condition replaced by its indicators."""
    for name in settings.use:
        parts = [
            indicators(trials[factor], settings)
            if _is_expanded(factor, trials, settings)
            else [factor]
            for factor in factors(name, trials.__contains__)
        ]
        if (count := math.prod(map(len, parts))) > MAX_REGRESSORS:
            raise InputError(
                f"{subject}: {name!r} in regressors.use would give {count:,} regressors, one for "
                f"each value of its text, and the limit is {MAX_REGRESSORS}."
            )
        yield from map(":".join, product(*parts))


def _user_column(subject: str, trials: pd.DataFrame, name: str) -> NDArray[np.float64]:
    column, is_indicator, value = map(str.strip, name.partition("="))
    if name not in trials and is_indicator and column in trials:
        return has_value(trials[column], [value]).astype(np.float64)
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
