"""Stages of learning, the time to reach them, and the types of states behind them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from ...analysis.phrases import percent
from ..style import INK
from .marks import (
    MOST_BANDS,
    MOST_NAMES,
    TIMELINE,
    TYPE_COLOURS,
    band,
    group_looks,
    key,
    name_rows,
    percent_ticks,
    rows_height,
    short,
    whole_ticks,
)
from .page import Page, Panel


def time_to_stage(page: Page) -> str:
    """Kaplan-Meier curves of all animals, then of the groups of each grouping."""
    curves = page["time_to_stage"]
    grouped = page.tables.get("group_time_to_stage", pd.DataFrame(columns=["grouping", "group"]))
    looks = group_looks(grouped)
    cells = [(by, stage) for by in [None, *grouped["grouping"].unique()] for stage in (2, 3)]
    titles = [f"Stage {stage}" + (f" by {short(by)}" if by else "") for by, stage in cells]
    panels = page.panels(2.0, [Panel(title, "stages") for title in titles], 2)
    for axes, (by, stage) in zip(panels, cells, strict=True):
        if by is None:
            _curve(axes, curves[curves["stage"] == stage], True, color=INK)
        else:
            rows, lines = grouped[(grouped["grouping"] == by) & (grouped["stage"] == stage)], {}
            for group in (groups := [group for grouping, group in looks if grouping == by]):
                curve = rows[rows["group"] == group]
                label = f"{short(group, 14)} ({curve['at_risk'].iloc[0]:.0f})"
                lines[label] = _curve(axes, curve, len(groups) <= MOST_BANDS, **looks[by, group])
            if stage == 3 or page.alone:
                key(axes, lines)
        axes.set(xlabel="Session", xlim=(0, 1.03 * curves["session_number"].max()))
        axes.set(ylabel="Animals that reached it", ylim=(-0.02, 1.02))
        percent_ticks(axes.yaxis)
        whole_ticks(axes.xaxis)
    return page.caption(
        "Time to each stage, as Kaplan-Meier curves with 95% bands. An animal whose training ended "
        "before the stage counts until its last session, where a tick marks it. The curves assume "
        "that training was not stopped because an animal seemed unlikely to learn.",
        *["time_to_stage", "group_time_to_stage"][: 1 + bool(looks)],
    )


def _curve(axes: Axes, curve: pd.DataFrame, banded: bool, **look: Any) -> Any:
    session, ticks = curve["session_number"], curve[curve["censored"] >= 0.5]
    if banded:
        band(axes, session, curve["ci_low"], curve["ci_high"], look["color"], step="post")
    axes.plot(ticks["session_number"], ticks["reached"], "|", color=look["color"], ms=6)
    return axes.step(session, curve["reached"], where="post", **look)[0]


def stages(page: Page) -> str:
    """A bar per animal, cut into its stages."""
    animals = page.animals.dropna(subset="learned").eval(
        "before = stage_1_sessions + stage_2_sessions"
    )
    animals = animals.sort_values(["learned", "before"], ascending=[False, True], kind="stable")
    (axes,) = page.panels(rows_height(len(animals)) + 0.2, [Panel("Stages of learning", "stages")])
    row, named, start = np.arange(len(animals)), len(animals) <= MOST_NAMES, np.zeros(len(animals))
    lines: dict[str, Any] = {}
    for k, colour in TYPE_COLOURS.items():
        sessions = animals[f"stage_{k}_sessions"].to_numpy(float)
        lines[f"Stage {k}"] = axes.barh(row, sessions, 0.8 if named else 1, start, color=colour)
        start += sessions
    times = page["measures"].set_index(["measure", "subject"])
    for k, offset in ((2, -0.15), (3, 0.15)):
        time = times.loc[f"sessions_to_stage_{k}"].loc[animals["subject"]]
        unsure = (time["value_low"] < time["value_high"]).to_numpy()
        # A stage begins one session before its first has ended.
        ends = (row + offset)[unsure], time["value_low"][unsure] - 1, time["value_high"][unsure] - 1
        halo = [withStroke(linewidth=1.5 if named else 0.8, foreground="white")]
        axes.hlines(*ends, color=INK, lw=0.7 if named else 0.4, path_effects=halo)
    key(axes, lines)
    axes.set(xlabel="Sessions", xlim=(0, 1.03 * start.max()))
    whole_ticks(axes.xaxis)
    name_rows(axes, animals["subject"], page.doubtful(animals, "stages"))
    limits = page.thresholds
    return page.caption(
        "Stages of learning, a row per animal. Stage 2 starts once over "
        f"{percent(limits.stage_share)} of a session's trials are in states that perform at "
        f"{limits.type_2_performance:g} or better, and stage 3 likewise at "
        f"{limits.type_3_performance:g}, if the animal's own choices beat chance. The last stage "
        "of each animal lasted at least this long. Thin lines are the 95% intervals of the starts "
        "of stage 2 (upper) and stage 3 (lower).",
        *("subjects", "measures"),
    )


def types(page: Page) -> str:
    """The share of each type over training."""
    (axes,) = page.panels(2.2, [Panel("Types of states over training", "states")])
    means = page["timeline_means"].pivot(index="position", columns="quantity", values="mean")
    shares = [means[f"share_type_{k}"] for k in TYPE_COLOURS]
    areas = axes.stackplot(means.index, shares, colors=[*TYPE_COLOURS.values()], step="mid", lw=0)
    low, high = page.thresholds.type_2_performance, page.thresholds.type_3_performance
    names = f"Type 3: from {high:.0%}", f"Type 2: from {low:.0%}", "Type 1"
    key(axes, dict(zip(names, areas[::-1], strict=True)))
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=TIMELINE, ylabel="Trials")
    percent_ticks(axes.xaxis, axes.yaxis)
    return page.caption(
        "The share of trials in states of each type, in the mean over animals. Only a state's "
        "performance decides its type: near chance, fair, or good.",
        "timeline_means",
    )
