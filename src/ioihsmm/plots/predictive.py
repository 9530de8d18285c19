"""Predictive checks: one animal's sessions against its simulations, and the flags of all."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ..posterior.partitions import spread
from ..support.wording import counted
from .animal import (
    HEADING,
    MUTED,
    Heading,
    label_sessions,
    label_y,
    percent,
    place,
    session_margin,
    shortened,
)
from .style import ALERT, FAINT, INK, PALETTE, new_figure, styled

LEFT, SPAN, SERIES, GAP, PMF_ROW = 0.75, 6.3, 0.95, 0.15, 0.75
"""The above are inches."""
_PANEL = 0.88, 0.72
"""The share of its cell, across and up, that a session's psychometric function takes."""
_COLUMNS = 8
_MOST_PANELS = 48
_MOST_NAMES = 40
_SERIES = {"accuracy": "Accuracy", "lag1_correlation": "Lag-1 correlation\nof choices"}
_FLAG = (
    "A session is flagged if one of its statistics lies further from the simulations than chance "
    "allows, given how many it has."
)


@styled
def plot_checks(checks: pd.DataFrame, heading: Heading, scored: bool = True) -> tuple[Figure, str]:
    """The figure of one animal's table from `check_predictions`.

    Unless the task is `scored`, by a stimulus or a better side, `accuracy` is the reward rate.
    """
    flagged = checks.groupby("session", sort=False)["flagged"].any()
    sessions, has_stimulus = flagged.index, _has_stimulus(checks)
    chosen = spread(list(sessions[flagged]), _MOST_PANELS)
    chosen += spread(list(sessions[~flagged]), _MOST_PANELS - len(chosen))
    shown = flagged[sessions.isin(chosen)]
    series = _SERIES | ({} if has_stimulus else {"p_right": "P(right)"})
    series |= {} if scored else {"accuracy": "Rewarded"}
    top, n_rows = HEADING + 0.06, -(-len(shown) // _COLUMNS)
    lower = top + len(series) * (SERIES + GAP) - GAP + session_margin(list(sessions))
    figure = heading.figure(lower + has_stimulus * (n_rows * PMF_ROW + 0.4), "predictive checks")

    for position, (statistic, label) in enumerate(series.items()):
        axes = place(figure, LEFT, top + position * (SERIES + GAP), SPAN, SERIES)
        rows = checks[checks["statistic"] == statistic]
        x, width = sessions.get_indexer(rows["session"]), min(0.6 * 72 * SPAN / len(sessions), 24)
        axes.vlines(x, rows["low"], rows["high"], PALETTE[4], alpha=0.45, lw=width)
        _data(axes, x, rows["observed"], rows["flagged"], 10)
        axes.set(xlim=(-0.5, len(sessions) - 0.5), xticks=[])
        axes.locator_params(axis="y", nbins=4)
        label_y(axes, label)
    label_sessions(axes, list(sessions), np.arange(len(sessions)), SPAN)
    if has_stimulus:
        grid = place(figure, LEFT, lower, SPAN, n_rows * PMF_ROW)
        _psychometrics(grid, checks[checks["statistic"] == "p_right"], shown)

    names = f": {', '.join(flagged.index[flagged])}" if flagged.any() else ""
    which = "each session"
    if len(shown) < len(flagged):
        which = f"{len(shown)} sessions, with a preference for flagged ones"
    return figure, heading.caption(
        "predictive checks",
        "Dots are the data. Bars hold 95% of the choices simulated from the posterior on the same "
        "trials, each fed back into the history.",
        f"Below is the psychometric function of {which}." * has_stimulus,
        _FLAG,
        f"Red marks those statistics, in {flagged.sum()} of {len(flagged)} sessions{names}.",
    )


@styled
def plot_flagged(
    checks: pd.DataFrame, simulated: bool, preset: str, unconverged: Collection[str]
) -> tuple[Figure, str]:
    """Which sessions of which animals are flagged, from their concatenated tables."""
    subjects = pd.Index(checks["subject"].unique())
    figure = new_figure(1.3 + 0.15 * min(len(subjects), _MOST_NAMES), simulated=simulated)
    figure.suptitle("Sessions that the model does not describe", x=0.01, ha="left")
    titles = {"accuracy": "Accuracy", "p_right": "Psychometric function"}
    if not _has_stimulus(checks):
        titles["p_right"] = "P(right)"
    titles["lag1_correlation"] = "Lag-1 correlation"
    sessions = checks[["subject", "session"]].drop_duplicates()
    sessions["number"] = sessions.groupby("subject").cumcount() + 1
    lengths = sessions.groupby("subject", sort=False).size()
    flags = checks[checks["flagged"]].merge(sessions).drop_duplicates(["statistic", *sessions])
    panels = figure.subplots(1, len(titles), sharex=True, sharey=True)
    for axes, (statistic, title) in zip(panels, titles.items(), strict=True):
        rows = flags[flags["statistic"] == statistic]
        axes.barh(range(len(subjects)), lengths, left=0.5, color=FAINT)
        axes.barh(subjects.get_indexer(rows["subject"]), 1, left=rows["number"] - 0.5, color=ALERT)
        axes.set(title=f"{title}: {len(rows)} flagged", xlabel="Session, in order")
        axes.locator_params(axis="x", integer=True)
    named = subjects if len(subjects) <= _MOST_NAMES else subjects[:0]
    panels[0].set_yticks(
        range(len(named)), [shortened(n, 24) + " †" * (n in unconverged) for n in named]
    )
    panels[0].set(ylim=(len(subjects) - 0.4, -0.6), ylabel="" if len(named) else "Animal")
    verdict = "States converged in every animal"
    if unconverged:
        verdict = (
            f"† States NOT converged in {len(unconverged)} of {counted(len(subjects), 'animal')}"
        )
    verdict += f"; preset {preset}"
    figure.supxlabel(verdict, x=0.01, ha="left", size=7, color=ALERT if unconverged else MUTED)
    caption = (
        f"Predictive checks of every animal, a row each. {_FLAG} Red marks the "
        f"{counted(len(flags.drop_duplicates(['subject', 'session'])), 'flagged session')} of "
        f"{len(sessions)}, by statistic. Flags on the lag-1 correlation suggest a missing "
        f"regressor for earlier choices or their feedback. {verdict}."
    )
    return figure, caption


def _has_stimulus(checks: pd.DataFrame) -> bool:
    return bool(checks["stimulus"].fillna(0).any())


def _psychometrics(axes: Axes, pmfs: pd.DataFrame, flagged: pd.Series) -> None:
    """All sessions in one axes, a unit cell each: an axes each would take seconds to draw."""
    across, up = _PANEL
    levels, pmfs = np.unique(pmfs["stimulus"]), pmfs[pmfs["session"].isin(flagged.index)]
    rows, lefts = np.divmod(np.arange(len(flagged)), _COLUMNS)
    floors, cell = rows[-1] - rows, flagged.index.get_indexer(pmfs["session"])
    x = lefts[cell] + across * (np.searchsorted(levels, pmfs["stimulus"]) + 0.5) / len(levels)
    low, high, expected, observed = (
        floors[cell] + up * (0.05 + 0.9 * pmfs[name].to_numpy())
        for name in ("low", "high", "expected", "observed")
    )
    corners = np.array([(0, up), (0, 0), (across, 0)]) + np.c_[lefts, floors][:, None]
    lines = [np.c_[x, expected][cell == position] for position in range(len(flagged))]
    axes.add_collection(LineCollection(list(corners), colors=INK, lw=0.6, clip_on=False))
    axes.add_collection(LineCollection(lines, colors=PALETTE[4], lw=0.5))
    axes.vlines(x, low, high, PALETTE[4], alpha=0.6, linewidth=min(3.5, 36 / len(levels)))
    _data(axes, x, observed, pmfs["flagged"], 4)
    for left, floor, (session, is_flagged) in zip(lefts, floors, flagged.items(), strict=True):
        name = shortened(session, 14)
        axes.text(left, floor + up + 0.04, name, size=6, color=ALERT if is_flagged else INK)
    ends: dict[str, Any] = {"size": 6, "color": MUTED}
    for floor in np.unique(floors):
        axes.text(-0.04, floor + 0.05 * up, "0", ha="right", va="center", **ends)
        axes.text(-0.04, floor + 0.95 * up, "1", ha="right", va="center", **ends)
    axes.text(0, -0.05, percent(levels[0]), va="top", **ends)
    axes.text(across, -0.05, percent(levels[-1]), ha="right", va="top", **ends)
    axes.set(xlim=(0, _COLUMNS), ylim=(0, rows[-1] + 1), xticks=[], yticks=[])
    axes.set_xlabel("Stimulus (%), left to right, evenly spaced", loc="left", labelpad=13)
    label_y(axes, "P(right)")
    axes.spines[:].set_visible(False)


def _data(axes: Axes, x: np.ndarray, y: Any, flagged: pd.Series, size: float) -> None:
    for rows, area, colour in ((~flagged.to_numpy(), size, INK), (flagged, 2.5 * size, ALERT)):
        axes.scatter(x[rows], np.asarray(y)[rows], area, colour, linewidths=0, zorder=3)
