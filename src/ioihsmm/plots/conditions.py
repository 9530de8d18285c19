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
    scale = ProfileScale(stimuli, conditions["measure"], heading.task)
    below, even = BELOW + 0.2 * scale.crowded, 1 / len(heading.task.codes)
    columns = COLUMNS // (1 + scale.crowded)
    small_top, pitch = (
        KEY + UPPER + max(session_margin(sessions), below) + 0.2,
        PITCH * COLUMNS / columns,
    )
    block = small_top + np.ceil(len(states) / columns) * (SMALL + below + 0.12)
    figure = heading.figure(HEADING + block * len(names), "behaviour by condition")
    for position, name in enumerate(names):
        top, rows = HEADING + position * block, conditions[conditions["condition"] == name]
        colours = dict(zip(rows["level"].unique(), _COLOURS, strict=False))
        _draw_key(figure, top, name, colours)
        by_session = rows["session"].notna()
        pooled = place(figure, LEFT, top + KEY, POOLED, UPPER)
        overall = rows[~by_session & rows["state"].isna() & (rows["measure"] != "performance")]
        _draw_profile(pooled, overall, colours, scale, even, "All states", 5)
        label_y(pooled, scale.label_y)
        if by_session.any():
            axes = place(figure, SESSIONS_LEFT, top + KEY, SESSIONS, UPPER)
            _draw_performance(axes, rows[by_session], colours, sessions, heading)
        for number, state in enumerate(states):
            row, column = divmod(number, columns)
            down = top + small_top + row * (SMALL + below + 0.12)
            axes = place(figure, LEFT + column * pitch, down, pitch - 0.13, SMALL)
            own = rows[rows["state"].isin([state])]
            _draw_profile(axes, own, colours, scale, even, f"State {state}", 3)
            axes.tick_params(labelleft=column == 0, labelsize=6)
            if column == 0:
                label_y(axes, scale.label_y)
    scored = "probability of a correct choice on its easy trials"
    if heading.task.go_nogo:
        scored = "hit rate (solid) and false alarm rate (dashed)"
    elif not conditions.loc[conditions["session"].notna(), "p"].count():
        scored = "share of rewarded choices"
    return figure, heading.caption(
        "behaviour by condition",
        f"For each value of a condition, the fitted {scale} on its trials, over all states and "
        "in each, with a 95% credible interval.",
        f"Right: the {scored}, by session." * bool(conditions["session"].count()),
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
    even: float,
    title: str,
    ticks: int,
) -> None:
    axes.axhline(even, color=FAINT, lw=0.6, zorder=0)
    unmet = []
    for shift, (level, colour) in zip(shifts(len(colours)), colours.items(), strict=True):
        own = rows[rows["level"] == level]
        if max(own.groupby("measure")["responses"].sum(), default=0) < MIN_RESPONSES:
            unmet.append(f"no {shortened(level, 12)}")
        else:
            scale.draw(axes, own, colour, shift=shift)
    axes.text(1, 0.02, "\n".join(unmet), size=6, color=MUTED, ha="right", transform=axes.transAxes)
    scale.label(axes, ticks)
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    axes.set_title(title, size=7, pad=3, y=1)


def _draw_performance(
    axes: Axes, rows: pd.DataFrame, colours: dict[str, str], sessions: list[str], heading: Heading
) -> None:
    if not heading.task.go_nogo:
        axes.axhline(heading.chance, color=FAINT, lw=0.6, zorder=0)
    for shift, (level, colour) in zip(shifts(len(colours)), colours.items(), strict=True):
        for measure, own in rows[rows["level"] == level].groupby("measure"):
            x = pd.Index(sessions).get_indexer(own["session"]) + shift
            dashes = "--" if measure == "false_alarm_rate" else "-"
            axes.vlines(x, own["p_low"], own["p_high"], colour, alpha=0.4, lw=2.5)
            axes.plot(x, own["p"].fillna(own["observed"]), c=colour, lw=0.9, ls=dashes, marker="_")
            axes.scatter(x, own["observed"], 8, edgecolors=colour, **CHOICES)
    axes.set(xlim=(-0.5, len(sessions) - 0.5), yticks=[0, 0.5, 0.75, 1], ylim=(-0.02, 1.02))
    if min(heading.chance, rows[["observed", "p_low"]].min(axis=None)) > 0.27:
        axes.set_ylim(0.25, 1.02)
    label_y(axes, "Hits; false alarms (dashed)" if heading.task.go_nogo else "Performance")
    label_sessions(axes, sessions, np.arange(len(sessions)), SESSIONS)
