"""What the figures of one animal share: heading, the states' colours, and two kinds of axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from ..posterior.psychometrics import is_continuum, stimulus_levels
from .style import ALERT, new_figure

HEADING = 0.46
"""Inches that the heading takes."""
CHARACTER = 0.063
"""Inches that a character of a tick label takes, about."""
MUTED = "#666666"
OTHER = "#c8c8c8"
"""Probability that belongs to none of the states shown."""

# Blue to brown by way of a grey that shows on white, which colour-blind readers can tell apart.
_BIAS_COLOURS = LinearSegmentedColormap.from_list(
    "bias", ["#08306b", "#2171b5", "#5fa8d3", "#7d7d7d", "#e0a63c", "#c4700f", "#6e3503"]
)
_LONGEST_SESSION = 16


@dataclass(frozen=True)
class Heading:
    """Whose figure it is, and whether it can be trusted."""

    subject: str
    simulated: bool
    converged: bool
    verdict: str

    def figure(self, height: float, about: str) -> Figure:
        """A figure with this heading, whose axes are to be placed by `place`."""
        figure = new_figure(height, simulated=self.simulated, constrained=False)
        inches = figure.dpi_scale_trans
        title = f"{shortened(self.subject, 36)}: {about}"
        figure.text(0.08, height - 0.17, title, size=9, weight="bold", transform=inches)
        colour = MUTED if self.converged else ALERT
        figure.text(0.08, height - 0.32, self._verdict, size=7, color=colour, transform=inches)
        return figure

    def caption(self, title: str, *sentences: str) -> str:
        """A caption that ends with the verdict. Empty sentences are left out."""
        name = self.subject + " (simulated data)" * self.simulated
        return " ".join(filter(None, [f"{name}: {title}.", *sentences, f"{self._verdict}."]))

    @property
    def _verdict(self) -> str:
        return self.verdict[0].upper() + self.verdict[1:]


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes placed in inches, from the top left: far quicker than solving for a layout."""
    across, down = figure.get_size_inches()
    return figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )


def state_looks(states: pd.DataFrame) -> pd.DataFrame:
    """Each state's `bias` over all its trials and its `colour`, the most rightward state first."""
    trials = states.groupby("state")["trials"].sum()
    bias = (states["bias"] * states["trials"]).groupby(states["state"]).sum() / trials
    bias = bias.sort_values(ascending=False, kind="stable")
    # Most states lie near 0.5, so that is where the colours change fastest.
    shade = 0.5 + np.sign(bias - 0.5) * np.abs(2 * bias - 1) ** 0.7 / 2
    return pd.DataFrame({"bias": bias, "colour": [to_hex(_BIAS_COLOURS(s)) for s in shade]})


def shortened(name: str, most: int) -> str:
    """A name on one line, with its middle left out if it is too long."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"


def percent(stimulus: float) -> str:
    """A stimulus as a percentage of full strength, without the sign %."""
    return f"{100 * stimulus:.3g}".replace("-", "−")


def label_sessions(axes: Axes, names: Sequence[str], centres: ArrayLike, width: float) -> None:
    """Name as many sessions, at `centres` along x, as fit into `width` inches."""
    labels = [shortened(name, _LONGEST_SESSION) for name in names]
    slanted = _slanted(labels)
    room = 0.24 if slanted else CHARACTER * max(map(len, labels)) + 0.09
    stride = math.ceil(len(labels) * room / width)
    if stride > 2:
        stride = 5 * math.ceil(stride / 5)
    shown = slice(stride - 1 if labels[0] == "1" else 0, None, stride)  # 5, 10, … if numbered
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    axes.set_xticks(np.asarray(centres)[shown], labels[shown], **slant)
    axes.set_xlabel("Session")


def session_margin(names: Sequence[str]) -> float:
    """Inches that `label_sessions` needs below its axes."""
    longest = min(max(map(len, names)), _LONGEST_SESSION)
    return 0.42 + (0.75 * CHARACTER * longest if _slanted(names) else 0)


def _slanted(names: Sequence[str]) -> bool:
    return max(map(len, names)) > 4


class StimulusScale:
    """Places an animal's stimuli between −1 and 1: evenly spaced, or as they are if a continuum."""

    def __init__(self, stimuli: ArrayLike) -> None:
        self.continuum = is_continuum(stimuli)
        self.levels = stimulus_levels(stimuli)
        if self.continuum:
            self.levels = self.levels[-1] * np.linspace(-1, 1, 5)
        self._places = np.linspace(-1, 1, len(self.levels)) * (len(self.levels) > 1)

    def __call__(self, stimuli: ArrayLike) -> NDArray[np.float64]:
        return np.interp(np.asarray(stimuli, float), self.levels, self._places)

    def label(self, axis: Axis, most: int) -> None:
        """Name up to `most` levels, the strongest among them, and the same ones on each side."""
        if self.levels.tolist() == [-1, 1]:  # a task with sides and no strengths
            axis.set_ticks(self._places, ["Left", "Right"])
            axis.set_label_text("Stimulus")
            return
        count = len(self.levels)
        stride = math.ceil(count / most)
        left = np.arange(0, (count + 1) // 2, stride)
        left = left[(count - 1 - 2 * left >= stride) | (2 * left == count - 1)]
        shown = np.union1d(left, count - 1 - left)
        axis.set_ticks(self._places[shown], [percent(level) for level in self.levels[shown]])
        axis.set_label_text("Stimulus (%)")
