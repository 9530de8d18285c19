"""What all figures of a population share: which animals they show, and how those are marked."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ...settings.analysis import AnalysisSettings
from ...support.wording import counted
from ..style import ALERT, FAINT, GREY, INK, PALETTE, new_figure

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
MARGIN = 0.16
"""Inches above and below the panels, for the stamp and the footer."""


class Page:
    """The tables behind one figure, and the frame around it.

    Attributes:
        animals: The rows of `subjects` that are included in the results.
    """

    def __init__(self, tables: Mapping[str, pd.DataFrame], thresholds: AnalysisSettings) -> None:
        self.tables, self.thresholds = tables, thresholds
        flags = dict.fromkeys(["converged", "learned", "included", "simulated"], bool)
        subjects = tables["subjects"]
        self._fitted = subjects[subjects["states"].notna()].astype(flags)
        self._unfitted = len(subjects) - len(self._fitted)
        self.animals = self._fitted[self._fitted["included"]]

    def __getitem__(self, name: str) -> pd.DataFrame:
        """A table, without the animals that are not included."""
        table = self.tables[name]
        return table[table["included"]] if "included" in table else table

    def figure(self, height: float, mark: str = "") -> Figure:
        """An empty figure, whose footer counts the animals. `mark` shows the unconverged."""
        height += 2 * MARGIN
        figure = new_figure(height, simulated=self._fitted["simulated"].any())
        margin = MARGIN / height
        figure.set_layout_engine(ConstrainedLayoutEngine(rect=(0, margin, 1, 1 - 2 * margin)))
        colour = GREY if self.animals["converged"].all() else ALERT
        figure.text(0.005, 0.04 / height, self._census(mark), color=colour, fontsize=7)
        return figure

    def caption(self, text: str, *tables: str) -> str:
        """`text`, then which animals are shown and where the numbers are."""
        doubtful = self._fitted.loc[~self._fitted["converged"], "subject"].tolist()
        census = self._census()
        if 0 < len(doubtful) < len(self._fitted):
            names = ", ".join(doubtful) if len(doubtful) <= 12 else "see subjects.csv"
            census += f" Not converged: {names}."
        if self.animals["converged"].nunique() > 1:
            census += " Set analysis.include_unconverged to false to leave them out."
        numbers = ", ".join(f"{name}.csv" for name in tables or ["subjects"])
        simulated = " The data are simulated." if self._fitted["simulated"].any() else ""
        return f"{text} {census}{simulated} Numbers: {numbers}."

    def blank(self, reason: str) -> tuple[Figure, str]:
        """In place of a figure that has nothing to show."""
        figure = self.figure(0.5)
        figure.text(0.5, 0.5, reason, ha="center", va="center")
        return figure, self.caption(reason)

    def _census(self, mark: str = "") -> str:
        counts = {
            "not converged" + f" ({mark})" * bool(mark): (~self.animals["converged"]).sum(),
            "never reached stage 3": (~self.animals["learned"]).sum(),
            "with a caution in subjects.csv": self.animals["caution"].count(),
        }
        absent = {"not converged": len(self._fitted) - len(self.animals)}
        absent["not fitted"] = self._unfitted
        among, left_out = (
            ", ".join(f"{n} {what}" for what, n in part.items() if n) for part in (counts, absent)
        )
        shown = counted(len(self.animals), "animal") + (f": {among}" if among else "")
        return f"{shown}." + (f" Left out: {left_out}." if left_out else "")


def number(value: float, spec: str = ".2f") -> str:
    """With a proper minus sign."""
    return format(value, f"z{spec}").replace("-", "−")


def percent(share: float) -> str:
    """Such as "2.5%"."""
    return f"{round(100 * share, 6):g}%"


def p_value(p: float) -> str:
    """Such as "p = 0.032"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def short(name: str, most: int = 22) -> str:
    """A user's name, cut in the middle if it would crowd out the panel."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def correlation_text(row: Any) -> str:
    """A row of `estimates.correlation`, in two lines."""
    n = f"n = {row.animals:.0f}"
    if np.isnan(row.r):
        return f"{n}: too few animals,\nor too alike, to correlate"
    interval = f"{number(row.ci_low)} to {number(row.ci_high)}"
    return f"r = {number(row.r)} ({interval})\n{p_value(row.p)}, {n}"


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


def beside(centre: float, n: int, width: float = 0.4) -> np.ndarray:
    """(n,) positions around `centre`, spread evenly but in no visible order."""
    return centre + width * ((np.arange(n) * 0.618034 + 0.5) % 1 - 0.5)


def mean_curve(axes: Axes, x: ArrayLike, rows: pd.DataFrame, colour: str = INK) -> Any:
    """Rows of `estimates.mean_over_animals`, as `MEAN_BANDS` describes. Returns the line."""
    mean, error = rows["mean"], rows["sem"]
    axes.fill_between(x, mean - error, mean + error, color=colour, alpha=0.18, lw=0)
    axes.plot(x, rows[["mean_low", "mean_high"]], color=colour, lw=0.6, ls=":")
    return axes.plot(x, mean, color=colour)[0]


def whiskers(axes: Axes, x: ArrayLike, rows: pd.DataFrame, name: str, colour: str = INK) -> None:
    """The credible interval of the column `name`, which need not hold the point estimate."""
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


def lettered(panels: Sequence[Axes], titles: Sequence[str]) -> None:
    """Title the panels a, b, …"""
    for letter, axes, title in zip("abcdef", panels, titles, strict=False):
        axes.set_title(f"({letter}) {title}")
