"""Held-out scores against a reference: the baselines, and the ablations."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import GREY, INK, PALETTE, new_figure, styled

_MOST_NAMES = 40
_TITLES = {"ioihsmm": "ioiHSMM", "session_glm": "A GLM per session", "static_glm": "One GLM"}
_INTERVALS = (
    "Bars are 95% intervals over the paired folds; that of the mean (diamond) is over animals. "
    "Each panel has its own scale."
)


def plot_crossval(differences: pd.DataFrame, simulated: bool = False) -> tuple[Figure, str]:
    """Each animal's difference from PsyTrack, from the table of `compare`."""
    caption = (
        "Prediction of held-out choices. Each point is one animal's mean log probability under a "
        "model, less that under PsyTrack with the same regressors and folds: right of the line, "
        f"the model predicts better. {_INTERVALS} {_headline(differences)}"
    )
    return _forest(differences, "PsyTrack", simulated), caption


def plot_ablations(differences: pd.DataFrame, simulated: bool = False) -> tuple[Figure, str]:
    """Each animal's difference from the full model, from the table of `compare`."""
    caption = (
        "Ablations. Each point is one animal's mean log probability of held-out choices with one "
        "part of the model changed, less that under the full model on the same folds: left of the "
        f"line, the change predicts worse. {_INTERVALS}"
    )
    return _forest(differences, "the full model", simulated), caption


def _headline(differences: pd.DataFrame) -> str:
    ours = differences[differences["model"] == "ioihsmm"]
    row = ours.loc[ours["animals"].idxmax()]
    scope = f"Over {row['animals']} animals, the" if row["animals"] > 1 else "The"
    return (
        f"{scope} ioiHSMM differs from PsyTrack by {row['difference']:+.4f} nats per trial "
        f"({row['low']:+.4f} to {row['high']:+.4f})."
    )


@styled
def _forest(differences: pd.DataFrame, reference: str, simulated: bool) -> Figure:
    others = differences[differences["model"] != differences["reference"]]
    subjects = pd.Index(others["subject"].dropna().unique())
    height = 1.25 + 0.15 * min(len(subjects), _MOST_NAMES)
    figure = new_figure(height, simulated=simulated)
    figure.suptitle(f"Held-out score against {reference}", x=0.01, ha="left")
    panels = figure.subplots(1, others["model"].nunique(), sharey=True, squeeze=False)[0]
    mean_row = len(subjects) * 1.05 + 0.3
    for axes, (model, rows) in zip(panels, others.groupby("model", sort=False), strict=True):
        animals, mean = rows[rows["animals"] == 1], rows[rows["animals"] > 1]
        axes.axvline(0, color=GREY, linewidth=0.6)
        _bars(axes, animals, subjects.get_indexer(animals["subject"]), PALETTE[0], "o")
        _bars(axes, mean, np.full(len(mean), mean_row), INK, "D")
        axes.set_title(_TITLES.get(model, model.replace("_", " ").capitalize()))
        axes.locator_params(axis="x", nbins=12 // len(panels) + 1)

    ticks: dict[float, str] = dict(enumerate(subjects)) if len(subjects) <= _MOST_NAMES else {}
    if len(subjects) > 1:
        ticks[mean_row] = f"Mean of {len(subjects)}"
    panels[0].set_yticks(list(ticks), list(ticks.values()))
    panels[0].set_ylim(max(ticks) * 1.02 + 0.7, -0.7)
    figure.supxlabel("Difference (nats per held-out trial); higher is better")
    return figure


def _bars(axes: Axes, rows: pd.DataFrame, y: np.ndarray, color: str, marker: str) -> None:
    crowded = len(rows) > _MOST_NAMES
    axes.hlines(y, rows["low"], rows["high"], color=color, linewidth=0.5 if crowded else 1)
    axes.plot(rows["difference"], y, marker, color=color, markersize=1.5 if crowded else 3.5)
