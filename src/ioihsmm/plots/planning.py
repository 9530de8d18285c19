"""Planning a study: the chance of finding a change, by its size."""

import pandas as pd
from matplotlib.figure import Figure

from .style import GREY, PALETTE, new_figure, styled


@styled
def plot_plan(table: pd.DataFrame, preset: str) -> tuple[Figure, str]:
    """The figure of the table of `plan_study`."""
    unchanged = table.iloc[0]
    design = f"{unchanged['sessions']} sessions of {unchanged['trials']} trials"
    title = f"What {design} could detect; preset {preset}"
    figure = new_figure(2.9, 4.8, simulated=True)
    figure.suptitle(title, x=0.01, ha="left")
    axes = figure.subplots()
    axes.axhline(unchanged["wanted_power"], color=GREY, linewidth=0.6)
    axes.fill_between(table["size"], table["low"], table["high"], alpha=0.2, linewidth=0)
    axes.plot(table["size"], table["power"], "o-", label="Change found in its place")
    axes.plot(table["size"], table["split"], "x:", color=PALETTE[1], label="More than one state")
    axes.set(
        xlabel=f"Change of {unchanged['change']} (log-odds), between two sides",
        ylabel="Share of animals",
    )
    axes.set_ylim(-0.03, 1.03)
    figure.legend(loc="outside lower center", ncols=2)

    sizes = table.loc[table["detectable"], "size"]
    verdict = (
        f"The smallest size from which it is found in {unchanged['wanted_power']:.0%} of animals "
        f"(grey line) is {sizes.min():g} log-odds."
        if len(sizes)
        else f"The largest size tried is found in under {unchanged['wanted_power']:.0%} of "
        "animals (grey line): try larger sizes, or more trials."
    )
    caption = (
        f"{title}. At each size, {unchanged['animals']} simulated animals "
        f"change their {unchanged['change']} once, for good, near the middle of the study. The "
        f"band is the 95% interval of the share whose fit has a new state there. {verdict} Of "
        f"the animals without a change, {unchanged['split']:.0%} were split into several states, "
        f"and {unchanged['power']:.0%} just there."
    )
    caption += " The animals choose between two sides, whatever the study's task."
    if (converged := table["converged"].mean()) < 1:
        caption += (
            f" The chains of {1 - converged:.0%} of the fits had not converged: see whether a "
            "larger validation.planning.sweeps changes the curve."
        )
    return figure, caption
