"""Measures against groups of animals, such as genotypes."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from math import factorial, prod

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from ...settings import Settings
from ..comparisons import Sample, confounded, corrected, samples, unlike_reason, unmeasured
from ..inference import (
    FEW_ANIMALS,
    LEVEL,
    ROUNDING,
    Contrast,
    Effect,
    mean_over_animals,
    shuffled_p,
)
from ..phrases import capital, corrected_p, in_words, with_interval
from ..record import Analysis, Cohort, Sentence, Tables

_EFFECT = ["difference", "ci_low", "ci_high"]


def of_cohort(cohort: Cohort) -> Tables:
    """Each group's mean, each pair's difference, and a test of each measure."""
    if cohort.members is None:
        return {}
    means, effects, tests = [], [], []
    for sample in samples(cohort, cohort.members, "grouping"):
        keys, last = {"grouping": sample.by, "measure": sample.measure}, {"finding": sample.finding}
        names = natsorted(set(sample.rows["group"]))
        groups = 1.0 * (sample.rows["group"].to_numpy()[:, None] == np.array(names, object))
        found = mean_over_animals(np.where(groups, sample.values[:, None], np.nan))
        found = found.assign(horizon=sample.horizon).to_dict("records")
        means += [
            keys | {"group": name} | row | last for name, row in zip(names, found, strict=True)
        ]
        pairs, test = _compare(cohort, sample, groups)
        for (first, second), effect in pairs.items():
            row = {"group": names[second], "reference": names[first]}
            row |= {
                "animals": found[second]["animals"],
                "reference_animals": found[first]["animals"],
            }
            row |= dict(zip(_EFFECT, effect[:3], strict=True))
            effects.append(keys | row | {"horizon": sample.horizon} | last)
        sizes = {
            "groups": len(names),
            "animals": len(groups),
            "censored": sample.rows["censored"].sum(),
        }
        tests.append(keys | sizes | test | last)
    if not tests:
        return {}
    return {
        "group_members": cohort.members,
        "group_means": pd.DataFrame(means),
        "group_effects": pd.DataFrame(effects),
        "group_tests": corrected(
            pd.DataFrame(tests), "grouping", cohort.limits.groups.permutations
        ),
    }


def _compare(cohort: Cohort, sample: Sample, groups: NDArray) -> tuple[dict, dict]:
    """The `Effect` of each pair of `groups` (animals, groups), and whether any pair differs.

    Welch's test allows unequal variances but assumes normal values, and shuffling the animals does
    the opposite. A difference must pass both, and hold among animals with like amounts of data.
    """
    values, strata, size = sample.values, sample.strata, groups.shape[1]
    design, unlike = np.hstack([groups, strata]), sample.unlike_amounts(groups)
    effects, tested, reason = {}, {}, FEW_ANIMALS
    for pair in combinations(range(size), 2):
        weights = np.diff(np.eye(size)[list(pair)], axis=0)[0]
        if not (plain := Contrast(design, weights)).determined:
            continue
        effects[pair] = Effect(values @ plain.shares, np.nan, np.nan, np.nan)
        if not plain.testable or np.ptp(values[abs(plain.shares) > ROUNDING]) < ROUNDING:
            continue
        allowing = Contrast(np.column_stack([design, *unlike.values()]), weights)
        if confounded(plain, allowing):
            reason = unlike_reason("The groups", list(unlike))
            continue
        effects[pair] = plain.effect(values, groups).widened(allowing.effect(values, groups))
        tested[pair] = plain
    if not tested:
        return effects, {"p": np.nan, "reason": reason, "_least_p": np.nan}

    t = cohort.shuffles("groups", sample.by, sample.measure).t([*tested.values()], values, strata)
    least = _least_p(groups, strata)
    for (pair, plain), reach in zip(tested.items(), np.quantile(t, 1 - LEVEL, axis=0), strict=True):
        value, half = effects[pair].value, min(reach * plain.error(values), np.ptp(values))
        effects[pair] = effects[pair].widened(Effect(value, value - half, value + half, 0))
    by_welch = min(1, len(tested) * min(effects[pair].p for pair in tested))
    return effects, {
        "p": max(by_welch, shuffled_p(t.max(1)), least),
        "reason": None,
        "_least_p": least,
    }


def _least_p(groups: NDArray, strata: NDArray) -> float:
    """The share of all shuffles that only rename the groups."""
    counts = (groups.T @ strata).astype(int).tolist()
    renamings = prod(map(factorial, Counter(map(tuple, counts)).values()))
    within = prod(factorial(n) for own in counts for n in own)
    return renamings * within / prod(factorial(int(n)) for n in strata.sum(0))


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    if cohort.members is None:
        return
    yield from unmeasured(cohort)
    if "group_tests" not in cohort.tables:
        return
    for grouping, tests in cohort["group_tests"].groupby("grouping", sort=False):
        for _, test in tests.dropna(subset="p").iterrows():
            name, found = in_words(test["measure"]), test["p_holm"] <= LEVEL
            text = f"{capital(name)} {'differed' if found else 'was not found to differ'} by "
            text += f"{grouping} ({corrected_p(test['p_holm'])})"
            effects = cohort["group_effects"].merge(test[["grouping", "measure"]].to_frame().T)
            if found or len(effects) == 1:
                width = effects["ci_high"] - effects["ci_low"] + ROUNDING
                pair = effects.loc[(effects["difference"].abs() / width).idxmax()]
                text += f": {'most clearly, ' * (len(effects) > 1)}{pair['group']} less "
                text += f"{pair['reference']} was {with_interval(*pair[_EFFECT])}"
            yield Sentence(f"{name} by {grouping}", f"{text}.", test["finding"])
        for reason, untested in tests.groupby("reason", sort=False):
            names = in_words(*untested["measure"])
            yield Sentence("", f"{capital(names)} cannot be tested by {grouping}. {reason}", None)


def methods(settings: Settings) -> str:
    asked = settings.analysis.groups
    return (
        f"Groups were compared{f' within each {asked.strata}' if asked.strata else ''} by Welch's "
        "statistic, and times by their restricted means. We report the largest p of three: from "
        f"the t distribution, from {asked.permutations:,} shuffles of the animals and, if groups "
        "differed in their amounts of data, with those as covariates. Holm's method corrected for "
        "the number of measures."
    )


ANALYSIS = Analysis(
    rank=40,
    question="Did the groups differ?",
    finding=None,
    figures={"groups": "group_tests"},
    sentences=sentences,
    methods=methods,
    of_cohort=of_cohort,
)
