"""Times to a stage, of which some are censored because training ended first.

`time` (animals,) counts sessions from 1. Where `censored` (animals,), the true time is longer.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats


def _survival(time: NDArray, censored: NDArray[np.bool_]) -> Any:
    return stats.ecdf(stats.CensoredData.right_censored(time, censored)).sf


def kaplan_meier(time: NDArray, censored: NDArray[np.bool_]) -> pd.DataFrame:
    """The share of animals that have reached the stage by each session, with its 95% interval."""
    session, survival = np.arange(int(time.max()) + 1), _survival(time, censored)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # none at 0 and 1
        interval = survival.confidence_interval(method="log-log")
    ends = time == session[:, None]
    return pd.DataFrame(
        {
            "session_number": session,
            "at_risk": (time >= session[:, None]).sum(1),
            "arrivals": (ends & ~censored).sum(1),
            "censored": (ends & censored).sum(1),
            "reached": 1 - survival.evaluate(session),
            "ci_low": 1 - interval.high.evaluate(session),
            "ci_high": 1 - interval.low.evaluate(session),
        }
    )


def known_until(time: NDArray, censored: NDArray[np.bool_]) -> float:
    """The last session at which the Kaplan-Meier curve is known: infinite if it is complete."""
    return time.max() if censored[time == time.max()].any() else np.inf


def pseudo_times(time: NDArray, censored: NDArray[np.bool_], horizon: float) -> NDArray:
    """(animals,) jackknife values of the restricted mean: the mean of min(true time, horizon).

    They can be averaged and compared like uncensored times, which they equal without censoring.
    """

    def total(keep: NDArray[np.bool_]) -> float:
        if not keep.any():
            return 0.0
        return keep.sum() * _survival(time[keep], censored[keep]).evaluate(np.arange(horizon)).sum()

    without = [total(~left_out) for left_out in np.eye(len(time), dtype=bool)]
    return total(np.ones(len(time), bool)) - np.array(without)


def log_rank(
    time: NDArray, censored: NDArray[np.bool_], strata: NDArray[np.int64]
) -> Callable[[NDArray], NDArray]:
    """The log-rank χ², as a function of memberships (shuffles, groups, animals).

    It is `scipy.stats.logrank`'s statistic, squared, extended to strata and to more groups.
    """
    stratum, session = np.unique(np.stack([strata, time])[:, ~censored], axis=1)
    inside = strata[:, None] == stratum
    at_risk = inside & (time[:, None] >= session)
    n, arrivals = at_risk.sum(0), (inside & (time[:, None] == session))[~censored].sum(0)
    variance = arrivals * (n - arrivals) / np.maximum(n - 1, 1)

    def statistic(member: NDArray) -> NDArray:
        share = member @ (at_risk / n)
        excess = member @ ~censored - share @ arrivals
        covariance = np.eye(member.shape[1]) * (share @ variance)[..., None]
        covariance -= (share * variance) @ share.mT
        inverse = np.linalg.pinv(covariance, rtol=1e-9, hermitian=True)
        return np.einsum("pg,pgh,ph->p", excess, inverse, excess)

    return statistic
