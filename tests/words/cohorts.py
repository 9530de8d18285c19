"""Cohorts whose states fall into families or do not, as tables and as posteriors made by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
from oracle import learners
from population.handmade import PAPER, draw_of, posterior_of

from ioihsmm.data.regressors import build_animal
from ioihsmm.model.simulate import trial_table

PLANTED = {"three": learners.DISTINCT[[0, 1, 4]], "five alike": learners.ALIKE}
KINDS = (*PLANTED, "slopes", "biases", "arc", "sheet", "blob")


def strategies(kind, rng):
    """(states, 2) one animal's slopes and biases."""
    if kind in PLANTED:
        return PLANTED[kind] + rng.normal(0, 0.25, PLANTED[kind].shape)
    u, v, (a, b) = rng.random(3), rng.random(3), rng.normal(0, 0.5, (2, 3))
    pairs = {
        "slopes": (5 * u, 0.4 * b),
        "biases": (1 + 0 * u, 8 * u - 4),
        "arc": (3 * np.sin(np.pi * u), 3 * np.cos(np.pi * u)),
        "sheet": (4 * u, 5 * v - 2.5),
        "blob": (2 + a, b),
    }
    return np.column_stack(pairs[kind])


def tables(kind, animals, number):
    """Each animal's trials, with its states in the column `truth`."""
    rng = learners._stream(kind, number)
    for animal in range(animals):
        own = strategies(kind, rng)
        yield learners.planted_learner(True, False, 1000 * number + animal, 6, 400, own)


def posteriors(kind, animals, number):
    """Fits with a session for each state, and each state's number in `strategies`.

    The states are known to very different precisions, and their draws are off by as much.
    """
    rng, fits, truths = learners._stream(kind, number), [], []
    for name in range(animals):
        slope, bias = strategies(kind, rng).T
        if not fits:
            stimulus = rng.choice(learners.CONTRASTS, 60 * len(slope))
            trials = trial_table([60] * len(slope), stimulus, rng.choice([-1, 1], len(stimulus)), 1)
            animal = build_animal("m", trials, PAPER.regressors, simulated=True)
        weights = np.column_stack([slope, -slope, 0 * slope + 0.3, bias])
        doubt = np.exp(rng.uniform(np.log(0.04), np.log(0.5), (len(slope), 1)))
        weights += doubt * rng.normal(size=weights.shape)
        draws = [
            draw_of([[(letter, 60, w)] for letter, w in zip("abcde", drawn, strict=False)])
            for drawn in weights + doubt * rng.normal(size=(10, *weights.shape))
        ]
        fits.append(posterior_of(replace(animal, subject=f"m{name}"), draws))
        truths += range(len(slope))
    return fits, truths


def judged_switches(fit, table):
    """Its switches, each `covered` or `near` (20 trials more) a true one; and how many there are.

    A true switch answers for one row only.
    """
    trials, found = fit.trials, fit.switches
    truth = table.get("truth", pd.Series(0, table.index))
    true = trials[(truth.diff() != 0) & (trials["session"] == trials["session"].shift())]
    for name, slack in (("covered", 0), ("near", 20)):
        left, found[name] = true, False
        for row in found.sort_values("p", ascending=False).itertuples():
            inside = left["trial"].between(row.trial_low - slack, row.trial_high + slack)
            if len(own := left["trial"][inside & (left["session"] == row.session)]):
                left = left.drop((own - row.trial).abs().idxmin())
                found.loc[row.Index, name] = True
    return found, len(true)
