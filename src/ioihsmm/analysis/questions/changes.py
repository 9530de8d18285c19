"""Sudden against gradual change, beside twins that change only gradually."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from ...model.response import Responses
from ...posterior.change import switch_share
from ...posterior.usage import Usage
from ..fitted_animal import FittedAnimal
from ..intervals import ENDS
from ..record import Analysis, Cohort, Sentence, Tables
from ..twins import beside_twins, fit_twin, twin_sentence

SMOOTHING = 2
"""A twin spreads each jump over this many sessions on either side."""


def of_animal(fitted: FittedAnimal) -> Tables:
    """Its share of change by switches, and the share and states that a fit finds in its twin."""
    found, trials = (
        fitted.posterior.diagnostics,
        SMOOTHING * len(fitted.position) // len(fitted.late),
    )

    def smoothed(jumps: NDArray, _: np.random.Generator) -> NDArray:
        once = uniform_filter1d(jumps, trials, 0, mode="nearest")
        return uniform_filter1d(once, trials, 0, mode="nearest")

    twin, draws = fit_twin(fitted, "smooth", smoothed)
    shares = dict(
        zip((f"switch_share{end}" for end in ENDS), found["switch_share"].values(), strict=True)
    )
    metric = Responses.of(twin).metric
    shares["twin_switch_share"] = np.mean([switch_share(twin, draw, metric) for draw in draws])
    shares["twin_states"] = Usage(twin, draws, fitted.settings).n_states.mean()
    return {"subjects": pd.DataFrame([{"switches": found["mean_switches"], **shares}])}


def of_cohort(cohort: Cohort) -> Tables:
    return {"changes": beside_twins(cohort["subjects"], "switch_share")}


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    text = (
        "Sudden switches made {} of an animal's change, and {} in twins that change only gradually."
    )
    yield Sentence(twin_sentence(text, cohort["changes"]), "states", "sudden change")


ANALYSIS = Analysis(
    rank=70,
    question="Was change sudden or gradual?",
    finding="states",
    figures={"changes": "changes"},
    sentences=sentences,
    methods=(
        "The share of the weights' variance that switches made was set against that in a simulated "
        "twin of each animal, which had its trials and fitted weights, with each jump spread over "
        "four sessions. Twins were fitted by short chains."
    ),
    of_animal=of_animal,
    of_cohort=of_cohort,
)
