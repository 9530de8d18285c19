"""Whether new states appear as a session starts, beside twins whose states begin at any time.

A fit moves some changes to the start of a session, so a peak there means nothing by itself.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...posterior.usage import Usage
from ..fitted_animal import FittedAnimal
from ..phrases import percent
from ..record import Analysis, Cohort, Sentence, Tables
from ..twins import beside_twins, fit_twin, twin_sentence

START = 0.05
"""The share of a session that counts as its start."""


def of_animal(fitted: FittedAnimal) -> Tables:
    """The share of its new states that appear at a session's start, and that of its twin."""
    trials, sessions = len(fitted.position), len(fitted.late)

    def moved(jumps: NDArray, rng: np.random.Generator) -> NDArray:
        delay = round(rng.uniform(-0.5, 0.5) * trials / sessions)
        return jumps[(np.arange(trials) - delay).clip(0, trials - 1)]

    shares = {"start_share": _at_start(fitted.usage, fitted.position), "twin_start_share": np.nan}
    if not np.isnan(shares["start_share"]):
        twin = Usage(*fit_twin(fitted, "moved", moved), fitted.settings)
        shares["twin_start_share"] = _at_start(twin, fitted.position)
    return {"subjects": pd.DataFrame([shares])}


def _at_start(usage: Usage, position: NDArray) -> float:
    """NaN unless most draws have a state besides the animal's first."""
    first = usage.first_trials
    new = usage.counted & (
        first > np.where(usage.counted, first, len(position)).min(1, keepdims=True)
    )
    return np.mean(position[first[new]] < START) if new.any(1).mean() > 0.5 else np.nan


def of_cohort(cohort: Cohort) -> Tables:
    return {"introductions": beside_twins(cohort["subjects"], "start_share")}


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    if "introductions" in cohort.tables:
        text = (
            f"Of an animal's new states, {{}} appeared in the first {percent(START)} of a session, "
            "and {} in twins whose states begin at any time."
        )
        yield Sentence(twin_sentence(text, cohort["introductions"]), "states", "new states")


ANALYSIS = Analysis(
    rank=80,
    question="Did new states come with a new session?",
    finding="states",
    figures={"introductions": "introductions"},
    sentences=sentences,
    methods=(
        "The share of new states that appeared in the first 5% of a session was set against that "
        "in simulated twins, whose jumps were moved by up to half a session."
    ),
    of_animal=of_animal,
    of_cohort=of_cohort,
)
