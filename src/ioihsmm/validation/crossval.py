"""Cross-validation: every model predicts the same held-out choices."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..data.regressors import build_animal
from ..errors import InputError
from ..posterior.findings import most_rhat
from ..settings import Settings
from ..settings.variants import variant_settings
from ..support.progress import Report
from .chances import log_scores
from .comparison import scored_models, undefined_models
from .held_out import assign_folds, held_out_rows, hidden, sessions_of
from .models import MODELS


class Entrant(NamedTuple):
    """One of `MODELS`, and the regressors and settings with which it is scored."""

    model: str
    animal: Animal
    settings: Settings


class Scored(NamedTuple):
    """For each trial, its choice's log probability given a response, and its `Prediction.rhat`."""

    scores: NDArray[np.float64]
    rhat: NDArray[np.float64]


Scorer = Callable[[Entrant, NDArray[np.bool_]], Scored]
"""`fold_scores`, or a function that remembers what that gave."""


def fold_scores(entrant: Entrant, held_out: NDArray[np.bool_]) -> Scored:
    """Those of the held-out trials that have a response."""
    model, animal, settings = entrant
    if settings.validation.crossval.scheme == "forecast":
        session = int(animal.session_index[held_out.argmax()])
        past, later = sessions_of(animal, 0, session), sessions_of(animal, session, session + 1)
        chances, rhat = MODELS[model].forecast(past, later, settings)
        chosen = later.chosen
    else:
        blind = hidden(animal, held_out, settings)
        chances, rhat = MODELS[model].held_out(blind, held_out, settings)
        chosen = animal.chosen[held_out]
    scores = log_scores(chances[chosen >= 0], chosen[chosen >= 0])
    if np.isnan(scores).any():  # which would pass for trials that were not held out
        raise ArithmeticError(f"{model} has no prediction of some choices of {animal.subject}")
    return Scored(scores, np.full(len(scores), rhat))


def crossvalidate(
    animal: Animal,
    settings: Settings,
    cores: int = 1,
    scorer: Scorer = fold_scores,
    progress: Report | None = None,
) -> pd.DataFrame:
    """One animal's rows of `scores.csv`, for the chosen models and variants."""
    scores = trial_scores(animal, scored_models(settings), settings, cores, scorer, progress)
    return score_table(animal, scores, settings)


def check_comparison(animal: Animal, settings: Settings) -> None:
    """Refuse an animal that is too small, or that lacks a variant's regressors."""
    scored_models(settings)
    assign_folds(animal, settings)
    entrants(animal, settings)


def entrants(animal: Animal, settings: Settings) -> dict[str, Entrant]:
    """Every model and variant that can be scored, by name."""
    undefined = undefined_models(settings)
    found = {model: Entrant(model, animal, settings) for model in MODELS if model not in undefined}
    for name, variant in variant_settings(settings).items():
        try:
            own = build_animal(animal.subject, animal.trials, variant.regressors, animal.simulated)
        except InputError as error:
            raise InputError(f"In the variant {name!r}: {error}") from None
        found[name] = Entrant("ioihsmm", own, variant)
    return found


def trial_scores(
    animal: Animal,
    models: Sequence[str],
    settings: Settings,
    cores: int = 1,
    scorer: Scorer = fold_scores,
    progress: Report | None = None,
    folds: Collection[int] | None = None,
) -> dict[str, Scored]:
    """By model, those of all trials; NaN for one that is not held out.

    Args:
        models: Names of `entrants`.
        progress: Told the folds done and planned, over all models.
        folds: Those to score; by default all.
    """
    fold, known = assign_folds(animal, settings), entrants(animal, settings)
    chosen = [k for k in np.unique(fold[fold >= 0]) if folds is None or k in folds]
    jobs = [(model, k) for model in models for k in chosen]
    scores = {model: np.full((2, len(fold)), np.nan) for model in models}
    pool = ThreadPoolExecutor(cores)
    try:
        futures = [
            pool.submit(scorer, known[model], held_out_rows(known[model].animal, settings, k))
            for model, k in jobs
        ]
        for done, (model, k) in enumerate(jobs):
            if progress:
                progress(done, len(jobs))
            scores[model][:, fold == k] = futures[done].result()
    finally:
        pool.shutdown(cancel_futures=True)
    return {model: Scored(*both) for model, both in scores.items()}


def score_table(animal: Animal, scores: Mapping[str, Scored], settings: Settings) -> pd.DataFrame:
    """Each model's `trial_scores`, summed by fold, with the verdict on any chains."""
    fold = assign_folds(animal, settings)
    rows = [
        (animal.subject, model, k, np.sum(fold == k), values[fold == k].sum(), rhat[fold == k][0])
        for model, (values, rhat) in scores.items()
        for k in np.unique(fold[~np.isnan(values)])
    ]
    columns = ["subject", "model", "fold", "trials", "log_likelihood", "rhat"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(unconverged=table["rhat"] > most_rhat(settings.sampler))
