"""Which regressor does the model lack? A score test in a model that has no states."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..data.animal import Animal
from ..data.regressors import build_animal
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
    every = settings.regressors.model_copy(update={"use": CANDIDATES})
    candidates = build_animal(animal.subject, animal.trials, every).x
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
    choice = np.where(index >= 0, animal.choice[index], 0)
    x, z = (values[index] * (choice != 0)[..., None] for values in (animal.x, candidates))
    in_session = np.equal.outer(np.arange(len(sessions)), [position for position, _ in blocks])

    found: dict[str, float] = {}
    while len(found) < MAX_SUGGESTED:
        score, information = (
            in_session @ part for part in _score(x, z, choice > 0, settings.model.initial_variance)
        )
        # The log Bayes factor for a weight ~ N(0, 1) per session, which may change its sign.
        gains = (score**2 / (1 + information) - np.log1p(information)).sum(0) / 2
        gains[np.isin(CANDIDATES, [*animal.regressors, *found])] = -np.inf
        best = int(gains.argmax())
        if gains[best] < MIN_GAIN:
            break
        found[CANDIDATES[best]] = round(float(gains[best]), 1)
        x = np.concatenate([x, z[..., best : best + 1]], axis=2)
    return found


def _score(
    x: NDArray[np.float64], z: NDArray[np.float64], right: NDArray[np.bool_], variance: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Score and information (blocks, candidates) for adding `z` to a regression on `x` per block.

    `x` (blocks, trials, regressors) and `z` (blocks, trials, candidates) are 0 on unused trials.
    """
    prior = np.eye(x.shape[2]) / variance
    weights = np.zeros((len(x), x.shape[2], 1))
    for _ in range(50):
        p = expit(x @ weights)
        residual, curvature = right[..., None] - p, p * (1 - p)
        precision = x.mT @ (curvature * x) + prior
        step = np.linalg.solve(precision, x.mT @ residual - prior @ weights)
        if np.abs(step).max() < 1e-6:
            break
        weights += step / np.abs(step).max(1, keepdims=True).clip(min=1)
    cross = x.mT @ (curvature * z)
    explained = (cross * np.linalg.solve(precision, cross)).sum(1)
    return (z * residual).sum(1), (curvature * z**2).sum(1) - explained
