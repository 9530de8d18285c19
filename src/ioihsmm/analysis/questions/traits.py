"""Measures against numeric traits of the animals, such as their age."""

from math import factorial, prod

import numpy as np
import pandas as pd

from ..comparisons import Sample, confounded, corrected, samples, told, unlike_reason
from ..inference import LEVEL, Contrast, correlation, correlation_row
from ..phrases import effect
from ..record import Analysis, Cohort, Tables


def of_cohort(cohort: Cohort) -> Tables:
    """A row per trait and measure: their correlation within strata."""
    if cohort.numbers is None:
        return {}
    traits = cohort.numbers.dropna(subset="trait").drop(columns="measure")
    tests = []
    for sample in samples(cohort, traits, "trait"):
        row = {"trait": sample.by, "measure": sample.measure, **_correlate(cohort, sample)}
        row |= {"censored": sample.rows["censored"].sum(), "finding": sample.finding}
        tests.append(row | {"_least_p": 1 / prod(map(factorial, sample.strata.sum(0, int)))})
    if not tests:
        return {}
    return {"traits": traits, "trait_tests": corrected(pd.DataFrame(tests), "trait", cohort)}


def _correlate(cohort: Cohort, sample: Sample) -> dict:
    """A relation must also hold among animals with like amounts of data."""
    level, strata = sample.rows["level"].to_numpy(float), sample.strata
    shuffles = cohort.shuffles("traits", sample.by, sample.measure)
    about = level, sample.values, (0, sample.doubts), shuffles
    if found := correlation(*about, strata=strata):
        trait = (level - level.mean())[:, None] / level.std()
        if unlike := sample.unlike_amounts(trait):
            nuisance = np.column_stack([strata, *unlike.values()])
            allowing = correlation(*about, nuisance, strata)
            designs = (np.hstack([trait, others]) for others in (strata, nuisance))
            if not allowing or confounded(*(Contrast(design, [1]) for design in designs)):
                return correlation_row(len(level), None, unlike_reason("The trait", list(unlike)))
            found = found.widened(allowing)
    return correlation_row(len(level), found)


def _result(test: pd.Series) -> str:
    verb = "was not found to go" if test["p_holm"] > LEVEL else "rose" if test["r"] > 0 else "fell"
    return f"{verb} with {test['trait']}: r = {effect(test, 'r')}"


ANALYSIS = Analysis(
    rank=50,
    question="Did the traits matter?",
    finding=None,
    figures={"traits": "trait_tests"},
    sentences=lambda cohort: told(cohort, "trait_tests", "trait", "against", _result),
    methods=(
        "Measures were correlated with traits{within}, with Holm's correction for their number. A "
        "relation also had to hold with the amounts of data as covariates."
    ),
    of_cohort=of_cohort,
)
