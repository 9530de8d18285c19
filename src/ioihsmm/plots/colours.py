"""A colour for each state: its family tells its bias or else its type, and no two are alike."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb

from ..posterior.stages import type_of
from ..settings.analysis import AnalysisSettings
from .style import INK

_RULES = {
    "bias": "sorted and coloured by its bias (mean probability of a rightward choice: blues and "
    "violets leftward, greys and greens unbiased, warm colours rightward)",
    "performance": "sorted and coloured by its performance on easy trials (blues and violets "
    "good, greys and greens fair, warm colours near chance or below)",
    None: "in the order of their first trials",
}
# Cool against warm, and light against dark within each, which colour-blind readers can tell apart.
_COLOURS = {
    -1: ("#1f6fc4", "#5cc4ee", "#0a2463", "#8456c7", "#0d97a3", "#b5a5ec", "#4b1d7a", "#7fd8d0"),
    0: ("#787878", "#3f9b4a", "#1c1c1c", "#a9c45f", "#17552e", "#a8a397", "#6f7a1e", "#7fcf9f"),
    1: ("#e8820c", "#7f3b08", "#f0c52e", "#cf2f2f", "#f59bb0", "#96124f", "#b8894f", "#ffb27d"),
}


def state_looks(states: pd.DataFrame, thresholds: AnalysisSettings, chance: float) -> pd.DataFrame:
    """Each state's `colour` and a `note` on it, the most rightward or else the best state first.

    The larger a state, the plainer its colour.
    """
    trials, name = states.groupby("state")["trials"].sum(), _sorted_by(states)

    def mean(column: str) -> pd.Series:
        weights = states["trials"].where(states[column].notna()).groupby(states["state"]).sum()
        return (states[column] * states["trials"]).groupby(states["state"]).sum() / weights

    value = mean(name) if name else -trials.index.to_series()
    side, note = value % 3 - 1, pd.Series("", trials.index)
    if name == "bias":
        side = np.sign(value - 0.5) * ((value - 0.5).abs() > thresholds.bias_margin)
        note = value.map("bias {:.2f}".format)
    elif name:
        side = (2 - type_of(value.to_numpy(), thresholds, chance)).clip(max=1) + 0 * trials
        shown, text = (
            (mean("d_prime"), "d′ {:z.1f}") if "d_prime" in states else (value, "{:.0%} correct")
        )
        note = shown.map(text.format, "ignore").fillna("").astype(str).str.replace("-", "−")
    rank = trials.groupby(side).rank(method="first", ascending=False).astype(int) - 1
    looks = pd.DataFrame({"note": note, "colour": list(map(_colour, side.astype(int), rank))})
    return looks.loc[value.sort_values(ascending=False, kind="stable").index]


def colour_rule(states: pd.DataFrame) -> str:
    """How `state_looks` orders and colours them, for a caption."""
    return _RULES[_sorted_by(states)]


def _sorted_by(states: pd.DataFrame) -> str | None:
    return next((n for n in ("bias", "performance") if n in states and states[n].count()), None)


def ink_on(colour: str) -> str:
    """The colour of text that can be read on this one."""
    return "white" if np.dot(to_rgb(colour), (0.3, 0.59, 0.11)) < 0.6 else INK


def _colour(side: int, rank: int) -> str:
    """Once a family is used up, its colours come again, each time nearer to a middle grey."""
    lap, position = divmod(rank, len(_COLOURS[side]))
    red, green, blue = 0.6 + (np.array(to_rgb(_COLOURS[side][position])) - 0.6) * 0.55**lap
    return to_hex((red, green, blue))
