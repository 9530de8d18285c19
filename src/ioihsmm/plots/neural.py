"""Neural signals against the states."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..support.wording import counted
from .style import ALERT, FAINT, GREY, INK, PALETTE, new_figure, styled

_MOST_ROWS = 16
_LEVEL = 0.05
_NAME_ENDS = 10


@dataclass(frozen=True, eq=False)
class SignalTests:
    """Signals tested against the states.

    Attributes:
        tests: A row per signal: the variance that the states explain, `p` and `q`.
        effects: A row per signal and pair of states that share a session: their difference.
        simulated: Whether the choices came from a simulator.
    """

    tests: pd.DataFrame
    effects: pd.DataFrame
    simulated: bool = False

    def plot(self) -> Figure:
        """The clearest signals beside their surrogates, all p-values, and one signal's effects."""
        return plot_signals(self.tests, self.effects, self.simulated)[0]


@styled
def plot_signals(
    tests: pd.DataFrame, effects: pd.DataFrame, simulated: bool = False
) -> tuple[Figure, str]:
    """The figure of the two tables from `signal_tables`."""
    tested = tests.dropna(subset="p").sort_values(["p", "r_squared"], ascending=[True, False])
    reasons = tests["reason"].value_counts()
    untested = "".join(f" Not tested, because {why}: {n}." for why, n in reasons.items())
    height = np.clip(2.4 + 0.1 * len(tested), 3.2, 4.0) if len(tested) else 1.2
    figure = new_figure(height, simulated=simulated)
    figure.suptitle("Signals against the states, within sessions", x=0.01, ha="left")
    if tested.empty:
        caption = f"No signal could be tested against the states.{untested}"
        figure.text(0.01, 0.5, caption, va="center", wrap=True)
        return figure, caption

    shown = tested.head(_MOST_ROWS)
    names = shown["signal"].map(_short)
    if tests["subject"].nunique() > 1:
        names = shown["subject"].map(_short) + ": " + names
    names = names.where(shown["converged"], names + " †")
    left, right = figure.subfigures(1, 2, width_ratios=[3, 2], squeeze=False).flat
    _variance(left.subplots(), shown, names, len(tested))
    upper, lower = right.subplots(2)
    _p_values(upper, tested["p"])
    _differences(lower, effects.merge(shown[["subject", "signal"]].head(1)), names.iloc[0])

    found, doubtful = (tested["q"] <= _LEVEL).sum(), int((~tested["converged"]).sum())
    caption = (
        f"Signals against the states. {counted(len(tested), 'test')}, one per animal and signal. "
        f"The states differ in {found}, at a false discovery rate of {_LEVEL:.0%}. "
        "(a) The share of a signal's variance within sessions, after the covariates, that the "
        "states explain (dots; filled if found). Grey bars reach the 95th percentile of surrogate "
        "state sequences, and ticks mark their median. (b) All p-values; signals unrelated to the "
        "states lie on or below the diagonal. (c) The first signal's difference between states "
        "that share a session (the ten commonest pairs at most), in standard deviations within "
        "sessions. Differences between sessions are not tested, since one animal cannot tell them "
        f"from drift.{untested}"
    )
    if doubtful:
        figure.supxlabel("† Chains not converged", x=0.01, ha="left", color=ALERT)
        caption += f" † The animal's chains have not converged ({counted(doubtful, 'test')})."
    return figure, caption


def _variance(axes: Axes, shown: pd.DataFrame, names: pd.Series, total: int) -> None:
    y, found = np.arange(len(shown)), (shown["q"] <= _LEVEL).to_numpy()
    axes.barh(y, 100 * shown["null_95"], 0.55, color=FAINT, label="Surrogates, 95%")
    axes.vlines(100 * shown["null_median"], y - 0.275, y + 0.275, GREY, linewidth=0.8)
    for rows, fill, label in [(found, PALETTE[0], "≤"), (~found, "white", ">")]:
        x = 100 * shown["r_squared"][rows]
        style: dict = {"edgecolors": PALETTE[0], "zorder": 3, "clip_on": False}
        axes.scatter(x, y[rows], 20, fill, label=f"States, q {label} {_LEVEL}", **style)
    axes.set_yticks(y, names)
    margin = max(0, 5 - len(y)) / 2
    axes.set(xlim=(0, None), ylim=(len(y) - 0.4 + margin, -0.6 - margin))
    axes.set_xlabel("Variance explained within sessions (%)")
    axes.set_title("a  " + (f"The {len(y)} smallest p of {total}" if total > len(y) else "Signals"))
    values = axes.secondary_yaxis("right")
    values.set_yticks(y, [f"p = {p:.2g}" for p in shown["p"]])
    values.tick_params(length=0)
    values.spines["right"].set_visible(False)
    axes.figure.legend(loc="outside lower center", ncols=3, handletextpad=0.3)


def _p_values(axes: Axes, p: pd.Series) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, linestyle="--")
    shares = np.arange(len(p) + 1) / len(p)
    axes.step([0, *p, 1], [*shares, 1], where="post", color=PALETTE[0], clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="p", ylabel="Share of tests\nat or below p")
    axes.set_title("b  All tests")


def _differences(axes: Axes, pairs: pd.DataFrame, name: str) -> None:
    pairs = pairs.nlargest(10, "sessions").sort_values(["state", "reference"])
    labels = [f"{pair.state}−{pair.reference}" for pair in pairs.itertuples()]
    axes.bar(labels, pairs["difference_in_sd"], 0.6, color=PALETTE[0])
    axes.axhline(0, color=INK, linewidth=0.6)
    margin = max(0, 4 - len(pairs)) / 2
    axes.set_xlim(-0.6 - margin, len(pairs) - 0.4 + margin)
    axes.set(xlabel="Pair of states", ylabel="Difference (SD)", title=f"c  {name}")


def _short(name: str) -> str:
    return name if len(name) <= 2 * _NAME_ENDS + 1 else f"{name[:_NAME_ENDS]}…{name[-_NAME_ENDS:]}"
