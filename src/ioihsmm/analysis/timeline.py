"""Sessions, and the common timeline onto which every animal's sessions are stretched."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .estimates import Estimates, mean_over_animals, stack
from .regressions import credible_shortfall, judge_sessions
from .state_use import StateUse

OVER_TIMELINE = ("states_in_use", "share_type_1", "share_type_2", "share_type_3", "regression")


def session_table(use: StateUse) -> Estimates:
    """A row per session: states in use, the share of each type, the stage, and regression."""
    animal = use.animal
    rows = pd.DataFrame(
        {
            "session": animal.sessions,
            "session_number": np.arange(len(animal.sessions)) + 1,
            "trials": np.diff(animal.session_starts),
            "judged": use.judged,
        }
    )
    values = {"states_in_use": use.in_use.sum(1)}
    if use.no_performance:
        return Estimates(rows, values)
    values |= {f"share_type_{k}": (use.shares * (use.types == k)).sum(1) for k in (1, 2, 3)}
    judged = judge_sessions(use)
    credible = credible_shortfall(use, judged["dominant_performance"])
    rows = rows.assign(credible_regression=~np.isnan(credible), credible_shortfall=credible)
    return Estimates(rows, values | {"stage": use.stage} | judged)


def stretch(sessions: pd.DataFrame, points: int) -> NDArray[np.int64]:
    """(animals, points) the row of `sessions` at each point. A session fills an equal share."""
    first = np.flatnonzero(sessions["session_number"] == 1)
    count = np.diff(first, append=len(sessions))[:, None]
    return first[:, None] + np.minimum(np.arange(points) * count // (points - 1), count - 1)


def timeline(sessions: Estimates, points: int) -> pd.DataFrame:
    """A row per animal and point of the timeline: the number of states in use."""
    rows = stretch(sessions.rows, points)
    keys = sessions.rows.loc[:, :"session_number"]
    table = Estimates(keys, {"states_in_use": sessions["states_in_use"]}).table()
    table = table.iloc[rows.ravel()].reset_index(drop=True)
    table.insert(1, "position", np.tile(np.linspace(0, 1, points), len(rows)))
    return table


def timeline_means(sessions: Estimates, points: int) -> pd.DataFrame:
    """The mean over animals of each of `OVER_TIMELINE`, at each point.

    `states_in_use_converged` is that of the converged animals alone.
    """
    rows, position = stretch(sessions.rows, points), np.linspace(0, 1, points)
    converged = rows[sessions.rows["converged"].to_numpy()[rows[:, 0]]]
    series = {name: sessions[name][:, rows] for name in OVER_TIMELINE if name in sessions.values}
    series["states_in_use_converged"] = sessions["states_in_use"][:, converged]
    if "credible_regression" in sessions.rows:
        credible = sessions.rows["credible_regression"].to_numpy(float)[rows]
        series["credible_regression"] = np.broadcast_to(credible, series["states_in_use"].shape)
    means = [
        mean_over_animals(values, quantity=quantity, position=position)
        for quantity, values in series.items()
    ]
    return stack(means).table()


def timeline_shares(sessions: Estimates, points: int) -> pd.DataFrame:
    """The share of animals with each number of states in use, at each point."""
    counts = sessions["states_in_use"].astype(np.int8)[:, stretch(sessions.rows, points)]
    position = np.linspace(0, 1, points)
    shares = [
        Estimates(
            pd.DataFrame({"states_in_use": count, "position": position}),
            {"share": (counts == count).mean(1)},
        )
        for count in range(counts.min(), counts.max() + 1)
    ]
    return stack(shares).table()
