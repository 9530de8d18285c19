"""Recovery: the truth beside the fit, and the scores of every simulated animal."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import GREY, INK, PALETTE, new_figure, styled

_REPLAYS_SHOWN = 3
_COLOURS = (  # Paul Tol's muted colours, which colour-blind readers can tell apart, then pale ones
    "#88ccee", "#cc6677", "#ddcc77", "#117733", "#aa4499", "#44aa99", "#882255", "#999933",
    "#332288", "#bbccee", "#ffcccc", "#ccddaa", "#eeeebb", "#cceeff", "#dddddd",
)  # fmt: skip
_MEASURES = {
    "adjusted_rand": ("Adjusted Rand index", 1.0),
    "excess": ("States found − true", 0.0),
    "weight_error": ("RMS error of weights", 0.0),
    "coverage": ("Coverage of 95% intervals", 0.95),
}


@styled
def plot_recovery(scores: pd.DataFrame, segments: pd.DataFrame, preset: str) -> tuple[Figure, str]:
    """The figure of the concatenated tables of `recover_case` and `recover_replay`."""
    is_replay = scores["case"] == "replay"
    invented = scores[~is_replay].drop_duplicates("case")
    shown = pd.concat([invented, scores[is_replay].nsmallest(_REPLAYS_SHOWN, "adjusted_rand")])
    heights = [0.3 + 0.36 * len(shown), 0.6 + 0.17 * scores["case"].nunique()]
    figure = new_figure(sum(heights) + 0.2, simulated=True)
    figure.suptitle(f"Recovery of known states; preset {preset}", x=0.01, ha="left")
    upper, lower = figure.subfigures(2, height_ratios=heights, squeeze=False).flat
    _strips(upper.subplots(), shown, segments)
    _scores(lower.subplots(1, len(_MEASURES), sharey=True), scores)
    return figure, f"Recovery; preset {preset}. {_caption(scores)}"


def _strips(axes: Axes, shown: pd.DataFrame, segments: pd.DataFrame) -> None:
    by_strip = segments.groupby(["case", "subject", "source"])
    labels = []
    for y, animal in enumerate(shown.itertuples()):
        for source, top in (("truth", y - 0.4), ("fit", y + 0.02)):
            rows = by_strip.get_group((animal.case, animal.subject, source))
            spans = rows[["start", "trials"]].to_numpy() / animal.trials
            colours = [_COLOURS[(k - 1) % len(_COLOURS)] if k else INK for k in rows["true_state"]]
            axes.broken_barh(spans, (top, 0.38), facecolors=colours, linewidth=0)
            axes.text(-0.005, top + 0.2, source, ha="right", va="center", color=GREY, size=6)
        starts = rows.groupby("session")["start"].min() / animal.trials
        axes.vlines(starts, y - 0.4, y + 0.4, color="white", linewidth=0.4)
        found = f"{animal.found_states} found, {animal.true_states} true"
        axes.text(1.01, y, f"Rand {animal.adjusted_rand:.2f}\n{found}", va="center", size=6.5)
        labels.append(
            f"Replay of {animal.subject}" if animal.case == "replay" else _name(animal.case)
        )
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0, pad=24)
    axes.set(xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5), xticks=[], xlabel="Trials, first to last")
    axes.spines[:].set_visible(False)


def _scores(panels: np.ndarray, scores: pd.DataFrame) -> None:
    scores = scores.assign(excess=scores["found_states"] - scores["true_states"])
    row, cases = pd.factorize(scores["case"])
    group = scores.groupby("case")
    y = row + 0.6 * ((group.cumcount() + 0.5) / group["case"].transform("size") - 0.5)
    faces = np.where(scores["converged"], PALETTE[0], "none")
    for axes, (column, (label, ideal)) in zip(panels, _MEASURES.items(), strict=True):
        axes.axvline(ideal, color=GREY, linewidth=0.6, zorder=0)
        axes.scatter(scores[column], y, 11, facecolors=faces, edgecolors=PALETTE[0], linewidths=0.7)
        axes.set_xlabel(label)
    panels[0].set_xlim(min(0, scores["adjusted_rand"].min()) - 0.05, 1.05)
    panels[3].set_xlim(right=1.01)
    reach = scores["excess"].abs().max() + 1
    panels[1].set_xlim(-reach, reach)
    panels[1].locator_params(axis="x", integer=True, nbins=5)
    panels[0].set_yticks(range(len(cases)), map(_name, cases))
    panels[0].set_ylim(len(cases) - 0.5, -0.5)


def _name(case: str) -> str:
    return case.replace("_", " ").capitalize()


def _caption(scores: pd.DataFrame) -> str:
    caption = (
        "Animals were simulated with known states and fitted blind. Top: the true state "
        "of each trial above the point estimate, for the first animal of each case. A found state "
        "has the colour of the true one that it matches, or is black; white lines part sessions. "
        "Bottom: every animal's scores, with the ideal in grey; open circles mark chains that had "
        "not converged."
    )
    if (scores["case"] != "replay").any():
        caption += " The invented animals choose between two sides, whatever the study's task."
    if (scores["case"] == "replay").any():
        caption += " A replay is an animal's own fit, played again in its own task, on its stimuli."
        caption += " Those that were recovered worst are drawn."
    if (scores["case"] == "nearly_equal").any():
        caption += " The nearly equal states are there to show where recovery ends."
    clear = scores[scores["well_separated"]]
    if len(clear):
        coverage = np.average(clear["coverage"], weights=clear["weights"])
        caption += (
            " Over the well-separated cases, the lowest adjusted Rand index is "
            f"{clear['adjusted_rand'].min():.2f}, and the 95% intervals cover {coverage:.1%} of "
            f"{clear['weights'].sum():,} true weights."
        )
    return caption
