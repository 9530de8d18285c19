"""What becomes of an early bias: whether it persists, and whether it predicts the slopes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..style import FAINT, GREY
from .marks import LIGHT, OUTLIERS, beside, correlation_text, dots, guide, scatter, whiskers
from .page import Page

_CROSSES = (
    f"Dots are posterior means and crosses 95% credible intervals. {OUTLIERS} Pearson's r is "
    "averaged over the draws, with its 95% confidence interval, and p is from shuffling the "
    "animals."
)


def persistence(page: Page) -> str:
    """Each animal's bias through the stages, and its early bias against its better side."""
    animals = page["stage_bias"]
    sided = bool(animals["right_advantage_posterior"].count())
    titles = ["Bias in each stage", "Persistence of bias"][: 1 + sided]
    through, *others = page.panels(2.9, titles)
    biases = animals[[f"bias_stage_{k}_posterior" for k in (1, 2, 3)]].to_numpy()
    x = np.add.outer(beside(0, len(animals), 0.16), [1, 2, 3])
    through.plot(x.T, biases.T, color=GREY, lw=0.4, alpha=0.5, zorder=0.5)
    for k in range(3):
        dots(through, x[:, k], biases[:, k], animals, ~animals["learned"])
    margin = page.thresholds.bias_margin
    through.axhspan(0.5 - margin, 0.5 + margin, color=FAINT, lw=0, zorder=0)
    through.set(xticks=[1, 2, 3], xlim=(0.7, 3.3), ylim=(0, 1), xlabel="Stage")
    through.set_ylabel("Bias: mean P(right)")
    text = (
        f"Bias across stages. {'(a) ' * sided}The posterior mean bias of each animal's states in "
        "each stage; the grey zone counts as unbiased, and open dots never reached stage 3."
    )
    if not sided:
        text += " Its persistence is left out: that needs a stimulus, and an animal in stage 2."
    for against in others:
        _crosses(against, animals, "bias_stage_1", "right_advantage")
        guide(against, 0.5, 0)
        against.set(xlim=(0, 1), ylim=(-1, 1.3), xlabel="Bias in stage 1")
        against.set_yticks(np.linspace(-1, 1, 5))
        against.set_ylabel("Accuracy right − left, as stage 2 starts")
        result = correlation_text(page["bias_prediction"].iloc[0], "_pooled")
        against.text(0.02, 0.99, result, transform=against.transAxes, va="top")
        text += (
            " (b) The bias in stage 1 against the accuracy on easy right stimuli less that on left "
            "ones, of the type 2 states in the first session of stage 2. A bias that persists is "
            "enough to make these correlate, even if both sides are learned alike, so this is no "
            f"prediction of learning: the figure of asymmetry tests that. {_CROSSES}"
        )
    return page.caption(text, "stage_bias", "bias_prediction")


def asymmetry(page: Page) -> str:
    """Early bias against the later difference between the slopes."""
    animals, result = page["asymmetry"], page["asymmetry_prediction"].iloc[0]
    if animals["late_asymmetry_posterior"].isna().all():
        return page.blank(f"Early bias is not tested against later slopes. {result['reason']}")
    (axes,) = page.panels(2.9, [correlation_text(result)])
    _crosses(axes, animals, "early_bias", "late_asymmetry")
    guide(axes, 0, 0)
    axes.set(xlabel="Early bias: mean P(right) − 0.5", ylabel="Late asymmetry: right − left slope")
    if not page.alone:
        axes.set_box_aspect(0.65)
    reasons = animals["reason"].value_counts().items()
    return page.caption(
        "Does an early bias predict which side is learned better? The bias in the first quarter of "
        "an animal's sessions, against the right slope less the left one in the last quarter, "
        f"which a bias alone does not move. {_CROSSES}"
        + "".join(f" Not shown, {count} of the animals: {reason}" for reason, count in reasons),
        *("asymmetry", "asymmetry_prediction"),
    )


def _crosses(axes: Axes, animals: pd.DataFrame, across: str, up: str) -> None:
    animals = animals.dropna(subset=[f"{across}_posterior", f"{up}_posterior"])
    x, y = animals[f"{across}_posterior"], animals[f"{up}_posterior"]
    ends = animals[f"{across}_low"], animals[f"{across}_high"]
    axes.hlines(y, *ends, color=LIGHT, lw=0.7, zorder=0.5)
    whiskers(axes, x, animals, up, LIGHT)
    scatter(axes, x, y, animals, ~animals["learned"])
