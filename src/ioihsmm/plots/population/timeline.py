"""How many states are in use over training, and when new ones appear."""

import matplotlib
import numpy as np
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure

from ...support.wording import counted
from ..style import INK
from .page import (
    BLUE,
    MEAN_BANDS,
    TIMELINE,
    Page,
    lettered,
    mean_curve,
    name_rows,
    percent,
    percent_ticks,
    rows_height,
    whiskers,
    whole_ticks,
)


def states_in_use(page: Page) -> tuple[Figure, str]:
    """Figure 3: a heatmap of the animals, their mean, and their share at each count."""
    animals = page.animals.sort_values("sessions", kind="stable")
    counts = page["timeline"].pivot(index="subject", columns="position", values="states_in_use")
    counts, position = counts.loc[animals["subject"]], counts.columns.to_numpy()
    heights = [rows_height(len(animals)), 1.4, 1.5]
    figure = page.figure(sum(heights) + 0.3, mark="orange")
    heat, mean, share = panels = figure.subplots(
        3, sharex=True, height_ratios=[height - 0.3 for height in heights]
    )

    levels = np.arange(min(counts.min(axis=None), 1), max(counts.max(axis=None), 3) + 1)
    colours = ListedColormap(matplotlib.colormaps["YlGnBu"](np.linspace(0.15, 0.95, len(levels))))
    norm = BoundaryNorm(np.append(levels, levels[-1] + 1) - 0.5, len(levels))
    extent = (0, 1, len(counts) - 0.5, -0.5)
    image = heat.imshow(counts, colours, norm, aspect="auto", interpolation="none", extent=extent)
    name_rows(heat, animals)
    span = min(1, 1.5 / heights[0])
    key = heat.inset_axes((1.02, 1 - span, 0.02, span))
    bar = figure.colorbar(image, cax=key, label="States in use")
    bar.set_ticks(levels[:: 1 + len(levels) // 9].tolist())
    bar.minorticks_off()

    means = page["timeline_means"].set_index("quantity")
    line = mean_curve(mean, position, means.loc["states_in_use"])
    converged = animals["converged"].sum()
    if 0 < converged < len(animals):
        (alone,) = mean.plot(position, means.loc["states_in_use_converged", "mean"], color=BLUE)
        labels = [f"all {len(animals)} animals", f"the {converged} converged"]
        mean.legend(
            [line, alone], labels, loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, borderpad=0
        )
    mean.set(ylabel="States in use", ylim=(None, max(mean.get_ylim()[1], 2)))

    shares = page["timeline_shares"].pivot(
        index="states_in_use", columns="position", values="share"
    )
    share.stackplot(position, shares, colors=colours(norm(shares.index)), step="mid", lw=0)
    share.set(xlim=(0, 1), ylim=(0, 1), xlabel=TIMELINE, ylabel="Animals")
    percent_ticks(share.xaxis, share.yaxis)
    lettered(
        panels,
        ["States in use, by animal", "Mean", "Share of animals at each count, coloured as in (a)"],
    )
    return figure, page.caption(
        "Number of states in use over training. A state is in use in a session if it has over "
        f"{percent(page.thresholds.in_use_share)} of the trials. Each animal's sessions are "
        "stretched onto one timeline. (a) A row per animal, from the fewest sessions (top) to the "
        f"most. (b) The mean. {MEAN_BANDS} Draws can hold more states than the point estimate, so "
        "the mean can lie below that interval. (c) The share of animals at each count.",
        *("timeline", "timeline_means", "timeline_shares"),
    )


def introductions(page: Page) -> tuple[Figure, str]:
    """Histograms of the first trials of new states."""
    figure = page.figure(2.2)
    panels = figure.subplots(1, 2)
    counts = page["introduction_counts"]
    labels = {"training": TIMELINE, "session": "Share of the session's trials"}
    for axes, (over, label) in zip(panels, labels.items(), strict=True):
        bins = counts[counts["over"] == over]
        middle, width = (bins["start"] + bins["stop"]) / 2, bins["stop"] - bins["start"]
        axes.bar(middle, bins["states"], 0.92 * width, color=BLUE, alpha=0.7)
        whiskers(axes, middle, bins, "states", INK)
        axes.set(
            xlim=(0, 1), ylim=(0, max(axes.get_ylim()[1], 1)), xlabel=label, ylabel="New states"
        )
        percent_ticks(axes.xaxis)
        whole_ticks(axes.yaxis)
    lettered(panels, ["Over training", "Within the session"])
    total = counted(int(page["introductions"]["new"].sum()), "new state")
    return figure, page.caption(
        f"When new states appear: the first trial of each, (a) over training and (b) within its "
        f"session. Each animal's first state is left aside, which leaves {total}. A state that "
        "opens a session falls in the first bin of (b). Whiskers are 95% credible intervals.",
        *("introductions", "introduction_counts"),
    )
