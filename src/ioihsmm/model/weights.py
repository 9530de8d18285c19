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
    return WeightPrior(
        (model.state_variance if model.wander else model.initial_variance) * share,
        model.drift_variance * share,
        spread * (model.drift_variance > 0),
        model.day_variance * share,
        model.wander_sd * np.sqrt(share),
        model.course_sd * np.sqrt(share),
    )
