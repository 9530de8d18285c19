"""Predictive checks: in each session, how often the choices follow a rule, against the fit.

A fit lies closer to its own choices than the truth does. So each check is the score test for adding
its rule as a regressor: the choices' variance, less what the draws say that the fit absorbed
(Louis's identity). That is as strict as a prediction of new choices would be, without a refit.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, ndtr, rel_entr

from ..data.animal import Animal
from ..data.regressors import build_animal
from ..posterior.partitions import spread
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import stimulus_levels
from ..settings import Settings
from ..settings.regressors import RegressorSettings

HABITS = ("choice_1", "choice_2", "choice_3", "feedback", "feedback_2")
"""Rules that point to a side, each named as the regressor that would describe it."""
LEAST_LEFT = 0.25
"""Share of a statistic's variance that counts as not absorbed, since less cannot be estimated."""


def check_predictions(posterior: Posterior, settings: Settings) -> pd.DataFrame:
    """A row per session and statistic: the `observed` and `expected` share of its `trials`.

    `z` is their distance in standard errors. `p` is corrected for the session's number of
    statistics, so one `flagged` row flags its session.
    """
    animal, options = posterior.animal, settings.validation.predictive
    checks, sides = _statistics(animal)
    counted, trials = abs(sides), checks["trials"].to_numpy()
    shares, variances = [], []
    for draw in spread(posterior.samples.pooled, options.replicates):
        right = expit(np.vecdot(animal.x, draw.trial_weights(animal.session_starts)).clip(-20, 20))
        shares.append((1 + sides @ (2 * right - 1) / trials) / 2)
        variances.append(counted @ (right * (1 - right)) / trials**2)
    observed, expected = (1 + sides @ animal.choice / trials) / 2, np.mean(shares, axis=0)
    whole = np.mean(variances, axis=0)
    left = np.maximum(whole - np.var(shares, axis=0), LEAST_LEFT * whole)
    # The root of a binomial's deviance is close to normal even where errors are few.
    deviance = 2 * (rel_entr(observed, expected) + rel_entr(1 - observed, 1 - expected))
    z = np.sign(observed - expected) * np.sqrt(abs(deviance) * expected * (1 - expected) / left)
    number = checks.groupby("session")["trials"].transform("size").to_numpy()
    p = np.minimum(2 * ndtr(-abs(z)) * number, 1)
    return checks.assign(observed=observed, expected=expected, z=z, p=p, flagged=p <= options.level)


def _statistics(animal: Animal) -> tuple[pd.DataFrame, csr_array]:
    """The checks that have any trials, and (checks, trials) the side that each points to."""
    stimuli = animal.trials["stimulus"].to_numpy()
    levels = stimulus_levels(stimuli)
    level = np.searchsorted((levels[1:] + levels[:-1]) / 2, stimuli)
    habits = build_animal(animal.subject, animal.trials, RegressorSettings(use=HABITS)).x
    names = np.array(["accuracy", *HABITS, *["p_right"] * len(levels)])
    shown = np.append([np.nan] * (1 + len(HABITS)), levels)
    sides = np.c_[animal.correct_side, habits, level[:, None] == np.arange(len(levels))]
    trial, rule = np.nonzero(sides * animal.choice[:, None])
    cells, row = np.unique(animal.session_index[trial] * len(names) + rule, return_inverse=True)
    checks = {
        "subject": animal.subject,
        "session": np.array(animal.sessions)[cells // len(names)],
        "statistic": names[cells % len(names)],
        "stimulus": shown[cells % len(names)],
        "trials": np.bincount(row),
    }
    matrix = csr_array((sides[trial, rule], (row, trial)), (len(cells), len(stimuli)))
    return pd.DataFrame(checks), matrix
