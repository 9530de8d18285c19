"""Whether an animal that is slow in one stage stays long in another."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from ..fitted_animal import FittedAnimal
from ..inference import LEVEL, correlation, correlation_row, with_holm
from ..phrases import corrected_p, effect
from ..record import Analysis, Cohort, Sentence, Tables
from .stages import STAGES

LEAST_LEARNED = 0.9
CUT_SHORT = (
    "Training ended before stage 3 for several animals. The others' stages all had to fit into it, "
    "which alone relates their lengths. That needs training until nearly all have learned."
)


def of_animal(fitted: FittedAnimal) -> Tables:
    doubts = {f"_stage_{k}_doubt": (fitted.usage.stage == k).sum(1).var() for k in STAGES}
    return {"subjects": pd.DataFrame([doubts])}


def of_cohort(cohort: Cohort) -> Tables:
    """A row per pair of stages, over the animals that reached stage 3.

    That stage ends with training, so its length counts only if training ended at a criterion.
    """
    staged = cohort["subjects"].dropna(subset="learned")
    animals, rows = staged[staged["learned"].astype(bool)], []
    for a, b in combinations(STAGES[: 2 + cohort.limits.trained_to_criterion], 2):
        row = correlation_row(len(animals), None, CUT_SHORT)
        if len(animals) >= LEAST_LEARNED * len(staged):
            x, y = (animals[f"stage_{k}_sessions"].to_numpy() for k in (a, b))
            doubts = animals[f"_stage_{a}_doubt"], animals[f"_stage_{b}_doubt"]
            found = correlation(x, y, doubts, cohort.shuffles("stages", f"{a}{b}"))
            row = correlation_row(len(animals), found)
        rows.append({"stage_a": a, "stage_b": b, **row})
    return {"stage_correlations": with_holm(pd.DataFrame(rows))}


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    for _, test in cohort["stage_correlations"].iterrows():
        pair = f"lengths of stages {test['stage_a']} and {test['stage_b']}"
        if pd.isna(test["p"]):
            continue
        verb = "were related" if test["p_holm"] <= LEVEL else "were not found to be related"
        text = f"The {pair} {verb}: r = {effect(test, 'r')}, {corrected_p(test['p_holm'])}."
        yield Sentence(text, "stages", f"the {pair}")


ANALYSIS = Analysis(
    rank=110,
    question="Did one slow stage foretell another?",
    finding="stages",
    figures={"stage_correlations": "stage_correlations.r"},
    sentences=sentences,
    methods="The stages' lengths were correlated over the animals that reached stage 3.",
    left_out=lambda fitted: fitted.no_performance,
    of_animal=of_animal,
    of_cohort=of_cohort,
)
