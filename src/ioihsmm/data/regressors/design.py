"""The regressors: for a whole table, for a psychometric function, and trial by trial.

A regressor is a product `a:b` of one or more factors. A factor is a function of the stimulus, a
trace of earlier trials, a user's column, or the indicator `column=value`.

Among options, a regressor has a value for each. A trace then follows that option's own choices, and
`size_{option}` takes that option's own column. A regressor that would be the same for all of them,
such as `bias`, becomes one for each: `bias_a`, `drug=cno:bias_a`.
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
from ...settings.task import Task
from ...support.wording import listed
from ..animal import CUE, Animal
from .conditions import has_value, indicators, is_condition, levels, reference_level
from .routes import Route, is_route, over_sessions
from .traces import find_trace

STANDARD_COLUMNS = ("session", "trial", "stimulus", "choice", "reward")
OF_STIMULUS = ("right", "left", "stimulus", "cue")
RESPOND = "respond"
"""With omissions, the last regressor. Its weight is the log-odds of responding at all."""
OPTION = "{option}"


def factors(name: str, is_column: Callable[[str], object] = lambda name: False) -> list[str]:
    """The parts of `a:b`, unless that is the name of a column."""
    return [name] if is_column(name) else [part.strip() for part in name.split(":")]


def is_built_in(factor: str, settings: RegressorSettings) -> bool:
    """Whether a factor is computed here, and not taken from the table."""
    return factor in _fixed_factors(np.zeros(()), settings) or _remembers(factor, settings)


def by_option(x: NDArray, task: Task) -> NDArray[np.float64]:
    """(..., options, regressors) from any design. Of two sides, the left has no features."""
    return x if task.options else np.stack([np.zeros_like(x), x], axis=-2)


def common_columns(regressors: Sequence[str], task: Task) -> int:
    """How many groups of regressors, one for each option, end the list before `RESPOND`."""
    names, count = list(regressors)[: len(regressors) - task.omissions], 0
    while task.options and names:
        stem = names[-1].removesuffix(task.biases[-1])
        if stem[-1:] not in ":" or names[-len(task.biases) :] != [stem + b for b in task.biases]:
            break
        names, count = names[: -len(task.biases)], count + 1
    return count


def user_columns(
    settings: RegressorSettings, is_column: Callable[[str], object] = lambda name: False
) -> list[str]:
    """The columns that the regressors in use take from the table."""
    used = (factor for name in settings.use for factor in factors(name, is_column))
    own = (n for f in used if not is_built_in(f, settings) for n in _for_options(f, settings.task))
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
    """(..., regressors) for signed `stimuli` (...), in a task without options.

    Traces and users' columns are 0, unless `given` has them: `{"drug=muscimol": 1}` turns that
    condition on, in its interactions too.
    """
    stimuli = np.asarray(stimuli, dtype=np.float64)
    values = _fixed_factors(stimuli, settings) | {
        k: np.asarray(v) for k, v in (given or {}).items()
    }
    x = np.empty((*stimuli.shape, len(regressors)))
    for column, name in enumerate(regressors):
        x[..., column] = math.prod(values.get(f, 0.0) for f in factors(name, values.__contains__))
    return x


def outside_design(
    trials: pd.DataFrame, regressors: Sequence[str], settings: RegressorSettings, subject: str = ""
) -> NDArray[np.float64]:
    """Like `Animal.x`, with all that the animal's own choices do not change: traces count as 1."""
    task, stimuli = settings.task, trials["stimulus"].to_numpy(np.float64)
    if task.options:
        stimuli = stimuli * (np.asarray(trials.get(CUE, 0)) == np.c_[list(task.codes)])
    values, x = _fixed_factors(stimuli, settings), np.ones((len(regressors), *stimuli.shape))
    for column, name in zip(x, regressors, strict=True):
        for factor in factors(name, trials.__contains__):
            if factor not in values and not _remembers(factor, settings):
                columns = [_user_column(subject, trials, n) for n in _for_options(factor, task)]
                values[factor] = np.array(columns) if task.options else columns[0]
            column *= values.get(factor, 1.0)
    return np.ascontiguousarray(x.T)


def build_animal(
    subject: str, trials: pd.DataFrame, settings: RegressorSettings, simulated: bool = False
) -> Animal:
    """The `Animal` of a clean table, whose rows are in order and coded as `Animal.trials`."""
    types = dict(zip(STANDARD_COLUMNS, ("str", "int64", "float64", "int8", "float64"), strict=True))
    others = [name for name in trials.columns if name not in (*types, "subject")]
    trials = trials[[*types, *others]].astype(types).reset_index(drop=True)
    is_first = trials["session"].ne(trials["session"].shift()).to_numpy()
    starts = np.append(np.flatnonzero(is_first), len(trials)).astype(np.int64)

    regressors = _suited(_expanded(subject, trials, settings), trials, settings)
    if not 1 <= len(regressors) <= MAX_REGRESSORS:
        raise InputError(
            f"{subject}: expected 1 to {MAX_REGRESSORS} regressors, found {len(regressors)} "
            f"({listed(regressors, 6)}). A column of text gives one for each value but the first."
        )
    x = _design(subject, trials, starts, regressors, settings)
    return Animal(subject, trials, regressors, x, starts, simulated, task=settings.task)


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
        self._task = settings.task
        self._routes = [
            (column, Route(factor, settings, math.prod(shape)))
            for column, name in enumerate(regressors)
            for factor in factors(name)
            if is_route(factor, settings)
        ]
        shape += (len(self._task.options),) * bool(self._task.options)
        self._values = {trace: np.zeros(shape) for _, trace in self._uses}
        self._alone = np.array([find_trace(name, settings) is not None for name in regressors])
        self._ones = np.ones((*shape, len(regressors)))
        self._past: list[tuple[NDArray, NDArray]] = []

    def fill(self, x: ArrayLike) -> NDArray[np.float64]:
        """A trial's row of `outside_design`, for each replicate and with its traces.

        Any other design will do, if no trace is part of an interaction.
        """
        filled = np.where(self._alone, self._ones, x)
        for column, trace in self._uses:
            filled[..., column] *= self._values[trace]
        for column, route in self._routes:
            filled[..., column] *= route.value.reshape(filled.shape[:-1])
        return filled

    def record(self, choice: ArrayLike, reward: ArrayLike) -> None:
        """Note a trial's choices (codes, 0 for none) and rewards (1, 0, NaN), each `shape`."""
        choice, reward = np.array(choice), np.array(reward)
        for _, route in self._routes:
            route.record(choice.ravel())
        if self._task.options:
            choice, reward = choice[..., None] == self._task.codes, reward[..., None]
        self._past.append((choice, reward))
        for trace, value in self._values.items():
            if trace.lag <= len(self._past):
                self._values[trace] = trace.step(value, trace.signal(*self._past[-trace.lag]))


def _fixed_factors(stimuli: NDArray[np.float64], settings: RegressorSettings) -> dict[str, NDArray]:
    """The built-in ones that are no traces. Among options, `stimuli` is (options, trials)."""
    task, cue = settings.task, np.tanh(settings.steepness * stimuli) / np.tanh(settings.steepness)
    values = {"stimulus": stimuli, "bias": np.ones(())}
    if task.options:
        values |= dict(zip(task.biases, np.eye(len(task.options))[..., None], strict=True))
    else:
        values |= {"right": abs(cue) * (stimuli > 0), "left": abs(cue) * (stimuli < 0)}
    values |= {} if task.has_sides else {"cue": cue}
    return values | ({RESPOND: np.zeros(())} if task.omissions else {})


def _remembers(factor: str, settings: RegressorSettings) -> bool:
    return is_route(factor, settings) or find_trace(factor, settings) is not None


def _for_options(factor: str, task: Task) -> list[str]:
    """The columns behind a factor: one, or each option's own."""
    return [factor.replace(OPTION, name) for name in task.options if OPTION in factor] or [factor]


def _suited(
    names: Iterator[str], trials: pd.DataFrame, settings: RegressorSettings
) -> tuple[str, ...]:
    """With one for each option in place of any that is the same for all; then `RESPOND`."""
    task, shared, own = settings.task, [], []
    for name in dict.fromkeys(names):
        parts = [factor for factor in factors(name, trials.__contains__) if factor != "bias"]
        if task.options and not any(OPTION in f or is_built_in(f, settings) for f in parts):
            own += [":".join([*parts, bias]) for bias in task.biases]
        elif not (task.omissions and name == RESPOND):
            shared.append(name)
    return (*dict.fromkeys(shared + own), *[RESPOND] * task.omissions)


def _design(
    subject: str,
    trials: pd.DataFrame,
    starts: NDArray[np.int64],
    regressors: Sequence[str],
    settings: RegressorSettings,
) -> NDArray[np.float64]:
    x = outside_design(trials, regressors, settings, subject)
    choice, reward = trials["choice"].to_numpy(), trials["reward"].to_numpy()
    choices = [choice == code for code in settings.task.codes] if x.ndim == 3 else [choice]
    planes = x.reshape(len(x), len(choices), -1)
    for column, name in enumerate(regressors):
        for factor in factors(name, trials.__contains__):
            if is_route(factor, settings):
                x[..., column] *= over_sessions(factor, choice, starts, settings)
            elif trace := find_trace(factor, settings):
                for (k, own), (start, end) in product(enumerate(choices), pairwise(starts)):
                    rows = slice(start, end)
                    planes[rows, k, column] *= trace.over_session(own[rows], reward[rows])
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
