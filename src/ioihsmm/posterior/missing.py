"""Which regressor does the model lack? A score test in a model that has no states."""

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..data.regressors import build_animal, by_option
from ..data.regressors.routes import ROUTES
from ..model.response import Responses, log_choice
from ..settings import Settings

CANDIDATES = ("choice_1", "feedback", "choice_2", "feedback_2", "choice_3", "feedback_3", "history")
BLOCK = 200
"""Most trials that share weights, so that slow change is not mistaken for memory."""
MIN_GAIN = 10.0
"""Nats that a regressor must bring. Noise brings none on average, and this once in 20,000."""
MAX_SUGGESTED = 3


def missing_regressors(
    animal: Animal, sessions: NDArray[np.int64], settings: Settings
) -> dict[str, float]:
    """Regressors that would explain more of `sessions` (by position), with their gain in nats.

    They are chosen one by one, each given those before it.
    """
    names = CANDIDATES + ROUTES * (len(animal.task.options) > 2)
    every = settings.regressors.model_copy(update={"use": names})
    candidates = build_animal(animal.subject, animal.trials, every).x[..., : len(names)]
    starts = animal.session_starts
    blocks = [
        (position, rows)
        for position, session in enumerate(sessions)
        for trials in [np.arange(starts[session], starts[session + 1])]
        for rows in np.array_split(trials, -(-len(trials) // BLOCK))
    ]
    index = np.full((len(blocks), BLOCK), -1)
    for padded, (_, rows) in zip(index, blocks, strict=True):
        padded[: len(rows)] = rows
    trials = Responses.of(animal)[index]
    used = ((index >= 0) & (trials.chosen >= 0))[..., None, None]
    x, z = (
        (values[:, :, 1:] - values[:, :, :1]) * used
        for values in (trials.x, by_option(candidates[index], animal.task))
    )
    in_session = np.equal.outer(np.arange(len(sessions)), [position for position, _ in blocks])

    found: dict[str, float] = {}
    while len(found) < MAX_SUGGESTED:
        score, information = (
            in_session @ part for part in _score(x, z, trials, settings.model.initial_variance)
        )
        # The log Bayes factor for a weight ~ N(0, 1) per session, which may change its sign.
        gains = (score**2 / (1 + information) - np.log1p(information)).sum(0) / 2
        gains[np.isin(names, [*animal.regressors, *found])] = -np.inf
        best = int(gains.argmax())
        if gains[best] < MIN_GAIN:
            break
        found[names[best]] = round(float(gains[best]), 1)
        x = np.concatenate([x, z[..., best : best + 1]], axis=-1)
    return found


def _score(
    x: NDArray[np.float64], z: NDArray[np.float64], trials: Responses, variance: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Score and information (blocks, candidates) for adding `z` to a regression on `x` per block.

    Both are (blocks, trials, options − 1, columns): each option's features less the first one's,
    and 0 on unused trials.
    """
    prior, weights = np.eye(x.shape[-1]) / variance, np.zeros((len(x), x.shape[-1]))
    chosen = trials.chosen[..., None] == 1 + np.arange(x.shape[2])

    def rows(values: NDArray) -> NDArray[np.float64]:
        return values.reshape(len(x), -1, values.shape[-1])

    def covariance(a: NDArray, b: NDArray) -> NDArray[np.float64]:
        a = p[..., None] * a
        return rows(a).mT @ rows(b) - a.sum(axis=2).mT @ (p[..., None] * b).sum(axis=2)

    def slope(values: NDArray) -> NDArray[np.float64]:
        return np.vecmat((chosen - p).reshape(len(x), -1), rows(values))

    for _ in range(50):
        utility = np.matvec(rows(x), weights).reshape(chosen.shape)
        p = np.exp(log_choice(np.pad(utility, ((0, 0), (0, 0), (1, 0))), trials.available))[..., 1:]
        precision = covariance(x, x) + prior
        step = np.linalg.solve(precision, (slope(x) - weights @ prior)[..., None])[..., 0]
        if np.abs(step).max() < 1e-6:
            break
        weights += step / np.abs(step).max(1, keepdims=True).clip(min=1)
    cross = covariance(x, z)
    explained = (cross * np.linalg.solve(precision, cross)).sum(1)
    return slope(z), covariance(z, z).diagonal(0, 1, 2) - explained
