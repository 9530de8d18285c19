"""The frame of every figure of a population: its panels, each with its own verdict."""

from collections.abc import Mapping, Sequence
from itertools import product
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ...analysis.fitted_animal import at_chance
from ...analysis.phrases import capital, joined
from ...analysis.verdicts import FINDINGS, unconverged
from ...errors import InputError
from ...settings.analysis import AnalysisSettings
from ...support.wording import counted
from ..style import ALERT, GREY, new_figure, single_axes

MARGIN = 0.16
"""Inches above the panels, for the number of animals and the stamp on simulated data."""
LETTERS = [a + b for a, b in product(["", *ascii_lowercase], ascii_lowercase)]


class Panel(NamedTuple):
    """`finding` is the one that it shows; anything else if it rests on no fit."""

    title: str
    finding: Any


class Page:
    """The tables behind one figure, and the frame around it.

    Attributes:
        animals: The rows of `subjects` that have a fit.
        thresholds: As they stand against the task's level of `chance`.
        alone: Whether one panel is drawn into the user's axes, and the others are thrown away.
    """

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame],
        thresholds: AnalysisSettings,
        ax: Axes | None = None,
        panel: str | None = None,
    ) -> None:
        self.tables, self.alone = tables, ax is not None
        self._ax, self._panel = ax, panel
        self.animals = tables["subjects"].dropna(subset="states")
        self.chance = self.animals["chance"].mean()
        self.thresholds = at_chance(thresholds, self.chance)
        self._simulated = bool(self.animals["simulated"].any())

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def doubtful(self, rows: pd.DataFrame, finding: Any) -> pd.Series:
        """Which of the animals in `rows` have not converged on `finding`."""
        return rows["subject"].isin(unconverged(self.animals, finding))

    def panels(
        self, height: float | Sequence[float], panels: Sequence[Panel], columns: int | None = None
    ) -> list[Axes]:
        """Their axes, lettered and with their verdicts. `height` is in inches, of each row."""
        columns, letters = min(columns or len(panels), len(panels)), LETTERS[: len(panels)]
        rows = -(-len(panels) // columns)
        heights = list(height) if isinstance(height, Sequence) else [height] * rows
        chosen = self._panel or ("a" if len(panels) == 1 else None)
        if self.alone and chosen not in letters:
            raise InputError(
                f"Expected one of this figure's panels for ax, such as panel='a' (the last is "
                f"{letters[-1]!r}); found {self._panel!r}."
            )
        total = sum(heights) + MARGIN
        figure = new_figure(total, simulated=self._simulated)
        figure.set_layout_engine(ConstrainedLayoutEngine(rect=(0, 0, 1, 1 - MARGIN / total)))
        figure.text(0.005, 1 - 0.03 / total, self._census(), color=GREY, fontsize=7, va="top")
        grid = figure.add_gridspec(rows, columns, height_ratios=[h - 0.6 for h in heights])
        self.figure = single_axes(self._ax, 0, simulated=self._simulated)[0] if self._ax else figure
        self._findings, found = [f for f in FINDINGS if f in [p.finding for p in panels]], []
        for i, (letter, (title, finding)) in enumerate(zip(letters, panels, strict=True)):
            own = self._ax if letter == chosen else None
            row, column = divmod(i, columns)
            span = slice(column, None if letter == letters[-1] else column + 1)
            found.append(axes := own or figure.add_subplot(grid[row, span]))
            # A place of its own saves the search for one, which lays out the axes twice more.
            title = title if own or len(panels) == 1 else f"({letter}) {title}"
            axes.set_title(title, y=1, pad=13, fontsize=7.5)
            colour = ALERT if len(unconverged(self.animals, finding)) else GREY
            above: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
            axes.annotate(self._verdict(finding), (0, 1), (0, 4), size=6.5, color=colour, **above)
        return found

    def caption(self, text: str, *tables: str) -> str:
        """`text`, then who has not converged, who is shown, and where the numbers are."""
        parts = [text]
        for finding in self._findings:
            if doubtful := unconverged(self.animals, finding).tolist():
                names = (
                    joined(doubtful) if len(doubtful) <= 12 else counted(len(doubtful), "animal")
                )
                parts.append(f"{capital(FINDINGS[finding])}: NOT converged for {names}.")
        parts += ["Such animals are orange where they are shown singly."] * (len(parts) > 1)
        parts += [self._census(), *["The data are simulated."] * self._simulated]
        return " ".join([*parts, f"Numbers: {', '.join(f'{name}.csv' for name in tables)}."])

    def _verdict(self, finding: Any) -> str:
        if finding not in FINDINGS:
            return "needs no fit"
        doubtful = len(unconverged(self.animals, finding))
        return f"NOT converged for {doubtful} of {len(self.animals)}" if doubtful else "converged"

    def _census(self) -> str:
        presets = joined(sorted(set(self.animals["preset"])))
        unfitted = len(self["subjects"]) - len(self.animals)
        return f"{counted(len(self.animals), 'animal')}, preset {presets}." + (
            f" {unfitted} more could not be fitted." if unfitted else ""
        )
