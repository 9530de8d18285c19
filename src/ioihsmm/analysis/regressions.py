"""Regressions: sessions in which an animal falls back behind its best."""

import numpy as np
from numpy.typing import NDArray

from .estimates import CREDIBLE, Estimates, average, one_row
from .state_use import StateUse


def judge_sessions(use: StateUse) -> dict[str, NDArray]:
    """Each (versions, sessions): how the dominant state performs, and if that is a regression."""
    dominant = use.trials.argmax(1, keepdims=True)
    performance = np.take_along_axis(use.measures["performance"], dominant, 1)[:, 0]
    judged = np.where(use.judged, performance, np.nan)
    shortfall = np.fmax.accumulate(judged, axis=1) - judged
    return {
        "dominant_performance": performance,
        "shortfall": shortfall,
        "regression": shortfall > use.thresholds.regression_margin,
    }


def credible_shortfall(use: StateUse, performance: NDArray) -> NDArray[np.float64]:
    """(sessions,) how far each is behind an earlier one, or NaN if the draws leave that in doubt.

    The best so far of noisy numbers is too high, so `judge_sessions` finds regressions in an
    animal that only improves. Here nearly all draws of `performance` (versions, sessions) must
    put the session behind one and the same earlier session.
    """
    drawn = np.where(use.judged, performance[1:], np.nan)
    shortfall = np.full(drawn.shape[1], np.nan)
    for session in range(1, drawn.shape[1]):
        behind = drawn[:, :session] - drawn[:, session, None]
        credible = (behind > use.thresholds.regression_margin).mean(0) >= CREDIBLE
        if credible.any():
            shortfall[session] = behind[:, credible].mean(0).max()
    return shortfall


def regressions(use: StateUse) -> Estimates:
    """One row: the number of regressions, their share of sessions, and their mean shortfall."""
    sessions = judge_sessions(use)
    values = {
        "regressions": sessions["regression"].sum(1),
        "share": average(sessions["regression"], use.judged),
        "shortfall": average(sessions["shortfall"], sessions["regression"]),
    }
    credible = ~np.isnan(credible_shortfall(use, sessions["dominant_performance"]))
    return one_row(values, sessions=use.judged.sum(), credible_regressions=credible.sum())
