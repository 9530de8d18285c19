"""How many states are in use over training."""

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize

from ...analysis.phrases import percent
from ..style import INK
from .marks import TIMELINE, band, key, name_rows, percent_ticks, rows_height, whole_ticks
from .page import Page, Panel

_COUNTS = LinearSegmentedColormap.from_list(
    "counts", matplotlib.colormaps["YlGnBu"](np.linspace(0.12, 0.95, 16))
)


def figure3(page: Page) -> str:
    """A heatmap of the animals, their mean, and their share at each count."""
    animals = page.animals.sort_values("sessions", kind="stable")
    counts = page["timeline"].pivot(index="subject", columns="position", values="states_in_use")
    counts, position = counts.loc[animals["subject"]], counts.columns.to_numpy()
    heights = [rows_height(len(animals)), 1.5, 1.6]
    titles = ["States in use, by animal", "Mean", "Share of animals at each count"]
    heat, mean, share = panels = page.panels(
        heights, [Panel(t, "states_in_use") for t in titles], 1
    )

    top = int(max(np.ceil(counts.to_numpy().max()), 3))
    norm, extent = Normalize(1, top), (0, 1, len(counts) - 0.5, -0.5)
    image = heat.imshow(counts, _COUNTS, norm, aspect="auto", interpolation="none", extent=extent)
    name_rows(heat, animals["subject"], page.doubtful(animals, "states_in_use"))
    span = min(1, 1.5 / heights[0])
    bar = heat.inset_axes((1.02, 1 - span, 0.02, span))
    whole_ticks(heat.figure.colorbar(image, cax=bar, label="States").ax.yaxis)

    means = page["timeline_means"].query("quantity == 'states_in_use'")
    mean.plot(position, means["mean"], color=INK)
    band(mean, position, means["ci_low"], means["ci_high"], INK)
    highest = np.nanmax([2, means["mean"].max() + 0.1, np.minimum(top, means["ci_high"].max())])
    mean.set(ylabel="States in use", ylim=(0.95, highest))

    shares = page["timeline_shares"].pivot(
        index="states_in_use", columns="position", values="share"
    )
    shares = shares.groupby(np.minimum(shares.index, top)).sum()
    colours = _COUNTS(norm(shares.index.to_numpy()))
    areas = share.stackplot(position, shares, colors=colours, step="mid", lw=0)
    labels = [f"{count}{'+' * (count == top)}" for count in shares.index]
    key(share, dict(zip(labels[::-1], areas[::-1], strict=True)))
    share.set(ylim=(0, 1), ylabel="Animals")
    percent_ticks(share.yaxis)
    for axes in panels:
        axes.set(xlim=(0, 1), xlabel=TIMELINE if axes is share or page.alone else "")
        percent_ticks(axes.xaxis)
    return page.caption(
        "Number of states in use over training, as posterior means. A state is in use in a session "
        f"if it has over {percent(page.thresholds.in_use_share)} of the trials. Each animal's "
        "sessions are stretched onto one timeline. (a) A row per animal, from the fewest sessions "
        "(top) to the most. (b) The mean, with its 95% interval over animals. (c) The share of "
        "animals at each count.",
        *("timeline", "timeline_means", "timeline_shares"),
    )
