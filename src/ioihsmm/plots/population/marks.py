"""The marks that the figures of a population share: dots, bands, names and ticks."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ...analysis.phrases import p_value, percent, with_interval
from ..style import ALERT, FAINT, INK, PALETTE

BLUE = PALETTE[0]
LIGHT = "#b8b8b8"
"""For the intervals of single animals."""
TYPE_COLOURS = {1: "#c9c9c9", 2: PALETTE[4], 3: "#08467d"}
TIMELINE = "Share of training (first to last session)"
MEAN_BANDS = (
    "The band is the standard error across animals, and dotted lines bound the 95% credible "
    "interval of these animals' mean."
)
MOST_NAMES = 60
"""Rows of animals are named up to this many."""
MOST_BANDS = 3
"""With more groups than this, their bands would hide each other."""
MOST_OUTLIERS = 3
OUTLIERS = "Animals far from the others are named."


def short(name: str, most: int = 22) -> str:
    """A user's name, cut in the middle if it would crowd out the panel."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def correlation_text(row: pd.Series, suffix: str = "") -> str:
    """The columns of `inference.pooled_correlation`, whose names end in `suffix`, in two lines."""
    animals, r, p, *ends = (
        row[name + suffix] for name in ("animals", "r", "p", "ci_low", "ci_high")
    )
    if np.isnan(r):
        return f"n = {animals:.0f}: too few animals,\nor too alike, to correlate"
    test = "not tested" if np.isnan(p) else p_value(p)
    return f"r = {with_interval(r, *ends)}\n{test}, n = {animals:.0f}"


def group_looks() -> Iterator[dict[str, Any]]:
    """The colour and dashes of each group's line, in turn."""
    for dashes, colour in itertools.product(["-", "--", ":"], PALETTE[:7]):
        yield {"color": colour, "ls": dashes}


def rows_height(animals: int) -> float:
    """Inches for a panel with a row per animal."""
    return 0.5 + min(0.105 * max(animals, 4), 0.105 * MOST_NAMES if animals <= MOST_NAMES else 5)


def name_rows(axes: Axes, animals: pd.DataFrame) -> None:
    """Label rows 0, 1, … from the top with `animals`, and mark those that have not converged."""
    converged, named = animals["converged"].to_numpy(), len(animals) <= MOST_NAMES
    if named:
        labels = animals["subject"].map(short) + np.where(converged, "", " †")
        axes.set_yticks(range(len(animals)), labels, fontsize=6)
        for label, sound in zip(axes.get_yticklabels(), converged, strict=True):
            label.set_color(INK if sound else ALERT)
    else:
        axes.set_yticks(np.flatnonzero(~converged), labels=[])
        axes.set_ylabel("Animals")
    axes.tick_params(axis="y", length=0 if named else 4, color=ALERT, width=1.2)
    axes.spines["left"].set_visible(False)
    axes.set_ylim(len(animals) - 0.5, -0.5)


def name_columns(axes: Axes, labels: Sequence[str], *, slanted: bool) -> None:
    """Label the places 0, 1, … along x."""
    look: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(labels)), labels, **(look if slanted else {}))
    axes.set_xlim(-0.6, len(labels) - 0.4)


def dots(
    axes: Axes, x: ArrayLike, y: ArrayLike, animals: pd.DataFrame, censored: Any = False
) -> None:
    """A dot per row of `animals`: orange if not converged, and open where `censored`."""
    colour = np.where(animals["converged"], BLUE, ALERT)
    face = np.where(censored, "white", colour)
    size = 14 if len(animals) < 50 else 7
    look: dict[str, Any] = {"lw": 0.7, "alpha": 0.75, "clip_on": False, "zorder": 3}
    axes.scatter(x, y, size, facecolors=face, edgecolors=colour.tolist(), **look)


def name_outliers(
    axes: Axes, x: ArrayLike, y: ArrayLike, animals: pd.DataFrame, *, along_x: bool = True
) -> None:
    """Name the few of `animals` that lie furthest beyond Tukey's fences, in y or `along_x` too."""
    points = np.column_stack([np.asarray(x, float), np.asarray(y, float)])
    known = ~np.isnan(points).any(1)
    points, names = points[known], animals["subject"].to_numpy()[known]
    if len(points) < 5:
        return
    low, middle, high = np.quantile(points, [0.25, 0.5, 0.75], axis=0)
    span = np.ptp(points, axis=0) + 1e-9
    beyond = np.maximum(low - points, points - high) / np.maximum(high - low, 0.1 * span)
    distance, named = (beyond * [along_x, 1]).max(1), list[int]()
    for i in np.argsort(-distance)[:MOST_OUTLIERS]:
        crowded = any((abs(points[i] - points[j]) < span * [1, 0.08]).all() for j in named)
        if distance[i] > 1.5 and not crowded:
            side, ha = (-1, "right") if points[i, 0] > middle[0] and along_x else (1, "left")
            look: dict[str, Any] = {"ha": ha, "va": "center", "fontsize": 5.5, "in_layout": False}
            axes.annotate(
                short(names[i], 14), points[i], (4 * side, 0), textcoords="offset points", **look
            )
            named.append(i)


def scatter(
    axes: Axes, x: ArrayLike, y: ArrayLike, animals: pd.DataFrame, censored: Any = False
) -> None:
    """`dots`, with the outliers named."""
    dots(axes, x, y, animals, censored)
    name_outliers(axes, x, y, animals)


def beside(centre: float, n: int, width: float = 0.4) -> np.ndarray:
    """(n,) positions around `centre`, spread evenly but in no visible order."""
    return centre + width * ((np.arange(n) * 0.618034 + 0.5) % 1 - 0.5)


def mean_curve(axes: Axes, x: ArrayLike, rows: pd.DataFrame, colour: str = INK) -> Any:
    """Rows of `estimates.mean_over_animals`, as `MEAN_BANDS` describes. Returns the line."""
    mean, error = rows["mean_posterior"], rows["sem_posterior"]
    axes.fill_between(x, mean - error, mean + error, color=colour, alpha=0.18, lw=0)
    axes.plot(x, rows[["mean_low", "mean_high"]].to_numpy(), color=colour, lw=0.6, ls=":")
    return axes.plot(x, mean, color=colour)[0]


def whiskers(axes: Axes, x: ArrayLike, rows: pd.DataFrame, name: str, colour: str = INK) -> None:
    """The credible interval of the column `name`."""
    axes.vlines(x, rows[f"{name}_low"], rows[f"{name}_high"], color=colour, lw=0.7, zorder=2)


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
        each.set_major_formatter(lambda share, _: percent(share))


def guide(axes: Axes, x: float | None = None, y: float | None = None) -> None:
    """Faint lines at the values that mean no effect."""
    for at, line in ((x, axes.axvline), (y, axes.axhline)):
        if at is not None:
            line(at, color=FAINT, lw=0.8, zorder=0)
