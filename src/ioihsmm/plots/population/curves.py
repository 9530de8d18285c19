"""The cohort's learning curves."""

from itertools import cycle, product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ...analysis.questions.curves import EVERYONE
from ..style import GREY, INK
from .marks import MOST_BANDS, band, group_looks, guide, key, percent_ticks, short, whole_ticks
from .page import Page, Panel

_LABELS = {"performance": "Performance", "bias": "Bias: mean P(right)"}


def curves(page: Page) -> str:
    """Performance and bias over sessions, of all animals and by group; and the weights."""
    table = page["curves"].query("over == 'sessions'")
    blocks = dict(list(table.groupby("grouping", sort=False)))
    everyone, looks = blocks[EVERYONE], group_looks(table[table["grouping"] != EVERYONE])
    cells = list(product(blocks, [name for name in _LABELS if table[name].count()]))
    titles = [n.capitalize() + f" by {short(str(by))}" * (by != EVERYONE) for by, n in cells]
    weights = [n for n in table if f"{n}_low" in table and n not in _LABELS and table[n].count()]
    if not (titles := titles + ["Weights"] * bool(weights)):
        titles = ["No session has enough responses for a curve"]
    columns = 3 if len(titles) == 3 else 2
    panels = page.panels(2.1, [Panel(title, "learning_curve") for title in titles], columns)

    for axes, (by, name) in zip(panels, cells, strict=False):
        groups = dict(list(blocks[by].groupby("group", sort=False)))
        lines = {
            f"{short(str(group), 14)} ({rows['animals'].max()})": _line(
                axes,
                rows,
                name,
                len(groups) <= MOST_BANDS,
                **looks.get((str(by), str(group)), {"color": INK}),
            )
            for group, rows in groups.items()
        }
        if by != EVERYONE and (name == "bias" or page.alone):
            key(axes, lines)
        guide(axes, y=0.5)
        low = min(0.4, axes.get_ylim()[0]) if name == "performance" else 0
        axes.set(ylabel=_LABELS[name], ylim=(low, 1))
        percent_ticks(axes.yaxis)
    if weights:
        styles = cycle(product([INK, GREY], ["-", "--", ":", "-."]))
        lines = {
            short(name.removeprefix("weight_"), 18): _line(
                panels[-1], everyone, name, False, color=c, ls=ls
            )
            for name, (c, ls) in zip(map(str, weights), styles, strict=False)
        }
        key(panels[-1], lines)
        guide(panels[-1], y=0)
        panels[-1].set_ylabel("Weight")
    for axes in panels:
        axes.set_xlabel("Session")
        whole_ticks(axes.xaxis)
    return page.caption(
        "Learning curves. Lines are means over animals, and bands their 95% intervals. Animals "
        "that finish early drop out of the later sessions, which shifts the mean, so those of "
        "performance and bias are faint from there on, and all end when under half are left.",
        "curves",
    )


def _line(axes: Axes, rows: pd.DataFrame, name: str, banded: bool, **look: Any) -> Any:
    rows = rows[rows["animals"] >= rows["animals"].max() / 2]
    whole = rows[rows["animals"] == rows["animals"].max()]
    axes.plot(rows["position"], rows[name], alpha=0.4 if name in _LABELS else 1, **look)
    if banded:
        band(axes, rows["position"], rows[f"{name}_low"], rows[f"{name}_high"], look["color"])
    gaps = rows[name].isna().any() or len(whole) == 1
    return axes.plot(whole["position"], whole[name], marker="." if gaps else "", ms=2, **look)[0]
