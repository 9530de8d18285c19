"""One animal's learning curve: performance, tendencies and weights over its sessions."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis.questions.curves import UNBOUNDED
from ..errors import InputError
from ..settings.task import Task
from .animal import HEADING, Heading, label_sessions, label_y, place, session_margin, shortened
from .options import WEIGHT_COLOURS, draw_options, options_height, split_weights
from .profiles import CHOICES
from .style import FAINT, INK, PALETTE, styled

LEFT, SPAN, GAP = 0.62, 5.1, 0.16
HEIGHTS = {"performance": 1.1, "bias": 0.9, "weights": 1.8, None: 0.75}
"""The above are inches."""
LABELS = {
    "performance": "Performance",
    "bias": "Bias, P(right)",
    "hit_rate": "Hit rate",
    "false_alarm_rate": "False alarms",
    "d_prime": "d′",
    "criterion": "Criterion",
    "p_go": "P(go)",
    "p_no_response": "No response",
}
"""The curves that a task can have, apart from those of weights and of options."""
DETECTION = (
    "d′ is z(hit rate) − z(false alarm rate), and the criterion is minus their mean, so it is "
    "negative in an animal that tends to go."
)
_LINES = list(product(("-", (0, (4, 1.5)), (0, (1, 1)), (0, (4, 1, 1, 1)), "-."), PALETTE[:7]))
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}


@styled
def plot_curves(
    curves: pd.DataFrame, no_performance: str | None, heading: Heading
) -> tuple[Figure, str]:
    """The figure of `curves.csv`, and its caption. `no_performance` says why there is none."""
    names, flags = curves["session"].tolist(), curves.filter(regex="^uninformed_")
    heights, task = _heights(curves, no_performance, heading.task), heading.task
    top = HEADING + 0.06
    figure = heading.figure(
        top + sum(heights.values()) + GAP * (len(heights) - 1) + session_margin(names),
        "learning curve",
    )
    for quantity, height in heights.items():
        axes = place(figure, LEFT, top, SPAN, height)
        label_y(axes, _draw(axes, curves, quantity, heading))
        axes.set_xticks([])
        top += height + GAP
    label_sessions(axes, names, np.arange(len(names)), SPAN)
    return figure, heading.caption(
        "learning curve",
        "In each posterior draw, the states' values are averaged over a session's trials. Lines "
        "are means over the draws, and bands hold their central 95%.",
        f"Performance is left out, because {no_performance}."
        if no_performance
        else about_performance(heading),
        "Bias is the probability of a rightward choice, over mirrored stimuli if there are any, "
        "with history and the user's regressors at 0." * task.has_sides,
        DETECTION * ("d_prime" in heights),
        "P(choice) is the fitted share of the responses that went to each option."
        * bool(task.options),
        f"The options' own weights have a row each, {WEIGHT_COLOURS}."
        * ("weights_of_bias" in heights),
        "No response is the probability of an omission; all else is given a response, but for "
        "the weight of respond, which is the log-odds of responding." * task.omissions,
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
    if quantity == "performance" and no_performance:
        raise InputError(f"{heading.subject} has no performance: {no_performance}.")
    if quantity not in (known := _heights(curves, no_performance, heading.task)):
        raise InputError(f"Expected one of {', '.join(known)}; found {quantity!r}.")
    figure, axes = heading.panel(ax, quantity)
    axes.set_ylabel(_draw(axes, curves, quantity, heading))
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


def shown_curves(table: pd.DataFrame) -> list[str]:
    """Those of `LABELS` that a table of curves has. Hits and false alarms say more than P(go)."""
    names = [name for name in LABELS if name in table and table[name].count()]
    return [name for name in names if name != "p_go" or "hit_rate" not in names]


def _weights(curves: pd.DataFrame, task: Task) -> tuple[list[str], dict[str, list[str]]]:
    flags = curves.filter(regex="^uninformed_")
    return split_weights([flag.removeprefix("uninformed_") for flag in flags.columns], task)


def _heights(curves: pd.DataFrame, no_performance: str | None, task: Task) -> dict[str, float]:
    """Inches for each panel that this task has."""
    single, groups = _weights(curves, task)
    names = dict.fromkeys(["performance"] * (not no_performance) + shown_curves(curves))
    heights = {name: HEIGHTS.get(name, HEIGHTS[None]) for name in names}
    by_option = options_height(len(task.options))
    heights |= {"choices": by_option} if task.options else {}
    heights |= {"weights": max(HEIGHTS["weights"], 0.135 * len(single))} if single else {}
    return heights | {f"weights_of_{name}": by_option for name in groups}


def about_performance(heading: Heading) -> str:
    if heading.task.go_nogo:
        return (
            "Performance is the mean of the hit rate on easy trials and the rate of correct "
            "rejections, so always going earns 0.5. Circles are counted from the animal's choices."
        )
    text = (
        "Performance is the probability of a correct choice on the easy trials (on all, in a task "
        "without a stimulus), and circles are the animal's own accuracy there. "
    )
    if heading.task.options:
        return text + (
            f"The faint line is chance, {heading.chance:.0%}. Where only rewards tell which "
            "choices were correct, performance is their share, with its binomial interval."
        )
    return text + (
        "Where it is read from psychometric functions, it counts both sides alike and has history "
        "and the user's regressors at 0, so the circles can differ from it."
    )


def _draw(axes: Axes, curves: pd.DataFrame, quantity: str, heading: Heading) -> str:
    """Returns the label of the y axis."""
    task, (single, groups) = heading.task, _weights(curves, heading.task)
    axes.set_xlim(-0.5, len(curves) - 0.5)
    if quantity == "choices":
        values = curves[list(task.columns)]
        draw_options(axes, curves.index, values, task.options, "P(choice)", signed=False)
        return ""
    if (name := quantity.removeprefix("weights_of_")) != quantity:
        values = curves[[f"weight_{regressor}" for regressor in groups[name]]]
        hidden = curves[[f"uninformed_{regressor}" for regressor in groups[name]]].to_numpy()
        draw_options(axes, curves.index, values.mask(hidden), task.options, name, signed=True)
        return ""
    level = {"performance": heading.chance, "bias": 0.5}.get(quantity, 0)
    axes.axhline(level, color=FAINT, lw=0.6, zorder=0)
    if quantity == "weights":
        _draw_weights(axes, curves, single)
        return "Weight (log-odds)"
    draw_band(axes, _ends(curves, quantity), INK, label="Fitted")
    if quantity not in UNBOUNDED:
        axes.set(ylim=(-0.02, 1.02), yticks=[0, 0.5, 1])
    observed = "easy_accuracy" if quantity == "performance" else f"observed_{quantity}"
    if observed in curves:
        size = np.clip(400 / len(curves), 3, 10)
        axes.scatter(
            curves.index, curves[observed], size, edgecolors=INK, label="Observed", **CHOICES
        )
    if quantity == "performance":
        axes.legend(**_BESIDE)
        if min(level, curves[[observed, "performance_low"]].min(axis=None)) > 0.27:
            axes.set(yticks=[0.5, 0.75, 1], ylim=(0.25, 1.02))
    return LABELS[quantity]


def _draw_weights(axes: Axes, curves: pd.DataFrame, regressors: list[str]) -> None:
    for name, (dashes, colour) in zip(regressors, _LINES, strict=False):
        hidden = curves[f"uninformed_{name}"]
        label = shortened(name, 18) + "\n(uninformed)" * bool(hidden.all())
        values = _ends(curves, f"weight_{name}").mask(hidden, axis=0)
        draw_band(axes, values, colour, ls=dashes, label=label)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    lines = axes.lines[-len(regressors) :]  # named outright, since a name may start with `_`
    axes.legend(lines, [str(line.get_label()) for line in lines], labelspacing=0.25, **_BESIDE)


def _ends(curves: pd.DataFrame, name: str) -> pd.DataFrame:
    return curves[[name, f"{name}_low", f"{name}_high"]]
