"""One animal's learning curve: performance, bias and weights over its sessions."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..errors import InputError
from .animal import HEADING, Heading, label_sessions, label_y, place, session_margin, shortened
from .profiles import CHOICES
from .style import FAINT, INK, PALETTE, styled

LEFT, SPAN, GAP = 0.62, 5.1, 0.16
HEIGHTS = {"performance": 1.1, "bias": 0.9, "weights": 1.8}
"""The above are inches."""
_LABELS = {"performance": "Performance", "bias": "Bias, P(right)", "weights": "Weight (log-odds)"}
_LINES = list(product(("-", (0, (4, 1.5)), (0, (1, 1)), (0, (4, 1, 1, 1)), "-."), PALETTE[:7]))
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}


@styled
def plot_curves(
    curves: pd.DataFrame, no_performance: str | None, heading: Heading
) -> tuple[Figure, str]:
    """The figure of `curves.csv`, and its caption. `no_performance` says why there is none."""
    names, flags = curves["session"].tolist(), curves.filter(regex="^uninformed_")
    heights = HEIGHTS | {"weights": max(HEIGHTS["weights"], 0.135 * flags.shape[1])}
    if no_performance:
        del heights["performance"]
    top = HEADING + 0.06
    figure = heading.figure(
        top + sum(heights.values()) + GAP * (len(heights) - 1) + session_margin(names),
        "learning curve",
    )
    for quantity, height in heights.items():
        axes = place(figure, LEFT, top, SPAN, height)
        _draw(axes, curves, quantity)
        label_y(axes, _LABELS[quantity])
        axes.set_xticks([])
        top += height + GAP
    label_sessions(axes, names, np.arange(len(names)), SPAN)
    return figure, heading.caption(
        "learning curve",
        "In each posterior draw, the states' values are averaged over a session's trials. Lines "
        "are means over the draws, and bands hold their central 95%.",
        f"Performance is left out, because {no_performance}."
        if no_performance
        else "Performance is the probability of a correct choice on the easy trials (on all, "
        "in a task without a stimulus), and circles are the animal's own accuracy there. Where it "
        "is read from psychometric functions, it counts both sides alike and has history and the "
        "user's regressors at 0, so the circles can differ from it.",
        "Bias is the probability of a rightward choice, over mirrored stimuli if there are any, "
        "with history and the user's regressors at 0.",
        "Regressors that go together trade off, and their bands are wide: `right` and `left` do "
        "so with `bias` while all stimuli are strong."
        * ({"weight_right", "weight_left", "weight_bias"} <= {*curves}),
        "A weight is left out of the sessions whose data do not inform it."
        * bool(flags.any(axis=None)),
    )


@styled
def plot_curve(
    curves: pd.DataFrame,
    no_performance: str | None,
    heading: Heading,
    quantity: str,
    ax: Axes | None = None,
) -> Figure:
    """One panel of `plot_curves`."""
    if quantity not in HEIGHTS:
        raise InputError(f"Expected one of {', '.join(HEIGHTS)}; found {quantity!r}.")
    if quantity == "performance" and no_performance:
        raise InputError(f"{heading.subject} has no performance: {no_performance}.")
    figure, axes = heading.panel(ax, quantity)
    _draw(axes, curves, quantity)
    axes.set_ylabel(_LABELS[quantity])
    inches = 0.7 * axes.bbox.width / figure.dpi
    label_sessions(axes, curves["session"].tolist(), np.arange(len(curves)), inches)
    return figure


def draw_band(axes: Axes, values: pd.DataFrame, colour: str, **line: Any) -> None:
    """Mean, low and high, a row per session. NaN leaves a gap, and a lone session gets a bar."""
    x, (mean, low, high) = np.arange(len(values)), values.to_numpy(float).T
    known = np.pad(~np.isnan(mean), 1)
    lone = known[1:-1] & ~known[:-2] & ~known[2:]
    axes.fill_between(x, low, high, color=colour, alpha=0.22, lw=0)
    if lone.any():
        axes.vlines(x[lone], low[lone], high[lone], colour, alpha=0.4, lw=2.5)
    axes.plot(x, mean, color=colour, marker="o", ms=2.5, markevery=lone.tolist(), **line)


def _draw(axes: Axes, curves: pd.DataFrame, quantity: str) -> None:
    axes.axhline(0 if quantity == "weights" else 0.5, color=FAINT, lw=0.6, zorder=0)
    axes.set_xlim(-0.5, len(curves) - 0.5)
    if quantity == "weights":
        _draw_weights(axes, curves)
        return
    draw_band(axes, _ends(curves, quantity), INK, label="Fitted")
    axes.set(ylim=(-0.02, 1.02), yticks=[0, 0.5, 1])
    if quantity == "performance":
        size = np.clip(400 / len(curves), 3, 10)
        axes.scatter(
            curves.index, curves["easy_accuracy"], size, edgecolors=INK, label="Observed", **CHOICES
        )
        axes.legend(**_BESIDE)
        if curves[["easy_accuracy", "performance_low"]].min(axis=None) > 0.27:
            axes.set(yticks=[0.5, 0.75, 1], ylim=(0.25, 1.02))


def _draw_weights(axes: Axes, curves: pd.DataFrame) -> None:
    flags = curves.filter(regex="^uninformed_")
    for (flag, hidden), (dashes, colour) in zip(flags.items(), _LINES, strict=False):
        name = flag.removeprefix("uninformed_")
        label = shortened(name, 18) + "\n(uninformed)" * bool(hidden.all())
        values = _ends(curves, f"weight_{name}").mask(hidden, axis=0)
        draw_band(axes, values, colour, ls=dashes, label=label)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    lines = axes.lines[-flags.shape[1] :]  # named outright, since a name may start with `_`
    axes.legend(lines, [str(line.get_label()) for line in lines], labelspacing=0.25, **_BESIDE)


def _ends(curves: pd.DataFrame, name: str) -> pd.DataFrame:
    return curves[[name, f"{name}_low", f"{name}_high"]]
