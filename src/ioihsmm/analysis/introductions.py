"""Introductions: when new states first appear, over training and within the session."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .estimates import Estimates
from .state_use import StateUse


def _positions(use: StateUse, trial: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """Where trials lie in training and in their session, each from 0 to 1."""
    session = use.animal.session_index[trial]
    within = use.within_session(trial, session)
    return {"training": (session + within) / len(use.animal.sessions), "session": within}


def introductions(use: StateUse) -> Estimates:
    """A row per state of the point estimate: its first trial. Only the first state is not `new`."""
    state = np.flatnonzero(use.trials[0].any(1))
    first = use.first_trials[0, state].min(1)
    trials = use.animal.trials.iloc[first]
    rows = {
        "state": state + 1,
        "new": first > 0,
        "session": trials["session"].to_numpy(),
        "trial": trials["trial"].to_numpy(),
        "type": use.types[0, state, use.animal.session_index[first]],
        **{f"position_in_{axis}": at for axis, at in _positions(use, first).items()},
    }
    if use.no_performance:
        rows["type"] = np.nan
    return Estimates(pd.DataFrame(rows), {})


def introduction_bins(use: StateUse) -> Estimates:
    """A row per bin, of training and of the session: the number of new states."""
    first = use.first_trials.min(2)
    version, state = np.nonzero(use.counted & (first > 0))
    bins = {"training": use.thresholds.training_bins, "session": use.thresholds.session_bins}
    rows, counts = [], []
    for axis, position in _positions(use, first[version, state]).items():
        edges = np.arange(bins[axis] + 1) / bins[axis]
        rows.append(pd.DataFrame({"over": axis, "start": edges[:-1], "stop": edges[1:]}))
        counts.append(np.histogram2d(version, position, [np.arange(len(first) + 1), edges])[0])
    return Estimates(pd.concat(rows, ignore_index=True), {"states": np.hstack(counts).astype(int)})


def introduction_counts(bins: Estimates) -> pd.DataFrame:
    """`introduction_bins`, summed over animals."""
    rows = bins.rows[["over", "start", "stop"]].drop_duplicates()
    counts = bins["states"].reshape(len(bins["states"]), -1, len(rows))
    return Estimates(rows, {"states": counts.sum(1)}).table()
