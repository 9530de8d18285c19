"""The few numbers per animal on which groups are compared."""

import numpy as np

from .disengagement import disengagement
from .estimates import Estimates, one_row, stack
from .regressions import regressions
from .state_use import StateUse

TIME_TO_STAGE = {2: "sessions_to_stage_2", 3: "sessions_to_stage_3"}
"""The measures that can be censored, by stage."""


def measures(use: StateUse) -> Estimates:
    """A row per measure.

    The time to a stage is the number of its first session. If the stage is never reached it is
    the number of the last session, and `censored`: the true time is longer.
    """
    stage = use.stage
    times = {
        name: (np.minimum((stage < k).sum(1) + 1, stage.shape[1]), stage[:, -1] < k)
        for k, name in TIME_TO_STAGE.items()
    }
    plain = {
        "late_performance": use.mean(use.measures["performance"], use.late),
        "states": use.trials.any(2).sum(1),
        "states_in_use": use.in_use.sum(1).mean(1),
        "regression_share": regressions(use)["share"][:, 0],
        "disengaged_share": disengagement(use)["trial_share"][:, 0],
    }
    never = np.zeros(len(stage), bool)
    both = times | {name: (value, never) for name, value in plain.items()}
    return stack(
        [one_row({"value": v, "censored": c}, measure=name) for name, (v, c) in both.items()]
    )
