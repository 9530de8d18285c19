"""Neural signals against the states."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..support.wording import counted
from .animal import shortened
from .style import ALERT, GREY, INK, PALETTE, new_figure, styled

_MOST_ROWS = 16
_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class SignalTests:
    """Signals tested against the states.

    Attributes:
        tests: A row per signal: `p` and `q`, or the `reason` why it has none.
        effects: A row per signal and pair of states that share a session: their difference.
        simulated: Whether the choices came from a simulator.
    """

    tests: pd.DataFrame
    effects: pd.DataFrame
    simulated: bool = False

    def plot(self) -> Figure:
        """The clearest signals' differences between states, and all p-values."""
        return plot_signals(self.tests, self.effects, self.simulated)[0]


@styled
def plot_signals(
    tests: pd.DataFrame, effects: pd.DataFrame, simulated: bool = False
) -> tuple[Figure, str]:
    """The figure of the two tables from `signal_tables`."""
    tested = tests.dropna(subset="p").sort_values("p")
    reasons = tests["reason"].value_counts()
    untested = "".join(f" Not tested, because {why}: {n}." for why, n in reasons.items())
    height = np.clip(2.2 + 0.1 * len(tested), 2.6, 3.8) if len(tested) else 1.2
    figure = new_figure(height, simulated=simulated)
    figure.suptitle("Signals against the states, within sessions", x=0.01, ha="left")
    if tested.empty:
        caption = f"No signal could be tested against the states.{untested}"
        figure.text(0.01, 0.5, caption, va="center", wrap=True)
        return figure, caption

    # Among many pairs of states the clearest would look real even in noise, so it needs a finding.
    pairs = tested.head(_MOST_ROWS).merge(effects, on=["subject", "signal"])
    size = pairs["difference"].abs().where(pairs["q"] <= _LEVEL, 1)
    pairs["clarity"] = (size / (pairs["ci_high"] - pairs["ci_low"])).fillna(0)
    shown = pairs.loc[pairs.groupby(["subject", "signal"], sort=False)["clarity"].idxmax()]
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    _differences(left, shown, tests["subject"].nunique() > 1)
    left.set_title("a  " + ("The smallest p" if len(tested) > len(shown) else "Signals"))
    _p_values(right, tested["p"])

    found, doubtful = (tested["q"] <= _LEVEL).sum(), int((~tested["converged"]).sum())
    caption = (
        f"Signals against the states. {counted(len(tested), 'test')}, one per animal and signal. "
        f"The states differ in {found}, at a false discovery rate of {_LEVEL:.0%} (filled dots). "
        "(a) A difference between two states, once behaviour, its history and time are allowed "
        "for: the clearest if the states differ, else the most precise. Its 95% interval includes "
        "the doubt about which trials are in which state. The p-value "
        "is for all states together. (b) All p-values; signals unrelated to the states lie on or "
        "below the diagonal. Differences between sessions are not tested, since one animal cannot "
        f"tell them from drift.{untested}"
    )
    if doubtful:
        figure.supxlabel("† Chains not converged", x=0.01, ha="left", color=ALERT)
        caption += f" † The animal's chains have not converged ({counted(doubtful, 'test')})."
    return figure, caption


def _differences(axes: Axes, shown: pd.DataFrame, several: bool) -> None:
    y = np.arange(len(shown))
    middle, low, high = (shown[name] / shown["sd"] for name in ("difference", "ci_low", "ci_high"))
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.hlines(y, low, high, PALETTE[0], linewidth=1)
    faces = list(np.where(shown["q"] <= _LEVEL, PALETTE[0], "white"))
    axes.scatter(middle, y, 18, faces, edgecolors=PALETTE[0], zorder=3)
    rows = shown.to_dict("records")
    names = [
        f"{shortened(row['subject'], 14)}: " * several
        + shortened(row["signal"], 20)
        + " †" * (not row["converged"])
        for row in rows
    ]
    axes.set_yticks(y, names)
    axes.set(ylim=(len(y) - 0.4, -0.6), xlabel="Difference (SD within sessions)")
    values = axes.secondary_yaxis("right")
    values.set_yticks(
        y, [f"state {r['state']} − {r['reference']}; all: p = {r['p']:.2g}" for r in rows]
    )
    values.tick_params(length=0)
    values.spines["right"].set_visible(False)


def _p_values(axes: Axes, p: pd.Series) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, linestyle="--")
    shares = np.arange(len(p) + 1) / len(p)
    axes.step([0, *p, 1], [*shares, 1], where="post", color=INK, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="p", ylabel="Share of tests at or below p")
    axes.set_title(f"b  {counted(len(p), 'test')}")
