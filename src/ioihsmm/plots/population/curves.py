"""The cohort's learning curves."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...analysis.curves import EVERYONE
from ...analysis.phrases import capital
from ..style import INK
from .marks import MOST_BANDS, group_looks, guide, percent_ticks, short, whole_ticks
from .page import Page

_LABELS = {"performance": "Performance", "bias": "Bias: mean P(right)", "weights": "Weight"}
_ACROSS = {"sessions": "Session", "timeline": "Share of training"}
_DASHES = ("-", "--", ":")


def learning_curves(page: Page) -> str:
    """Performance, bias and weights over sessions and the timeline: of all, then by group."""
    curves = page["curves"]
    quantities = [name for name in _LABELS if name == "weights" or curves[name].notna().any()]
    blocks = dict(list(curves.groupby("grouping", sort=False)))
    cells = [(by, over, name) for by in blocks for over in _ACROSS for name in quantities]
    titles = [
        capital(name) + ("" if by == EVERYONE else f" by {short(str(by), 14)}")
        for by, _, name in cells
    ]
    panels = page.panels(1.75, titles, len(quantities))
    for axes, (by, over, name) in zip(panels, cells, strict=True):
        rows = blocks[by][blocks[by]["over"] == over]
        groups = dict(list(rows.groupby("group", sort=False)))
        keyed = over == "sessions" or page.alone
        if name != "weights":
            for group, look in zip(groups.values(), _looks(groups), strict=True):
                _line(axes, group, name, band=len(groups) <= MOST_BANDS, **look)
            inside = len(groups) <= MOST_BANDS and name == quantities[0]
            if len(groups) > 1 and keyed and (inside or page.alone):
                _legend(axes, _group_key(groups), loc="best" if name == "bias" else "lower right")
        elif len(groups) <= MOST_BANDS:
            key = _weights(axes, groups)
            if keyed:
                _legend(axes, key, loc="upper left", bbox_to_anchor=(1, 1))
        else:
            axes.set_axis_off()
            axes.set_title("")
            if keyed:
                _legend(axes, _group_key(groups), loc="upper left")
        guide(axes, y=0 if name == "weights" else 0.5)
        axes.set(xlabel=_ACROSS[over], ylabel=_LABELS[name])
        if over == "timeline":
            axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xticklabels=["0%", "50%", "100%"])
        else:
            whole_ticks(axes.xaxis)
        if name == "performance":
            percent_ticks(axes.yaxis)
    return page.caption(
        "Learning curves. In each posterior draw, the states' values are averaged over a session's "
        "trials. Lines are the mean over draws and animals, and bands its standard error across "
        "animals: over sessions, and with each animal's sessions stretched onto one timeline. "
        "Animals that finish early drop out of the later sessions, which shifts the mean, so lines "
        "are faint from there on and end when under half are left. Weights are drawn by group for "
        f"up to {MOST_BANDS} groups, and only where the data inform them.",
        "curves",
    )


def _line(axes: Axes, rows: pd.DataFrame, name: str, *, band: bool, **look: Any) -> Any:
    left = rows["animals"].to_numpy() / rows["animals"].max()
    x, y, error = (rows[column].to_numpy() for column in ("position", name, f"{name}_sem"))
    shown, whole = left >= 0.5, left == 1
    if band:
        ends = (y - error)[shown], (y + error)[shown]
        axes.fill_between(x[shown], *ends, color=look["color"], alpha=0.15, lw=0)
    if not whole.all():
        axes.plot(x[shown], y[shown], alpha=0.4, **look)
    gaps = rows[name].isna().any() or whole.sum() == 1
    return axes.plot(x[whole], y[whole], marker="." if gaps else "", ms=2, **look)[0]


def _looks(groups: dict[Any, pd.DataFrame]) -> list[dict[str, Any]]:
    """Few groups differ in their dashes too, which alone tell them apart among the weights."""
    if len(groups) == 1:
        return [{"color": INK, "ls": "-"}]
    looks = [look for _, look in zip(groups, group_looks(), strict=False)]
    if len(groups) > MOST_BANDS:
        return looks
    return [look | {"ls": dashes} for look, dashes in zip(looks, _DASHES, strict=False)]


def _group_key(groups: dict[Any, pd.DataFrame]) -> dict[str, Any]:
    return {
        f"{short(group, 14)} ({rows['animals'].max()})": Line2D([], [], **look)
        for (group, rows), look in zip(groups.items(), _looks(groups), strict=True)
    }


def _weights(axes: Axes, groups: dict[Any, pd.DataFrame]) -> dict[str, Any]:
    key: dict[str, Any] = {}
    for rows, dashes in zip(groups.values(), _DASHES, strict=False):
        names = [name for name in rows if f"{name}_sem" in rows and str(name).startswith("weight_")]
        for name, look in zip(names, group_looks(), strict=False):
            look["ls"] = dashes if len(groups) > 1 else look["ls"]
            line = _line(axes, rows, str(name), band=True, **look)
            key.setdefault(short(str(name).removeprefix("weight_"), 18), line)
    return key


def _legend(axes: Axes, key: dict[str, Any], **place: Any) -> None:
    legend = axes.legend(key.values(), key, fontsize=6.5, ncols=1 + len(key) // 11, **place)
    legend.set_in_layout("bbox_to_anchor" in place)
