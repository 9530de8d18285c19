"""What the figures of one animal share: heading, placing, and two kinds of axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from ..posterior.findings import findings_under
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics, is_continuum, stimulus_levels
from ..posterior.verdict import FINDING_NAMES, verdict
from ..settings.task import Task
from .style import ALERT, new_figure, single_axes

HEADING = 0.46
"""Inches that the heading takes."""
CHARACTER = 0.063
"""Inches that a character of a tick label takes, about."""
MUTED = "#666666"
OTHER = "#c8c8c8"
"""Probability that belongs to none of the states shown."""

_LONGEST_SESSION = 16
_TITLE = 82
"""Characters of a title that leave room for the stamp on simulated data."""


@dataclass(frozen=True)
class Heading:
    """Whose figure it is, in which task and preset, and whether what it shows can be trusted."""

    subject: str
    simulated: bool
    preset: str
    finding: str
    converged: bool
    verdict: str
    task: Task = Task()  # noqa: RUF009
    chance: float = 0.5

    @classmethod
    def of(cls, posterior: Posterior, finding: str = "states") -> Self:
        """The heading of a figure that shows this finding."""
        animal, settings, diagnostics = posterior.animal, posterior.settings, posterior.diagnostics
        converged = diagnostics["converged"]
        if finding != "states":
            diagnostics = diagnostics | {"findings": findings_under(posterior, settings)}
            converged = diagnostics["findings"][finding]["converged"]
        name, words = FINDING_NAMES[finding].capitalize(), verdict(diagnostics, finding)
        about = name, converged, words, animal.task, Psychometrics(animal, settings).chance
        return cls(animal.subject, animal.simulated, settings.model.name, *about)

    def figure(self, height: float, about: str) -> Figure:
        """A figure with this heading, whose axes are to be placed by `place`."""
        figure = new_figure(height, simulated=self.simulated, constrained=False)
        inches = figure.dpi_scale_trans
        title = f"{shortened(self.subject, min(36, _TITLE - len(about)))}: {about}"
        figure.text(0.08, height - 0.17, title, size=9, weight="bold", transform=inches)
        figure.text(0.08, height - 0.32, self._line, size=7, color=self._colour, transform=inches)
        return figure

    def panel(self, ax: Axes | None, about: str) -> tuple[Figure, Axes]:
        """The user's axes, or new ones, with a brief form of this heading as their title."""
        figure, axes = single_axes(ax, 2.8, simulated=self.simulated)
        axes.set_title(f"{shortened(self.subject, 20)}: {about}", loc="left", pad=13)
        brief = f"{self.finding} {'NOT ' * (not self.converged)}converged; preset {self.preset}"
        above: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        axes.annotate(brief, (0, 1), (0, 4), size=6.5, color=self._colour, **above)
        return figure, axes

    def caption(self, title: str, *sentences: str) -> str:
        """A caption that ends with the verdict. Empty sentences are left out."""
        name = self.subject + " (simulated data)" * self.simulated
        return " ".join(filter(None, [f"{name}: {title}.", *sentences, f"{self._line}."]))

    @property
    def _line(self) -> str:
        return f"{self.finding} {self.verdict}; preset {self.preset}"

    @property
    def _colour(self) -> str:
        return MUTED if self.converged else ALERT


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes placed in inches, from the top left: far quicker than solving for a layout."""
    across, down = figure.get_size_inches()
    return figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )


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
    room = 0.36 if slanted else CHARACTER * max(map(len, labels)) + 0.09
    stride = math.ceil(len(labels) * room / width)
    if stride > 2:
        stride = 5 * math.ceil(stride / 5)
    shown = slice(stride - 1 if labels[0] == "1" else 0, None, stride)  # 5, 10, … if numbered
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    axes.set_xticks(np.asarray(centres)[shown], labels[shown], **slant)
    axes.set_xlabel("Session")


def label_y(axes: Axes, label: str, inches: float = 0.4) -> None:
    """Name the y axis this far to its left, which lines labels up and saves measuring the ticks."""
    axes.set_ylabel(label)
    width = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    axes.yaxis.set_label_coords(-inches / width, 0.5)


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
