"""A colour for each state: its family tells the bias, and no two states are alike."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb

from .style import INK

FAMILIES = "blues and violets leftward, greys and greens unbiased, warm colours rightward"
# Cool against warm, and light against dark within each, which colour-blind readers can tell apart.
_COLOURS = {
    -1: ("#1f6fc4", "#5cc4ee", "#0a2463", "#8456c7", "#0d97a3", "#b5a5ec", "#4b1d7a", "#7fd8d0"),
    0: ("#787878", "#3f9b4a", "#1c1c1c", "#a9c45f", "#17552e", "#a8a397", "#6f7a1e", "#7fcf9f"),
    1: ("#e8820c", "#7f3b08", "#f0c52e", "#cf2f2f", "#f59bb0", "#96124f", "#b8894f", "#ffb27d"),
}


def state_looks(states: pd.DataFrame, margin: float) -> pd.DataFrame:
    """Each state's `bias` over all its trials and its `colour`, the most rightward state first.

    A bias within `margin` of 0.5 is none. The larger a state, the plainer its colour.
    """
    trials = states.groupby("state")["trials"].sum()
    bias = (states["bias"] * states["trials"]).groupby(states["state"]).sum() / trials
    side = (np.sign(bias - 0.5) * ((bias - 0.5).abs() > margin)).astype(int)
    rank = trials.groupby(side).rank(method="first", ascending=False).astype(int) - 1
    looks = pd.DataFrame({"bias": bias, "colour": list(map(_colour, side, rank))})
    return looks.sort_values("bias", ascending=False, kind="stable")


def ink_on(colour: str) -> str:
    """The colour of text that can be read on this one."""
    return "white" if np.dot(to_rgb(colour), (0.3, 0.59, 0.11)) < 0.6 else INK


def _colour(side: int, rank: int) -> str:
    """Once a family is used up, its colours come again, each time nearer to a middle grey."""
    lap, position = divmod(rank, len(_COLOURS[side]))
    red, green, blue = 0.6 + (np.array(to_rgb(_COLOURS[side][position])) - 0.6) * 0.55**lap
    return to_hex((red, green, blue))
