"""How many states are in use over training, and when new ones appear."""

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize

from ...analysis.phrases import percent
from .marks import (
    BLUE,
    MEAN_BANDS,
    TIMELINE,
    mean_curve,
    name_rows,
    percent_ticks,
    rows_height,
    whiskers,
    whole_ticks,
)
from .page import Page

_COUNTS = LinearSegmentedColormap.from_list(
    "counts", matplotlib.colormaps["YlGnBu"](np.linspace(0.12, 0.95, 16))
)


def states_in_use(page: Page) -> str:
    """Figure 3: a heatmap of the animals, their mean, and their share at each count."""
    animals = page.animals.sort_values("sessions", kind="stable")
    counts = page["timeline"].pivot(
        index="subject", columns="position", values="states_in_use_posterior"
    )
    counts, position = counts.loc[animals["subject"]], counts.columns.to_numpy()
    heights = [rows_height(len(animals)) + 0.1, 1.5, 1.6]
    titles = ["States in use, by animal", "Mean", "Share of animals at each count"]
    heat, mean, share = panels = page.panels(heights, titles, 1)

    norm = Normalize(1, max(np.ceil(counts.to_numpy().max()), 3))
    extent = (0, 1, len(counts) - 0.5, -0.5)
    image = heat.imshow(counts, _COUNTS, norm, aspect="auto", interpolation="none", extent=extent)
    name_rows(heat, animals)
    span = min(1, 1.5 / heights[0])
    key = heat.inset_axes((1.02, 1 - span, 0.02, span))
    whole_ticks(heat.figure.colorbar(image, cax=key, label="States in use").ax.yaxis)

    line = mean_curve(mean, position, page["timeline_means"].query("quantity == 'states_in_use'"))
    converged = animals["converged"].to_numpy()
    if 0 < converged.sum() < len(animals):
        (alone,) = mean.plot(position, counts[converged].mean(), color=BLUE)
        labels = [f"all {len(animals)} animals", f"the {converged.sum()} converged"]
        mean.legend(
            [line, alone], labels, loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, borderpad=0
        )
    mean.set(ylabel="States in use", ylim=(0.95, max(mean.get_ylim()[1], 2)))

    shares = page["timeline_shares"].pivot(
        index="states_in_use", columns="position", values="share_posterior"
    )
    top = int(norm.vmax or 0)
    shares = shares.groupby(np.minimum(shares.index, top)).sum()
    labels = [f"{count}{'+' * (count == top)}" for count in shares.index]
    colours = _COUNTS(norm(shares.index.to_numpy()))
    share.stackplot(position, shares, labels=labels, colors=colours, step="mid", lw=0)
    share.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True, handlelength=1)
    share.set(ylim=(0, 1), ylabel="Animals")
    percent_ticks(share.yaxis)
    for axes in panels:
        axes.set(xlim=(0, 1), xlabel=TIMELINE if axes is share or page.alone else "")
        percent_ticks(axes.xaxis)
    return page.caption(
        "Number of states in use over training, as posterior means. A state is in use in a session "
        f"if it has over {percent(page.thresholds.in_use_share)} of the trials. Each animal's "
        "sessions are stretched onto one timeline. (a) A row per animal, from the fewest sessions "
        f"(top) to the most. (b) The mean. {MEAN_BANDS} (c) The share of animals at each count.",
        *("timeline", "timeline_means", "timeline_shares"),
    )


def introductions(page: Page) -> str:
    """Histograms of the first trials of new states."""
    panels, counts = (
        page.panels(2.2, ["Over training", "Within the session"]),
        page["introduction_counts"],
    )
    labels = {"training": TIMELINE, "session": "Share of the session's trials"}
    for axes, (over, label) in zip(panels, labels.items(), strict=True):
        bins = counts[counts["over"] == over]
        middle, width = (bins["start"] + bins["stop"]) / 2, bins["stop"] - bins["start"]
        axes.bar(middle, bins["states_posterior"], 0.92 * width, color=BLUE, alpha=0.7)
        whiskers(axes, middle, bins, "states")
        axes.set(
            xlim=(0, 1), ylim=(0, max(axes.get_ylim()[1], 1)), xlabel=label, ylabel="New states"
        )
        percent_ticks(axes.xaxis)
        whole_ticks(axes.yaxis)
    return page.caption(
        "When new states appear: the first trial of each, (a) over training and (b) within its "
        f"session. Only states with over {percent(page.thresholds.state_share)} of an animal's "
        "trials count, and its first state is left aside, which leaves "
        f"{bins['states_posterior'].sum():.1f} in all. Bars are posterior means, and whiskers 95% "
        "credible intervals. A state that opens a session falls in the first bin of (b), which "
        "the model favours: it moves some changes there from later in the session. A state that "
        "keeps returning is first seen early, even if nothing changes over training.",
        *("introductions", "introduction_counts"),
    )
