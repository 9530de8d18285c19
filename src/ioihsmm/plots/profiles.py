"""What a state does, in a small panel: its psychometric function, or else how it responds."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from ..analysis.choice_tables import OMITS
from ..analysis.phrases import joined
from ..posterior.rates import OF_DETECTION
from ..settings.task import Task
from .animal import Heading, StimulusScale
from .options import option_labels
from .style import FAINT, styled

MEASURES = {
    "stay_after_win": ("Win,\nstay", "repeating the last choice after a win"),
    "stay_after_loss": ("Lose,\nstay", "repeating it after a loss"),
    "stay": ("Stay", "repeating the last choice"),
    "return": ("Return", "returning to the choice before the last"),
    "p_right": ("Go\nright", "going right"),
    "p_go": ("Go", "a go"),
    "hit_rate": ("Hit", "a hit"),
    "false_alarm_rate": ("False\nalarm", "a false alarm"),
    "accuracy": ("Correct", "a correct choice"),
    OMITS: ("Omit", "no response"),
}
"""Each one's label, and what it is the probability of."""
CHOICES: dict[str, Any] = {"marker": "o", "facecolors": "white", "linewidths": 0.55, "zorder": 3}
"""How the animal's own choices are drawn."""
CIRCLES = "Circles are the animal's own choices, larger where there are more."


class ProfileScale:
    """Places rows along x: by `stimulus` if that is between two sides, and else by `measure`.

    Attributes:
        crowded: Whether there are so many measures that their labels stand upright.
    """

    def __init__(self, stimuli: pd.Series, measures: ArrayLike, task: Task) -> None:
        pmf, found = task.has_sides and stimuli.notna().all(), set(np.asarray(measures))
        self.stimuli = StimulusScale(stimuli) if pmf else None
        own = zip(task.columns, option_labels(task.options), strict=False)
        known = {column: (name, "each option") for column, name in own} | MEASURES
        if pmf:
            found &= {OMITS}
        elif found & {*OF_DETECTION}:
            found &= {*OF_DETECTION, OMITS}
        elif "accuracy" in found and stimuli.notna().all():
            found -= {"stay_after_win", "stay_after_loss", "stay"}
        self._measures = {name: texts for name, texts in known.items() if name in found}
        count = len(self._measures)
        self._places = (
            np.array([1.5] * count) if pmf else np.linspace(-1.1, 1.1, 2 * count + 1)[1::2]
        )
        self._room = 0.5 if pmf else min(1, 3 / max(count, 1))
        self.limits = -1.15, (1.8 if pmf and count else 1.15)
        self.label_y = "P(right)" + " or P(omit)" * count if pmf else "Probability"
        self.crowded = count > 3

    def __call__(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        """NaN for a row that has no place."""
        x = rows["measure"].map(dict(zip(self._measures, self._places, strict=True)))
        if self.stimuli:
            return np.where(x.isna(), self.stimuli(rows["stimulus"]), x.to_numpy(float))
        return x.to_numpy(float)

    def __str__(self) -> str:
        """What is shown, for a caption."""
        of = joined([*dict.fromkeys(words for _, words in self._measures.values())])
        return joined(
            ["psychometric function"] * bool(self.stimuli) + [f"probability of {of}"] * bool(of)
        )

    def label(self, axes: Axes, most: int) -> None:
        """Name the places along x: all measures, and at `most` so many stimuli."""
        places, labels = [*self._places], [label for label, _ in self._measures.values()]
        if self.stimuli:
            self.stimuli.label(axes.xaxis, most)
            places += [*axes.get_xticks()]
            labels += [label.get_text() for label in axes.get_xticklabels()]
        if self.crowded:
            labels = [label.replace("\n", " ") for label in labels]
        axes.set_xticks(places, labels)
        for label in axes.get_xticklabels()[: len(self._measures)]:
            tight = self.crowded or (self.stimuli and most < 5)
            label.set_rotation(90 if tight and len(label.get_text()) > 1 else 0)
        axes.set_xlim(self.limits)

    def draw(
        self,
        axes: Axes,
        rows: pd.DataFrame,
        colour: str,
        *,
        span: tuple[float, float] = (0, 1),
        shift: float = 0,
        edge: str | None = None,
        opacity: float = 0.28,
        **line: Any,
    ) -> None:
        """`p` with its interval, and `observed`. `span` is the floor and height of 0 to 1 in y.

        Measures are moved by `shift`, so that those of several calls stand side by side.
        """
        rows = rows[~np.isnan(self(rows))]
        x, curve = self(rows), ~rows["measure"].isin(self._measures).to_numpy()
        mean, low, high, observed = (
            span[0] + span[1] * rows[name].to_numpy(float)
            for name in ("p", "p_low", "p_high", "observed")
        )
        x = x + shift * self._room * ~curve
        if curve.sum() > 1:
            band = x[curve], low[curve], high[curve]
            axes.fill_between(*band, color=colour, alpha=opacity, lw=0, zorder=2)
            axes.plot(x[curve], mean[curve], color=colour, lw=0.9, clip_on=False, **line)
            line = {}
        if (bar := ~curve | (curve.sum() == 1)).any():
            wide = max(self._room, 0.5) if self.crowded else 1
            if self.crowded:  # bars show a pattern where so many marks would not
                axes.vlines(x[bar], span[0], mean[bar], colour, alpha=0.25, lw=6 * wide, zorder=2)
            axes.vlines(x[bar], low[bar], high[bar], colour, alpha=0.4, lw=6 * wide, zorder=2)
            line |= {"marker": "_", "ms": 10 * wide, "mew": 1.3, "ls": ""}
            axes.plot(x[bar], mean[bar], color=colour, clip_on=False, **line)
        largest = 5 if self.crowded else 10
        sizes = np.clip(1.1 * np.sqrt(rows["responses"].to_numpy(float)), 1.5, largest)
        axes.scatter(x, observed, sizes, edgecolors=edge or colour, clip_on=False, **CHOICES)


def pmf_profiles(psychometrics: pd.DataFrame) -> pd.DataFrame:
    """What `ProfileScale.draw` takes, by `state`. `last` is false for a first session's PMF."""
    last = psychometrics.groupby("state")["session"].transform("last")
    profiles = psychometrics.rename(columns=lambda name: name.replace("p_right", "p"))
    return profiles.assign(last=profiles["session"] == last, measure="p_right")


@styled
def plot_profiles(
    profiles: pd.DataFrame,
    stimuli: pd.Series,
    looks: pd.DataFrame,
    heading: Heading,
    ax: Axes | None = None,
) -> Figure:
    """All states in one panel, a psychometric function as it was in its last session."""
    scale = ProfileScale(stimuli, profiles["measure"], heading.task)
    figure, axes = heading.panel(ax, "psychometric functions" if scale.stimuli else "strategies")
    axes.axhline(1 / len(heading.task.codes), color=FAINT, lw=0.6, zorder=0)
    for shift, (state, colour) in zip(shifts(len(looks)), looks["colour"].items(), strict=True):
        own = profiles[(profiles["state"] == state) & profiles["last"]]
        scale.draw(axes, own, colour, shift=shift, opacity=0.12, label=f"State {state}")
    scale.label(axes, 5)
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1], ylabel=scale.label_y)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), labelspacing=0.2, handlelength=1.2)
    return figure


def shifts(count: int) -> NDArray[np.float64]:
    """For `ProfileScale.draw`: room for so many beside each other."""
    return np.linspace(-0.36, 0.36, count + 2)[1:-1]
