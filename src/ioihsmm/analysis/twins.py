"""Simulated twins of an animal that lack an effect, to show what a fit finds without it.

A twin meets the animal's own trials, with the weights of one posterior draw. Only the jumps of
those weights are changed, so it learns, drifts and wanders as the animal did.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw
from ..model.simulate import replay
from ..posterior.change import jump_path
from ..posterior.partitions import spread
from ..posterior.sampling import sample
from ..support.streams import stream
from .fitted_animal import FittedAnimal
from .inference import LEVEL, paired_test
from .phrases import effect, p_value

CHAINS, SWEEPS, DRAWS = 2, 300, 50
"""Short chains do, since only the mean over all twins is used."""


def fit_twin(
    fitted: FittedAnimal, name: str, changed: Callable[[NDArray, np.random.Generator], NDArray]
) -> tuple[Animal, list[Draw]]:
    """A twin and draws of its fit. The sum of its jumps (trials, regressors) has been `changed`."""
    animal, samples, settings = fitted.animal, fitted.posterior.samples, fitted.settings
    rng = stream(settings.seed, animal.subject, "twin", name)
    draw = samples.pooled[rng.integers(len(samples.pooled))]
    jumps = np.repeat(jump_path(animal, draw), np.diff(draw.bounds), axis=0)
    weights = draw.trial_weights(animal.session_starts) - jumps + changed(jumps, rng)
    one_state = np.ones(len(weights), np.int64), np.zeros((1, *draw.weights.shape[1:]))
    twin = replay(animal, *one_state, settings.regressors, rng, weights).animal
    short = {"chains": CHAINS, "sweeps": min(SWEEPS, max(samples.sweeps, 20)), "warmup": 0.5}
    settings = settings.model_copy(update={"sampler": settings.sampler.model_copy(update=short)})
    return twin, list(spread(sample(twin, settings).pooled, DRAWS))


def beside_twins(subjects: pd.DataFrame, name: str) -> pd.DataFrame:
    """One row: the means of the share `name` and of `twin_<name>`, and their difference.

    Short chains find a little too much in the twins, so only more in the animals is evidence.
    """
    both = subjects[[name, f"twin_{name}"]].dropna()
    if both.empty:
        return both
    test = paired_test(both[name] - both[f"twin_{name}"])
    if test["difference"] < 0 and not test["reason"]:
        test |= {"p": 1.0, "ci_high": max(test["ci_high"], 0)}
    return pd.DataFrame([both.mean().to_dict() | test])


def twin_sentence(text: str, table: pd.DataFrame) -> str:
    """`text` with the two means of `beside_twins` in its braces, and what the test says."""
    test = table.iloc[0]
    text = text.format(*(f"{mean:.0%}" for mean in test.iloc[:2]))
    if test["reason"]:
        return f"{text} The difference cannot be tested. {test['reason']}"
    difference = effect(test, share=True)
    verdict = "" if test["p"] <= LEVEL else ", so the fit alone could explain it"
    return f"{text} The difference is {difference}, {p_value(test['p'])}{verdict}."
