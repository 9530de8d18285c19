"""The cohort's learning curves, by group: over sessions, and over the common timeline."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray
from scipy.special import ndtri

from ...posterior.rates import OF_DETECTION
from ...settings.task import Task
from ...support.streams import stream
from ..fitted_animal import KEPT_DRAWS, FittedAnimal, measure
from ..inference import average, mean_over_animals
from ..learning_curve import uninformed_sessions
from ..phrases import with_interval
from ..record import Analysis, Cohort, Sentence, Tables
from ..timeline import numbered, stretched

EVERYONE = "all"
"""The `grouping` and `group` of the curves of all animals."""
UNBOUNDED = ("d_prime", "criterion")
"""The curves that are neither weights nor shares."""
_TOLD = {
    "performance": "Mean performance",
    "hit_rate": "The hit rate",
    "false_alarm_rate": "The false alarm rate",
    "d_prime": "Mean d′",
    "criterion": "The mean criterion",
    "p_no_response": "The probability of not responding",
}


def of_animal(fitted: FittedAnimal) -> Tables:
    """Its curves, where the data inform them, and where they end.

    A fitted curve lags behind a learner that has few trials, so the late rates are counted.
    """
    animal, drawn = fitted.animal, fitted.usage.curves
    shown = {name: fitted.judged for name in drawn if not name.startswith("weight_")}
    if animal.task.omissions:  # a session without responses tells that well
        shown["p_no_response"] = np.ones_like(fitted.judged)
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
    measures += [measure(f"late_{name}", draws, None) for name, draws in _counted(fitted).items()]
    rows = pd.DataFrame({"session_number": np.arange(len(fitted.judged)) + 1, **curves})
    return {"_curves": rows, "measures": pd.DataFrame(measures)}


def _counted(fitted: FittedAnimal) -> dict[str, NDArray[np.float64]]:
    """Draws of what the choices of the last sessions show, without any fit."""
    animal, side = fitted.animal, fitted.usage.psychometrics.scored_side
    found = {"performance": fitted.share(animal.choice == side, fitted.scored_kinds, fitted.late)}
    rng, late = stream(0, "late"), fitted.late[animal.session_index]

    def rate(hit: NDArray) -> tuple[NDArray, NDArray]:
        """Draws around the share, and around its z, with half a trial added to each outcome."""
        draws = rng.beta(hit.sum() + 0.5, (~hit).sum() + 0.5, 4 * KEPT_DRAWS)
        z = ndtri(draws) - ndtri(draws).mean() + ndtri((hit.sum() + 0.5) / (len(hit) + 1))
        return draws - draws.mean() + hit.mean(), z

    went = [
        animal.choice[late & (animal.choice != 0) & (animal.correct_side == due)] > 0
        for due in (1, -1)
    ]
    if animal.task.go_nogo and all(map(len, went)):
        (found["hit_rate"], hit), (found["false_alarm_rate"], alarm) = map(rate, went)
        found |= {"d_prime": hit - alarm, "criterion": -(hit + alarm) / 2}
    if animal.task.omissions:  # sessions without responses count here
        last = animal.session_starts[-1 - min(fitted.limits.late_sessions, len(fitted.late))]
        found["no_response_share"] = rate(animal.choice[last:] == 0)[0]
    return found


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
    for name in (name for name in curves.columns if f"_{name}" in curves):
        means, doubts = (
            np.where(rows >= 0, curves[n].to_numpy()[rows], np.nan) for n in (name, f"_{name}")
        )
        found = mean_over_animals(means, shared=average(doubts, axis=0))
        found = found if name.startswith(("weight_", *UNBOUNDED)) else found.clip(0, 1)
        for end, column in {"": "mean", "_low": "ci_low", "_high": "ci_high"}.items():
            columns[name + end] = found[column].to_numpy()
    return pd.DataFrame(facts | columns)


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    for reason in cohort["subjects"]["no_performance"].dropna().unique():
        yield Sentence(f"Performance is left out, because {reason}.")
    curve = cohort["curves"].query("over == 'timeline'")[: cohort.limits.timeline_points]
    for name in (name for name in _TOLD if name in curve and curve[name].count()):
        known = curve[[name, f"{name}_low", f"{name}_high"]].dropna(subset=name)
        first, last = (with_interval(*known.iloc[i], share=name not in UNBOUNDED) for i in (0, -1))
        judged = " with enough responses" * bool(curve[name].iloc[[0, -1]].isna().any())
        text = (
            f"{_TOLD[name]} went from {first} in the first session{judged} to {last} in the last."
        )
        yield Sentence(
            text,
            "learning_curve",
            "mean performance" if name == "performance" else "the other curves",
        )


def methods(task: Task) -> str:
    easy = "stimuli of strength {easy_strength} or more (or else the strongest)"
    late = "Late performance was the observed accuracy on such trials"
    if task.go_nogo:
        text = (
            "A state's hit and false alarm rates were its mean probabilities of a go on its own go "
            "and no-go trials, d′ was the difference of their z scores, and the criterion minus "
            f"their mean. Its performance was the mean of its hit rate on {easy} and its rate of "
            "correct rejections."
        )
        late = (
            "Late measures were counted from the choices (for d′ and the criterion, with half a "
            "trial added to each outcome)"
        )
    elif task.options:
        text = (
            "A state's performance was its mean probability of a correct choice on its own trials: "
            f"if there was a cue, on {easy}, with each option counting alike. Where only rewards "
            "told which choices were correct, it was the rewarded share."
        )
    else:
        text = (
            f"A state's performance was its probability of a correct choice on {easy}, with "
            "history at zero; where no stimulus told the correct side, on its own trials."
        )
        late += ", with both sides counting alike,"
    return (
        f"{text} Learning curves average the states' values over a session's trials. {late} in "
        "the last {late_sessions} sessions."
    )


ANALYSIS = Analysis(
    rank=10,
    question="How did learning go?",
    finding="learning_curve",
    figures={"curves": "curves"},
    sentences=sentences,
    methods=methods,
    of_animal=of_animal,
    of_cohort=of_cohort,
    measures=tuple(
        f"late_{name}"
        for name in ("performance", *OF_DETECTION, "no_response_share", "weight_{regressor}")
    ),
)
