"""The model and its rivals, as predictors of held-out choices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw
from ..model.response import Responses
from ..posterior.diagnostics import rhat_and_ess
from ..posterior.sampling import sample
from ..settings import Settings
from ..settings.load import load_settings
from ..support.streams import stream
from .chances import chances_under
from .forecast import forecast
from .held_out import hidden, inner_folds
from .rivals.glm import PRIOR_VARIANCE, Alternatives, glm_weights, map_weights
from .rivals.glm_hmm import Fitted, GlmHmm
from .rivals.online import Opening
from .rivals.psytrack import RandomWalk
from .rivals.selection import Split, fit_dynamic, fit_static

Mask = NDArray[np.bool_]


class Prediction(NamedTuple):
    """(trials, options) in proportion to their probabilities, and the R-hat of any chains."""

    chances: NDArray[np.float64]
    rhat: float = np.nan


@dataclass(frozen=True)
class Predictor:
    """A model to be scored.

    Attributes:
        held_out: For the held-out trials of an animal that lacks their responses.
        forecast: For each trial of the one session that follows an animal's, from earlier choices.
    """

    held_out: Callable[[Animal, Mask, Settings], Prediction]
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
    responses, starts = Responses.of(animal)[held_out], animal.session_starts
    chances = np.zeros(responses.available.shape)
    for draw in draws:
        chances += chances_under(responses, draw.trial_weights(starts)[held_out])
    return Prediction(chances, rhat)


def _ioihsmm_forecast(past: Animal, later: Animal, settings: Settings) -> Prediction:
    rng = stream(settings.seed, past.subject, "forecast")
    draws, rhat = _draws(past, settings)
    found = forecast(draws, past.session_starts, later, settings.model, rng)
    return Prediction(found.chances, rhat)


def _walk(animal: Animal) -> RandomWalk:
    """Of a task with two responses, on the trials that offer both."""
    responses = Responses.of(animal)
    free = (responses.chosen >= 0) & responses.available.all(axis=1)
    side = ((2 * responses.chosen - 1) * free).astype(np.int8)
    return RandomWalk(responses.x[:, 1] - responses.x[:, 0], side, animal.session_starts)


def _psytrack(animal: Animal, held_out: Mask, settings: Settings) -> NDArray:
    _, weights = _walk(animal).fit(settings.validation.crossval.session_steps)
    return chances_under(Responses.of(animal)[held_out], weights[held_out])


def _psytrack_opening(past: Animal, settings: Settings) -> Opening:
    walk = _walk(past)
    steps, weights = walk.fit(settings.validation.crossval.session_steps)
    covariance = walk.last_covariance(steps, weights) + np.diag(steps[-1] ** 2)
    return Opening(weights[-1:], covariance, drift=steps[0] ** 2)


def _session_glm(animal: Animal, held_out: Mask, settings: Settings) -> NDArray:
    responses = Responses.of(animal)
    weights = glm_weights(Alternatives.of(responses), animal.session_starts)
    return chances_under(responses[held_out], weights[animal.session_index[held_out]])


def _session_glm_opening(past: Animal, settings: Settings) -> Opening:
    size = len(past.regressors)
    return Opening(np.zeros((1, size)), PRIOR_VARIANCE * np.eye(size))


def _static_glm(animal: Animal, held_out: Mask, settings: Settings) -> NDArray:
    return chances_under(Responses.of(animal)[held_out], _static_glm_opening(animal, settings).mean)


def _static_glm_opening(past: Animal, settings: Settings) -> Opening:
    return Opening(map_weights(Alternatives.of(Responses.of(past)))[None])


def fit_glm_hmm(animal: Animal, settings: Settings, dynamic: bool) -> tuple[GlmHmm, Fitted]:
    """The GLM-HMM that best predicts further choices hidden among the animal's own."""
    splits = [
        Split(GlmHmm.of(hidden(animal, rows, settings)), np.where(rows, animal.chosen, -1))
        for rows in inner_folds(animal, settings)
    ]
    options = settings.validation.crossval.glm_hmm
    rng = stream(settings.seed, animal.subject, "glm_hmm")
    static = fit_static(GlmHmm.of(animal), splits, options.states, options.starts, rng)
    return fit_dynamic(static) if dynamic else (static[0].model, static[0].fitted)


def _glm_hmm(animal: Animal, held_out: Mask, settings: Settings, dynamic: bool) -> NDArray:
    model, fitted = fit_glm_hmm(animal, settings, dynamic)
    return model.chances(fitted, held_out)


def _glm_hmm_opening(past: Animal, settings: Settings, dynamic: bool) -> Opening:
    model, fitted = fit_glm_hmm(past, settings, dynamic)
    first, transitions, weights = fitted.parameters
    return Opening(
        weights[-1],
        model.next_covariance(fitted) if dynamic else 0.0,
        first=first,
        transitions=transitions[0] if model.usual is None else model.usual,
    )


def _rival(chances: Callable, opening: Callable[..., Opening], **bound: bool) -> Predictor:
    def interleaved(animal: Animal, held_out: Mask, settings: Settings) -> Prediction:
        return Prediction(chances(animal, held_out, settings, **bound))

    def forecast(past: Animal, later: Animal, settings: Settings) -> Prediction:
        return Prediction(opening(past, settings, **bound).forecast(Responses.of(later)))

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
