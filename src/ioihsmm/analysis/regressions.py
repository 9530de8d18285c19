"""Regressions: sessions in which an animal falls back behind its best."""

import numpy as np
from numpy.typing import NDArray

from .estimates import Estimates, average, one_row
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


def regressions(use: StateUse) -> Estimates:
    """One row: the number of regressions, their share of sessions, and their mean shortfall."""
    sessions = judge_sessions(use)
    values = {
        "regressions": sessions["regression"].sum(1),
        "share": average(sessions["regression"], use.judged),
        "shortfall": average(sessions["shortfall"], sessions["regression"]),
    }
    return one_row(values, sessions=use.judged.sum())
