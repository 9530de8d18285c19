"""The model and its rivals, as predictors of held-out choices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw
from ..posterior.diagnostics import rhat_and_ess
from ..posterior.sampling import sample
from ..settings import Settings
from ..settings.load import load_settings
from ..support.streams import stream
from .forecast import forecast
from .held_out import hidden, inner_folds
from .rivals.glm import PRIOR_VARIANCE, glm_logits, map_weights
from .rivals.glm_hmm import Fitted, GlmHmm
from .rivals.online import Opening
from .rivals.psytrack import RandomWalk
from .rivals.selection import Split, fit_dynamic, fit_static

Mask = NDArray[np.bool_]


class Prediction(NamedTuple):
    """Log-odds of a rightward choice (draws, trials), and the R-hat of any chains behind them."""

    logits: NDArray[np.float64]
    rhat: float = np.nan


@dataclass(frozen=True)
class Predictor:
    """A model to be scored.

    Attributes:
        logits: For the held-out trials of an animal that lacks their responses.
        forecast: For each trial of the one session that follows an animal's, from earlier choices.
    """

    logits: Callable[[Animal, Mask, Settings], Prediction]
    forecast: Callable[[Animal, Animal, Settings], Prediction]


def _draws(animal: Animal, settings: Settings) -> tuple[list[Draw], float]:
    """With the R-hat of their log-likelihood: other states that fit as well predict as well."""
    chains = settings.validation.crossval.model_dump(include={"chains", "sweeps"})
    samples = sample(animal, load_settings(settings, {"sampler": chains}))
    trace = samples.traces["log_likelihood"]
    if len(trace) == 1:  # its halves stand in for two chains
        trace = trace[:, trace.shape[1] % 2 :].reshape(2, -1)
    return samples.pooled, float(rhat_and_ess(trace[None])[0][0])


def _ioihsmm(animal: Animal, held_out: Mask, settings: Settings) -> Prediction:
    draws, rhat = _draws(animal, settings)
    starts = animal.session_starts
    logits = [np.vecdot(animal.x, draw.trial_weights(starts))[held_out] for draw in draws]
    return Prediction(np.array(logits), rhat)


def _ioihsmm_forecast(past: Animal, later: Animal, settings: Settings) -> Prediction:
    rng = stream(settings.seed, past.subject, "forecast")
    draws, rhat = _draws(past, settings)
    found = forecast(draws, past.session_starts, later, settings.model, rng)
    return Prediction(found.logits[None], rhat)


def _psytrack(animal: Animal, held_out: Mask, settings: Settings) -> NDArray:
    walk = RandomWalk(animal.x, animal.choice, animal.session_starts)
    _, weights = walk.fit(settings.validation.crossval.session_steps)
    return np.vecdot(animal.x, weights)[None, held_out]


def _psytrack_opening(past: Animal, settings: Settings) -> Opening:
    walk = RandomWalk(past.x, past.choice, past.session_starts)
    steps, weights = walk.fit(settings.validation.crossval.session_steps)
    covariance = walk.last_covariance(steps, weights) + np.diag(steps[-1] ** 2)
    return Opening(weights[-1:], covariance, drift=steps[0] ** 2)


def _session_glm(animal: Animal, held_out: Mask, settings: Settings) -> NDArray:
    return glm_logits(animal.x, animal.choice, animal.session_starts)[None, held_out]


def _session_glm_opening(past: Animal, settings: Settings) -> Opening:
    return Opening(np.zeros_like(past.x[:1]), PRIOR_VARIANCE * np.eye(past.x.shape[1]))


def _static_glm(animal: Animal, held_out: Mask, settings: Settings) -> NDArray:
    return glm_logits(animal.x, animal.choice, animal.session_starts[[0, -1]])[None, held_out]


def _static_glm_opening(past: Animal, settings: Settings) -> Opening:
    return Opening(map_weights(past.x, past.choice)[None])


def fit_glm_hmm(animal: Animal, settings: Settings, dynamic: bool) -> tuple[GlmHmm, Fitted]:
    """The GLM-HMM that best predicts further choices hidden among the animal's own."""

    def model(of: Animal) -> GlmHmm:
        return GlmHmm(of.x, of.choice, of.session_starts)

    splits = [
        Split(model(hidden(animal, rows, settings)), animal.choice * rows)
        for rows in inner_folds(animal, settings)
    ]
    options = settings.validation.crossval.glm_hmm
    rng = stream(settings.seed, animal.subject, "glm_hmm")
    static = fit_static(model(animal), splits, options.states, options.starts, rng)
    return fit_dynamic(static) if dynamic else (static[0].model, static[0].fitted)


def _glm_hmm(animal: Animal, held_out: Mask, settings: Settings, dynamic: bool) -> NDArray:
    model, fitted = fit_glm_hmm(animal, settings, dynamic)
    return model.logits(fitted, held_out)[None]


def _glm_hmm_opening(past: Animal, settings: Settings, dynamic: bool) -> Opening:
    model, fitted = fit_glm_hmm(past, settings, dynamic)
    first, transitions, weights = fitted.parameters
    return Opening(
        weights[-1],
        model.next_covariance(fitted) if dynamic else 0.0,
        first=first,
        transitions=transitions[0] if model.usual is None else model.usual,
    )


def _rival(logits: Callable, opening: Callable[..., Opening], **bound: bool) -> Predictor:
    def interleaved(animal: Animal, held_out: Mask, settings: Settings) -> Prediction:
        return Prediction(logits(animal, held_out, settings, **bound))

    def forecast(past: Animal, later: Animal, settings: Settings) -> Prediction:
        return Prediction(opening(past, settings, **bound).forecast(later.x, later.choice)[None])

    return Predictor(interleaved, forecast)


# The settings that each one reads are listed in `store.kinds`.
MODELS = {
    "ioihsmm": Predictor(_ioihsmm, _ioihsmm_forecast),
    "psytrack": _rival(_psytrack, _psytrack_opening),
    "session_glm": _rival(_session_glm, _session_glm_opening),
    "static_glm": _rival(_static_glm, _static_glm_opening),
    "glm_hmm": _rival(_glm_hmm, _glm_hmm_opening, dynamic=False),
    "dynamic_glm_hmm": _rival(_glm_hmm, _glm_hmm_opening, dynamic=True),
}
