"""Worse states beside a good one in the last sessions, and whether they are disengagement.

Choices can show only that a state is worse. Missing or slow responses, which the model has not
seen, are the evidence that the animal was disengaged in it. With `model.omissions` it has seen the
missing ones, and a state with few responses could look worse for that alone.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...support.wording import counted
from ..columns import observed
from ..fitted_animal import FittedAnimal, measure
from ..inference import CREDIBLE, LEVEL, ROUNDING, average, paired_test, with_holm
from ..intervals import summaries
from ..phrases import corrected_p, effect
from ..record import Analysis, Cohort, Sentence, Tables

NO_RESPONSE = "no_response"
SIGNS = (NO_RESPONSE, "reaction_time")
"""A column whose name starts so is a sign of disengagement if it is higher."""


def of_animal(fitted: FittedAnimal) -> Tables:
    """The share of its late trials in worse states, if it has a good one; and their signs."""
    usage, limits = fitted.usage, fitted.limits
    performance = np.where(usage.in_use, usage.measures["performance"], np.nan)
    best = np.fmax.reduce(performance, axis=1, keepdims=True)
    searched = fitted.late & (fitted.types(best) == 3)
    if searched.any((1, 2)).mean() < 0.5:
        return {}
    worse = searched & (best - performance > limits.disengagement_margin)
    share = average(worse, usage.trials * fitted.late, axis=(1, 2))
    drop = average(best - performance, usage.trials * worse, axis=(1, 2))
    chance = worse.any((1, 2)).mean()
    drop = np.where(chance >= 0.5, drop, np.nan)
    row = summaries({"worse_share": share[:, None], "performance_drop": drop[:, None]})
    tables = {
        "_worse": pd.DataFrame(row).assign(p_worse=chance, worse=chance >= CREDIBLE),
        "measures": pd.DataFrame([measure("worse_share", share, "states")]),
    }
    if chance >= 0.5:
        tables["_signs"] = pd.DataFrame(_signs(fitted, usage.on_trials(worse)))
    return tables


def _signs(fitted: FittedAnimal, worse: NDArray) -> Iterator[dict]:
    """How much higher each is in worse states, whose probability is `worse` (trials,).

    That is in the share of trials without a response, or in a column's rank within its session (0
    to 1). All animals slow down late in a session, and errors are slow in any state, so the time in
    the session, the stimulus's strength and the errors are covariates.
    """
    animal, session, silent = fitted.animal, fitted.animal.session_index, fitted.animal.choice == 0
    late = session[:, None] == np.flatnonzero(fitted.late)
    x = np.column_stack(
        [worse, late, np.vander(fitted.position, 4)[:, :-1], abs(animal.trials["stimulus"])]
    )
    errors = ~silent & (animal.correct_side != 0) & (animal.choice != animal.correct_side)
    signs = {} if animal.task.omissions else {NO_RESPONSE: (1.0 * silent, x)}
    for name, values in observed(animal, fitted.limits).items():
        rank = values.mask(silent).groupby(session).rank(pct=True).to_numpy()
        signs[name] = rank, np.column_stack([x, errors])
    for name, (y, design) in signs.items():
        known = late.any(1) & ~np.isnan(y)
        if known.any() and min(np.ptp(y[known]), np.ptp(worse[known])) > ROUNDING:
            yield {"column": name, "excess": np.linalg.lstsq(design[known], y[known])[0][0]}


def of_cohort(cohort: Cohort) -> Tables:
    """Each animal's worse states, and a test of each sign over the animals that likely have one."""
    if "_worse" not in cohort.tables:
        return {}
    animals, signs = cohort["_worse"], cohort.tables.get("_signs", pd.DataFrame())
    if signs.empty:
        return {"disengagement": animals}
    excess = signs.pivot(index="subject", columns="column", values="excess")
    tests = pd.DataFrame([{"column": name, **paired_test(own)} for name, own in excess.items()])
    return {
        "disengagement": animals.join(excess.add_prefix("excess_"), on="subject"),
        "disengagement_tests": with_holm(tests),
    }


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    if "disengagement" not in cohort.tables:
        return
    animals = cohort["disengagement"]
    text = (
        f"In {animals['worse'].sum() or 'none'} of the {counted(len(animals), 'animal')} that "
        "ended with a good state, the last sessions credibly held a worse one too."
    )
    if animals["worse"].any():
        tests = cohort.tables.get("disengagement_tests", pd.DataFrame(columns=["p_holm"]))
        signs = 0
        for _, test in tests[tests["p_holm"] <= LEVEL].iterrows():
            name, higher = test["column"], test["difference"] > 0
            what = (
                "share of trials without a response" if name == NO_RESPONSE else f"rank of {name}"
            )
            text += (
                f" In such states the {what} differed by {effect(test)}, "
                f"{corrected_p(test['p_holm'])}."
            )
            signs += higher and name.lower().startswith(SIGNS)
        text += (
            " That is evidence that the animals were disengaged in them."
            if signs
            else " No sign that the model has not seen, such as slow responses, shows that this is "
            "a loss of engagement."
        )
    yield Sentence(text, "states", "worse states")


ANALYSIS = Analysis(
    rank=100,
    question="Did trained animals fall into worse states?",
    finding="states",
    figures={"disengagement": "disengagement.performance_drop"},
    sentences=sentences,
    methods=(
        "An animal had a worse state if, in 95% of the draws, one of its last {late_sessions} "
        "sessions held a good state and another that performed over {disengagement_margin} below "
        "it."
    ),
    left_out=lambda fitted: fitted.lucky_performance,
    of_animal=of_animal,
    of_cohort=of_cohort,
    measures=("worse_share",),
)
