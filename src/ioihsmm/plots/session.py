"""Figure 2: the states of one session and the weights in force, trial by trial."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..settings.task import Task
from .animal import HEADING, OTHER, Heading, StimulusScale, label_y, place, shortened
from .colours import ink_on
from .options import (
    WEIGHT_COLOURS,
    draw_options,
    name_options,
    option_labels,
    options_height,
    split_weights,
)
from .style import ALERT, FAINT, GREY, INK, styled

LEFT, SPAN = 0.72, 5.4
STRIP, LINES, WEIGHT, GAP = 0.14, 1.3, 0.36, 0.14
"""The above are inches."""
LEAST_SPAN = 1.0
"""Log-odds that the panel of a weight spans at least, so that a steady one looks steady."""
MIN_PROBABILITY = 0.05
"""A state that never gets more probable than this has no line of its own."""
RESPONSES = {"right": ("#1b7837", 1), "left": ("#9d4eb0", -1)}
DETECTIONS = {
    ("go", "go"): "Hit",
    ("go", "nogo"): "Miss",
    ("nogo", "go"): "False alarm",
    ("nogo", "nogo"): "Corr. reject.",
}
"""By what was due, and what was done."""


@styled
def plot_session(
    excerpt: pd.DataFrame,
    sessions: pd.DataFrame,
    looks: pd.DataFrame,
    regressors: Sequence[str],
    share_of_change: str,
    heading: Heading,
) -> tuple[Figure, str]:
    """The figure of `excerpt`, some trials of one session, and its caption."""
    session = excerpt["session"].iloc[0]
    first, last = excerpt["trial"].iloc[[0, -1]]
    disputed = bool(sessions.set_index("session").loc[session, "disputed"])
    task, cued = heading.task, excerpt["stimulus"].notna().all()
    scale = StimulusScale(excerpt["stimulus"]) if cued and task.has_sides else None
    top, height = HEADING + 0.06 + 0.12 * disputed, max(0.8, options_height(len(task.codes) + 1))
    if scale:
        height = 1.3 if scale.continuum else np.clip(0.15 * len(scale.levels), 0.7, 1.8)
    single, groups = split_weights(regressors, task)
    heights = [WEIGHT] * len(single) + [options_height(len(task.codes)) + 0.05] * len(groups)
    tall = sum(heights)
    figure = heading.figure(
        top + STRIP + LINES + tall + height + 2.5 * GAP + 0.42, f"session {shortened(session, 36)}"
    )
    strip = place(figure, LEFT, top, SPAN, STRIP)
    lines = place(figure, LEFT, top + STRIP + GAP / 2, SPAN, LINES)
    weights = [
        place(figure, LEFT, top + STRIP + LINES + 1.5 * GAP + end - own, SPAN, own - 0.05)
        for own, end in zip(heights, np.cumsum(heights), strict=True)
    ]
    dots = place(figure, LEFT, top + STRIP + LINES + tall + 2.5 * GAP, SPAN, height)
    _draw_estimate(strip, excerpt, looks)
    _draw_probabilities(lines, excerpt, looks)
    lines.set_xticks([])
    label_y(lines, "P(state)", 0.46)
    _draw_weights(weights[: len(single)], excerpt, single)
    for axes, (name, group) in zip(weights[len(single) :], groups.items(), strict=True):
        values = excerpt[[f"weight_{regressor}" for regressor in group]]
        draw_options(axes, excerpt["trial"], values, task.options, name, signed=True)
        axes.set_xticks([])
    if not task.has_sides:
        lowest = _draw_choices(dots, excerpt, task)
    else:
        lowest = _draw_responses(dots, excerpt, scale) if scale else _draw_outcomes(dots, excerpt)
    for axes in (strip, lines, *weights, dots):
        axes.set_xlim(first - 0.5, last + 0.5)
    _number_trials(dots)

    warning = "The chains disagree on this session." * disputed
    level = figure.get_figheight() - 0.46
    figure.text(0.08, level, warning, size=7, color=ALERT, transform=figure.dpi_scale_trans)
    return figure, heading.caption(
        f"trials {first} to {last} of session {session}",
        "Top: the point estimate of the state. Below it: each state's posterior probability on "
        "each trial, in the overview's colours; other is all the rest, including states that stay "
        f"under {MIN_PROBABILITY:g} here.",
        "Then each weight in force, on its own scale, with its 95% interval. A switch is a step in "
        "them, and any wander is smooth.",
        "The weight of respond is the log-odds of responding at all." * task.omissions,
        f"The options' own weights have a row each, {WEIGHT_COLOURS}." * bool(groups),
        f"Bottom: {lowest}.",
        f"Over all of the animal's training: {share_of_change}",
        warning,
    )


@styled
def plot_probabilities(
    excerpt: pd.DataFrame, looks: pd.DataFrame, heading: Heading, ax: Axes
) -> Figure:
    """The states' probabilities alone, in the user's axes."""
    figure, axes = heading.panel(ax, f"session {shortened(excerpt['session'].iloc[0], 20)}")
    _draw_probabilities(axes, excerpt, looks)
    axes.set(xlabel="Trial", ylabel="P(state)", xmargin=0.01)
    _number_trials(axes)
    return figure


def _number_trials(axes: Axes) -> None:
    axes.xaxis.set_major_locator(
        MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
    )
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)


def _draw_estimate(axes: Axes, excerpt: pd.DataFrame, looks: pd.DataFrame) -> None:
    trial, state = excerpt["trial"].to_numpy(), excerpt["state"].to_numpy()
    starts = np.flatnonzero(np.diff(state, prepend=0))
    edges = np.append(trial[starts] - 0.5, trial[-1] + 0.5)
    axes.broken_barh(
        list(zip(edges[:-1], np.diff(edges), strict=True)),
        (0, 1),
        facecolors=looks.loc[state[starts], "colour"].tolist(),
        edgecolor="white",
        lw=0.8 if len(starts) < 40 else 0,
    )
    for number, (start, stop) in zip(state[starts], pairwise(edges), strict=True):
        if (stop - start) / (edges[-1] - edges[0]) * SPAN > 0.08 * len(str(number)):
            centre, ink = (start + stop) / 2, ink_on(looks["colour"][number])
            axes.text(
                centre, 0.42, number, ha="center", va="center", c=ink, size=6.5, weight="bold"
            )
    axes.text(-0.012, 0.45, "State", ha="right", va="center", transform=axes.transAxes)
    axes.set_ylim(0, 1)
    axes.set_axis_off()


def _draw_probabilities(axes: Axes, excerpt: pd.DataFrame, looks: pd.DataFrame) -> None:
    trial, rest = excerpt["trial"], np.ones(len(excerpt))
    marker = "o" if len(excerpt) <= 20 else ""
    mass = [excerpt[f"p_state_{state}"].sum() for state in looks.index]
    for state, colour in looks["colour"].iloc[np.argsort(mass)[::-1]].items():
        p = excerpt[f"p_state_{state}"].to_numpy()
        if p.max() > MIN_PROBABILITY or state in excerpt["state"].to_numpy():
            axes.plot(trial, p, c=colour, marker=marker, label=f"State {state}")
            rest -= p
    axes.plot(trial, rest, c=OTHER, lw=0.9, marker=marker, zorder=1, label="Other")
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    crowded = len(axes.lines) > 10
    axes.legend(
        loc="upper left",
        bbox_to_anchor=(1.02, 1.14 if crowded else 1),
        borderaxespad=0,
        labelspacing=0.1 if crowded else 0.35,
        fontsize=6.5 if crowded else 7,
    )


def _draw_weights(panels: list[Axes], excerpt: pd.DataFrame, regressors: Sequence[str]) -> None:
    trial = excerpt["trial"]
    for axes, name in zip(panels, regressors, strict=True):
        mean, low, high = (excerpt[f"weight_{name}{end}"] for end in ("", "_low", "_high"))
        axes.fill_between(trial, low, high, color=FAINT, lw=0)
        axes.axhline(0, color=GREY, lw=0.4, ls=":")
        axes.plot(trial, mean, c=INK, lw=0.9, marker="o" * (len(trial) == 1))
        middle, span = (low.min() + high.max()) / 2, max(high.max() - low.min() + 0.1, LEAST_SPAN)
        limits = middle - span / 2, middle + span / 2
        ticks = np.array(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(*limits))
        clear = abs(ticks - middle) < 0.42 * span  # of the next panel's
        axes.set(xticks=[], yticks=ticks[clear], ylim=limits)
        axes.tick_params(labelsize=6)
        axes.spines["bottom"].set_visible(False)
        axes.text(1.02, 0.5, shortened(name, 15), va="center", size=7, transform=axes.transAxes)
    if panels:
        label_y(panels[len(panels) // 2], "Weight" + " (log-odds)" * (len(panels) > 2), 0.46)


def _draw_responses(axes: Axes, excerpt: pd.DataFrame, scale: StimulusScale) -> str:
    """Returns what the panel shows, for the caption."""
    trial, height = excerpt["trial"].to_numpy(), scale(excerpt["stimulus"])
    size = np.clip(60 / np.sqrt(len(excerpt)), 1.2, 4)
    # The two responses sit a little apart, so that neither hides the other.
    spacing = 0.2 if scale.continuum else 2 / max(len(scale.levels) - 1, 1)
    offset = 0 if scale.continuum else spacing / 7
    for name, (colour, side) in RESPONSES.items():
        own = (excerpt["choice"] == name).to_numpy()
        y = height[own] + side * offset
        axes.plot(trial[own], y, "o", c=colour, ms=size, mew=0, label=name.capitalize())
    if (none := excerpt["choice"].isna().to_numpy()).any():
        axes.plot(trial[none], height[none], "x", c=GREY, ms=size, mew=0.6, label="None")
    scale.label(axes.yaxis, 13)
    axes.set(ylim=(-1 - 0.6 * spacing, 1 + 0.6 * spacing), xlabel="Trial", axisbelow=True)
    axes.yaxis.set_label_coords(-0.085, 0.5)
    axes.grid(axis="y", color=FAINT, lw=0.4)
    axes.legend(
        title="Response",
        loc="lower left",
        alignment="left",
        bbox_to_anchor=(1.02, 0),
        borderaxespad=0,
        markerscale=4 / size,
        labelspacing=0.35,
    )
    spaced = ", evenly spaced" * (not scale.continuum)
    return f"each trial's stimulus (left ones negative{spaced}), coloured by the response"


def _draw_outcomes(axes: Axes, excerpt: pd.DataFrame) -> str:
    """In a task without a stimulus. Returns what the panel shows, for the caption."""
    trial = excerpt["trial"].to_numpy()
    length = np.where(excerpt["reward"] == 0, 0.35, 0.8)
    width = np.clip(0.6 * 72 * SPAN / len(trial), 0.2, 2)
    for name, (colour, side) in RESPONSES.items():
        own = (excerpt["choice"] == name).to_numpy()
        axes.vlines(trial[own], 0.1 * side, side * (0.1 + length[own]), colour, lw=width)
        if (better := (excerpt["correct_side"] == name).to_numpy()).any():
            axes.fill_between(trial, 0, side * better, step="mid", color=FAINT, lw=0, zorder=0)
    none = excerpt["choice"].isna().to_numpy()
    axes.plot(trial[none], np.zeros(none.sum()), "x", c=GREY, ms=2.5, mew=0.6)
    axes.set(ylim=(-1, 1), xlabel="Trial")
    axes.set_yticks([-0.5, 0.5], ["Left", "Right"])
    label_y(axes, "Choice", 0.46)
    key = {
        "Long: rewarded": excerpt["reward"].notna().any(),
        "Short: unrewarded": excerpt["reward"].notna().any(),
        "Grey: better side": excerpt["correct_side"].notna().any(),
        "×: no response": none.any(),
    }
    shown = [text for text, applies in key.items() if applies]
    axes.text(1.02, 1, "\n".join(shown), va="top", size=6.5, transform=axes.transAxes)
    return "each trial's choice" + f" ({'; '.join(shown).lower()})" * bool(shown)


def _draw_choices(axes: Axes, excerpt: pd.DataFrame, task: Task) -> str:
    """In a task without sides. Returns what the panel shows, for the caption."""
    trial, choice, due = excerpt["trial"], excerpt["choice"], excerpt["correct_side"]
    size, names = np.clip(60 / np.sqrt(len(excerpt)), 1.5, 4), list(task.names)
    kinds, good = ("Rewarded", "Unrewarded"), excerpt["reward"] == 1
    known, shown = excerpt["reward"].notna(), "each trial's choice"
    if task.go_nogo and due.notna().all():
        kinds, good, known = ("Correct", "Wrong"), choice == due, due.notna()
        choice = pd.Series([*map(DETECTIONS.get, zip(due, choice, strict=True))])
        names = [*DETECTIONS.values()]
        shown = "whether each trial was a hit, a miss, a false alarm or a correct rejection"
    rows = {name: row for row, name in enumerate(names)}
    y, none = choice.map(rows), choice.isna()
    if (missed := due.map(rows).where(due != choice)).count():
        axes.plot(trial, missed, "s", c="#cccccc", ms=size, mew=0, label="Correct option")
    marks: list[tuple[str, pd.Series, dict]] = [
        (kinds[0], good, {"mew": 0}),
        (kinds[1], known & ~good, {"mfc": "white", "mew": 0.4}),
        ("Chosen", ~known, {"mew": 0.4, "mfc": GREY}),
    ]
    for label, own, look in marks:
        if (own := own & ~none).any():
            axes.plot(trial[own], y[own], "o", c=INK, ms=size, label=label, **look)
    if none.any():
        axes.plot(
            trial[none],
            [len(names)] * none.sum(),
            "x",
            c=GREY,
            ms=size,
            mew=0.6,
            label="No response",
        )
    name_options(axes, (option_labels(task.options) or names) + ["None"] * bool(none.any()))
    axes.set(xlabel="Trial", axisbelow=True)
    axes.grid(axis="y", color=FAINT, lw=0.4)
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    axes.legend(markerscale=4 / size, handlelength=1, handletextpad=0.3, fontsize=6.5, **beside)
    return shown + ", and in grey the correct option where that was missed" * bool(missed.count())
