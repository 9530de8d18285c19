"""Cross-validation: every model predicts the same held-out choices."""

import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import log_expit, logsumexp

from .. import __version__
from ..data.animal import Animal
from ..errors import InputError
from ..settings import Settings
from ..support.files import atomic
from ..support.progress import Report
from .predictors import MODELS


def crossvalidate(
    animal: Animal,
    settings: Settings,
    cores: int = 1,
    cache: Path | None = None,
    progress: Report | None = None,
) -> pd.DataFrame:
    """One animal's rows of `scores.csv`, for the model and its three baselines."""
    scores = trial_scores(animal, list(MODELS), settings, cores, cache, progress)
    return score_table(animal, scores, settings)


def assign_folds(animal: Animal, settings: Settings) -> NDArray[np.int64]:
    """(trials,) the fold that holds out each trial, from 0; −1 without a response to predict."""
    crossval = settings.validation.crossval
    fold = np.arange(len(animal.x)) // crossval.block_trials % crossval.folds
    responded = animal.choice != 0
    if len(np.unique(fold[responded])) < 2:
        raise InputError(
            f"{animal.subject}: cross-validation needs responses in at least two folds, found all "
            f"{responded.sum():,} in one, with validation.crossval.block_trials of "
            f"{crossval.block_trials:,}."
        )
    return np.where(responded, fold, -1)


def trial_scores(
    animal: Animal,
    models: Sequence[str],
    settings: Settings,
    cores: int = 1,
    cache: Path | None = None,
    progress: Report | None = None,
) -> dict[str, NDArray[np.float64]]:
    """By model, (trials,) log of the mean probability of each held-out choice; NaN without one.

    Args:
        cache: A folder in which each finished fold is kept, and from which it is taken again.
        progress: Told the folds done and planned, over all models.
    """
    fold = assign_folds(animal, settings)
    jobs = [(model, fold == k) for model in models for k in np.unique(fold[fold >= 0])]
    scores = {model: np.full(len(fold), np.nan) for model in models}
    pool = ThreadPoolExecutor(cores)
    try:
        futures = [pool.submit(_fold_scores, animal, *job, settings, cache) for job in jobs]
        for done, (model, held_out) in enumerate(jobs):
            if progress:
                progress(done, len(jobs))
            scores[model][held_out] = futures[done].result()
    finally:
        pool.shutdown(cancel_futures=True)
    return scores


def score_table(
    animal: Animal, scores: Mapping[str, NDArray[np.float64]], settings: Settings
) -> pd.DataFrame:
    """Each model's `trial_scores`, summed by fold."""
    fold = assign_folds(animal, settings)
    rows = [
        (animal.subject, model, k, np.sum(fold == k), values[fold == k].sum())
        for model, values in scores.items()
        for k in np.unique(fold[fold >= 0])
    ]
    return pd.DataFrame(rows, columns=["subject", "model", "fold", "trials", "log_likelihood"])


def _fold_scores(
    animal: Animal, model: str, held_out: NDArray[np.bool_], settings: Settings, cache: Path | None
) -> NDArray[np.float64]:
    predictor = MODELS[model]
    chosen = settings.model_dump_json(include=predictor.reads)
    key = f"{__version__} {animal.digest()} {chosen}".encode() + held_out.tobytes()
    path = cache and cache / model / f"{hashlib.sha256(key).hexdigest()}.npy"
    if path:
        with suppress(FileNotFoundError, EOFError, ValueError):
            return np.load(path)
    logits = predictor.logits(animal, held_out, settings)
    scores = logsumexp(log_expit(animal.choice[held_out] * logits), axis=0) - np.log(len(logits))
    if path:
        with atomic(path) as temporary:
            np.save(temporary, scores)
    return scores
