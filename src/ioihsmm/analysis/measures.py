"""The numbers per animal that are compared between groups and correlated with traits."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .columns import observed
from .estimates import Estimates, average
from .state_use import StateUse


class Measure(NamedTuple):
    """`finding` is the one whose verdict it carries; None if it rests on no fit."""

    label: str
    finding: str | None


MEASURES = {
    "sessions_to_stage_2": Measure("sessions to stage 2", "stages"),
    "sessions_to_stage_3": Measure("sessions to stage 3", "stages"),
    "late_performance": Measure("late performance", "learning_curve"),
    "states": Measure("number of states", "states"),
    "states_in_use": Measure("states in use per session", "states_in_use"),
    "regression_share": Measure("share of regressions", "states"),
    "disengaged_share": Measure("share disengaged", "states"),
    "trials_to_stage_2": Measure("trials to stage 2", "stages"),
    "trials_to_stage_3": Measure("trials to stage 3", "stages"),
    "sessions_to_criterion": Measure("sessions to criterion", None),
    "trials_to_criterion": Measure("trials to criterion", None),
    "early_bias": Measure("early bias", "learning_curve"),
    "late_asymmetry": Measure("late asymmetry", "learning_curve"),
}
"""Those that are compared unless `analysis.groups.measures` chooses. `measures` has more."""
FROM_CHOICES = ("training_sessions", "training_trials", "no_response_share")
TIME_TO_STAGE = {2: "sessions_to_stage_2", 3: "sessions_to_stage_3"}
TIMES = [name for name in MEASURES if "_to_" in name]
"""The measures that can be censored."""


def describe(name: str) -> Measure:
    """Any measure: one of `MEASURES`, a further one, or a user's own."""
    if name.startswith(("late_weight_", "late_bias")):
        return Measure(name.replace("_", " ", 2), "learning_curve")
    of_states = ":share_type_" in name or ":state_" in name
    return MEASURES.get(name, Measure(name, "states" if of_states else None))


def measures(use: StateUse, parts: dict[str, Estimates]) -> Estimates:
    """A row per measure that the task has, some of them taken from the animal's other `parts`.

    A time runs to the end of the first session of the stage or criterion. If that is never
    reached, it runs to the end of the last session and is `censored`: the true time is longer.
    """
    animal = use.animal
    values: dict[str, NDArray | float] = {
        "states": use.counted.sum(1),
        "states_in_use": use.in_use.sum(1).mean(1),
        **{name: value[:, 0] for name, value in parts["asymmetry"].values.items()},
        "late_bias": use.mean(use.measures["bias"], use.late) - 0.5,
        **dict(
            zip(
                FROM_CHOICES,
                (len(use.late), len(animal.x), np.mean(animal.choice == 0)),
                strict=True,
            )
        ),
    }
    for name, curve in use.curves.items():
        if name.startswith("weight_"):
            values[f"late_{name}"] = average(curve, use.late)
    for name, column in observed(animal, use.thresholds).items():
        values[f"median_{name}"] = column[animal.choice != 0].median()
    for i, row in enumerate(parts["conditions"].rows.itertuples()):
        name = f"{row.condition}:{row.level}-{row.reference}:{row.quantity}"
        values[name] = parts["conditions"]["difference"][:, i]

    censored = {}
    if not use.no_performance:
        values["late_performance"] = use.mean(use.measures["performance"], use.late)
        values["regression_share"] = parts["regressions"]["share"][:, 0]
        values["disengaged_share"] = parts["disengagement"]["trial_share"][:, 0]
        goals = {f"stage_{k}": use.stage >= k for k in (2, 3)} | {"criterion": _trained(use)}
        for goal, reached in goals.items():
            sessions = np.minimum((~reached).sum(-1) + 1, len(use.late))
            for unit, time in (("sessions", sessions), ("trials", animal.session_starts[sessions])):
                values[f"{unit}_to_{goal}"], censored[f"{unit}_to_{goal}"] = time, ~reached[..., -1]

    names = [name for name in dict.fromkeys([*MEASURES, *values]) if name in values]
    shape = len(use.trials), len(names)
    columns = {"value": np.empty(shape), "censored": np.empty(shape, bool)}
    for i, name in enumerate(names):
        columns["value"][:, i], columns["censored"][:, i] = values[name], censored.get(name, False)
    return Estimates(pd.DataFrame({"measure": names}), columns)


def _trained(use: StateUse) -> NDArray[np.bool_]:
    """(sessions,) from the first of a run that meets `analysis.criterion`, by the choices alone.

    A session with too few responses to easy stimuli neither counts nor breaks a run.
    """
    animal, limits = use.animal, use.thresholds
    strength = abs(animal.trials["stimulus"].to_numpy())
    easy = strength >= min(limits.easy_strength, strength.max())
    agreement = animal.choice * animal.correct_side * easy
    right, answered = (
        np.bincount(animal.session_index, w) for w in (agreement > 0, agreement != 0)
    )
    judged, run = answered >= max(limits.min_responses, 1), limits.criterion.sessions
    good = right[judged] / answered[judged] >= limits.criterion.accuracy
    starts = np.zeros(len(judged), bool)
    starts[judged] = sliding_window_view(np.pad(good, (0, run)), run)[:-1].all(1)
    return np.maximum.accumulate(starts)
