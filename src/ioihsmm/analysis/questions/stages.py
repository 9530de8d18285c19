"""Stages of learning, and how long it took to reach them."""

import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...errors import InputWarning
from ...posterior.stages import LEAST_BLOCKS, against_chance, blocks, easy_accuracy
from ...support.wording import counted
from ..choice_tables import has_pmf
from ..fitted_animal import GO_NOGO, TRIALS, FittedAnimal, measure
from ..inference import ROUNDING
from ..phrases import joined, percent
from ..record import Analysis, Cohort, Sentence, Tables
from ..survival import drawn_times, kaplan_meier

STAGES = (1, 2, 3)


def of_animal(fitted: FittedAnimal) -> Tables:
    """A time runs to the end of the first session of the stage or criterion.

    If that is never reached, it runs to the end of training, and is censored.
    """
    usage, starts = fitted.usage, fitted.animal.session_starts
    stage, types = usage.stage, fitted.types(usage.measures["performance"])
    median = np.quantile(stage, 0.5, axis=0, method="higher")
    subject = {
        **{f"stage_{k}_sessions": (stage == k).sum(1).mean() for k in STAGES},
        "final_stage": median[-1],
        "learned": median[-1] == 3,
        "p_learned": np.mean(stage[:, -1] == 3),
        "caution": _caution(fitted),
    }
    if subject["caution"]:
        warnings.warn(f"{fitted.animal.subject}: {subject['caution']}", InputWarning, stacklevel=2)
    sessions = {
        "stage": median,
        **{
            f"share_type_{k}": (usage.trials * (types == k)).sum(1).mean(0) / np.diff(starts)
            for k in STAGES
        },
    }
    measures = []
    goals = {"stage_2": stage >= 2, "stage_3": stage >= 3, "criterion": _trained(fitted)}
    for goal, reached in goals.items():
        count = np.minimum((~reached).sum(-1) + 1, len(starts) - 1)
        about = None if goal == "criterion" else "stages", (TRIALS,), ~reached[..., -1]
        measures.append(measure(f"sessions_to_{goal}", count, *about))
        measures.append(measure(f"trials_to_{goal}", starts[count], *about))
    tables = {"subjects": [subject], "sessions": sessions, "measures": measures}
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}  # type: ignore[call-overload]


def _trained(fitted: FittedAnimal) -> NDArray[np.bool_]:
    """(sessions,) from the first of a run that meets `analysis.criterion`, by the choices alone.

    A session with too few responses to easy stimuli neither counts nor breaks a run.
    """
    animal, limits = fitted.animal, fitted.limits
    side, chance = fitted.usage.psychometrics.scored_side, fitted.usage.psychometrics.chance
    accuracy, answered = easy_accuracy(animal, side), np.bincount(animal.session_index, side != 0)
    judged, run = (
        (answered >= limits.min_responses) & ~np.isnan(accuracy),
        limits.criterion.sessions,
    )
    good = accuracy[judged] >= against_chance(limits.criterion.accuracy, chance) - ROUNDING
    starts = np.zeros(len(judged), bool)
    starts[judged] = sliding_window_view(np.pad(good, (0, run)), run)[:-1].all(1)
    return np.maximum.accumulate(starts)


def _caution(fitted: FittedAnimal) -> str | None:
    """Why the stages may not say whether an animal learned."""
    animal, psychometrics, judged = fitted.animal, fitted.usage.psychometrics, fitted.judged
    each = np.eye(len(animal.regressors))
    if has_pmf(animal) and not np.ptp(psychometrics.pmf(each), axis=1).any():
        return "No regressor follows the stimulus, so every state counts as flat."
    if judged.mean() < 0.5:
        return (
            f"{(~judged).sum()} of {len(judged)} sessions cannot start a stage: they "
            f"have under {fitted.limits.min_responses} responses (analysis.min_responses)."
        )
    if psychometrics.by_trial and len(blocks(animal, psychometrics)) < LEAST_BLOCKS:
        return "The better response changes so rarely that a mere liking for it can start a stage."
    return None


def of_cohort(cohort: Cohort) -> Tables:
    """Kaplan-Meier curves: a row per stage (2 and 3) and session, of all animals and by group."""
    times = {k: cohort.measure(f"sessions_to_stage_{k}") for k in STAGES[1:]}

    def curves(subjects: pd.Series) -> pd.DataFrame:
        own = {k: kaplan_meier(*drawn_times(rows.loc[subjects])) for k, rows in times.items()}
        return pd.concat(own, names=["stage"]).droplevel(1).reset_index()

    tables = {"time_to_stage": curves(times[3].index.to_series())}
    if cohort.members is not None:
        members = cohort.members[cohort.members["subject"].isin(times[3].index)]
        groups = members.groupby(["grouping", "group"], sort=False)["subject"]
        if by_group := {key: curves(subjects) for key, subjects in groups}:
            stacked = pd.concat(by_group, names=["grouping", "group"])
            tables["group_time_to_stage"] = stacked.droplevel(2).reset_index()
    return tables


def median_session(curve: pd.DataFrame) -> str | None:
    """The session by which half of the animals have reached a stage, with its interval."""
    median, early, late = (
        next(iter(curve.loc[curve[name] >= 0.5 - 1e-9, "session_number"].clip(1)), None)
        for name in ("reached", "ci_high", "ci_low")
    )
    return median and f"session {median} ({early} {f'to {late}' if late else 'or later'})"


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    limits, learned = cohort.applied, cohort["subjects"]["learned"].dropna()
    text = (
        f"{learned.sum()} of {counted(len(learned), 'animal')} learned, which means reaching stage "
        f"3: most trials are in states with a performance of {limits.type_3_performance:.0%} or "
        "more."
    )
    if (chance := cohort["subjects"]["chance"].mean()) != 0.5:
        text += f" Chance is {chance:.0%}."
    medians = {
        k: median_session(cohort["time_to_stage"].query(f"stage == {k}")) for k in STAGES[1:]
    }
    # The curve can pass a half on its last animal alone, if the others' training ended early.
    seen = [k for k in medians if (cohort["subjects"]["final_stage"].dropna() >= k).mean() >= 0.5]
    if reached := [f"stage {k} by {medians[k]}" for k in seen if medians[k]]:
        text += f" Half of all had reached {joined(reached)}."
    yield Sentence(text, "stages", "when animals learned")
    censored = cohort.measure("sessions_to_criterion")["censored"]
    text = (
        f"By their choices alone, {(~censored).sum()} of {len(censored)} met the criterion of "
        f"{percent(limits.criterion.accuracy)} correct in "
        f"{counted(limits.criterion.sessions, 'session')} running"
    )
    alike = ", with go and no-go trials counting alike" * (
        cohort["subjects"]["task"].iloc[0] == GO_NOGO
    )
    yield Sentence(f"{text}{alike}.")


ANALYSIS = Analysis(
    rank=20,
    question="When was the task learned?",
    finding="stages",
    figures=dict.fromkeys(["time_to_stage", "stages", "types"], "time_to_stage"),
    sentences=sentences,
    methods=(
        "Stages 2 and 3 began once, for {stage_sessions} session(s) running, states with a "
        "performance of at least {type_2_performance} and {type_3_performance} held a share of "
        "over {stage_share} of the trials, and the animal's own choices were better than chance. "
        "The criterion was an accuracy of {criterion.accuracy} for {criterion.sessions} "
        "session(s) running. Times that were not reached were censored, and summarised by "
        "Kaplan-Meier curves."
    ),
    left_out=lambda fitted: fitted.no_performance,
    of_animal=of_animal,
    of_cohort=of_cohort,
    measures=tuple(
        map("_to_".join, product(("sessions", "trials"), ("stage_2", "stage_3", "criterion")))
    ),
)
