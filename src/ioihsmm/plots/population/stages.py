"""Types of states and stages of learning."""

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from ...analysis.phrases import percent
from ..style import INK
from .marks import (
    MOST_NAMES,
    OUTLIERS,
    TIMELINE,
    TYPE_COLOURS,
    correlation_text,
    name_rows,
    percent_ticks,
    rows_height,
    scatter,
    whole_ticks,
)
from .page import Page


def types(page: Page) -> str:
    """The performance of all states, and the share of each type over training."""
    histogram, course = page.panels(2.5, ["Performance of states", "Types over training"])
    states, means = page["types"], page["timeline_means"].set_index("quantity")
    by_type = [states[states["type"] == k] for k in TYPE_COLOURS]
    histogram.hist(
        [rows["performance"] for rows in by_type],
        np.linspace(0, 1, 51).tolist(),
        weights=[rows["trials"] / states["trials"].sum() for rows in by_type],
        color=list(TYPE_COLOURS.values()),
        stacked=True,
    )
    low, high = page.thresholds.type_2_performance, page.thresholds.type_3_performance
    for edge in (low, high):
        histogram.axvline(edge, color=INK, lw=0.6, ls="--")
    left = min(0.4, states["performance"].min() - 0.02)
    histogram.set(xlim=(left, 1), xlabel="Performance: P(correct)", ylabel="Trials")

    shares = [means.loc[f"share_type_{k}", "mean_posterior"] for k in TYPE_COLOURS]
    spans = f"under {low:g}", f"{low:g} to {high:g}", f"from {high:g}"
    course.stackplot(
        means.loc["share_type_1", "position"],
        shares,
        labels=[f"Type {k}: {span}" for k, span in enumerate(spans, 1)],
        colors=list(TYPE_COLOURS.values()),
        step="mid",
        lw=0,
    )
    course.set(xlim=(0, 1), ylim=(0, 1), xlabel=TIMELINE, ylabel="Trials")
    course.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True, handlelength=1)
    percent_ticks(histogram.yaxis, course.xaxis, course.yaxis)
    return page.caption(
        "Types of states. A state's performance in a session is its probability of a correct "
        "choice: on the easy stimuli with history set aside or, where no stimulus tells the "
        f"correct side, on its own trials. Under {low:g} it is of type 1, under "
        f"{high:g} of type 2, and otherwise of type 3. In IBL's mice these are usually flat, "
        "one-sided and good psychometric functions, but only performance decides the type. "
        "(a) All trials, by the performance of their state in the point estimate. (b) The share of "
        "trials in each type, in the mean over animals and posterior draws.",
        *("types", "timeline_means"),
    )


def _lengths(page: Page) -> pd.DataFrame:
    """The animals, with the posterior mean length of each stage in the columns 1, 2 and 3."""
    sessions = page["stage_lengths"].pivot(
        index="subject", columns="stage", values="sessions_posterior"
    )
    return page.animals.join(sessions, on="subject")


def lengths(page: Page) -> str:
    """A bar per animal, cut into its stages."""
    animals = _lengths(page).assign(before=lambda rows: rows[1] + rows[2])
    animals = animals.sort_values(["learned", "before"], ascending=[False, True], kind="stable")
    (axes,), row = page.panels(rows_height(len(animals)) + 0.5, [""]), np.arange(len(animals))
    named = len(animals) <= MOST_NAMES

    start = np.zeros(len(animals))
    for k, colour in TYPE_COLOURS.items():
        sessions = animals[k].to_numpy(float)
        axes.barh(row, sessions, 0.8 if named else 1, start, color=colour, label=f"Stage {k}")
        start += sessions
    times = page["measures"].set_index(["measure", "subject"])
    for k, offset in ((2, -0.15), (3, 0.15)):
        time = times.loc[f"sessions_to_stage_{k}"].loc[animals["subject"]]
        # A stage begins one session before its first has ended, or else after the last one.
        low = time["value_low"] - (time["p_censored"] < 0.975)
        high = time["value_high"] - (time["p_censored"] <= 0.025)
        halo = [withStroke(linewidth=1.5 if named else 0.8, foreground="white")]
        unsure = (low < high).to_numpy()
        ends = (row + offset)[unsure], low[unsure], high[unsure]
        axes.hlines(*ends, color=INK, lw=0.7 if named else 0.4, path_effects=halo)
    key = [
        *axes.get_legend_handles_labels()[0],
        Line2D([], [], color=INK, lw=0.7, label="95% interval of a stage's start"),
    ]
    if (never := ~animals["learned"].to_numpy()).any():
        tips = start[never] + 0.012 * start.max(), row[never]
        key += axes.plot(
            *tips, ">", color=INK, ms=3 if named else 1.5, label="Never reached stage 3"
        )
    axes.legend(handles=key, loc="lower left", bbox_to_anchor=(0, 1), ncols=5)
    axes.set(xlabel="Sessions", xlim=(0, 1.03 * start.max()))
    whole_ticks(axes.xaxis)
    name_rows(axes, animals)
    limits = page.thresholds
    first = (
        "session" if limits.stage_sessions == 1 else f"of {limits.stage_sessions} sessions in a row"
    )
    return page.caption(
        "Stages of learning, a row per animal, with their posterior mean lengths. "
        f"Stage 2 starts in the first {first} in which over "
        f"{percent(limits.stage_share)} of the trials are in states that perform at "
        f"{limits.type_2_performance:g} or better, and stage 3 likewise at "
        f"{limits.type_3_performance:g} (analysis.type_2_performance and type_3_performance: set "
        "them to suit the task). A stage never goes back. The last stage of each animal is "
        "censored: it lasted at least this long. Thin lines are 95% credible intervals of the "
        "starts of stage 2 (upper) and stage 3 (lower); a certain start has none.",
        *("subjects", "stage_lengths", "measures"),
    )


def correlations(page: Page) -> str:
    """Each stage's length against each other's."""
    animals, pairs = _lengths(page), [pair for _, pair in page["stage_correlations"].iterrows()]
    panels = page.panels(2.6, [correlation_text(pair, "_pooled") for pair in pairs])
    for axes, pair in zip(panels, pairs, strict=True):
        a, b = pair[["stage_a", "stage_b"]]
        x, y = animals[a].to_numpy(float), animals[b].to_numpy(float)
        repeat = animals.groupby([x.round(1), y.round(1)]).cumcount().to_numpy()
        turn, radius = 2.4 * repeat, np.minimum(0.12 * np.sqrt(repeat), 0.4)
        moved = x + radius * np.cos(turn), y + radius * np.sin(turn)
        scatter(axes, *moved, animals, ~animals["learned"])
        axes.set(xlabel=f"Sessions in stage {a}", ylabel=f"Sessions in stage {b}")
        axes.set(xlim=(-0.5, x.max() + 1), ylim=(-0.5, y.max() + 1))
        whole_ticks(axes.xaxis, axes.yaxis)
    untested = "".join(f" {reason}" for reason in page["stage_correlations"]["reason"].dropna()[:1])
    return page.caption(
        "Does an animal that is slow in one stage stay long in another? A dot per animal, at its "
        "posterior mean, equal ones moved slightly apart; a skipped stage has 0 sessions. "
        f"{OUTLIERS} Pearson's r is averaged over the draws, with its 95% confidence interval, for "
        "the animals that reached stage 3. The others are open dots: their lengths are only lower "
        f"bounds, and the test in (a) takes them as such.{untested}",
        *("stage_lengths", "stage_correlations"),
    )
