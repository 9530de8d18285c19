"""The grounds of one animal's verdict: traces, ranks, co-occupancy and disagreement."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import NDArray

from ..posterior.verdict import FINDING_NAMES, verdict
from .animal import HEADING, MUTED, Heading, label_sessions, place, session_margin
from .style import ALERT, GREY, INK, PALETTE, styled

TRACES_LEFT, TRACES_SPAN, RANKS_LEFT, RANKS_SPAN = 0.62, 2.65, 3.37, 0.8
SIDE_LEFT, SIDE_SPAN = 4.85, 2.2
ROW, PANEL, LINE = 0.74, 0.52, 0.13
"""The above are inches."""
_RANKS = [(RANKS_LEFT - TRACES_LEFT + end) / TRACES_SPAN for end in (0, RANKS_SPAN)]
"""Where the ranks lie, in widths of the trace. They share its axes, which halves the drawing."""
POINTS = 400
RANK_BINS = 12
_SHOWN = {
    "largest_state": "Largest state (trials)",
    "second_largest_state": "Second largest state (trials)",
    "states_over_20pct": "States over 20% of trials",
    "states_over_10pct": "States over 10% of trials",
    "log_likelihood": "Log likelihood",
    "segments": "Segments (not judged)",
}


@styled
def plot_diagnostics(
    traces: dict[str, NDArray[np.float64]],
    diagnostics: dict[str, Any],
    cooccupancy: pd.DataFrame,
    sessions: pd.DataFrame,
    max_disagreement: float,
    heading: Heading,
) -> tuple[Figure, str]:
    """The figure and its caption. Each of `traces` is (chains, draws)."""
    others = [name for name in FINDING_NAMES if name != "states"]
    names, top = sessions["session"].tolist(), HEADING + 0.34 + LINE * len(others)
    margin = session_margin(names)
    bars_top = top + SIDE_SPAN + margin + 0.3
    bottom = max(top + ROW * (len(_SHOWN) - 1) + PANEL, bars_top + 0.8)
    figure = heading.figure(bottom + margin, "convergence")
    verdicts = [
        f"{FINDING_NAMES[name].capitalize()} {verdict(diagnostics, name)}" for name in others
    ]
    for number, (name, text) in enumerate(zip(others, verdicts, strict=True), 1):
        colour = ALERT if diagnostics["findings"][name]["converged"] is False else MUTED
        level = figure.get_figheight() - 0.32 - LINE * number
        figure.text(0.08, level, text, size=7, color=colour, transform=figure.dpi_scale_trans)
    pitch = (bottom - top - PANEL) / (len(_SHOWN) - 1)
    for row, (name, title) in enumerate(_SHOWN.items()):
        trace = place(figure, TRACES_LEFT, top + row * pitch, TRACES_SPAN, PANEL)
        _draw_trace(trace, traces[name], diagnostics["warmup"], diagnostics["sweeps"])
        _draw_ranks(trace, traces[name])
        trace.set_title(title, size=7, pad=3, y=1)
        colour = ALERT if name in diagnostics["failed"] else MUTED
        numbers = _numbers(diagnostics["quantities"][name])
        trace.set_title(numbers, loc="right", size=7, color=colour, pad=3, x=_RANKS[1], y=1)
        if row < len(_SHOWN) - 1:
            trace.set_xticks([])
    trace.set_xlabel("Sweep")
    trace.text(sum(_RANKS) / 2, -0.12, "Rank", ha="center", va="top", transform=trace.transAxes)
    _draw_key(figure, trace.lines[: diagnostics["chains"]], top)
    _draw_cooccupancy(place(figure, SIDE_LEFT, top, SIDE_SPAN, SIDE_SPAN), cooccupancy)
    bars = place(figure, SIDE_LEFT, bars_top, SIDE_SPAN, bottom - bars_top)
    _draw_disagreement(bars, sessions, max_disagreement, diagnostics["chains"])
    return figure, heading.caption(
        "convergence",
        "Left: each chain's trace after warm-up, and the histogram of its ranks among all chains' "
        "draws (ties broken at random), which is flat if the chains agree. R-hat and bulk "
        "effective sample size (ESS) are orange for quantities that fail. Top right: the share of "
        "draws in which two trials are in the same state; greys show what the point estimate "
        "hides. Bottom right: the largest share of each session's trials that one chain assigns "
        "differently from the others; above the dashed line, a session is disputed.",
        *(f"{text}." for text in verdicts),
    )


def _numbers(quantity: dict[str, Any]) -> str:
    if quantity["sd"] == 0:
        return "constant"
    rhat, ess = quantity["rhat"], quantity["ess_bulk"]
    return (
        f"R-hat {'undefined' if rhat is None else f'{rhat:.3f}'}, "
        f"ESS {'undefined' if ess is None else f'{ess:,.0f}'}"
    )


def _draw_trace(axes: Axes, trace: NDArray[np.float64], warmup: int, sweeps: int) -> None:
    shown = slice(None, None, -(-trace.shape[1] // POINTS))
    axes.plot(
        np.linspace(warmup, sweeps, trace.shape[1])[shown], trace.T[shown], lw=0.4, alpha=0.75
    )
    pad = max(0.06 * np.ptp(trace), 0.3)
    axes.set(xlim=(warmup, sweeps), ylim=(trace.min() - pad, trace.max() + pad))
    for axis, most in ((axes.xaxis, 4), (axes.yaxis, 3)):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))


def _draw_ranks(axes: Axes, trace: NDArray[np.float64]) -> None:
    ties = np.random.default_rng(0).random(trace.size)
    ranks = np.lexsort((ties, trace.ravel())).argsort().reshape(trace.shape)
    bins = ranks * RANK_BINS // trace.size
    heights = np.array([np.bincount(chain, minlength=RANK_BINS) for chain in bins])
    heights = heights * RANK_BINS / trace.shape[1]
    heights /= max(2, 1.05 * heights.max())
    x = np.linspace(_RANKS[0], _RANKS[1], RANK_BINS + 1).repeat(2)[1:-1]
    steps = [np.c_[x, chain.repeat(2)] for chain in heights]
    beside: dict[str, Any] = {"transform": axes.transAxes, "clip_on": False}
    axes.add_collection(LineCollection(steps, colors=PALETTE, lw=0.7, **beside), autolim=False)
    axes.add_artist(Line2D(_RANKS, [0, 0], color=INK, lw=0.6, **beside))


def _draw_key(figure: Figure, lines: Sequence[Line2D], top: float) -> None:
    chains = len(lines)
    if chains > len(PALETTE):  # colours repeat, so they name no chain
        return
    key = figure.legend(
        lines,
        [f"Chain {n}" if n == 1 or chains <= 4 else str(n) for n in range(1, chains + 1)],
        loc="lower left",
        bbox_to_anchor=(TRACES_LEFT - 0.04, figure.get_figheight() - top + 0.16),
        bbox_transform=figure.dpi_scale_trans,
        ncols=chains,
        borderaxespad=0,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1.2,
    )
    for line in key.get_lines():
        line.set(linewidth=1.5, alpha=1)


def _draw_cooccupancy(axes: Axes, cooccupancy: pd.DataFrame) -> None:
    """Sessions are drawn equally wide, as in the overview and in the panel below."""
    counts = cooccupancy.groupby("session", sort=False).size()
    edges = np.interp(
        np.arange(len(cooccupancy) + 1), np.append(0, counts.cumsum()), np.arange(len(counts) + 1)
    )
    shares = cooccupancy.drop(columns=["session", "trial"]).to_numpy()
    image = axes.pcolorfast(edges, edges, shares, cmap="Greys", vmin=0, vmax=1)
    axes.set(xlim=(0, len(counts)), ylim=(len(counts), 0), yticks=[], ylabel="Trials, in order")
    label_sessions(axes, counts.index.tolist(), np.arange(len(counts)) + 0.5, SIDE_SPAN)
    axes.spines[:].set_visible(True)
    axes.set_title("P(same state)", size=7, pad=4, y=1)
    bar = axes.inset_axes((0.66, 1.03, 0.32, 0.03))
    axes.figure.colorbar(image, bar, orientation="horizontal", ticks=[0, 1], ticklocation="top")
    bar.tick_params(labelsize=6, length=0, pad=1)


def _draw_disagreement(axes: Axes, sessions: pd.DataFrame, limit: float, chains: int) -> None:
    edges = np.arange(len(sessions) + 1)
    for rows, colour in ((~sessions["disputed"], GREY), (sessions["disputed"], ALERT)):
        axes.stairs(sessions["disagreement"].where(rows).fillna(0), edges, fill=True, color=colour)
    if chains == 1:
        axes.text(0.5, 0.6, "Needs two chains", ha="center", color=MUTED, transform=axes.transAxes)
    axes.axhline(limit, color=INK, lw=0.6, ls=(0, (3, 2)))
    axes.set(xlim=(0, len(sessions)), ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="Share of trials")
    axes.set_title("Disagreement between chains", size=7, pad=4, y=1)
    label_sessions(axes, sessions["session"].tolist(), edges[:-1] + 0.5, SIDE_SPAN)
