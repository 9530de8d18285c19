"""Cross-validation: every model predicts the same held-out choices."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import log_expit, logsumexp

from ..data.animal import Animal
from ..errors import InputError
from ..posterior.sampling import sample
from ..settings import Settings
from ..settings.load import load_settings
from .glm import glm_logits
from .psytrack import RandomWalk

Predictor = Callable[[Animal, NDArray[np.bool_], Settings], NDArray[np.float64]]
"""Gives (draws, held-out trials) log-odds of a rightward choice, without seeing those choices."""


def _ioihsmm(animal: Animal, held_out: NDArray[np.bool_], settings: Settings) -> NDArray:
    chains = settings.validation.crossval.model_dump(include={"chains", "sweeps"})
    samples = sample(animal, load_settings(settings, {"sampler": chains}), held_out=held_out)
    return np.array([d.logits(animal.x, animal.session_starts)[held_out] for d in samples.pooled])


def _psytrack(animal: Animal, held_out: NDArray[np.bool_], settings: Settings) -> NDArray:
    walk = RandomWalk(animal.x, animal.choice * ~held_out, animal.session_starts)
    _, weights = walk.fit(settings.validation.crossval.session_steps)
    return np.vecdot(animal.x, weights)[None, held_out]


def _session_glm(animal: Animal, held_out: NDArray[np.bool_], settings: Settings) -> NDArray:
    return glm_logits(animal.x, animal.choice * ~held_out, animal.session_starts)[None, held_out]


def _static_glm(animal: Animal, held_out: NDArray[np.bool_], settings: Settings) -> NDArray:
    bounds = animal.session_starts[[0, -1]]
    return glm_logits(animal.x, animal.choice * ~held_out, bounds)[None, held_out]


MODELS: dict[str, Predictor] = {
    "ioihsmm": _ioihsmm,
    "psytrack": _psytrack,
    "session_glm": _session_glm,
    "static_glm": _static_glm,
}


def crossvalidate(animal: Animal, settings: Settings, cores: int = 1) -> pd.DataFrame:
    """One animal's rows of `scores.csv`, for the model and its three baselines."""
    scores = {model: trial_scores(animal, model, settings, cores) for model in MODELS}
    return score_table(animal, scores, settings)


def assign_folds(animal: Animal, settings: Settings) -> NDArray[np.int64]:
    """(trials,) the fold that holds out each trial, from 0; −1 without a response to predict."""
    crossval = settings.validation.crossval
    fold = np.arange(len(animal.x)) // crossval.block_trials % crossval.folds
    responded = animal.choice != 0
    if len(np.unique(fold[responded])) < 2:
        raise InputError(
            f"{animal.subject}: cross-validation needs responses in at least two folds, found "
            f"{responded.sum()} responses and validation.crossval.block_trials of "
            f"{crossval.block_trials}."
        )
    return np.where(responded, fold, -1)


def trial_scores(
    animal: Animal, model: str, settings: Settings, cores: int = 1
) -> NDArray[np.float64]:
    """(trials,) log of the mean probability of each choice when held out; NaN if there is none."""
    fold = assign_folds(animal, settings)
    masks = [fold == k for k in np.unique(fold[fold >= 0])]

    def score(held_out: NDArray[np.bool_]) -> NDArray[np.float64]:
        logits = MODELS[model](animal, held_out, settings)
        return logsumexp(log_expit(animal.choice[held_out] * logits), axis=0) - np.log(len(logits))

    scores = np.full(len(fold), np.nan)
    with ThreadPoolExecutor(cores) as pool:
        for held_out, values in zip(masks, pool.map(score, masks), strict=True):
            scores[held_out] = values
    return scores


def score_table(
    animal: Animal, scores: Mapping[str, NDArray[np.float64]], settings: Settings
) -> pd.DataFrame:
    """Each model's `trial_scores`, summed by fold."""
    fold = assign_folds(animal, settings)
    trials = pd.DataFrame({"subject": animal.subject, "fold": fold, **scores})[fold >= 0]
    return (
        trials.melt(["subject", "fold"], var_name="model")
        .groupby(["subject", "model", "fold"], as_index=False)
        .agg(trials=("value", "size"), log_likelihood=("value", "sum"))
    )
