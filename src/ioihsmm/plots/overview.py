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

from ..analysis.phrases import joined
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
_DOTS: dict[str, Any] = {"marker": "o", "color": INK}
_SCORES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "accuracy": ("Accuracy", "share of correct responses", _DOTS),
    "reward_rate": ("Rewarded", "share of rewarded responses", _DOTS),
    "observed_hit_rate": ("Hits", "hit rate", _DOTS),
    "observed_false_alarm_rate": (
        "False alarms",
        "false alarm rate",
        {"marker": "v", "color": GREY},
    ),
    "observed_p_no_response": (
        "No response",
        "share of trials without a response",
        {"marker": "x", "color": GREY, "ls": ":"},
    ),
}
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
    rule: str,
    heading: Heading,
) -> tuple[Figure, str]:
    """The figure and its caption.

    `marked` names the session of figure 2, and `count` is the mean number of states, in words.
    `rule` says how `looks` were chosen.
    """
    scale = ProfileScale(behaviour["stimulus"], profiles["measure"], heading.task)
    names, lengths = sessions["session"].tolist(), sessions["trials"].to_numpy()
    rows = {f"p_state_{state}": colour for state, colour in looks["colour"].items()}
    if behaviour.groupby("session")["p_other"].mean().max() > MIN_OTHER:
        rows["p_other"] = OTHER
    discrete = scale.stimuli is not None and not scale.stimuli.continuum
    strengths = _new_strengths(behaviour["stimulus"], lengths) if discrete else []

    top = HEADING + 0.06 + LINE * max((line + 1 for *_, line in strengths), default=0)
    scores = shown_scores(sessions)
    top += 0.12 * (not strengths) + LINE * (len(scores) - 1)  # for the key
    rows_top, rows_height = top + ACCURACY + GAP, len(rows) * np.clip(4 / len(rows), 0.4, 0.9)
    size = f"{counted(len(names), 'session')}, {counted(len(behaviour), 'trial')}"
    figure = heading.figure(
        rows_top + rows_height + max(session_margin(names), 0.56 + 0.1 * scale.crowded),
        f"{count} (posterior mean) in {size}",
    )
    upper = place(figure, LEFT, top, SPAN, ACCURACY)
    main = place(figure, LEFT, rows_top, SPAN, rows_height)
    curves = place(figure, CURVES_LEFT, rows_top, CURVES_SPAN, rows_height)

    lines = _draw_scores(upper, sessions, scores, heading.chance, strengths)
    _draw_rows(main, behaviour, lengths, rows)
    _label_rows(main, looks, len(rows))
    label_sessions(main, names, np.arange(len(names)) + 0.5, SPAN)
    _draw_profiles(curves, profiles, looks, scale, len(rows), 1 / len(heading.task.codes))
    _mark_sessions(upper, main, sessions["disputed"], names.index(marked), strengths)
    disputed, drifts = bool(sessions["disputed"].any()), not profiles["last"].all()
    added, pmf = any(x for x, *_ in strengths), scale.stimuli is not None
    corner = CURVES_LEFT - 0.06, rows_top - GAP + 0.04
    _draw_key(figure, corner, lines, disputed, drifts, added, pmf)
    return figure, heading.caption(
        f"states over {size}",
        f"The posterior draws have {count} on average, not counting slivers.",
        f"Top: each session's {joined([words for _, words, _ in scores.values()])}.",
        f"The faint line is chance, {heading.chance:.0%}." * ("accuracy" in scores),
        "No accuracy is defined, since no column names the better response."
        * ("reward_rate" in scores),
        "Dashed lines mark where new stimulus strengths first appear." * added,
        f"Each state of the point estimate has a row, {rule}, whose filled height is the state's "
        "posterior probability along each session. Sessions are drawn equally wide.",
        "Other: states that some draws have and the point estimate lacks." * ("p_other" in rows),
        "Right: each state's psychometric function in its last session, with a 95% credible band"
        + ", and in its first session (faint)" * drifts
        + ". Stimuli on the left are negative, and history and any regressors of the user's are 0: "
        "a state that never met that has a wide band."
        if pmf
        else f"Right: each state's fitted {scale} on its own trials, with 95% credible intervals.",
        "They are evenly spaced, and starred where the state had met them." * discrete,
        "Omit is the state's probability of not responding; all others are given a response."
        * heading.task.omissions,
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


def shown_scores(sessions: pd.DataFrame) -> dict[str, tuple[str, str, dict[str, Any]]]:
    """The columns that the top panel shows."""
    names = [*sessions.filter(regex="^observed_")]
    if "observed_hit_rate" not in names:
        known = [name for name in ("accuracy", "reward_rate") if sessions[name].count()]
        names.insert(0, next(iter(known), "accuracy"))
    return {name: _SCORES[name] for name in names}


def _draw_scores(
    axes: Axes, sessions: pd.DataFrame, scores: dict, chance: float, strengths: list
) -> dict[str, Line2D]:
    """Returns the lines that need a key."""
    if "accuracy" in scores:
        axes.axhline(chance, color=FAINT, lw=0.6, zorder=0)
    size, x = np.clip(120 / len(sessions), 1.2, 3.2), sessions.index + 0.5
    lines = {
        label: axes.plot(x, sessions[name], lw=0.9, ms=size, clip_on=False, **look)[0]
        for name, (label, _, look) in scores.items()
    }
    lowest = 0.25 if min(chance, *sessions[list(scores)].min()) >= 0.25 else 0
    axes.set(xlim=(0, len(sessions)), ylim=(lowest, 1), xticks=[])
    label_y(axes, next(iter(lines)) if len(lines) == 1 else "Share", 0.45)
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
    return lines if len(lines) > 1 else {}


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
    for middle, (state, note) in zip(middles, looks["note"].items(), strict=False):
        axes.text(-0.012, middle, f"State {state}", va="bottom", **beside)
        axes.text(-0.012, middle - 0.03, note, va="top", size=6, color=MUTED, **beside)
    if n_rows > len(looks):
        axes.text(-0.012, middles[-1], "Other", va="center", color=MUTED, **beside)


def _draw_profiles(
    axes: Axes,
    profiles: pd.DataFrame,
    looks: pd.DataFrame,
    scale: ProfileScale,
    n_rows: int,
    even: float,
) -> None:
    """All states' profiles in one axes, each level with its row, with a line at `even` odds."""
    floors = np.arange(len(looks))[::-1]
    box = axes.get_position()
    trimmed = box.height * (n_rows - len(looks)) / (n_rows - 1 + FILL)  # `other` has no function
    axes.set_position((box.x0, box.y0 + trimmed, box.width, box.height - trimmed))
    _draw_grounds(axes, floors, *scale.limits)
    axes.hlines(floors + FILL * even, *scale.limits, color="white", lw=0.8)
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
            axes.text(
                scale.limits[1] + 0.04,
                floor + FILL * value,
                str(value),
                va=align,
                size=6,
                color=MUTED,
            )
    axes.set(ylim=(0, len(looks) - 1 + FILL), yticks=[])
    axes.set_ylabel(scale.label_y, labelpad=11)
    axes.yaxis.set_label_position("right")
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_position(("outward", 3))
    scale.label(axes, 11 if scale.limits[1] < 1.5 else 7)
    ticks = len(axes.get_xticks())
    axes.tick_params("x", labelsize=5 if ticks > 12 else 6)
    if scale.stimuli and ticks > 3:
        axes.tick_params("x", labelrotation=90)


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
    lines: dict[str, Line2D],
    disputed: bool,
    drifts: bool,
    strengths: bool,
    pmf: bool,
) -> None:
    """The key, whose bottom left `corner` is in inches from the top left."""
    entries = [
        *((True, label, line) for label, line in lines.items()),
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
