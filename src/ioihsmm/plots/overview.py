"""Figure 1: one animal's states over all of its training."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from ..support.wording import counted
from .animal import (
    CHARACTER,
    HEADING,
    MUTED,
    OTHER,
    Heading,
    label_sessions,
    label_y,
    percent,
    place,
    session_margin,
)
from .colours import FAMILIES
from .profiles import CIRCLES, ProfileScale
from .style import FAINT, GREY, INK, styled

LEFT, SPAN, CURVES_LEFT, CURVES_SPAN = 0.72, 4.9, 5.76, 1.1
ACCURACY, GAP, LINE = 0.7, 0.14, 0.115
"""The above are inches."""
FILL = 0.84
"""The share of a row's height that stands for probability 1."""
BINS = 1500
"""Trials are averaged into about this many bins, which is finer than print."""
MIN_OTHER = 0.05
"""`other` gets a row if it has more than this share of any session."""
MARK = "#d7191c"
_SCORES = {"accuracy": ("Accuracy", "correct"), "reward_rate": ("Rewarded", "rewarded")}
_HATCH: dict[str, Any] = {"facecolor": "none", "edgecolor": "#22222270", "hatch": "////", "lw": 0}
_NEW_STRENGTH: dict[str, Any] = {"color": INK, "lw": 0.6, "ls": (0, (3, 2))}
_FIRST: dict[str, Any] = {"alpha": 0.4, "lw": 0.8, "ls": (0, (2, 1))}


@styled
def plot_overview(
    behaviour: pd.DataFrame,
    sessions: pd.DataFrame,
    looks: pd.DataFrame,
    profiles: pd.DataFrame,
    marked: str,
    count: str,
    heading: Heading,
) -> tuple[Figure, str]:
    """The figure and its caption.

    `marked` names the session of figure 2, and `count` is the mean number of states, in words.
    """
    scale = ProfileScale(behaviour["stimulus"], profiles["measure"])
    names, lengths = sessions["session"].tolist(), sessions["trials"].to_numpy()
    rows = {f"p_state_{state}": colour for state, colour in looks["colour"].items()}
    if behaviour.groupby("session")["p_other"].mean().max() > MIN_OTHER:
        rows["p_other"] = OTHER
    discrete = scale.stimuli is not None and not scale.stimuli.continuum
    strengths = _new_strengths(behaviour["stimulus"], lengths) if discrete else []

    top = HEADING + 0.06 + LINE * max((line + 1 for *_, line in strengths), default=0)
    top += 0.12 * (not strengths)  # for the key
    rows_top, rows_height = top + ACCURACY + GAP, len(rows) * np.clip(4 / len(rows), 0.4, 0.9)
    size = f"{counted(len(names), 'session')}, {counted(len(behaviour), 'trial')}"
    figure = heading.figure(
        rows_top + rows_height + max(session_margin(names), 0.56),
        f"{count} (posterior mean) in {size}",
    )
    upper = place(figure, LEFT, top, SPAN, ACCURACY)
    main = place(figure, LEFT, rows_top, SPAN, rows_height)
    curves = place(figure, CURVES_LEFT, rows_top, CURVES_SPAN, rows_height)

    score = next((name for name in _SCORES if sessions[name].notna().any()), "accuracy")
    _draw_accuracy(upper, sessions[score], strengths)
    _draw_rows(main, behaviour, lengths, rows)
    _label_rows(main, looks, len(rows))
    label_sessions(main, names, np.arange(len(names)) + 0.5, SPAN)
    _draw_profiles(curves, profiles, looks, scale, len(rows))
    _mark_sessions(upper, main, sessions["disputed"], names.index(marked), strengths)
    disputed, drifts = bool(sessions["disputed"].any()), not profiles["last"].all()
    added, pmf = any(x for x, *_ in strengths), scale.stimuli is not None
    _draw_key(figure, (CURVES_LEFT - 0.06, rows_top - GAP + 0.04), disputed, drifts, added, pmf)
    return figure, heading.caption(
        f"states over {size}",
        f"The posterior draws have {count} on average, not counting slivers.",
        f"Top: the share of responses that were {_SCORES[score][1]}, per session.",
        "No accuracy is defined, since no column names the better side." * (score != "accuracy"),
        "Dashed lines mark where new stimulus strengths first appear." * added,
        "Each state of the point estimate has a row, sorted and coloured by its bias (mean "
        f"probability of a rightward choice: {FAMILIES}), whose filled height is the state's "
        "posterior probability along each session. Sessions are drawn equally wide.",
        "Other: states that some draws have and the point estimate lacks." * ("p_other" in rows),
        "Right: each state's psychometric function in its last session, with a 95% credible band"
        + ", and in its first session (faint)" * drifts
        + ". Stimuli on the left are negative, and history and any regressors of the user's are 0: "
        "a state that never met that has a wide band."
        if pmf
        else "Right: the task has no stimulus, so in place of a psychometric function each state "
        "has its fitted probability of repeating the last choice, after a win and after a loss, "
        "and of going right, with 95% credible intervals.",
        "They are evenly spaced, and starred where the state had met them." * discrete,
        CIRCLES,
        f"The red bar marks session {marked}, which is shown trial by trial.",
        "The chains disagree on the states of the hatched sessions." * disputed,
    )


def _new_strengths(stimulus: pd.Series, lengths: NDArray) -> list[tuple[float, str, int]]:
    """Where new strengths first appear, with a label and a line on which that has room."""
    firsts = stimulus.abs().drop_duplicates()
    if len(firsts) == 1:
        return []
    starts = np.append(0, lengths.cumsum())
    where = np.interp(firsts.index, starts, np.arange(len(starts)))
    marks: list[tuple[float, str, int]] = []
    # Labels fly like flags, each above the later ones whose lines it would otherwise cross.
    for session in np.unique(where.astype(int))[::-1]:
        new = where.astype(int) == session
        label = ", ".join(f"{percent(value)}%" for value in sorted(firsts[new], reverse=True))
        x = where[new][0] if session else 0
        end = x + CHARACTER * (len(label) + 2) * len(lengths) / SPAN
        marks.append((x, label, max((n + 1 for at, _, n in marks if at < end), default=0)))
    return marks


def _draw_accuracy(axes: Axes, accuracy: pd.Series, strengths: list) -> None:
    axes.axhline(0.5, color=FAINT, lw=0.6, zorder=0)
    size = np.clip(120 / len(accuracy), 1.2, 3.2)
    axes.plot(accuracy.index + 0.5, accuracy, "o-", color=INK, lw=0.9, ms=size, clip_on=False)
    lowest = 0.25 if accuracy.min() >= 0.25 else 0
    axes.set(xlim=(0, len(accuracy)), ylim=(lowest, 1), xticks=[])
    label_y(axes, _SCORES[str(accuracy.name)][0], 0.45)
    ticks = np.arange(0.5, 1.1, 0.25) if lowest else np.arange(0, 1.1, 0.5)
    axes.set_yticks(ticks, [f"{tick:.0%}" for tick in ticks])
    axes.spines["bottom"].set_visible(False)
    along = axes.get_xaxis_transform()
    for x, label, line in strengths:
        top = 1 + (0.04 + LINE * (line + 1)) / ACCURACY
        axes.text(x, top, f" {label}", va="top", size=6.5, transform=along)
        if x:
            axes.plot(
                [x, x], [-GAP / ACCURACY, top], transform=along, clip_on=False, **_NEW_STRENGTH
            )


def _draw_rows(axes: Axes, behaviour: pd.DataFrame, lengths: NDArray, rows: dict[str, str]) -> None:
    starts = np.append(0, lengths.cumsum())
    bins = np.minimum(lengths, max(1, BINS // len(lengths)))
    cuts = np.concatenate(
        [
            start + np.arange(n) * length // n
            for start, length, n in zip(starts, lengths, bins, strict=False)
        ]
    )
    edges = np.append(cuts, starts[-1])
    means = np.add.reduceat(behaviour[list(rows)].to_numpy(), cuts) / np.diff(edges)[:, None]
    x = np.interp(edges, starts, np.arange(len(starts))).repeat(2)[1:-1]
    floors = np.arange(len(rows))[::-1]
    _draw_grounds(axes, floors, 0, len(lengths))
    for floor, colour, mean in zip(floors, rows.values(), means.T, strict=True):
        axes.fill_between(x, floor, floor + FILL * mean.repeat(2), color=colour, lw=0)
    if len(lengths) <= 100:
        width = np.clip(12 / len(lengths), 0.25, 0.8)
        axes.vlines(np.arange(1, len(lengths)), 0, len(rows), color="white", lw=width)
    axes.set(xlim=(0, len(lengths)), ylim=(0, len(rows) - 1 + FILL), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_position(("outward", 3))


def _draw_grounds(axes: Axes, floors: NDArray, left: float, right: float) -> None:
    grounds = [[(left, y), (right, y), (right, y + FILL), (left, y + FILL)] for y in floors]
    axes.add_collection(PolyCollection(grounds, color="#f3f3f3", lw=0, zorder=0))


def _label_rows(axes: Axes, looks: pd.DataFrame, n_rows: int) -> None:
    beside: dict[str, Any] = {"ha": "right", "transform": axes.get_yaxis_transform()}
    middles = np.arange(n_rows)[::-1] + FILL / 2
    for middle, (state, bias) in zip(middles, looks["bias"].items(), strict=False):
        axes.text(-0.012, middle, f"State {state}", va="bottom", **beside)
        axes.text(
            -0.012, middle - 0.03, f"bias {bias:.2f}", va="top", size=6, color=MUTED, **beside
        )
    if n_rows > len(looks):
        axes.text(-0.012, middles[-1], "Other", va="center", color=MUTED, **beside)


def _draw_profiles(
    axes: Axes, profiles: pd.DataFrame, looks: pd.DataFrame, scale: ProfileScale, n_rows: int
) -> None:
    """All states' profiles in one axes, each level with its row."""
    floors = np.arange(len(looks))[::-1]
    box = axes.get_position()
    trimmed = box.height * (n_rows - len(looks)) / (n_rows - 1 + FILL)  # `other` has no function
    axes.set_position((box.x0, box.y0 + trimmed, box.width, box.height - trimmed))
    _draw_grounds(axes, floors, -1.15, 1.15)
    axes.hlines(floors + FILL / 2, -1.15, 1.15, color="white", lw=0.8)
    if scale.stimuli:
        axes.axvline(0, color="white", lw=0.8, zorder=1.5)
    marker = "*" if scale.stimuli and not scale.stimuli.continuum else ""
    for floor, (state, colour) in zip(floors, looks["colour"].items(), strict=True):
        own = profiles[profiles["state"] == state]
        if len(first := own[~own["last"]]):
            axes.plot(scale(first), floor + FILL * first["p"], c=colour, **_FIRST)
        last, span = own[own["last"]], (floor, FILL)
        scale.draw(axes, last, colour, span=span, edge=INK, marker=marker, ms=4.5, mew=0)
    for floor in floors:
        for value, align in ((0, "bottom"), (1, "top")):
            axes.text(1.19, floor + FILL * value, str(value), va=align, size=6, color=MUTED)
    axes.set(ylim=(0, len(looks) - 1 + FILL), yticks=[])
    axes.set_ylabel(scale.label_y, labelpad=11)
    axes.yaxis.set_label_position("right")
    scale.label(axes, 11)
    axes.tick_params("x", labelsize=6, labelrotation=90 * (len(axes.get_xticks()) > 3))
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_position(("outward", 3))


def _mark_sessions(
    upper: Axes, main: Axes, disputed: pd.Series, marked: int, strengths: list
) -> None:
    changes = np.flatnonzero(np.diff(disputed, prepend=False, append=False))
    for start, stop in changes.reshape(-1, 2):
        main.axvspan(start, stop, zorder=3, hatch_linewidth=0.4, **_HATCH)
    for x, *_ in strengths:
        if x:
            main.axvline(x, zorder=4, **_NEW_STRENGTH)
    above, along = [-GAP / ACCURACY / 2] * 2, upper.get_xaxis_transform()
    cap = "butt" if len(disputed) < 80 else "projecting"
    upper.plot(
        [marked, marked + 1],
        above,
        c=MARK,
        lw=2.5,
        solid_capstyle=cap,
        transform=along,
        clip_on=False,
    )


def _draw_key(
    figure: Figure,
    corner: tuple[float, float],
    disputed: bool,
    drifts: bool,
    strengths: bool,
    pmf: bool,
) -> None:
    """The key, whose bottom left `corner` is in inches from the top left."""
    entries = [
        (strengths, "New strength", Line2D([], [], **_NEW_STRENGTH)),
        (True, "Session in detail", Line2D([], [], c=MARK, lw=2.5, solid_capstyle="butt")),
        (disputed, "Chains disagree", Patch(hatch_linewidth=0.4, **_HATCH)),
        (drifts, "State's first session", Line2D([], [], c=MUTED, **_FIRST)),
        (True, "State's last session" if pmf else "Fitted", Line2D([], [], c=MUTED, lw=0.9)),
        (True, "95% credible band", Patch(color=GREY, alpha=0.35, lw=0)),
        (True, "Animal's choices", Line2D([], [], ls="", marker="o", c=INK, mfc="w", mew=0.55)),
    ]
    _, labels, handles = zip(*(entry for entry in entries if entry[0]), strict=True)
    figure.legend(
        handles,
        labels,
        loc="lower left",
        bbox_to_anchor=(corner[0], figure.get_figheight() - corner[1]),
        bbox_transform=figure.dpi_scale_trans,
        fontsize=6.5,
        labelspacing=0.22,
        handlelength=1.6,
        borderaxespad=0,
    )
