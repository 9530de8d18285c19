"""How far each finding moves under other priors."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import ALERT, FAINT, PALETTE, new_figure, styled

_PANELS = {
    "learning_curve": ("Learning curve", "Largest change of\na session's measure"),
    "stage_2_onset": ("Stage 2", "Change of its\nfirst session"),
    "stage_3_onset": ("Stage 3", "Change of its\nfirst session"),
    "states_in_use": ("States in use", "Largest change in\na third of training"),
    "partition": ("Partition", "1 − adjusted\nRand index"),
    "group_test": ("Group tests", "Change of the\ncorrected p-value"),
}


@styled
def plot_sensitivity(
    findings: pd.DataFrame, preset: str, simulated: bool = False
) -> tuple[Figure, str]:
    """A panel per finding and a row per prior, from `findings.csv`. `preset` is the study's own."""
    judged, priors = findings.dropna(subset="holds"), pd.Index(findings["prior"].unique())
    names = [name for name in _PANELS if name in set(judged["finding"])]
    figure = new_figure(1.2 + 0.5 * len(priors), simulated=simulated)
    figure.suptitle(f"Findings under other priors than the study's ({preset})", x=0.01, ha="left")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        _panel(axes, judged[judged["finding"] == name], priors, name)
    panels[0].set_yticks(range(len(priors)), priors.str.replace("_", " "))
    panels[0].set_ylim(len(priors) - 0.6, -0.6)
    caption = (
        f"Sensitivity to the priors. Each point is one animal's finding under another prior, less "
        f"that under the study's own ({preset}), or one test between groups. It is blue if the "
        "finding holds, which for an animal means within the grey band, and orange if not. It is "
        "open if either fit has not converged for that finding, so that the change may be noise. "
        f"Numbers count those that hold: {judged['holds'].sum()} of {len(judged)} in all."
    )
    return figure, caption


def _panel(axes: Axes, rows: pd.DataFrame, priors: pd.Index, finding: str) -> None:
    if finding != "group_test":
        limit = rows["limit"].iloc[0]
        axes.axvspan(0 if finding == "partition" else -limit, limit, color=FAINT, linewidth=0)
    for prior, own in rows.groupby("prior", sort=False):
        y, holds = priors.get_loc(prior), own["holds"].to_numpy(bool)
        colors = np.where(holds, PALETTE[0], ALERT)
        axes.scatter(
            own["change"],
            y + np.linspace(-0.15, 0.3, len(own) + 2)[1:-1],
            s=9,
            linewidths=0.6,
            edgecolors=list(colors),
            facecolors=np.where(own["converged"].to_numpy(bool), colors, "none"),
        )
        count, across = f"{holds.sum()} of {len(own)}", axes.get_yaxis_transform()
        axes.text(0.98, y - 0.22, count, transform=across, ha="right", va="bottom", fontsize=6.5)
    title, label = _PANELS[finding]
    axes.set(title=title, xlabel=label)
    axes.margins(x=0.12)
    axes.locator_params(axis="x", nbins=4, integer=finding.startswith("stage"))
