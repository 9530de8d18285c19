"""Posteriors written down by hand, so that the answer of every analysis is known."""

import numpy as np
import pandas as pd
from scipy.special import logit

from ioihsmm.analysis.population import analyse_animal, population_tables
from ioihsmm.data.regressors import build_animal
from ioihsmm.model.draw import Draw
from ioihsmm.model.simulate import trial_table
from ioihsmm.posterior.change import change_summary
from ioihsmm.posterior.matching import match_labels, matched_posterior
from ioihsmm.posterior.partitions import first_appearance
from ioihsmm.sampler.samples import QUANTITIES, Samples
from ioihsmm.settings import Settings
from ioihsmm.settings.sampler import FINDINGS

PAPER = Settings(model={"preset": "paper"})
"""The draws have no wander, and the four regressors."""


def accuracy(left, right):
    """Weights (right, left, history, bias) with these accuracies on the two full stimuli."""
    return np.array([logit(right), -logit(left), 0, 0])


FLAT, ONE_SIDED, GOOD = accuracy(0.5, 0.5), accuracy(0.5, 0.9), accuracy(0.9, 0.9)


def draw_of(sessions):
    """`sessions` lists each session's segments as (state's letter, trials, weights)."""
    segments = [(s, *segment) for s, session in enumerate(sessions) for segment in session]
    labels = np.array([ord(letter) - ord("a") for _, letter, *_ in segments], np.int32)
    weights = np.full((12, len(sessions), 4), np.nan)
    for label, (session, *_, own) in zip(labels, segments, strict=True):
        weights[label, session] = own
    bounds = np.cumsum([0, *(trials for _, _, trials, _ in segments)], dtype=np.int32)
    return Draw(bounds, labels, weights, np.zeros(12, np.int32), np.zeros(12), 1, 1, np.zeros(4))


def verdicts(converged):
    """The diagnostics, from the states' verdict or the names of the findings that converged."""
    sound = FINDINGS * converged if isinstance(converged, bool) else converged
    findings = {name: {"converged": name in sound} for name in FINDINGS}
    quantities = {name: {"rhat": 1.0, "ess_bulk": 1000.0} for name in QUANTITIES}
    run = {"chains": 1, "quantities": quantities, "mean_states": 1}
    return {"converged": "states" in sound, "findings": findings, **run}


def posterior_of(animal, draws, converged=True, settings=None):
    """The first of `draws` is the point estimate."""
    state = np.repeat(first_appearance(draws[0].labels) + 1, np.diff(draws[0].bounds))
    samples, matches = Samples({}, [draws], 0, 0, 0, {}), match_labels(draws, draws[0])
    expected, verdict = {"p_right": np.full(len(state), 0.5)}, verdicts(converged)
    verdict |= change_summary(animal, draws)
    settings = settings or PAPER
    return matched_posterior(animal, settings, samples, state, expected, matches, verdict)


def fit(sessions, *other_draws, subject="m1", converged=True, silent=(), settings=None, **columns):
    """A fit on full stimuli, unless `columns` of the trial table say otherwise. The sessions
    numbered in `silent` have no responses."""
    lengths = [sum(trials for _, trials, _ in session) for session in sessions]
    side = np.resize([-1, 1], sum(lengths))
    responds = ~np.repeat(np.isin(np.arange(len(lengths)) + 1, silent), lengths)
    trials = trial_table(lengths, side, side * responds, 1.0)
    trials = trials.assign(**{name: np.resize(v, len(side)) for name, v in columns.items()})
    animal = build_animal(subject, trials, (settings or PAPER).regressors, simulated=True)
    return posterior_of(animal, [draw_of(d) for d in (sessions, *other_draws)], converged, settings)


def staged(flat, one_sided, good):
    """So many sessions of each stage, each stage with a state of its own."""
    steps = zip("abc", (FLAT, ONE_SIDED, GOOD), (flat, one_sided, good), strict=True)
    return [[(letter, 100, weights)] for letter, weights, n in steps for _ in range(n)]


WITH_TWINS = ("changes", "introductions")


def tables_of(*fits, subjects=None, unfitted=(), without=WITH_TWINS, **analysis):
    """The population's tables, by default without the analyses that sample."""
    settings = Settings(analysis={"groups": {"permutations": 999}} | analysis)
    animals = [analyse_animal(posterior, settings, without) for posterior in fits]
    return population_tables([*animals, *unfitted], settings, subjects)


def table_of(name, posterior, **analysis):
    """One animal's rows of a table."""
    return analyse_animal(posterior, Settings(analysis=analysis), WITH_TWINS).tables[name]


def measures_of(posterior, **analysis):
    return table_of("measures", posterior, **analysis).set_index("measure")


def genotypes(**groups):
    return pd.DataFrame({"subject": list(groups), "genotype": list(groups.values())})


def said(tables):
    return " ".join(tables["summary"]["text"])
