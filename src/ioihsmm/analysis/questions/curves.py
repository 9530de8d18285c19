"""The cohort's learning curves, by group: over sessions, and over the common timeline."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from natsort import natsorted

from ..fitted_animal import FittedAnimal, measure
from ..inference import average, mean_over_animals
from ..learning_curve import uninformed_sessions
from ..phrases import with_interval
from ..record import Analysis, Cohort, Sentence, Tables
from ..timeline import numbered, stretched

EVERYONE = "all"
"""The `grouping` and `group` of the curves of all animals."""


def of_animal(fitted: FittedAnimal) -> Tables:
    """Its curves, where the data inform them, and where they end.

    A fitted curve lags behind a learner that has few trials, so `late_performance` is counted.
    """
    animal, drawn = fitted.animal, fitted.usage.curves
    shown = dict.fromkeys(["performance", "bias"], fitted.judged)
    for name, uninformed in zip(
        animal.regressors, uninformed_sessions(fitted.posterior).T, strict=True
    ):
        shown[f"weight_{name}"] = fitted.judged & ~uninformed
    curves = {name: np.where(at, drawn[name].mean(0), np.nan) for name, at in shown.items()}
    curves |= {f"_{name}": np.where(at, drawn[name].std(0), np.nan) for name, at in shown.items()}
    measures = [
        measure(f"late_{name}", average(drawn[name], fitted.late & at), "learning_curve")
        for name, at in shown.items()
        if name.startswith("weight_")
    ]
    side = fitted.usage.psychometrics.scored_side
    late = fitted.share(animal.choice == side, np.where(side, side, np.nan), fitted.late)
    measures.append(measure("late_performance", late, None))
    rows = pd.DataFrame({"session_number": np.arange(len(fitted.judged)) + 1, **curves})
    return {"_curves": rows, "measures": pd.DataFrame(measures)}


def of_cohort(cohort: Cohort) -> Tables:
    """A row per group and session, then per group and point of the timeline."""
    curves, points = cohort["_curves"], cohort.limits.timeline_points
    parts = [_means(curves, points, grouping=EVERYONE, group=EVERYONE)]
    if cohort.members is not None:
        for grouping, members in cohort.members.groupby("grouping", sort=False):
            for group in natsorted(set(members["group"])):
                own = curves["subject"].isin(members.loc[members["group"] == group, "subject"])
                parts.append(_means(curves[own], points, grouping=grouping, group=group))
    return {"curves": pd.concat(parts, ignore_index=True)}


def _means(curves: pd.DataFrame, points: int, **facts: object) -> pd.DataFrame:
    """The prior smooths all animals' curves alike, by about their posterior SD, `_<name>`."""
    rows = np.hstack([numbered(curves), stretched(curves, points)])
    longest = rows.shape[1] - points
    columns = {
        "over": np.repeat(["sessions", "timeline"], [longest, points]),
        "position": np.concatenate([np.arange(longest) + 1, np.linspace(0, 1, points)]),
        "animals": (rows >= 0).sum(0),
    }
    for name in curves.filter(regex="^(performance|bias|weight_)").columns:
        means, doubts = (
            np.where(rows >= 0, curves[n].to_numpy()[rows], np.nan) for n in (name, f"_{name}")
        )
        found = mean_over_animals(means, shared=average(doubts, axis=0))
        found = found if name.startswith("weight_") else found.clip(0, 1)
        for end, column in {"": "mean", "_low": "ci_low", "_high": "ci_high"}.items():
            columns[name + end] = found[column].to_numpy()
    return pd.DataFrame(facts | columns)


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    for reason in cohort["subjects"]["no_performance"].dropna().unique():
        yield Sentence(f"Performance, types and stages are left out, because {reason}.")
    curve = cohort["curves"].query("over == 'timeline'")[: cohort.limits.timeline_points]
    known = curve[["performance", "performance_low", "performance_high"]].dropna(
        subset="performance"
    )
    if len(known):
        first, last = (with_interval(*known.iloc[i], share=True) for i in (0, -1))
        judged = " with enough responses" * bool(curve["performance"].iloc[[0, -1]].isna().any())
        text = f"Mean performance went from {first} in the first session{judged} "
        text += f"to {last} in the last."
        yield Sentence(text, "learning_curve", "mean performance")


ANALYSIS = Analysis(
    rank=10,
    question="How did learning go?",
    finding="learning_curve",
    figures={"curves": "curves"},
    sentences=sentences,
    methods=(
        "A state's performance was its probability of a correct choice on stimuli of strength "
        "{easy_strength} or more (or else the strongest), with history at zero; where no stimulus "
        "told the correct side, on its own trials. Learning curves average the states' values "
        "over a session's trials. Late performance was the observed accuracy on such trials, with "
        "both sides counting alike, in the last {late_sessions} sessions."
    ),
    of_animal=of_animal,
    of_cohort=of_cohort,
    measures=("late_performance", "late_weight_{regressor}"),
)
