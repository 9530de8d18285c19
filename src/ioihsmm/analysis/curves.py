"""The cohort's learning curves, by group: over sessions, and over the common timeline."""

import numpy as np
import pandas as pd
from natsort import natsorted

from .estimates import Estimates, average, interval, posterior_mean, standard_error
from .state_use import StateUse
from .timeline import stretch

EVERYONE = "all"
"""The `grouping` and `group` of the curves of all animals."""


def animal_curves(use: StateUse) -> Estimates:
    """A row per session."""
    rows = pd.DataFrame({"session_number": np.arange(len(use.judged)) + 1})
    return Estimates(rows, {name: curve.astype(np.float32) for name, curve in use.curves.items()})


def cohort_curves(curves: Estimates, members: pd.DataFrame | None, points: int) -> pd.DataFrame:
    """A row per group and session, then per group and point of the timeline.

    Each curve is the mean over the `animals` that have that session, with its standard error
    across them and the credible interval of their mean.
    """
    subjects = curves.rows["subject"]
    groups = [(EVERYONE, EVERYONE, subjects)]
    if members is not None:
        for grouping, rows in members[members["subject"].isin(subjects)].groupby(
            "grouping", sort=False
        ):
            by_group = dict(list(rows.groupby("group")["subject"]))
            groups += [(str(grouping), group, by_group[group]) for group in natsorted(by_group)]
    parts = [
        _means(curves.where(subjects.isin(names)), points, grouping=grouping, group=group)
        for grouping, group, names in groups
    ]
    return pd.concat(parts, ignore_index=True)


def _means(curves: Estimates, points: int, **facts: str) -> pd.DataFrame:
    number = curves.rows["session_number"].to_numpy()
    by_session = np.full(((number == 1).sum(), number.max()), -1)
    by_session[np.cumsum(number == 1) - 1, number - 1] = np.arange(len(number))
    rows = np.hstack([by_session, stretch(curves.rows, points)])
    columns = {
        "over": np.repeat(["sessions", "timeline"], [number.max(), points]),
        "position": np.concatenate([np.arange(number.max()) + 1, np.linspace(0, 1, points)]),
        "animals": (rows >= 0).sum(0),
    }
    for name, versions in curves.values.items():
        draws = np.where(rows >= 0, versions[1:, rows], np.nan)
        means = average(draws, axis=1)
        columns[name] = posterior_mean(means)
        columns[f"{name}_sem"] = standard_error(posterior_mean(draws))
        columns[f"{name}_low"], columns[f"{name}_high"] = interval(means)
    return pd.DataFrame(facts | columns)
