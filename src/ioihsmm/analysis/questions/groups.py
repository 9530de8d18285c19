"""Measures against groups of animals, such as genotypes."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from math import factorial, prod

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from ..comparisons import Sample, confounded, corrected, samples, told, unlike_reason
from ..inference import FEW_ANIMALS, LEVEL, ROUNDING, Contrast, Effect, Shuffles, mean_over_animals
from ..phrases import effect
from ..record import Analysis, Cohort, Sentence, Tables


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
        sizes, timed = found["animals"], {"horizon": sample.horizon} | last
        means.append(pd.DataFrame(keys | {"group": names, **found} | timed))
        pairs, p, reason = _compare(cohort, sample, groups)
        for (a, b), (difference, low, high, _) in pairs.items():
            row = {"group": names[b], "reference": names[a], "animals": sizes[b]}
            row |= {"reference_animals": sizes[a], "difference": difference}
            effects.append(keys | row | {"ci_low": low, "ci_high": high} | timed)
        least, censored = _least_p(groups, sample.strata), sample.rows["censored"].sum()
        row = {"groups": len(names), "animals": len(groups), "censored": censored}
        tests.append(keys | row | {"p": max(p, least), "reason": reason, "_least_p": least} | last)
    if not tests:
        return {}
    return {
        "group_members": cohort.members,
        "group_means": pd.concat(means),
        "group_effects": pd.DataFrame(effects),
        "group_tests": corrected(pd.DataFrame(tests), "grouping", cohort),
    }


def _compare(cohort: Cohort, sample: Sample, groups: NDArray) -> tuple[dict, float, str | None]:
    """The `Effect` of each pair of `groups` (animals, groups), and the p of any, or why not.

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
        return effects, np.nan, reason

    t = cohort.shuffles("groups", sample.by, sample.measure).t([*tested.values()], values, strata)
    for (pair, plain), reach in zip(tested.items(), np.quantile(t, 1 - LEVEL, axis=0), strict=True):
        value, half = effects[pair].value, min(reach * plain.error(values), np.ptp(values))
        effects[pair] = effects[pair].widened(Effect(value, value - half, value + half, 0))
    by_welch = min(1, len(tested) * min(effects[pair].p for pair in tested))
    return effects, max(by_welch, Shuffles.p(t.max(1))), None


def _least_p(groups: NDArray, strata: NDArray) -> float:
    """The share of all shuffles that only rename the groups."""
    counts = (groups.T @ strata).astype(int).tolist()
    renamings = prod(map(factorial, Counter(map(tuple, counts)).values()))
    within = prod(factorial(n) for own in counts for n in own)
    return renamings * within / prod(factorial(int(n)) for n in strata.sum(0))


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    def result(test: pd.Series) -> str:
        found = test["p_holm"] <= LEVEL
        text = f"{'differed' if found else 'was not found to differ'} by {test['grouping']}"
        effects = cohort["group_effects"].merge(test[["grouping", "measure"]].to_frame().T)
        if found or len(effects) == 1:
            width = effects["ci_high"] - effects["ci_low"] + ROUNDING
            pair = effects.iloc[np.nanargmax(effects["difference"].abs() / width)]
            text += f": {'most clearly, ' * (len(effects) > 1)}{pair['group']} less "
            text += f"{pair['reference']} was {effect(pair)}"
        return text

    return told(cohort, "group_tests", "grouping", "by", result)


ANALYSIS = Analysis(
    rank=40,
    question="Did the groups differ?",
    finding=None,
    figures={"groups": "group_tests"},
    sentences=sentences,
    methods=(
        "Groups were compared{within} by Welch's statistic, and times by their restricted means. "
        "We report the largest p of three: from the t distribution, from {groups.permutations:,} "
        "shuffles of the animals and, if groups differed in their amounts of data, with those as "
        "covariates. Holm's method corrected for the number of measures."
    ),
    of_cohort=of_cohort,
)
