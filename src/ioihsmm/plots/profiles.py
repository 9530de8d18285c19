"""What a state does, in a small panel: its psychometric function, or else when it stays."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from .animal import Heading, StimulusScale
from .style import FAINT, styled

MEASURES = {
    "stay_after_win": "Win,\nstay",
    "stay_after_loss": "Lose,\nstay",
    "stay": "Stay",
    "p_right": "Go\nright",
}
CHOICES: dict[str, Any] = {"marker": "o", "facecolors": "white", "linewidths": 0.55, "zorder": 3}
"""How the animal's own choices are drawn."""
CIRCLES = "Circles are the animal's own choices, larger where there are more."


class ProfileScale:
    """Places rows between −1 and 1: by `stimulus` or, in a task without one, by `measure`."""

    def __init__(self, stimuli: pd.Series, measures: ArrayLike) -> None:
        self.stimuli = StimulusScale(stimuli) if stimuli.notna().all() else None
        self._measures = [name for name in MEASURES if name in np.asarray(measures)]
        self._places = np.linspace(-1.1, 1.1, 2 * len(self._measures) + 1)[1::2]
        self.label_y = "P(right)" if self.stimuli else "Probability"

    def __call__(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        if self.stimuli:
            return self.stimuli(rows["stimulus"])
        return self._places[pd.Index(self._measures).get_indexer(rows["measure"])]

    def label(self, axes: Axes, most: int) -> None:
        """Name the places along x, at `most` so many."""
        axes.set_xlim(-1.15, 1.15)
        if self.stimuli:
            self.stimuli.label(axes.xaxis, most)
        else:
            axes.set_xticks(self._places, [MEASURES[name] for name in self._measures])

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
        x = self(rows) + (0 if self.stimuli else shift)
        mean, low, high, observed = (
            span[0] + span[1] * rows[name].to_numpy(float)
            for name in ("p", "p_low", "p_high", "observed")
        )
        if self.stimuli and len(x) > 1:
            axes.fill_between(x, low, high, color=colour, alpha=opacity, lw=0, zorder=2)
            axes.plot(x, mean, color=colour, lw=0.9, clip_on=False, **line)
        else:
            axes.vlines(x, low, high, colour, alpha=0.4, lw=6, zorder=2)
            line |= {"marker": "_", "ms": 10, "mew": 1.3, "ls": ""}
            axes.plot(x, mean, color=colour, clip_on=False, **line)
        sizes = np.clip(1.1 * np.sqrt(rows["responses"].to_numpy(float)), 1.5, 10)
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
    """All states in one panel, each in its last session."""
    scale = ProfileScale(stimuli, profiles["measure"])
    figure, axes = heading.panel(ax, "psychometric functions" if scale.stimuli else "strategies")
    axes.axhline(0.5, color=FAINT, lw=0.6, zorder=0)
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
