"""Types of states, and the stages of learning that follow from them."""

from itertools import combinations

import numpy as np
import pandas as pd

from ..posterior.posterior import Posterior
from ..posterior.usage import matched_measures, type_of
from .estimates import Estimates, average, stack
from .inference import Shuffles, correlation, residual_maker, score_statistic, unit
from .state_use import StateUse
from .survival import log_rank

STAGES = (1, 2, 3)
ENDS_WITH_TRAINING = (
    "Stage 3 ends with training, so a fixed length of training would alone make it short where "
    "the others are long. If each animal's ended at a criterion, set analysis.trained_to_criterion."
)


def state_types(posterior: Posterior, use: StateUse) -> Estimates:
    """A row per state of the point estimate and session in which it is active.

    `p_type_K` is taken over the draws that have this state in this session.
    """
    session, state = np.nonzero(use.trials[0].T)
    performance = matched_measures(posterior, use.settings)["performance"][:, state, session]
    drawn = type_of(performance, use.thresholds)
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


def stage_correlations(lengths: Estimates, to_criterion: bool, shuffles: Shuffles) -> pd.DataFrame:
    """The correlation of each two stages' lengths, over the animals that reached stage 3.

    Only these have ended stages 1 and 2; `censored_animals` counts the others. The length of
    stage 3 is tested only if training went on `to_criterion`.
    """
    by_stage = {k: lengths.where(lengths.rows["stage"] == k) for k in STAGES}
    learned = by_stage[3]["reached"]
    sessions = {k: np.where(learned, by_stage[k]["sessions"], np.nan) for k in STAGES}
    facts = {"censored_animals": (~learned[0]).sum()}
    pairs = [
        correlation(sessions[a], sessions[b], shuffles.of(f"{a}{b}"), stage_a=a, stage_b=b, **facts)
        for a, b in combinations(STAGES, 2)
    ]
    table = stack(pairs).table()
    table.loc[0, "p_pooled"] = _first_two(by_stage[1], by_stage[2], shuffles.of("12"))
    untested = (table["stage_b"] == 3) & (not to_criterion)
    return table.assign(
        p_pooled=table["p_pooled"].mask(untested),
        reason=pd.Series(ENDS_WITH_TRAINING, table.index).where(untested),
    )


def _first_two(first: Estimates, second: Estimates, shuffles: Shuffles) -> float:
    """The p of stage 2's length against stage 1's, with the animals that never left stage 2.

    Among learners alone the two would correlate: both must have fitted into the training.
    """
    began = second["reached"][1:].mean(0) >= 0.5
    if began.sum() < 3:
        return np.nan
    strata = np.zeros(began.sum(), int)
    length, censored = (second[name][1:, began] for name in ("sessions", "censored"))
    scores, covariance = log_rank(length + ~censored, censored, strata)
    statistic = score_statistic(scores.mean(0), covariance)
    before = unit(residual_maker(strata) @ first["sessions"][1:, began].mean(0))
    return shuffles.test(lambda order: statistic(before[order][:, None]), strata)[1]
