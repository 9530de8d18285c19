"""Regressions: sessions in which an animal falls back behind its best."""

import numpy as np
from numpy.typing import NDArray

from .course import Course
from .estimates import Estimates, average, one_row


def judge_sessions(course: Course) -> dict[str, NDArray]:
    """Each (versions, sessions): how the dominant state performs, and if that is a regression."""
    dominant = course.trials.argmax(1, keepdims=True)
    performance = np.take_along_axis(course.measures["performance"], dominant, 1)[:, 0]
    judged = np.where(course.judged, performance, np.nan)
    shortfall = np.fmax.accumulate(judged, axis=1) - judged
    return {
        "dominant_performance": performance,
        "shortfall": shortfall,
        "regression": shortfall > course.thresholds.regression_margin,
    }


def regressions(course: Course) -> Estimates:
    """One row: the number of regressions, their share of sessions, and their mean shortfall."""
    sessions = judge_sessions(course)
    values = {
        "regressions": sessions["regression"].sum(1),
        "share": average(sessions["regression"], course.judged),
        "shortfall": average(sessions["shortfall"], sessions["regression"]),
    }
    return one_row(values, sessions=course.judged.sum())
