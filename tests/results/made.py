"""Tables and draws written by hand, so that the right answer is known."""

import numpy as np
import pandas as pd
from scipy.special import expit

from ioihsmm.data.read import read_animals
from ioihsmm.model.draw import Draw
from ioihsmm.posterior.summary import summarise
from ioihsmm.sampler.samples import QUANTITIES, Samples
from ioihsmm.settings.load import load_settings

LEVELS = (-1, -0.5, -0.125, 0, 0.125, 0.5, 1)


def table(lengths, levels=LEVELS, p_right=lambda stimulus: expit(4 * stimulus), subject="m"):
    rng = np.random.default_rng(0)
    stimulus = rng.choice(levels, sum(lengths))
    right = rng.random(len(stimulus)) < p_right(stimulus)
    return pd.DataFrame(
        {
            "subject": subject,
            "session": np.repeat(np.arange(len(lengths)) + 1, lengths),
            "stimulus": stimulus,
            "choice": np.where(right, "right", "left"),
        }
    )


def draw(labels, starts, weights=None, n_labels=15, n_weights=4):
    """The draw with these labels per trial. `weights` maps a label to its weights."""
    labels = np.asarray(labels)
    bounds = np.union1d(starts, np.flatnonzero(np.diff(labels)) + 1).astype(np.int32)
    values = np.full((n_labels, len(starts) - 1, n_weights), np.nan)
    for first in bounds[:-1]:
        session = np.searchsorted(starts, first, side="right") - 1
        values[labels[first], session] = (weights or {}).get(labels[first], 0)
    per_label = np.zeros(n_labels, np.int32), np.zeros(n_labels)
    labels = labels[bounds[:-1]].astype(np.int32)
    return Draw(bounds, labels, values, *per_label, 1, 1, np.ones(n_weights))


def posterior(frame, chains, converged=True, **config):
    """`chains` holds, for each chain, each draw's labels or its (labels, weights).

    The draws have no wander, so the preset is by default `paper`, with its four regressors.
    """
    settings = load_settings({"model": {"preset": "paper"}}, config)
    (animal,) = read_animals(frame, settings)
    pairs = [[each if isinstance(each, tuple) else (each, None) for each in c] for c in chains]
    starts, size = animal.session_starts, len(animal.regressors)
    draws = [[draw(labels, starts, w, n_weights=size) for labels, w in chain] for chain in pairs]
    trace = np.random.default_rng(0).normal(size=(len(chains), 1000))
    trace[0] += 0 if converged else 5
    samples = Samples(dict.fromkeys(QUANTITIES, trace), draws, 1250, 250, 1.0, {})
    return summarise(animal, samples, settings)


def runs(*pairs):
    """Labels per trial, from (label, length) pairs."""
    return np.repeat(*zip(*pairs, strict=True))
