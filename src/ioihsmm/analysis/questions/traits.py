"""Measures against numeric traits of the animals, such as their age."""

from collections.abc import Iterator
from math import factorial, prod

import numpy as np
import pandas as pd

from ...settings import Settings
from ..comparisons import Sample, confounded, corrected, samples, unlike_reason, unmeasured
from ..inference import LEVEL, Contrast, correlation, correlation_row
from ..phrases import capital, corrected_p, in_words, joined, with_interval
from ..record import Analysis, Cohort, Sentence, Tables


def of_cohort(cohort: Cohort) -> Tables:
    """A row per trait and measure: their correlation within strata."""
    if cohort.numbers is None:
        return {}
    traits = cohort.numbers.dropna(subset="trait").drop(columns="measure")
    tests = [
        {"trait": sample.by, "measure": sample.measure, "censored": sample.rows["censored"].sum()}
        | _correlate(cohort, sample)
        | {
            "finding": sample.finding,
            "_least_p": 1 / prod(map(factorial, sample.strata.sum(0, int))),
        }
        for sample in samples(cohort, traits, "trait")
    ]
    if not tests:
        return {}
    shuffles = cohort.limits.groups.permutations
    return {"traits": traits, "trait_tests": corrected(pd.DataFrame(tests), "trait", shuffles)}


def _correlate(cohort: Cohort, sample: Sample) -> dict:
    """A relation must also hold among animals with like amounts of data."""
    level, strata = sample.rows["level"].to_numpy(float), sample.strata
    about = (
        level,
        sample.values,
        (0, sample.doubts),
        cohort.shuffles("traits", sample.by, sample.measure),
    )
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


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    if cohort.limits.groups.traits and cohort.members is None:
        yield from unmeasured(cohort)
    if "trait_tests" not in cohort.tables:
        return
    for trait, tests in cohort["trait_tests"].groupby("trait", sort=False):
        for _, test in tests.dropna(subset="p").iterrows():
            name, verb = in_words(test["measure"]), "was not found to go"
            if test["p_holm"] <= LEVEL:
                verb = "rose" if test["r"] > 0 else "fell"
            text = (
                f"{capital(name)} {verb} with {trait} ({corrected_p(test['p_holm'])}): "
                f"r = {with_interval(*test[['r', 'ci_low', 'ci_high']])}."
            )
            yield Sentence(f"{name} against {trait}", text, test["finding"])
        for reason, untested in tests.groupby("reason", sort=False):
            names = in_words(*untested["measure"])
            yield Sentence("", f"{capital(names)} cannot be tested against {trait}. {reason}", None)


def methods(settings: Settings) -> str:
    asked = settings.analysis.groups
    return (
        f"Measures were correlated with {joined(asked.traits)}"
        f"{f' within each {asked.strata}' if asked.strata else ''}, with Holm's correction for "
        "their number. A relation also had to hold with the amounts of data as covariates."
    )


ANALYSIS = Analysis(
    rank=50,
    question="Did the traits matter?",
    finding=None,
    figures={"traits": "trait_tests"},
    sentences=sentences,
    methods=methods,
    of_cohort=of_cohort,
)
