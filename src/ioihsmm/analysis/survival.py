"""Times to a stage or a criterion, of which some are censored because training ended first.

`time` counts sessions or trials from 1. Where `censored`, the true time is longer. Both are
(draws, animals); the point estimate is a single draw.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from .inference import LEVEL


def kaplan_meier(time: NDArray, censored: NDArray[np.bool_], last: int) -> pd.DataFrame:
    """The share of animals that have reached the stage by each session, up to the `last`.

    Its 95% interval is Greenwood's on the log-log scale. The variance of several draws is pooled by
    Rubin's rules, and gives Wilson's interval for the number of animals that it is worth: on the
    log-log scale, an arrival in a few draws would stretch the interval from 0 to 1.
    """
    session = np.arange(last + 1)
    stops = time[:, None] == session[:, None]
    at_risk, arrivals = (
        (time[:, None] >= session[:, None]).sum(2),
        (stops & ~censored[:, None]).sum(2),
    )
    survival = np.cumprod(1 - arrivals / at_risk.clip(1), axis=1)
    greenwood = survival**2 * np.cumsum(arrivals / (at_risk * (at_risk - arrivals)).clip(1), axis=1)
    mean, error = survival.mean(0), np.sqrt(greenwood.mean(0) + survival.var(0))
    half = np.array([[1], [-1]]) * ndtri(1 - LEVEL / 2) * error
    with np.errstate(divide="ignore", invalid="ignore"):
        if len(time) == 1:
            ends = mean ** np.exp(half / (mean * np.log(mean)))
        else:
            pull = half**2 / (mean * (1 - mean))
            ends = (mean + pull / 2 + np.sign(half) * np.hypot(half, pull / 2)) / (1 + pull)
    low, high = np.where((mean > 0) & (mean < 1), 1 - ends, np.nan)
    return pd.DataFrame(
        {
            "session_number": session,
            "at_risk": at_risk[0],
            "arrivals": arrivals[0],
            "censored": (stops & censored[:, None])[0].sum(1),
            "reached": 1 - mean,
            "ci_low": low,
            "ci_high": high,
        }
    )


def known_until(time: NDArray, censored: NDArray[np.bool_]) -> float:
    """The last time at which every draw's Kaplan-Meier curve is known: infinite if complete."""
    return np.where(censored & (time == time.max(1, keepdims=True)), time, np.inf).min()


def pseudo_times(time: NDArray, censored: NDArray[np.bool_], horizon: float) -> NDArray:
    """(draws, animals) jackknife values of the restricted mean: that of min(true time, horizon).

    They can be averaged and compared like uncensored times, which they equal without censoring.
    """
    order = np.lexsort((censored, time))
    steps = np.diff(np.take_along_axis(time, order, 1).clip(max=horizon), prepend=0, append=horizon)
    # Each animal is left out in turn, and then none.
    kept = ~np.eye(time.shape[1] + 1, time.shape[1], dtype=bool)
    at_risk = kept[:, ::-1].cumsum(1)[:, ::-1]
    arrives = ~np.take_along_axis(censored, order, 1)[:, None] & kept
    survival = np.cumprod(1 - arrives / at_risk.clip(1), axis=2)
    totals = kept.sum(1) * (steps[:, :1] + np.vecdot(survival, steps[:, None, 1:]))
    return np.take_along_axis(totals[:, -1:] - totals[:, :-1], order.argsort(1), 1)


def log_rank(
    time: NDArray, censored: NDArray[np.bool_], strata: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each animal's arrivals less those expected (draws, animals), and their mean covariance.

    With groups, `inference.score_statistic` makes of them `scipy.stats.logrank`'s statistic,
    squared and extended to strata and to more groups; with a trait, Cox's score test.
    """
    scores, covariance = np.empty(time.shape), np.zeros((len(strata), len(strata)))
    for score, end, arrived in zip(scores, time, ~censored, strict=True):
        # A column per animal that arrived: those that were at risk then, and their number.
        inside = strata[:, None] == strata[arrived]
        at_risk = inside & (end[:, None] >= end[arrived])
        n, tied = at_risk.sum(0), (inside & (end[:, None] == end[arrived]))[arrived].sum(0)
        share, variance = at_risk / n, (n - tied) / (n - 1).clip(1)
        score[:] = arrived - share.sum(1)
        covariance += np.diag(share @ variance) - (share * variance) @ share.T
    return scores, covariance / len(time)
