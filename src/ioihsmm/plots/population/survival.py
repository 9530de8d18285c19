"""How long learning takes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from natsort import natsorted

from ...analysis.sentences import median_session
from ..style import INK
from .comparisons import group_verdict, within
from .marks import MOST_BANDS, group_looks, percent_ticks, short, whole_ticks
from .page import Page


def time_to_stage(page: Page) -> str:
    """Kaplan-Meier curves of all animals, then of the groups of each grouping."""
    grouped, curves = page["group_time_to_stage"], page["time_to_stage"]
    groupings = [] if grouped.empty else list(grouped["grouping"].unique())
    cells = [(grouping, stage) for grouping in [None, *groupings] for stage in (2, 3)]
    titles = [
        "All animals"
        if grouping is None
        else f"By {short(grouping)}: {group_verdict(page, grouping, f'sessions_to_stage_{stage}')}"
        for grouping, stage in cells
    ]
    medians = []
    for axes, (grouping, stage) in zip(page.panels(2.1, titles, 2), cells, strict=True):
        if grouping is None:
            curve = curves[curves["stage"] == stage]
            _curve(axes, curve, band=True, color=INK)
            medians.append(f"{median_session(curve) or 'not reached'} for stage {stage}")
        else:
            rows = grouped[(grouped["grouping"] == grouping) & (grouped["stage"] == stage)]
            _group_curves(axes, rows, legend=stage == 3 or page.alone)
        axes.set(xlabel="Session", xlim=(0, 1.03 * curves["session_number"].max()))
        axes.set(ylabel=f"Animals that reached stage {stage}", ylim=(-0.02, 1.02))
        percent_ticks(axes.yaxis)
        whole_ticks(axes.xaxis)
    tests = (
        " Groups are compared by the log-rank test, with p from shuffling the animals"
        f"{within(page)}; the corrected p (Holm) allows for the number of measures."
    )
    return page.caption(
        "Time to each stage, as Kaplan-Meier curves averaged over the posterior draws, with 95% "
        "confidence bands. An animal whose training ended before the stage counts until its last "
        "session, where a tick marks it as censored. The median session is "
        f"{' and '.join(medians)}. The curves assume that training was not stopped because an "
        "animal seemed unlikely to learn." + (tests if groupings else ""),
        *(["time_to_stage", "group_time_to_stage", "group_tests"][: 3 if groupings else 1]),
    )


def _group_curves(axes: Axes, curves: pd.DataFrame, *, legend: bool) -> None:
    groups, lines, labels = natsorted(curves["group"].unique()), [], []
    for group, look in zip(groups, group_looks(), strict=False):
        curve = curves[curves["group"] == group]
        lines.append(_curve(axes, curve, band=len(groups) <= MOST_BANDS, **look))
        labels.append(f"{short(group)} ({curve['at_risk'].iloc[0]})")
    if legend:
        axes.legend(
            lines, labels, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(groups) // 11
        )


def _curve(axes: Axes, curve: pd.DataFrame, *, band: bool, **look: Any) -> Any:
    session, ticks = curve["session_number"], curve[curve["censored"] > 0]
    if band:
        # Each session's interval holds until the next, even where the next has none.
        edges = np.column_stack([session, session.shift(-1).fillna(session)]).ravel()
        low, high = curve["ci_low_pooled"].repeat(2), curve["ci_high_pooled"].repeat(2)
        axes.fill_between(edges, low, high, color=look["color"], alpha=0.15, lw=0)
    axes.plot(ticks["session_number"], ticks["reached_pooled"], "|", color=look["color"], ms=6)
    return axes.step(session, curve["reached_pooled"], where="post", **look)[0]
