"""Setbacks, which the journal version calls regressions: sessions behind an earlier one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...posterior.stages import easy_accuracy
from ...support.wording import counted
from ..fitted_animal import FittedAnimal, measure
from ..inference import CREDIBLE, average
from ..record import Analysis, Cohort, Sentence, Tables


def of_animal(fitted: FittedAnimal) -> Tables:
    """Which sessions are setbacks, and their `shortfall`.

    The best so far of noisy numbers is too high, so nearly all draws must put a session behind one
    and the same earlier session, and the animal's own accuracy must agree.
    """
    psychometrics, margin = fitted.usage.psychometrics, fitted.limits.regression_margin
    drawn = np.where(fitted.judged, fitted.usage.curves["performance"], np.nan)
    accuracy = easy_accuracy(fitted.animal, psychometrics.scored_side)
    shortfall = np.full(len(accuracy), np.nan)
    for session in range(1, len(accuracy)):
        behind = drawn[:, :session] - drawn[:, session, None]
        credible = (behind > margin).mean(0) >= CREDIBLE
        credible &= accuracy[:session] - accuracy[session] > margin
        if credible.any():
            shortfall[session] = behind[:, credible].mean(0).max()
    setback = ~np.isnan(shortfall)
    share = measure("regression_share", average(setback, fitted.judged), "learning_curve")
    return {
        "sessions": pd.DataFrame({"regression": setback, "shortfall": shortfall}),
        "measures": pd.DataFrame([share]),
    }


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    sessions = cohort["sessions"]
    sessions = sessions[sessions["judged"] & sessions["regression"].notna()]
    found = sessions.dropna(subset="shortfall")
    text = f"None of {counted(len(sessions), 'session')} fell credibly behind an earlier one."
    if len(found):
        text = (
            f"{len(found)} of {counted(len(sessions), 'session')}, in "
            f"{counted(found['subject'].nunique(), 'animal')}, fell credibly behind an earlier "
            f"one, by a median of {100 * found['shortfall'].median():.0f} points of performance."
        )
    yield Sentence(text, "learning_curve", "setbacks")


ANALYSIS = Analysis(
    rank=90,
    question="Were there setbacks?",
    finding="learning_curve",
    figures={"regressions": "sessions.shortfall"},
    sentences=sentences,
    methods=(
        "A session was a setback if its performance lay over {regression_margin} below that of "
        "one earlier session, in 95% of the draws and in the animal's own accuracy."
    ),
    left_out=lambda fitted: fitted.lucky_performance,
    of_animal=of_animal,
    measures=("regression_share",),
)
