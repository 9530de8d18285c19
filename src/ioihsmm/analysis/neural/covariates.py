"""What a signal may follow besides the states."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.signal import lfilter

from ...data.animal import CUE, Animal
from ...data.formats import name_key
from ...errors import InputError

MEMORIES = (2, 5, 15, 50)
"""Time constants, in trials, of the traces of choice and reward. Their sums stand in for others."""
LEARNING_RATES = (0.1, 0.3)
"""Of the values of the responses, as a reinforcement learner would hold them."""
DECAYS = (1, 3, 10, 40, 150)
"""Time constants, in trials, of what fades from a session's start, as bleaching does."""
KNOTS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1)
"""The quantiles of a quantity at which its effect may bend."""


class Covariates(NamedTuple):
    """Each (trials, n): functions of the place in the session, and of the task and behaviour."""

    time: NDArray[np.float64]
    behaviour: NDArray[np.float64]


def covariates_of(animal: Animal, names: Sequence[str]) -> Covariates:
    """Those of every test, with the columns `names` and any `reaction_time`.

    States are found from choices, so they differ in every summary of recent choices and rewards.
    """

    def past(values: NDArray, memory: float = 0) -> NDArray:
        """The previous trial's values, or their trace."""
        kept = np.exp(-1 / memory) if memory else 0
        sessions = np.split(values, animal.session_starts[1:-1])
        return np.concatenate([lfilter([0, 1], [1, -kept], rows, axis=0) for rows in sessions])

    def coded(codes: NDArray) -> NDArray[np.float64]:
        """(trials, options) indicators; of two responses, (trials, 1) their signs."""
        return 1.0 * (codes[:, None] == task.codes if task.options else codes[:, None])

    task, stimulus = animal.task, animal.trials[["stimulus"]].to_numpy()
    choice, omitted = coded(animal.choice), 1.0 * (animal.choice == 0)
    reward = animal.trials[["reward"]].fillna(0).to_numpy()
    place = np.arange(len(choice)) - animal.session_starts[animal.session_index]
    outcome, last = np.c_[choice, reward, choice * reward], past(choice)
    others = np.c_[stimulus, abs(stimulus), omitted, choice * last]
    behaviour: list[NDArray] = [
        *(animal.x.reshape(len(choice), -1), coded(animal.correct_side), _curves(stimulus[:, 0])),
        *(outcome, outcome * abs(stimulus), choice * last, reward * last, choice * reward * last),
        *(past(outcome), past(past(outcome)), *(past(outcome, memory) for memory in MEMORIES)),
        # A running mean has few trials to go by at first, and swings more than a trace.
        *(past(outcome, m) * np.exp(-place / m)[:, None] for m in MEMORIES[:-1]),
        *(others, past(others), past(others, 5), choice * past(choice * reward)),
    ]
    for rate, (position, code) in product(LEARNING_RATES, enumerate(task.codes)):
        earned = pd.Series(reward[:, 0]).where(animal.choice == code)
        value = earned.ewm(alpha=rate, ignore_na=True).mean().shift().fillna(reward.mean())
        behaviour += [value.to_numpy(), value.to_numpy() * choice[:, position * bool(task.options)]]
    if task.options:  # what was on offer, and the features of what was chosen
        cue = coded(animal.trials.get(CUE, animal.trials["choice"] * 0).to_numpy())
        behaviour += [animal.available, cue, cue * stimulus, np.vecmat(choice, animal.x)]
    if not task.has_sides:  # a correct response need not be rewarded
        hit = (animal.choice == animal.correct_side) * (1 - omitted)
        behaviour += [hit, past(hit), *(past(hit, memory) for memory in MEMORIES)]
    if task.omissions:  # from which the states are then found too
        behaviour += [past(past(omitted)), *(past(omitted, memory) for memory in MEMORIES)]
        behaviour += [past(omitted, m) * np.exp(-place / m) for m in MEMORIES[:-1]]
    for column in animal.trials:
        if name_key(column) == name_key("reaction_time"):  # a word such as "timeout" is no time
            seconds = pd.to_numeric(animal.trials[column], errors="coerce").astype(float)
            behaviour.append(_curves(seconds.where(np.isfinite(seconds)).to_numpy()))
    behaviour += [_curves(_numbers(animal, name)) for name in names]

    share = place / np.diff(animal.session_starts)[animal.session_index]
    time = np.c_[place, place**2, share, share**2, share**3, np.exp(-place[:, None] / DECAYS)]
    return Covariates(time, np.column_stack(behaviour))


def _curves(values: NDArray) -> NDArray[np.float64]:
    """(trials, n) broken lines of the values, and where they are missing, which costs no trial."""
    missing = np.isnan(values)
    knots = np.empty(0) if missing.all() else np.unique(np.nanquantile(values, KNOTS))
    return np.c_[np.nan_to_num(np.minimum(values[:, None], knots)), missing]


def _numbers(animal: Animal, name: str) -> NDArray[np.float64]:
    column = animal.column(name, "neural.covariates")
    values = pd.to_numeric(column, errors="coerce").astype(float)
    if (wrong := column.notna() & ~np.isfinite(values)).any():
        row = animal.trials[wrong].iloc[0]
        raise InputError(
            f"{animal.subject}, session {row['session']}, trial {row['trial']}: expected a finite "
            f"number in {name!r} (neural.covariates), found {row[column.name]}."
        )
    return values.to_numpy()
