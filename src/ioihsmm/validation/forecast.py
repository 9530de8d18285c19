"""The model's prediction of later sessions, each trial from the earlier choices alone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw
from ..model.response import Responses
from ..settings.model import ModelSettings
from .beliefs import Outlook
from .future import Futures
from .future_wander import FutureWander

PARTICLES = 2048
_MOST_NUMBERS = 20_000_000  # in all particles' covariances, so many regressors mean fewer particles


class Forecast(NamedTuple):
    """What is expected of each trial.

    Attributes:
        chances: (trials, options) of responding with each. What is left is that of an omission.
        probabilities: (trials, labels + 1) of `other`, state 1….
    """

    chances: NDArray[np.float64]
    probabilities: NDArray[np.float64]


def forecast(
    draws: Sequence[Draw],
    session_starts: NDArray[np.int64],
    later: Animal,
    model: ModelSettings,
    rng: np.random.Generator,
    matches: NDArray[np.int64] | None = None,
) -> Forecast:
    """A particle filter over draws, state sequences and wander, with the trends integrated out.

    Args:
        session_starts: Of the sessions that `draws` describe.
        later: The sessions that follow them.
        matches: (draws, labels) the state that each label stands for, from 1; 0 for `other`.
    """
    if matches is None:
        matches = np.zeros((len(draws), model.labels), np.int64)
    n = min(PARTICLES, _MOST_NUMBERS // (model.labels * len(later.regressors) ** 2))
    particles, responses = np.arange(n), Responses.of(later)
    origin = particles * len(draws) // n
    futures = Futures(draws, origin, session_starts, later.regressors, model, rng)
    wanders = [draw.wander for draw in draws if draw.wander]
    wander = FutureWander(wanders, session_starts, rng) if wanders else None
    share = np.full(n, 1 / n)
    found = Forecast(
        np.empty(responses.available.shape), np.empty((len(later.x), model.labels + 1))
    )
    for start, stop in pairwise(later.session_starts):
        futures.open_session(stop - start)
        for t in range(start, stop):
            if t > start:
                futures.advance()
            state = matches[futures.origin, futures.label]
            found.probabilities[t] = np.bincount(state, share, found.probabilities.shape[1])
            now = particles, futures.label
            mean, covariance = futures.mean[now], futures.covariance[now]
            expected = mean
            if wander:
                wander.move_to(t - start, futures.origin)
                expected = mean + futures.day[now] + wander.added
            outlook = Outlook(expected, covariance, responses, t)
            found.chances[t] = outlook.chances @ share
            if outlook.likelihood is None:
                continue
            outlook.update(mean, covariance)
            futures.mean[now], futures.covariance[now] = mean, covariance
            share = share * outlook.likelihood / (share @ outlook.likelihood)
            if share @ share > 2 / n:  # systematic resampling, once half the particles count
                chosen = np.searchsorted(share.cumsum()[:-1], (particles + rng.random()) / n)
                futures.keep(chosen)
                if wander:
                    wander.keep(chosen)
                share = np.full(n, 1 / n)
    return found
