"""Predictive checks: one animal's sessions against its simulations, and the flags of all."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from ..posterior.partitions import spread
from ..support.wording import counted
from .style import ALERT, FAINT, INK, PALETTE, new_figure, styled

_COLUMNS = 8
_MOST_PANELS = 48
_MOST_NAMES = 40
_SERIES = {"accuracy": "Accuracy", "lag1_correlation": "Lag-1 correlation\nof choices"}
_FLAG = (
    "A session is flagged if one of its statistics lies further from the simulations than chance "
    "allows, given how many it has."
)


@styled
def plot_checks(checks: pd.DataFrame, simulated: bool = False) -> tuple[Figure, str]:
    """The figure of one animal's table from `check_predictions`."""
    flagged = checks.groupby("session", sort=False)["flagged"].any()
    chosen = spread(list(flagged.index[flagged]), _MOST_PANELS)
    chosen += spread(list(flagged.index[~flagged]), _MOST_PANELS - len(chosen))
    shown = flagged[flagged.index.isin(chosen)]
    heights = [2.4, 0.5 + 0.75 * np.ceil(len(shown) / _COLUMNS)]
    figure = new_figure(sum(heights) + 0.2, simulated=simulated)
    figure.suptitle(f"{checks['subject'].iloc[0]}: predictive checks", x=0.01, ha="left")
    upper, lower = figure.subfigures(2, height_ratios=heights, squeeze=False).flat

    for axes, (statistic, label) in zip(
        upper.subplots(2, sharex=True), _SERIES.items(), strict=True
    ):
        rows = checks[checks["statistic"] == statistic]
        x = np.arange(len(rows))
        axes.bar(x, rows["high"] - rows["low"], 0.6, rows["low"], color=PALETTE[4], alpha=0.45)
        _data(axes, x, rows, 10)
        axes.set_ylabel(label)
        axes.use_sticky_edges = False
    step = 1 + len(flagged) * max(4, *map(len, flagged.index)) // 90
    axes.set_xticks(x[::step], flagged.index[::step])
    axes.set_xlabel("Session")
    _psychometrics(lower, checks[checks["statistic"] == "p_right"], shown)

    names = f": {', '.join(flagged.index[flagged])}" if flagged.any() else ""
    which = "each session"
    if len(shown) < len(flagged):
        which = f"{len(shown)} sessions, with a preference for flagged ones"
    caption = (
        "Predictive checks. Dots are the data. Bars hold 95% of the choices simulated from the "
        "posterior on the same stimuli, each fed back into the history. Below is the psychometric "
        f"function of {which}. {_FLAG} Red marks those statistics, in {flagged.sum()} of "
        f"{len(flagged)} sessions{names}."
    )
    return figure, caption


@styled
def plot_flagged(checks: pd.DataFrame, simulated: bool = False) -> tuple[Figure, str]:
    """Which sessions of which animals are flagged, from their concatenated tables."""
    subjects = pd.Index(checks["subject"].unique())
    figure = new_figure(1.1 + 0.15 * min(len(subjects), _MOST_NAMES), simulated=simulated)
    figure.suptitle("Sessions that the model does not describe", x=0.01, ha="left")
    titles = {"accuracy": "Accuracy", "p_right": "Psychometric function"}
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
    panels[0].set_yticks(range(len(named)), named)
    panels[0].set(ylim=(len(subjects) - 0.4, -0.6), ylabel="" if len(named) else "Animal")
    caption = (
        f"Predictive checks of every animal, a row each. {_FLAG} Red marks the "
        f"{counted(len(flags.drop_duplicates(['subject', 'session'])), 'flagged session')} of "
        f"{len(sessions)}, by statistic. Flags on the lag-1 correlation suggest a missing "
        "regressor for the previous choice or its feedback."
    )
    return figure, caption


def _psychometrics(figure: SubFigure, pmfs: pd.DataFrame, flagged: pd.Series) -> None:
    levels = np.unique(pmfs["stimulus"])
    ends = np.unique([0, len(levels) - 1])
    n_rows = -(-len(flagged) // _COLUMNS)
    for position, (session, is_flagged) in enumerate(flagged.items()):
        axes = figure.add_subplot(n_rows, min(_COLUMNS, len(flagged)), position + 1)
        rows = pmfs[pmfs["session"] == session]
        x = np.searchsorted(levels, rows["stimulus"])
        width = min(3.5, 36 / len(levels))
        axes.vlines(x, rows["low"], rows["high"], PALETTE[4], alpha=0.6, linewidth=width)
        axes.plot(x, rows["expected"], color=PALETTE[4], linewidth=0.5)
        _data(axes, x, rows, 4)
        axes.set_title(session, size=6.5, pad=2, color=ALERT if is_flagged else INK)
        axes.set(xlim=(-0.5, len(levels) - 0.5), ylim=(-0.05, 1.05), yticks=[0, 1])
        axes.set_xticks(ends, [f"{level:.2g}".replace("-", "−") for level in levels[ends]])
        axes.tick_params(
            labelleft=position % _COLUMNS == 0, labelbottom=position + _COLUMNS >= len(flagged)
        )
    figure.supxlabel("Stimulus, left to right, evenly spaced")
    figure.supylabel("P(right)")


def _data(axes: Axes, x: np.ndarray, rows: pd.DataFrame, size: float) -> None:
    sizes, colours = np.where(rows["flagged"], 2.5, 1) * size, np.where(rows["flagged"], ALERT, INK)
    axes.scatter(x, rows["observed"], sizes, list(colours), linewidths=0, zorder=3)
