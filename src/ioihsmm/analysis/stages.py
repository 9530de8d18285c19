"""Types of states, and the stages of learning that follow from them."""

from itertools import combinations

import numpy as np
import pandas as pd

from ..posterior.posterior import Posterior
from ..settings import Settings
from .estimates import Estimates, average, correlation, stack
from .state_use import StateUse, psychometrics_of, type_of

STAGES = (1, 2, 3)


def state_types(posterior: Posterior, use: StateUse, settings: Settings) -> Estimates:
    """A row per state of the point estimate and session in which it is active.

    `p_type_K` is taken over the draws that have this state in this session.
    """
    session, state = np.nonzero(use.trials[0].T)
    measures = psychometrics_of(posterior, settings).measures(posterior.weights[:, state, session])
    drawn = type_of(measures["performance"], settings.analysis)
    rows = {
        "session": np.array(use.animal.sessions)[session],
        "state": state + 1,
        "trials": use.trials[0, state, session],
        "performance": use.measures["performance"][0, state, session],
        "type": use.types[0, state, session],
        **{f"p_type_{k}": average(drawn == k, drawn > 0, axis=0) for k in STAGES},
    }
    return Estimates(pd.DataFrame(rows), {})


def stage_lengths(use: StateUse) -> Estimates:
    """A row per stage: its sessions, 0 if skipped or never reached.

    The final stage and those beyond it are censored: training ended before they did.
    """
    values = {
        "sessions": (use.stage[..., None] == STAGES).sum(1),
        "reached": use.stage[:, -1:] >= STAGES,
        "censored": use.stage[:, -1:] <= STAGES,
    }
    return Estimates(pd.DataFrame({"stage": STAGES}), values)


def stage_correlations(lengths: Estimates) -> pd.DataFrame:
    """The correlation of each two stages' lengths, over the animals that reached stage 3.

    Only these have ended stages 1 and 2; `censored_animals` counts the others.
    """
    by_stage = {k: lengths.where(lengths.rows["stage"] == k) for k in STAGES}
    learned = by_stage[3]["reached"]
    sessions = {k: np.where(learned, by_stage[k]["sessions"], np.nan) for k in STAGES}
    censored = (~learned[0]).sum()
    pairs = [
        correlation(sessions[a], sessions[b], stage_a=a, stage_b=b, censored_animals=censored)
        for a, b in combinations(STAGES, 2)
    ]
    return stack(pairs).table()
