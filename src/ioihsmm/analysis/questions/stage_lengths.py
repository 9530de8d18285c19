"""Whether an animal that is slow in one stage stays long in another."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
    covariance = np.cov([(fitted.usage.stage == k).sum(1) for k in STAGES], bias=True)
    doubts = {f"_doubt_{a}{b}": covariance[a - 1, b - 1] for a, b in product(STAGES, STAGES)}
    return {"subjects": pd.DataFrame([doubts])}


def without_shared_error(x: NDArray, y: NDArray, shared: float) -> NDArray:
    """`y` without as much of its covariance with `x` as that of their errors could explain.

    A boundary that is placed too late lengthens one stage and shortens the next.
    """
    if len(set(x)) < 2:
        return y
    variance, covariance = np.cov(x, y)[0]
    return y - x * np.clip(shared, min(0, covariance), max(0, covariance)) / variance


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
            y = without_shared_error(x, y, animals[f"_doubt_{a}{b}"].mean())
            doubts = animals[f"_doubt_{a}{a}"], animals[f"_doubt_{b}{b}"]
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
    methods=(
        "The stages' lengths were correlated over the animals that reached stage 3, less what "
        "the doubt about their shared boundary could explain."
    ),
    left_out=lambda fitted: fitted.no_performance,
    of_animal=of_animal,
    of_cohort=of_cohort,
)
