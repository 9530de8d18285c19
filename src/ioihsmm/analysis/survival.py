"""Times to a stage or a criterion, of which some are censored because training ended first.

`time` counts sessions or trials from 1. Where `censored`, the true time is longer. Both are
(draws, animals).
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from .inference import LEVEL, ROUNDING


def drawn_times(rows: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """`time` and `censored`, from the animals' rows of a measure that is a time."""
    return np.column_stack(list(rows["_draws"])), np.column_stack(list(rows["_censored"]))


def kaplan_meier(time: NDArray, censored: NDArray[np.bool_]) -> pd.DataFrame:
    """The share of animals that have reached the stage by each session, in the mean over draws.

    The interval is Wilson's, for the number of animals that Greenwood's variance is worth.
    """
    session = np.arange(int(time.max()) + 1)
    stops = time[:, None] == session[:, None]
    at_risk, arrivals = (
        (time[:, None] >= session[:, None]).sum(2),
        (stops & ~censored[:, None]).sum(2),
    )
    survival = np.cumprod(1 - arrivals / at_risk.clip(1), axis=1)
    greenwood = survival**2 * np.cumsum(arrivals / (at_risk * (at_risk - arrivals)).clip(1), axis=1)
    reached, variance = 1 - survival.mean(0), greenwood.mean(0)
    binomial = reached * (1 - reached)
    worth = np.where(variance > ROUNDING, binomial / variance.clip(ROUNDING), time.shape[1])
    pull = ndtri(1 - LEVEL / 2) ** 2 / worth.clip(max=time.shape[1])
    half = np.sqrt(pull * binomial + pull**2 / 4)
    return pd.DataFrame(
        {
            "session_number": session,
            "at_risk": at_risk.mean(0),
            "arrivals": arrivals.mean(0),
            "censored": (stops & censored[:, None]).sum(2).mean(0),
            "reached": reached,
            "ci_low": ((reached + pull / 2 - half) / (1 + pull)).clip(0),
            "ci_high": ((reached + pull / 2 + half) / (1 + pull)).clip(max=1),
        }
    )


def restricted_times(
    time: NDArray, censored: NDArray[np.bool_], groups: NDArray
) -> tuple[NDArray[np.float64], float]:
    """Times (draws, animals) that can be averaged, and the horizon at which they are cut off.

    That is the last time to which each of the `groups` (animals, groups) was followed. They are
    each group's jackknife values of its restricted mean, and equal the times without censoring.
    """
    sets, values = groups.T.astype(bool), np.empty(time.shape)
    horizon = min(time.max(), *(_known_until(time[:, own], censored[:, own]) for own in sets))
    for own in sets:
        values[:, own] = _jackknife(time[:, own], censored[:, own], horizon)
    return values, horizon


def _known_until(time: NDArray, censored: NDArray[np.bool_]) -> float:
    """The last time at which every draw's Kaplan-Meier curve is known: infinite if complete."""
    return np.where(censored & (time == time.max(1, keepdims=True)), time, np.inf).min()


def _jackknife(time: NDArray, censored: NDArray[np.bool_], horizon: float) -> NDArray:
    order = np.lexsort((censored, time))
    steps = np.diff(np.take_along_axis(time, order, 1).clip(max=horizon), prepend=0, append=horizon)
    # Each animal is left out in turn, and then none.
    kept = ~np.eye(time.shape[1] + 1, time.shape[1], dtype=bool)
    at_risk = kept[:, ::-1].cumsum(1)[:, ::-1]
    arrives = ~np.take_along_axis(censored, order, 1)[:, None] & kept
    survival = np.cumprod(1 - arrives / at_risk.clip(1), axis=2)
    totals = kept.sum(1) * (steps[:, :1] + np.vecdot(survival, steps[:, None, 1:]))
    return np.take_along_axis(totals[:, -1:] - totals[:, :-1], order.argsort(1), 1)
