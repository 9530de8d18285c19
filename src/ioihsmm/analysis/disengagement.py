"""Disengagement: a worse state beside a good one, in the last sessions of a trained animal."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .estimates import Estimates, average, mean_over_animals, one_row
from .state_use import StateUse


def _compare(use: StateUse) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray, NDArray]:
    """Every state against the best one that is in use in its session.

    Returns:
        (versions, sessions) which sessions are searched: late, in stage 3, with a good state.
        Then, each (versions, states, sessions): which states are disengaged, how much lower their
        performance is, and how much further their bias is from 0.5.
    """
    performance, lean = use.measures["performance"], abs(use.measures["bias"] - 0.5)
    best = np.where(use.in_use, performance, -1).argmax(1, keepdims=True)
    drop = np.take_along_axis(performance, best, 1) - performance
    extra_bias = lean - np.take_along_axis(lean, best, 1)
    searched = use.late & (use.stage == 3) & (use.in_use & (use.types == 3)).any(1)
    limits = use.thresholds
    worse = (drop > limits.disengagement_margin) | (extra_bias > limits.bias_margin)
    return searched, searched[:, None] & use.in_use & worse, drop, extra_bias


def disengagement(use: StateUse) -> Estimates:
    """One row: how often and how much worse. Empty where no session could be searched."""
    searched, disengaged, drop, extra_bias = _compare(use)
    values = {
        "sessions": searched.sum(1),
        "session_share": average(disengaged.any(1), searched),
        "trial_share": use.mean(disengaged, searched[:, None]),
        "performance_drop": use.mean(drop, disengaged),
        "extra_bias": use.mean(extra_bias, disengaged),
    }
    return one_row(values)


def disengagement_bins(use: StateUse) -> Estimates:
    """A row per bin of the session: the share that is disengaged, in the mean over sessions."""
    searched, disengaged, *_ = _compare(use)
    segments, bins = use.segments, use.thresholds.session_bins
    chosen = disengaged[segments.cell]
    start, stop = (
        use.within_session(trial[chosen], segments.session[chosen])[:, None]
        for trial in (segments.start, segments.stop)
    )
    edges = np.arange(bins + 1) / bins
    covered = np.zeros((len(searched), bins))
    np.add.at(covered, segments.version[chosen], np.diff(edges.clip(start, stop)) * bins)
    sessions = np.where(searched.any(1), searched.sum(1), np.nan)[:, None]
    rows = pd.DataFrame({"start": edges[:-1], "stop": edges[1:]})
    return Estimates(rows, {"share": covered / sessions})


def disengagement_profile(bins: Estimates) -> pd.DataFrame:
    """`disengagement_bins`, in the mean over the animals that have a searched session."""
    rows = bins.rows[["start", "stop"]].drop_duplicates()
    shares = bins["share"].reshape(len(bins["share"]), -1, len(rows))
    return mean_over_animals(shares, start=rows["start"], stop=rows["stop"]).table()
