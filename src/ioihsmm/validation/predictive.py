"""Predictive checks: in each session, how often the choices follow a rule, against the fit.

A fit lies closer to its own choices than the truth does. So each check is the score test for adding
its rule as a regressor: the choices' variance, less what the draws say that the fit absorbed
(Louis's identity). That is as strict as a prediction of new choices would be, without a refit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtr, rel_entr

from ..data.animal import ANOTHER, CUE, Animal
from ..data.regressors import build_animal, by_option
from ..model.response import Responses, no_response
from ..posterior.partitions import spread
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import nearest_level, stimulus_levels
from ..settings import Settings
from ..settings.regressors import RegressorSettings

HABITS = ("choice_1", "choice_2", "choice_3", "feedback", "feedback_2")
"""Rules that point to a response, each named as the regressor that would describe it."""
LEAST_LEFT = 0.25
"""Share of a statistic's variance that counts as not absorbed, since less cannot be estimated."""


class _Rule(NamedTuple):
    """A statistic: the share of its trials on which the animal did as the rule says.

    Attributes:
        outcome: (trials,) an option's position, or that after the last for an omission.
        sign: (trials,) +1 if the rule asks for that outcome, −1 if for any other, 0 if for nothing.
    """

    name: str
    outcome: NDArray | int
    sign: NDArray
    stimulus: float = np.nan


def check_predictions(posterior: Posterior, settings: Settings) -> pd.DataFrame:
    """A row per session and statistic: the `observed` and `expected` share of its `trials`.

    `z` is their distance in standard errors. `p` is corrected for the session's number of
    statistics, so one `flagged` row flags its session.
    """
    animal, options = posterior.animal, settings.validation.predictive
    checks, sides = _statistics(animal)
    counted, trials = abs(sides), checks["trials"].to_numpy()
    responses, shares, variances = Responses.of(animal), [], []
    for draw in spread(posterior.samples.pooled, options.replicates):
        weights = draw.trial_weights(animal.session_starts)
        rows = [
            responses.probabilities(weights),
            *[no_response(weights)[None]] * responses.omissions,
        ]
        chance = np.concatenate(rows, axis=None, dtype=float).clip(1e-9, 1 - 1e-9)
        shares.append((1 + sides @ (2 * chance - 1) / trials) / 2)
        variances.append(counted @ (chance * (1 - chance)) / trials**2)
    seen: NDArray = np.concatenate(
        [responses.observed, *[animal.omitted] * responses.omissions], axis=None
    )
    observed, expected = (1 + sides @ (2.0 * seen - 1) / trials) / 2, np.mean(shares, axis=0)
    whole = np.mean(variances, axis=0)
    left = np.maximum(whole - np.var(shares, axis=0), LEAST_LEFT * whole)
    # The root of a binomial's deviance is close to normal even where errors are few.
    deviance = 2 * (rel_entr(observed, expected) + rel_entr(1 - observed, 1 - expected))
    z = np.sign(observed - expected) * np.sqrt(abs(deviance) * expected * (1 - expected) / left)
    number = checks.groupby("session")["trials"].transform("size").to_numpy()
    p = np.minimum(2 * ndtr(-abs(z)) * number, 1)
    return checks.assign(observed=observed, expected=expected, z=z, p=p, flagged=p <= options.level)


def _statistics(animal: Animal) -> tuple[pd.DataFrame, csr_array]:
    """The checks that have any trials, and (checks, outcomes × trials) the `sign` of each."""
    n, available = len(animal.x), animal.available
    free = (animal.choice != 0) & (available.sum(axis=1) > 1)
    possible = np.c_[available & free[:, None], np.ones(n, bool)]
    names, outcomes, signs, shown = zip(*_rules(animal), strict=True)
    outcome = np.column_stack([np.broadcast_to(each, n) for each in outcomes])
    sign = np.column_stack(signs) * np.take_along_axis(possible, outcome, axis=1)
    trial, rule = np.nonzero(sign)
    cells, row = np.unique(animal.session_index[trial] * len(names) + rule, return_inverse=True)
    checks = {
        "subject": animal.subject,
        "session": np.array(animal.sessions)[cells // len(names)],
        "statistic": np.array(names)[cells % len(names)],
        "stimulus": np.array(shown)[cells % len(names)],
        "trials": np.bincount(row),
    }
    shape = len(cells), n * (len(animal.task.codes) + animal.task.omissions)
    places = row, outcome[trial, rule] * n + trial
    return pd.DataFrame(checks), csr_array((sign[trial, rule], places), shape)


def _rules(animal: Animal) -> Iterator[_Rule]:
    task, stimuli = animal.task, animal.trials["stimulus"].to_numpy()
    levels = stimulus_levels(stimuli)
    level = levels[nearest_level(stimuli, levels)]

    # Where only the rewards tell the correct option, the fit gives it no probability on errors.
    if not (task.options and ANOTHER in animal.correct_side):
        correct = animal.positions(animal.correct_side)
        yield _Rule("accuracy", correct, correct >= 0)
    settings = RegressorSettings(use=HABITS).for_task(task)
    habits = by_option(build_animal(animal.subject, animal.trials, settings).x, task)
    for name, habit in zip(HABITS, np.moveaxis(habits, 2, 0), strict=False):
        yield _Rule(name, abs(habit).argmax(axis=1), habit.sum(axis=1))

    for name, position in task.columns.items():
        if task.options:
            yield _Rule(name, position, np.ones(len(stimuli)))
        else:
            yield from (_Rule(name, position, level == each, each) for each in levels)
    if CUE in animal.trials:
        cued = animal.positions(animal.trials[CUE].to_numpy())
        yield from (_Rule("p_cued", cued, (level == s) & (cued >= 0), s) for s in np.unique(level))
    if task.omissions:
        # Between two sides it is the strength that makes a trial hard.
        strength, omission = abs(level) if task.has_sides else level, len(task.codes)
        yield from (_Rule("p_no_response", omission, strength == s, s) for s in np.unique(strength))
        after = np.roll(animal.omitted, 1)
        after[animal.session_starts[:-1]] = False
        yield _Rule("omits_again", omission, after)
