"""What becomes of an early bias: whether it lasts, and whether its side is learned better."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..fitted_animal import SESSIONS, FittedAnimal, measure
from ..inference import FEW_ANIMALS, LEVEL, Effect, average, correlation, correlation_row, with_holm
from ..phrases import corrected_p, effect
from ..record import Analysis, Cohort, Sentence, Tables

MEASURES = ("early_bias", "late_bias", "late_asymmetry")
NO_SIDES = "it sets left against right, and this task has no sides"


def of_animal(fitted: FittedAnimal) -> Tables:
    """Its bias in the first quarter of the sessions and in the last few, and its late slopes.

    The biases are counted from the choices, because a fit would carry one over into the other.
    `late_asymmetry` is the right slope less the left one, in the last quarter.
    """
    animal, sessions = fitted.animal, np.arange(len(fitted.judged))
    quarter = -(-len(sessions) // 4)
    spans = {
        "early_bias": fitted.judged & ~fitted.late & (sessions < quarter),
        "late_bias": fitted.late,
    }
    side = (
        np.sign(animal.trials["stimulus"].to_numpy())
        if animal.has_stimulus
        else animal.correct_side
    )
    sides = np.where(side, side, np.nan) if side.any() else side
    measures = [
        measure(name, fitted.share(animal.choice > 0, sides, span) - 0.5, None, (SESSIONS,))
        for name, span in spans.items()
    ]
    last = fitted.judged & (sessions >= len(sessions) - quarter)
    if not (reason := _why_no_slopes(fitted, last)):
        slopes = fitted.usage.curves["weight_right"] + fitted.usage.curves["weight_left"]
        measures.append(measure("late_asymmetry", average(slopes, last), "learning_curve"))
    return {"measures": pd.DataFrame(measures), "subjects": pd.DataFrame({"_no_slopes": [reason]})}


def _why_no_slopes(fitted: FittedAnimal, sessions: np.ndarray) -> str | None:
    animal = fitted.animal
    if not animal.has_stimulus:
        return "The task has no stimulus, so there are no slopes."
    if not {"right", "left", "bias"} <= set(animal.regressors):
        return "Slopes can be told from a bias only with the regressors right, left and bias."
    late = animal.x[sessions[animal.session_index] & (animal.choice != 0)]
    strength = late[:, [animal.regressors.index(side) for side in ("right", "left")]].sum(1)
    if not len(strength) or strength.std() < fitted.limits.min_strength_spread:
        return (
            "The last quarter of the sessions has no stimuli of clearly different strengths, so a "
            "difference between the slopes cannot be told from a bias."
        )
    return None


def of_cohort(cohort: Cohort) -> Tables:
    """A row each for the correlations of the early bias with the late one, and with the slopes.

    In an animal that lapses, a late bias alone flattens the slope on its own side. So a negative
    correlation with the slopes is no evidence: it has p = 1, and its interval reaches 0. A positive
    one must also hold at equal late bias, if the early bias has reversed.
    """
    values, doubts = (
        cohort["measures"]
        .pivot(index="subject", columns="measure", values=name)
        .reindex(columns=MEASURES)
        for name in ("value", "_doubt")
    )

    def with_early_bias(name: str, *given: str) -> tuple[int, Effect | None]:
        own = values[["early_bias", name, *given]].dropna()
        x, y, *others = own.to_numpy().T
        doubt = doubts.loc[own.index, "early_bias"], doubts.loc[own.index, name]
        nuisance = np.column_stack([np.ones(len(own)), *others])
        return len(own), correlation(x, y, doubt, cohort.shuffles(name), nuisance)

    (count, lasting), (animals, slopes) = map(with_early_bias, MEASURES[1:])
    nothing = Effect(0, 0, 0, 1)
    if slopes and slopes.value < 0:
        slopes = slopes.widened(nothing)
    elif slopes and lasting and lasting.value < 0:
        given = with_early_bias("late_asymmetry", "late_bias")[1]
        slopes = slopes.widened(given or nothing)
        slopes = slopes if given and given.value > 0 else slopes.widened(nothing)
    reasons = cohort["subjects"]["_no_slopes"].dropna()
    rows = [
        correlation_row(count, lasting) | {"finding": None},
        correlation_row(animals, slopes, reasons.mode()[0] if len(reasons) else FEW_ANIMALS)
        | {"finding": "learning_curve"},
    ]
    both = with_holm(pd.DataFrame(rows))
    return {"bias_persistence": both[:1], "asymmetry_prediction": both[1:]}


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    lasting, slopes = (
        cohort[name].iloc[0] for name in ("bias_persistence", "asymmetry_prediction")
    )
    if pd.notna(lasting["p"]):
        claim = "lasted" if lasting["r"] > 0 else "gave way to one to the other side"
        yield Sentence(_sentence(lasting, claim, "last"))
    if pd.notna(slopes["p"]):
        claim = "a steeper late slope on its side"
        text = _sentence(slopes, f"predicted {claim}", f"predict {claim}")
        yield Sentence(text, "learning_curve", "the late slopes")


def _sentence(test: pd.Series, found: str, sought: str) -> str:
    claim = found if test["p_holm"] <= LEVEL else f"was not found to {sought}"
    return f"An early bias {claim}: r = {effect(test, 'r')}, {corrected_p(test['p_holm'])}."


ANALYSIS = Analysis(
    rank=120,
    question="What became of an early bias?",
    finding=None,
    figures={"bias": "bias_persistence.r", "asymmetry": "asymmetry_prediction.r"},
    sentences=sentences,
    methods=(
        "Early and late bias were the observed share of rightward choices, with both sides' trials "
        "counting alike, in the first quarter of the sessions and in the last {late_sessions}."
    ),
    left_out=lambda fitted: None if fitted.animal.task.has_sides else NO_SIDES,
    of_animal=of_animal,
    of_cohort=of_cohort,
    measures=MEASURES,
)
