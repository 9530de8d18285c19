"""One animal's behaviour with each condition on and off."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .animal import (
    HEADING,
    MUTED,
    Heading,
    label_sessions,
    label_y,
    place,
    session_margin,
    shortened,
)
from .profiles import CHOICES, CIRCLES, ProfileScale, shifts
from .style import FAINT, INK, PALETTE, styled

LEFT, POOLED, SESSIONS_LEFT, SESSIONS = 0.62, 1.8, 3.1, 3.9
KEY, UPPER, SMALL, PITCH, BELOW = 0.42, 1.4, 0.85, 1.08, 0.5
"""The above are inches."""
COLUMNS = 6
MIN_RESPONSES = 10
"""A state is not drawn under a value that it met less often."""
_COLOURS = (INK, PALETTE[5], PALETTE[0], *PALETTE[1:4])


@styled
def plot_conditions(
    conditions: pd.DataFrame,
    names: Sequence[str],
    stimuli: pd.Series,
    sessions: list[str],
    heading: Heading,
) -> tuple[Figure, str]:
    """The figure of `conditions.csv` for the conditions in `names`, and its caption."""
    states = sorted(conditions["state"].dropna().unique())
    scale = ProfileScale(stimuli, conditions["measure"])
    small_top = KEY + UPPER + max(session_margin(sessions), BELOW) + 0.2
    block = small_top + np.ceil(len(states) / COLUMNS) * (SMALL + BELOW + 0.12)
    figure = heading.figure(HEADING + block * len(names), "behaviour by condition")
    for position, name in enumerate(names):
        top, rows = HEADING + position * block, conditions[conditions["condition"] == name]
        colours = dict(zip(rows["level"].unique(), _COLOURS, strict=False))
        _draw_key(figure, top, name, colours)
        scored = rows["measure"] == "performance"
        pooled = place(figure, LEFT, top + KEY, POOLED, UPPER)
        _draw_profile(pooled, rows[~scored & rows["state"].isna()], colours, scale, "All states", 5)
        label_y(pooled, scale.label_y)
        if scored.any():
            axes = place(figure, SESSIONS_LEFT, top + KEY, SESSIONS, UPPER)
            _draw_performance(axes, rows[scored], colours, sessions)
        for number, state in enumerate(states):
            row, column = divmod(number, COLUMNS)
            down = top + small_top + row * (SMALL + BELOW + 0.12)
            axes = place(figure, LEFT + column * PITCH, down, SMALL + 0.1, SMALL)
            own = rows[rows["state"].isin([state])]
            _draw_profile(axes, own, colours, scale, f"State {state}", 3)
            axes.tick_params(labelleft=column == 0, labelsize=6)
            if column == 0:
                label_y(axes, scale.label_y)
    shown = (
        "psychometric function" if scale.stimuli else "probability of staying and of going right"
    )
    return figure, heading.caption(
        "behaviour by condition",
        f"For each value of a condition, the fitted {shown} on its trials, over all states and "
        "in each, with a 95% credible interval.",
        "Right: the fitted probability of a correct choice on its easy trials, by session."
        * bool((conditions["measure"] == "performance").any()),
        CIRCLES,
        f"A state is not drawn under a value that it met under {MIN_RESPONSES} times.",
        "A condition that is not among the regressors can move the fit only by way of the states.",
        "These are descriptions, not tests: trials that come later differ by learning too.",
    )


def _draw_key(figure: Figure, top: float, name: str, colours: dict[str, str]) -> None:
    figure.legend(
        [Line2D([], [], ls=""), *(Line2D([], [], c=colour, lw=2) for colour in colours.values())],
        [f"{shortened(name, 16)}:", *(shortened(level, 10) for level in colours)],
        loc="upper left",
        bbox_to_anchor=(LEFT - 0.25, figure.get_figheight() - top),
        bbox_transform=figure.dpi_scale_trans,
        ncols=1 + len(colours),
        borderaxespad=0,
        handlelength=1.2,
        columnspacing=1,
    )


def _draw_profile(
    axes: Axes,
    rows: pd.DataFrame,
    colours: dict[str, str],
    scale: ProfileScale,
    title: str,
    ticks: int,
) -> None:
    axes.axhline(0.5, color=FAINT, lw=0.6, zorder=0)
    unmet = []
    for shift, (level, colour) in zip(shifts(len(colours)), colours.items(), strict=True):
        own = rows[rows["level"] == level]
        if own.loc[own["measure"] == "p_right", "responses"].sum() < MIN_RESPONSES:
            unmet.append(f"no {shortened(level, 12)}")
        else:
            scale.draw(axes, own, colour, shift=shift)
    axes.text(1, 0.02, "\n".join(unmet), size=6, color=MUTED, ha="right", transform=axes.transAxes)
    scale.label(axes, ticks)
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    axes.set_title(title, size=7, pad=3, y=1)


def _draw_performance(
    axes: Axes, rows: pd.DataFrame, colours: dict[str, str], sessions: list[str]
) -> None:
    axes.axhline(0.5, color=FAINT, lw=0.6, zorder=0)
    rows = rows.dropna(subset="session")
    for shift, (level, colour) in zip(shifts(len(colours)), colours.items(), strict=True):
        own = rows[rows["level"] == level]
        x = pd.Index(sessions).get_indexer(own["session"]) + shift
        axes.vlines(x, own["p_low"], own["p_high"], colour, alpha=0.4, lw=2.5)
        axes.plot(x, own["p"], color=colour, lw=0.9, marker="_")
        axes.scatter(x, own["observed"], 8, edgecolors=colour, **CHOICES)
    axes.set(xlim=(-0.5, len(sessions) - 0.5), yticks=[0, 0.5, 0.75, 1], ylim=(-0.02, 1.02))
    if rows[["observed", "p_low"]].min(axis=None) > 0.27:
        axes.set_ylim(0.25, 1.02)
    label_y(axes, "Performance")
    label_sessions(axes, sessions, np.arange(len(sessions)), SESSIONS)
