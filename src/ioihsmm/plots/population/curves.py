"""The cohort's learning curves."""

from itertools import cycle, product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ...analysis.questions.curves import EVERYONE, UNBOUNDED
from ...settings.task import Task
from ..curves import DETECTION, LABELS, shown_curves
from ..options import draw_options
from ..style import GREY, INK
from .marks import MOST_BANDS, band, group_looks, guide, key, percent_ticks, short, whole_ticks
from .page import Page, Panel

CHOICE = "p_choice_"


def curves(page: Page) -> str:
    """The task's curves over sessions, of all animals and by group; and the weights."""
    table = page["curves"].query("over == 'sessions'")
    blocks = dict(list(table.groupby("grouping", sort=False)))
    everyone, looks = blocks[EVERYONE], group_looks(table[table["grouping"] != EVERYONE])
    everyone, names = _followed(everyone), shown_curves(table)
    names = [name for name in names if name != "performance" or "d_prime" not in names]
    cells = list(product(blocks, names))
    titles = [
        LABELS[name].split(",")[0] + f" by {short(str(by))}" * (by != EVERYONE)
        for by, name in cells
    ]
    known = [n for n in table.columns if f"{n}_low" in table and table[n].count()]
    options = [name.removeprefix(CHOICE) for name in known if name.startswith(CHOICE)]
    own = Task(tuple(options)).biases  # which the panel of choices tells better
    weights = [n for n in known if n.startswith("weight_") and not n.endswith(own)]
    if not (titles := titles + ["Choices"] * bool(options) + ["Weights"] * bool(weights)):
        titles = ["No session has enough responses for a curve"]
    columns = 3 if len(titles) == 3 or len(names) == 3 else 2
    panels = page.panels(2.1, [Panel(title, "learning_curve") for title in titles], columns)

    # A key beside an inner panel would push its whole column apart.
    keyed = {by: place for place, (by, _) in enumerate(cells)}
    keyed |= {by: place for place, (by, _) in enumerate(cells) if (place + 1) % columns == 0}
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
        if by != EVERYONE and (axes is panels[keyed[by]] or page.alone):
            key(axes, lines)
        guide(axes, y={"performance": page.chance, "bias": 0.5}.get(name, 0))
        axes.set_ylabel(LABELS[name])
        if name not in UNBOUNDED:
            low = min(page.chance - 0.1, axes.get_ylim()[0]) if name == "performance" else 0
            axes.set_ylim(low, 1)
            percent_ticks(axes.yaxis)
    if options:
        shares, axes = everyone[[CHOICE + name for name in options]], panels[len(cells)]
        draw_options(axes, everyone["position"], shares, options, "Share", signed=False)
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
        "that finish early drop out of the later sessions, which shifts the mean, so all but the "
        "weights are faint from there on, and all end when under half are left."
        + f" The faint level of performance is chance, {page.chance:.0%}."
        * ("performance" in names)
        + f" {DETECTION}" * ("d_prime" in names),
        "curves",
    )


def _followed(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["animals"] >= rows["animals"].max() / 2]


def _line(axes: Axes, rows: pd.DataFrame, name: str, banded: bool, **look: Any) -> Any:
    rows = _followed(rows)
    whole = rows[rows["animals"] == rows["animals"].max()]
    axes.plot(rows["position"], rows[name], alpha=0.4 if name in LABELS else 1, **look)
    if banded:
        band(axes, rows["position"], rows[f"{name}_low"], rows[f"{name}_high"], look["color"])
    gaps = rows[name].isna().any() or len(whole) == 1
    return axes.plot(whole["position"], whole[name], marker="." if gaps else "", ms=2, **look)[0]
