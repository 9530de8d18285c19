"""How long learning takes, and how groups of animals differ."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from natsort import natsorted

from ...support.wording import counted
from ..style import INK, PALETTE
from .page import (
    Page,
    beside,
    dots,
    name_columns,
    number,
    p_value,
    percent_ticks,
    short,
    whole_ticks,
)

MEASURES = {
    "sessions_to_stage_2": "Sessions to stage 2",
    "sessions_to_stage_3": "Sessions to stage 3",
    "late_performance": "Late performance",
    "states": "Number of states",
    "states_in_use": "States in use per session",
    "regression_share": "Share of regressions",
    "disengaged_share": "Share disengaged",
}
MOST_BANDS = 3
"""With more groups than this, their confidence bands would hide each other."""


def time_to_stage(page: Page) -> tuple[Figure, str]:
    """Kaplan-Meier curves of all animals, then of the groups of each grouping."""
    grouped = page["group_time_to_stage"]
    groupings = [] if grouped.empty else list(grouped["grouping"].unique())
    figure = page.figure(2.1 * (1 + len(groupings)))
    grid = figure.subplots(1 + len(groupings), 2, squeeze=False, sharex="col")
    medians = []
    for (top, *lower), stage in zip(grid.T, (2, 3), strict=True):
        curve = page["time_to_stage"].query(f"stage == {stage}")
        _curve(top, curve, band=True, color=INK)
        top.set_title("All animals")
        halfway = curve.loc[curve["reached"] >= 0.5 - 1e-9, "session_number"]
        medians.append(f"{halfway.iloc[0] if len(halfway) else 'not reached'} for stage {stage}")
        for axes, grouping in zip(lower, groupings, strict=True):
            _group_curves(axes, page, grouping, stage)
        top.set_xlim(0, 1.03 * curve["session_number"].max())
        for axes in (top, *lower):
            axes.set(
                xlabel="Session", ylabel=f"Animals that reached stage {stage}", ylim=(-0.02, 1.02)
            )
            axes.tick_params(labelbottom=True)
            percent_ticks(axes.yaxis)
            whole_ticks(axes.xaxis)
    tests = (
        " Groups are compared by the log-rank test, with p from shuffling the animals"
        f"{_within(page)}; the corrected p (Holm) allows for the number of measures."
    )
    return figure, page.caption(
        "Time to each stage, as Kaplan-Meier curves with 95% confidence bands. An animal whose "
        "training ended before the stage counts until its last session, where a tick marks it as "
        f"censored. The median session is {' and '.join(medians)}. The curves assume that "
        "training was not stopped because an animal seemed unlikely to learn."
        + (tests if groupings else ""),
        *(["time_to_stage", "group_time_to_stage", "group_tests"][: 3 if groupings else 1]),
    )


def _group_curves(axes: Axes, page: Page, grouping: str, stage: int) -> None:
    curves = page["group_time_to_stage"]
    curves = curves[(curves["grouping"] == grouping) & (curves["stage"] == stage)]
    groups, lines, labels = natsorted(curves["group"].unique()), [], []
    looks = itertools.product(["-", "--", ":"], PALETTE[:7])
    for group, (dashes, colour) in zip(groups, looks, strict=False):
        curve = curves[curves["group"] == group]
        lines.append(_curve(axes, curve, band=len(groups) <= MOST_BANDS, color=colour, ls=dashes))
        labels.append(f"{short(group)} ({curve['at_risk'].iloc[0]})")
    verdict = _verdict(page, grouping, f"sessions_to_stage_{stage}")
    axes.set_title(f"By {short(grouping)}: {verdict}")
    if stage == 3:
        axes.legend(
            lines, labels, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(groups) // 11
        )


def _curve(axes: Axes, curve: pd.DataFrame, *, band: bool, **look: Any) -> Any:
    session, ticks = curve["session_number"], curve[curve["censored"] > 0]
    if band:
        # Each session's interval holds until the next, even where the next has none.
        edges = np.column_stack([session, session.shift(-1).fillna(session)]).ravel()
        low, high = curve["ci_low"].repeat(2), curve["ci_high"].repeat(2)
        axes.fill_between(edges, low, high, color=look["color"], alpha=0.15, lw=0)
    axes.plot(ticks["session_number"], ticks["reached"], "|", color=look["color"], ms=6)
    return axes.step(session, curve["reached"], where="post", **look)[0]


def comparison(page: Page) -> tuple[Figure, str]:
    """Every measure of every animal by group, with each test's result."""
    if page["group_tests"].empty:
        if page.thresholds.groups.table is None and page["group_members"].empty:
            return page.blank("No groups to compare: analysis.groups.table names no table.")
        return page.blank("The table of subjects has no groups in which to compare these animals.")
    values = page["group_members"].merge(page["measures"], on="subject")
    by_grouping = dict(list(values.groupby("grouping", sort=False)))
    crowded = [animals["group"].nunique() > 4 for animals in by_grouping.values()]
    shapes = [(4, 2) if many else (2, 4) for many in crowded]
    heights = [2.1 * rows for rows, _ in shapes]
    figure = page.figure(sum(heights), mark="orange")
    blocks = figure.add_gridspec(len(shapes), height_ratios=heights)
    for block, (grouping, animals) in enumerate(by_grouping.items()):
        *panels, key = blocks[block].subgridspec(*shapes[block]).subplots(squeeze=False).flat
        groups = natsorted(animals["group"].unique())
        for axes, (measure, label) in zip(panels, MEASURES.items(), strict=True):
            _strips(axes, animals[animals["measure"] == measure].dropna(subset="value"), groups)
            lines = [_difference(page, grouping, measure), _verdict(page, grouping, measure)]
            axes.set_title("\n".join(filter(None, lines)), fontsize=7)
            axes.set(xlabel=short(grouping), ylabel=label)
        key.set_axis_off()
        key.text(0, 1, _key(groups), va="top", linespacing=1.5, in_layout=False)
    ungrouped = "".join(
        f" Without a {grouping}, and not compared by it: {counted(missing, 'animal')}."
        for grouping, animals in by_grouping.items()
        if (missing := len(page.animals) - animals["subject"].nunique())
    )
    return figure, page.caption(
        "Groups compared, a dot per animal. Bars are means; times to a stage have none, because "
        "open dots are censored (the stage was not reached by then). Late performance is over the "
        f"last {counted(page.thresholds.late_sessions, 'session')}, and only animals that end with "
        "a good state have a disengaged share. Each p is from shuffling the animals between groups"
        f"{_within(page)}, with the log-rank statistic for times. Judge by the corrected p "
        "(Holm), which allows for the number of measures. "
        "With two groups, Δ is the second less the first, "
        "with its uncorrected 95% confidence interval; for times it is between restricted means. "
        "The number of states and the share of regressions grow with the number of sessions, "
        f"which may differ by group.{ungrouped}",
        *("measures", "group_members", "group_tests", "group_effects"),
    )


def _key(groups: list[str]) -> str:
    lines = ["Dot: an animal", "Open dot: stage not", "   reached by then", "Bar: the mean"]
    if len(groups) == 2:
        first, second = (short(group, 14) for group in groups)
        lines += [f"Δ: {second}", f"   minus {first}", "   (95% interval)"]
    return "\n".join(lines)


def _strips(axes: Axes, animals: pd.DataFrame, groups: list[str]) -> None:
    labels, slanted = [], len(groups) * max(map(len, groups)) > 16
    for place, group in enumerate(groups):
        own = animals[animals["group"] == group]
        dots(axes, beside(place, len(own)), own["value"], own, own["censored"])
        if not own["measure"].str.startswith("sessions_to").any():
            axes.hlines(own["value"].mean(), place - 0.3, place + 0.3, color=INK, lw=1.2)
        labels.append(f"{short(group, 14)}{' ' if slanted else chr(10)}({len(own)})")
    name_columns(axes, labels, slanted=slanted)
    if animals.empty:
        axes.set_yticks([])
    elif (animals["value"] % 1 == 0).all():
        whole_ticks(axes.yaxis)


def _rows(page: Page, table: str, grouping: str, measure: str) -> pd.DataFrame:
    rows = page[table]
    return rows[(rows["grouping"] == grouping) & (rows["measure"] == measure)]


def _verdict(page: Page, grouping: str, measure: str) -> str:
    (test,) = _rows(page, "group_tests", grouping, measure).itertuples()
    if np.isnan(test.p):
        return "not testable"
    return f"{p_value(test.p)}, corrected{p_value(test.p_holm)[1:].replace(' =', '')}"


def _difference(page: Page, grouping: str, measure: str) -> str:
    """The effect, if there is just one pair of groups and it could be tested."""
    (test,) = _rows(page, "group_tests", grouping, measure).itertuples()
    if test.groups != 2 or np.isnan(test.p):
        return ""
    effects = _rows(page, "group_effects", grouping, measure)
    ends = effects[["difference", "ci_low", "ci_high"]].iloc[0]
    spec = ".1f" if ends.abs().max() >= 2 else ".2f" if ends.abs().max() >= 0.2 else ".3f"
    difference, low, high = (number(end, spec) for end in ends)
    return f"Δ = {difference}" + (f" ({low} to {high})" if ends.notna().all() else "")


def _within(page: Page) -> str:
    strata = page.thresholds.groups.strata
    return f" within each {strata}" if strata else ""
