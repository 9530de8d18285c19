"""The model and its baselines, as predictors of held-out choices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..posterior.sampling import sample
from ..settings import Settings
from ..settings.load import load_settings
from .rivals.glm import glm_logits
from .rivals.psytrack import RandomWalk


@dataclass(frozen=True)
class Predictor:
    """A model to be scored.

    Attributes:
        logits: Gives (draws, held-out trials) log-odds of a rightward choice, blind to the choice.
        reads: The settings that it depends on, as `Settings.model_dump` includes them.
    """

    logits: Callable[[Animal, NDArray[np.bool_], Settings], NDArray[np.float64]]
    reads: dict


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


_CHAINS = {"sampler": {"warmup"}, "validation": {"crossval": {"chains", "sweeps"}}}
MODELS = {
    "ioihsmm": Predictor(_ioihsmm, {"seed": True, "model": True, **_CHAINS}),
    "psytrack": Predictor(_psytrack, {"validation": {"crossval": {"session_steps"}}}),
    "session_glm": Predictor(_session_glm, {}),
    "static_glm": Predictor(_static_glm, {}),
}
