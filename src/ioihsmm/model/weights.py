"""The priors on the weights, regressor by regressor."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.regressors import OF_STIMULUS
from ..settings.model import ModelSettings

TIME_CONSTANT, TIME_SPREAD = 200.0, 1.0
"""The median of the wander's time constant, in trials, and the SD of its log."""
OF_RESPONDING = {"drift": 2.0, "day": 12.0, "wander": 1.5, "course": 4.0}
"""How much larger the scales are for the weight of responding. As an animal is sated, its omissions
rise from one in fifty to one in two, which is four log-odds. They also differ widely by day."""
DAYS_OF_OPTIONS = 5.0
"""The same for the day variance of an option's bias. On an odd day all differ at once, which
one new state would otherwise explain more cheaply than a larger variance for each."""
_LAGGED = re.compile(r"choice_\d+|feedback(_\d+)?")


class WeightPrior(NamedTuple):
    """Each (regressors,): the setting of that name in `ModelSettings`, as it holds for each.

    `first_variance` is that of a state's first weights around the centre: 0, without wander.
    `drift_spread` is 0 where the drift is not inferred.
    """

    first_variance: NDArray[np.float64]
    drift_variance: NDArray[np.float64]
    drift_spread: NDArray[np.float64]
    day_variance: NDArray[np.float64]
    wander_sd: NDArray[np.float64]
    course_sd: NDArray[np.float64]


def weight_prior(model: ModelSettings, regressors: Sequence[str]) -> WeightPrior:
    """With `wander`, the weights of single earlier trials vary less than the others.

    Their drift is inferred, so that an animal which does use them needs no states to change them.
    In a task without a stimulus they are the strategy itself, and are not held.
    """
    held = model.wander and any(name in OF_STIMULUS for name in regressors)
    lagged = np.array([held and bool(_LAGGED.fullmatch(name)) for name in regressors])
    share = np.where(lagged, model.lag_share, 1.0)
    leeway = model.drift_leeway * model.wander
    spread = np.where(lagged | model.infer_drift, model.drift_spread, leeway)
    responding = model.omissions * (np.arange(len(share)) == len(share) - 1)
    times = {part: np.where(responding, value, 1) for part, value in OF_RESPONDING.items()}
    likings = np.array([name.startswith("bias_") for name in regressors])
    times["day"][likings & (likings.sum() > 1)] = DAYS_OF_OPTIONS
    return WeightPrior(
        (model.state_variance if model.wander else model.initial_variance) * share,
        model.drift_variance * share * times["drift"],
        spread * (model.drift_variance > 0),
        model.day_variance * share * times["day"],
        model.wander_sd * np.sqrt(share) * times["wander"],
        model.course_sd * np.sqrt(share) * times["course"],
    )
