"""The marks that the figures of a population share: dots, bands, names and ticks.

Orange is kept for animals that have not converged, blues for types and stages, and the other
colours for groups.
"""

from collections.abc import Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from natsort import natsorted
from numpy.typing import ArrayLike

from ...analysis.phrases import corrected_p, effect, p_value, percent
from ..style import ALERT, FAINT, GREY, INK

DOT = "#555555"
TYPE_COLOURS = {1: "#c6dbef", 2: "#56a0d3", 3: "#08306b"}
GROUP_COLOURS = ("#009e73", "#7b3294", "#b8a000", "#17becf", "#e377c2", "#6b4226", "#86c232")
TIMELINE = "Share of training (first to last session)"
MOST_NAMES = 60
"""Rows of animals are named up to this many."""
MOST_BANDS = 3
"""With more groups than this, their bands would hide each other."""


def short(name: str, most: int = 22) -> str:
    """A user's name, cut in the middle if it would crowd out the panel."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def tested(test: pd.Series) -> str:
    """The p in a row of a table of tests."""
    if np.isnan(test["p"]):
        return "cannot be tested"
    return corrected_p(test["p_holm"]) if "p_holm" in test else p_value(test["p"])


def result(test: pd.Series) -> str:
    """Its correlation, or its difference between two shares, and its p."""
    if np.isnan(test["p"]):
        return tested(test)
    name, sign = ("r", "r") if "r" in test else ("difference", "Δ")
    size = effect(test, name, share=name != "r")
    return f"{sign} = {size}, {tested(test)}"


def group_looks(rows: pd.DataFrame) -> dict[tuple[str, str], dict[str, Any]]:
    """The colour and dashes of each grouping's groups in `rows`. No two have the same."""
    groups = [
        (str(grouping), group)
        for grouping, own in rows.groupby("grouping", sort=False)
        for group in natsorted(set(own["group"]))
    ]
    looks = cycle(product(["-", "--", ":"], GROUP_COLOURS))
    return {key: {"ls": ls, "color": c} for key, (ls, c) in zip(groups, looks, strict=False)}


def key(axes: Axes, lines: dict[str, Any]) -> None:
    """A legend beside the axes. Names are given apart, so that one may start with `_`."""
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "handlelength": 1.8}
    axes.legend(lines.values(), lines, fontsize=6.5, ncols=1 + len(lines) // 11, **place)


def rows_height(animals: int) -> float:
    """Inches for a panel with a row per animal."""
    return 0.75 + min(0.105 * max(animals, 4), 0.105 * MOST_NAMES if animals <= MOST_NAMES else 5)


def name_rows(axes: Axes, subjects: pd.Series, doubtful: pd.Series) -> None:
    """Label rows 0, 1, … from the top, and mark the animals that have not converged."""
    if named := len(subjects) <= MOST_NAMES:
        labels = subjects.map(short) + np.where(doubtful, " †", "")
        axes.set_yticks(range(len(subjects)), labels, fontsize=6)
        for label, unsure in zip(axes.get_yticklabels(), doubtful, strict=True):
            label.set_color(ALERT if unsure else INK)
    else:
        axes.set_yticks(np.flatnonzero(doubtful), labels=[])
        axes.set_ylabel("Animals")
    axes.tick_params(axis="y", length=0 if named else 4, color=ALERT, width=1.2)
    axes.spines["left"].set_visible(False)
    axes.set_ylim(len(subjects) - 0.5, -0.5)


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, doubtful: pd.Series, hollow: Any = False) -> None:
    """A dot per animal, orange if it has not converged."""
    colour = np.where(doubtful, ALERT, DOT)
    look: dict[str, Any] = {"lw": 0.7, "alpha": 0.75, "clip_on": False, "zorder": 3}
    faces, size = np.where(hollow, "white", colour), 14 if len(colour) < 50 else 7
    axes.scatter(x, y, size, facecolors=faces, edgecolors=colour.tolist(), **look)


def strips(
    axes: Axes, rows: Sequence[tuple[str, pd.DataFrame, Sequence[float]]], value: str
) -> None:
    """A row each: its name, a dot for each animal's `value`, and a mean with its interval.

    The animals have the columns `doubtful` and, if some are, `censored`. The interval of a tiny
    group may leave the axes, which keep to the animals.
    """
    for place, (_, own, (mean, low, high)) in enumerate(rows):
        y = place - 0.1 + 0.3 * ((np.arange(len(own)) * 0.618034 + 0.5) % 1 - 0.5)
        dots(axes, own[value], y, own["doubtful"], own.get("censored", False))
        axes.add_artist(Line2D([low, high], [place + 0.25] * 2, color=INK, lw=1))
        axes.plot(mean, place + 0.25, "D", color=INK, ms=3)
    axes.set_yticks(range(len(rows)), [name for name, *_ in rows])
    axes.set_ylim(len(rows) - 0.45, -0.5)
    axes.margins(x=0.15)
    axes.tick_params(axis="y", length=0)


def beside_twins(axes: Axes, animals: pd.DataFrame, name: str, doubtful: pd.Series) -> None:
    """Each animal's share `name` against that of its twin."""
    axes.plot([0, 1], [0, 1], color=GREY, lw=0.6, ls="--")
    dots(axes, animals[f"twin_{name}"], animals[name], doubtful)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    percent_ticks(axes.xaxis, axes.yaxis)


def band(
    axes: Axes, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, **more: Any
) -> None:
    """An interval. It may leave the axes, which keep to the means."""
    limits = axes.dataLim.frozen()
    axes.fill_between(x, low, high, color=colour, alpha=0.15, lw=0, **more)
    axes.dataLim.set(limits)


def whole_ticks(*axis: Any) -> None:
    """For counts."""
    for each in axis:
        each.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )


def percent_ticks(*axis: Any) -> None:
    """For shares."""
    for each in axis:
        each.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        each.set_major_formatter(lambda share, _: percent(share).replace("-", "−"))


def guide(axes: Axes, x: float | None = None, y: float | None = None) -> None:
    """Faint lines at the values that mean no effect."""
    for at, line in ((x, axes.axvline), (y, axes.axhline)):
        if at is not None:
            line(at, color=FAINT, lw=0.8, zorder=0)
