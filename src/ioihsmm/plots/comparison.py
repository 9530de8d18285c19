"""Held-out scores against a reference: the rivals, the variants and the ablations."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..settings import Settings
from ..support.wording import counted
from ..validation.comparison import OURS, as_shown, unconverged_note
from .style import ALERT, GREY, INK, PALETTE, new_figure, styled

_MOST_NAMES = 40
_MOST_COLUMNS = 5
_TITLES = {
    "psytrack": "PsyTrack",
    "session_glm": "A GLM per session",
    "static_glm": "One GLM",
    "glm_hmm": "GLM-HMM",
    "dynamic_glm_hmm": "Dynamic GLM-HMM",
}
_INTERVALS = (
    "Bars are 95% intervals over the paired folds; that of the mean (diamond) is over animals. "
    "Each panel has its own scale."
)


def plot_crossval(
    differences: pd.DataFrame, settings: Settings, simulated: bool = False
) -> tuple[Figure, str]:
    """Each animal's difference from PsyTrack or from our model, from the table of `compare`."""
    shown = as_shown(differences)
    titles = _TITLES | {OURS: f"ioiHSMM ({settings.model.name})"}
    reference = _title(shown["reference"].iloc[0], titles)
    caption = (
        f"Cross-validation. {_scheme(settings)} Each point is one animal's mean log probability "
        f"under a model, less that under {reference} on the same folds: right of the line, the "
        f"model predicts better. {_INTERVALS} {_headline(differences, titles[OURS])}"
    )
    return _forest(shown, reference, titles, simulated), _with_verdict(caption, differences)


def plot_ablations(
    differences: pd.DataFrame, settings: Settings, simulated: bool = False
) -> tuple[Figure, str]:
    """Each animal's difference from the full model, from the table of `compare`."""
    reference = f"the full model ({settings.model.name})"
    caption = (
        f"Ablations. {_scheme(settings)} Each point is one animal's mean log probability with one "
        f"part of the model changed, less that under {reference} on the same folds: left of the "
        f"line, the change predicts worse. {_INTERVALS}"
    )
    return _forest(differences, reference, _TITLES, simulated), _with_verdict(caption, differences)


def _with_verdict(caption: str, differences: pd.DataFrame) -> str:
    return f"{caption.strip()} {unconverged_note(differences)}".strip()


def _scheme(settings: Settings) -> str:
    crossval = settings.validation.crossval
    if crossval.scheme == "forecast":
        return "Whole sessions were forecast, each trial from the earlier choices alone."
    history = "hidden from" if crossval.hide_from_history else "left in"
    return f"Held-out choices were {history} the history of later trials."


def _title(model: str, titles: dict[str, str]) -> str:
    return titles.get(model, model.replace("_", " "))


def _headline(differences: pd.DataFrame, title: str) -> str:
    ours = differences[(differences["model"] == OURS) & (differences["reference"] == "psytrack")]
    if ours.empty:
        return ""
    row = ours.loc[ours["animals"].idxmax()]
    scope = f"Over {row['animals']} animals, the" if row["animals"] > 1 else "The"
    interval = f" ({row['low']:+.4f} to {row['high']:+.4f})" * bool(pd.notna(row["low"]))
    return (
        f"{scope} {title} differs from PsyTrack by {row['difference']:+.4f} nats per "
        f"trial{interval}."
    )


@styled
def _forest(
    differences: pd.DataFrame, reference: str, titles: dict[str, str], simulated: bool
) -> Figure:
    others = differences[differences["model"] != differences["reference"]]
    if others.empty:  # a model on its own
        others = differences
    subjects = pd.Index(others["subject"].dropna().unique())
    models = others["model"].nunique()
    lines = -(-models // _MOST_COLUMNS)
    columns = -(-models // lines)
    height = 0.55 + lines * (0.7 + 0.15 * min(len(subjects), _MOST_NAMES))
    figure = new_figure(height, simulated=simulated)
    figure.suptitle(f"Held-out score against {reference}", x=0.01, ha="left")
    if failed := differences.dropna(subset="subject")["unconverged_folds"].sum():
        warning = f"Chains NOT converged in {counted(failed, 'fold')}"
        figure.text(0.99, 0.01, warning, color=ALERT, size=7, ha="right", va="bottom")
    panels = figure.subplots(lines, columns, sharey=True, squeeze=False).ravel()
    for axes in panels[models:]:
        axes.remove()
    mean_row = len(subjects) * 1.05 + 0.3
    for axes, (model, rows) in zip(panels, others.groupby("model", sort=False), strict=False):
        animals, mean = rows[rows["animals"] == 1], rows[rows["animals"] > 1]
        axes.axvline(0, color=GREY, linewidth=0.6)
        _bars(axes, animals, subjects.get_indexer(animals["subject"]), PALETTE[0], "o")
        _bars(axes, mean, np.full(len(mean), mean_row), INK, "D")
        axes.set_title(textwrap.fill(_title(model, titles), 100 // columns))
        axes.locator_params(axis="x", nbins=10 // columns + 1)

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
