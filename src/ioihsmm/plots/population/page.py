"""The frame of every figure of a population: which animals it shows, and with what verdict."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from string import ascii_lowercase
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ...analysis.phrases import capital, joined
from ...analysis.verdicts import FINDINGS, unconverged
from ...errors import InputError
from ...settings.analysis import AnalysisSettings
from ...support.wording import counted
from ..fonts import supply_fonts
from ..style import ALERT, GREY, new_figure, single_axes

MARGIN = 0.18
"""Inches above and below the panels, for the verdict and the footer."""
LETTERS = [a + b for a, b in product(["", *ascii_lowercase], ascii_lowercase)]


class Page:
    """The tables behind one figure, and the frame around it.

    Attributes:
        animals: The rows of `subjects` that are shown. Here and in the tables, `converged` is the
            verdict on the finding that is shown, and `learned` holds in most draws.
        alone: Whether one panel is drawn into the user's axes, and the others are thrown away.
    """

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame],
        thresholds: AnalysisSettings,
        ax: Axes | None = None,
        panel: str | None = None,
    ) -> None:
        self.tables, self.thresholds, self.alone = tables, thresholds, ax is not None
        self._ax, self._panel = ax, panel
        subjects = tables["subjects"]
        self._fitted = subjects[subjects["states"].notna()]
        self._left_out = {
            "not converged": (~self._fitted["included"]).sum(),
            "not fitted": len(subjects) - len(self._fitted),
        }
        shown = self._fitted[self._fitted["included"]]
        self.animals = shown.assign(learned=~(shown["p_learned"] < 0.5))

    def show(self, findings: Iterable[str]) -> None:
        """Name the findings whose verdict the figure carries."""
        self._findings = [finding for finding in FINDINGS if finding in set(findings)]
        doubtful = {name for f in self._findings for name in unconverged(self.animals, f)}
        self.animals = self.animals.assign(converged=~self.animals["subject"].isin(doubtful))

    def keep_those_with_performance(self) -> str | None:
        """Leave out the animals whose task has none. If that is all of them, return why."""
        reasons = self.animals["no_performance"]
        if reasons.notna().all():
            return f"Left out. {reasons.iloc[0]}"
        self._left_out["without a performance"] = reasons.count()
        self.animals = self.animals[reasons.isna()]
        return None

    def __getitem__(self, name: str) -> pd.DataFrame:
        """A table, without the animals that are not shown."""
        table = self.tables[name]
        if "included" not in table:
            return table
        table = table[table["subject"].isin(self.animals["subject"])]
        learned = table["subject"].map(self.animals.set_index("subject")["learned"])
        return table.assign(learned=learned, converged=table.get("finding_converged", True))

    def panels(
        self, height: float | Sequence[float], titles: Sequence[str], columns: int | None = None
    ) -> list[Axes]:
        """The figure's axes, one per title and lettered. `height` is in inches, of each row."""
        columns = columns or len(titles)
        rows = -(-len(titles) // columns)
        heights = list(height) if isinstance(height, Sequence) else [height] * rows
        self._frame(sum(heights))
        grid = self._figure.add_gridspec(rows, columns, height_ratios=[h - 0.4 for h in heights])
        letters, panels = LETTERS[: len(titles)], []
        chosen = self._panel or ("a" if len(titles) == 1 else None)
        if self.alone and chosen not in letters:
            raise InputError(
                f"Expected one of this figure's panels for ax, such as panel='a' (the last is "
                f"{letters[-1]!r}); found {self._panel!r}."
            )
        for i, (letter, title) in enumerate(zip(letters, titles, strict=True)):
            own = self._ax if letter == chosen else None
            panels.append(own or self._figure.add_subplot(grid[divmod(i, columns)]))
            # A place of its own saves the search for one, which lays out the axes twice more.
            look: dict[str, Any] = {"y": 1, "fontsize": 7} if "\n" in title else {"y": 1}
            panels[-1].set_title(
                title if own or len(titles) == 1 else f"({letter}) {title}", **look
            )
        return panels

    def finished(self) -> Figure:
        """The figure that was drawn on. The user's own gets the verdict beside the panel."""
        if self._ax is None:
            return self._figure
        notes = [self._verdict(), *["Simulated data."] * self._simulated]
        text = textwrap.fill(" ".join(notes), 50)
        look: dict[str, Any] = {
            "color": self._colour,
            "rotation": 90,
            "va": "bottom",
            "ha": "right",
        }
        self._ax.text(0.995, 0.02, text, fontsize=5, transform=self._ax.transAxes, **look)
        figure = single_axes(self._ax, 0)[0]
        supply_fonts(figure)
        return figure

    def caption(self, text: str, *tables: str) -> str:
        """`text`, then the verdict, which animals are shown, and where the numbers are."""
        doubtful = self.animals.loc[~self.animals["converged"], "subject"].tolist()
        parts = [text, self._verdict()]
        if 0 < len(doubtful) < len(self.animals):
            names = ", ".join(doubtful) if len(doubtful) <= 12 else "see subjects.csv"
            parts.append(f"Not converged: {names}.")
        parts += [self._census(), "The data are simulated." * self._simulated]
        numbers = ", ".join(f"{name}.csv" for name in tables or ["subjects"])
        return " ".join(filter(None, [*parts, f"Numbers: {numbers}."]))

    def blank(self, reason: str) -> str:
        """In place of a figure that has nothing to show."""
        self.show(())
        self._frame(0.5)
        if self._ax is None:
            self._figure.text(0.5, 0.5, textwrap.fill(reason, 120), ha="center", va="center")
        else:
            text = textwrap.fill(reason, 40)
            self._ax.text(0.5, 0.5, text, ha="center", va="center", transform=self._ax.transAxes)
        return self.caption(reason)

    @property
    def _simulated(self) -> bool:
        return bool(self._fitted["simulated"].any())

    @property
    def _colour(self) -> str:
        return GREY if self.animals["converged"].all() else ALERT

    def _frame(self, height: float) -> None:
        height += 2 * MARGIN
        figure = self._figure = new_figure(height, simulated=self._simulated)
        margin = MARGIN / height
        figure.set_layout_engine(ConstrainedLayoutEngine(rect=(0, margin, 1, 1 - 2 * margin)))
        verdict = self._verdict(", orange where shown singly")
        figure.text(0.005, 1 - 0.03 / height, verdict, color=self._colour, fontsize=7, va="top")
        figure.text(0.005, 0.04 / height, self._census(), color=GREY, fontsize=7)

    def _verdict(self, mark: str = "") -> str:
        if not self._findings or self.animals.empty:
            return ""
        what = FINDINGS[self._findings[0]] if len(self._findings) == 1 else "these measures"
        doubtful, animals = (~self.animals["converged"]).sum(), counted(len(self.animals), "animal")
        verdict = f"NOT converged for {doubtful} of {animals}{mark}" if doubtful else "converged"
        return f"{capital(what)}: {verdict}. {self._preset()}"

    def _preset(self) -> str:
        return f"Preset: {joined(sorted(set(self._fitted['preset'])))}."

    def _census(self) -> str:
        counts = {
            "never reached stage 3": (~self.animals["learned"]).sum(),
            "with a caution in subjects.csv": self.animals["caution"].count(),
        }
        among, left_out = (
            ", ".join(f"{n} {what}" for what, n in part.items() if n)
            for part in (counts, self._left_out)
        )
        shown = counted(len(self.animals), "animal") + (f": {among}" if among else "")
        return f"{shown}." + (f" Left out: {left_out}." if left_out else "")
