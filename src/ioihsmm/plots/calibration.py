"""The reliability of the per-trial probabilities."""

import pandas as pd
from matplotlib.figure import Figure

from .style import GREY, PALETTE, new_figure, styled


@styled
def plot_reliability(table: pd.DataFrame) -> tuple[Figure, str]:
    """The figure of the table of `reliability`."""
    figure = new_figure(3.3, 3.3, simulated=True)
    figure.suptitle("Calibration", x=0.01, ha="left")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    axes.vlines(table["stated"], table["low"].clip(0), table["high"].clip(upper=1), PALETTE[0])
    axes.plot(table["stated"], table["observed"], "o")
    axes.set(xlabel="Stated probability of a state", ylabel="Share of trials truly in it")
    caption = (
        "Calibration. Animals were drawn from the prior and fitted blind. Each point is a bin of "
        "per-trial probabilities, with its 95% interval over animals; calibrated probabilities "
        "lie on the diagonal."
    )
    return figure, caption
