"""Introductions: when new states first appear, over training and within the session."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .course import Course
from .estimates import Estimates


def _positions(course: Course, trial: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """Where trials lie in training and in their session, each from 0 to 1."""
    session = course.animal.session_index[trial]
    within = course.within_session(trial, session)
    return {"training": (session + within) / len(course.animal.sessions), "session": within}


def introductions(course: Course) -> Estimates:
    """A row per state of the point estimate: its first trial. Only the first state is not `new`."""
    state = np.flatnonzero(course.trials[0].any(1))
    first = course.first_trials[0, state].min(1)
    trials = course.animal.trials.iloc[first]
    rows = {
        "state": state + 1,
        "new": first > 0,
        "session": trials["session"].to_numpy(),
        "trial": trials["trial"].to_numpy(),
        "type": course.types[0, state, course.animal.session_index[first]],
        **{f"position_in_{axis}": at for axis, at in _positions(course, first).items()},
    }
    return Estimates(pd.DataFrame(rows), {})


def introduction_bins(course: Course) -> Estimates:
    """A row per bin, of training and of the session: the number of new states."""
    first = course.first_trials.min(2)
    version, state = np.nonzero(course.trials.any(2) & (first > 0))
    bins = {"training": course.thresholds.training_bins, "session": course.thresholds.session_bins}
    rows, counts = [], []
    for axis, position in _positions(course, first[version, state]).items():
        edges = np.arange(bins[axis] + 1) / bins[axis]
        rows.append(pd.DataFrame({"over": axis, "start": edges[:-1], "stop": edges[1:]}))
        counts.append(np.histogram2d(version, position, [np.arange(len(first) + 1), edges])[0])
    return Estimates(pd.concat(rows, ignore_index=True), {"states": np.hstack(counts).astype(int)})


def introduction_counts(bins: Estimates) -> pd.DataFrame:
    """`introduction_bins`, summed over animals."""
    rows = bins.rows[["over", "start", "stop"]].drop_duplicates()
    counts = bins["states"].reshape(len(bins["states"]), -1, len(rows))
    return Estimates(rows, {"states": counts.sum(1)}).table()
