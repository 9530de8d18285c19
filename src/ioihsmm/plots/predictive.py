"""Predictive checks: one animal's sessions against its fit, and the flags of all animals."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from natsort import natsort_key

from ..support.wording import counted, listed
from .animal import (
    HEADING,
    MUTED,
    Heading,
    label_sessions,
    percent,
    place,
    session_margin,
    shortened,
)
from .style import ALERT, GREY, PALETTE, new_figure, styled

_LEFT, _SPAN, _ROW = 1.85, 4.6, 0.15
"""Inches."""
_FARTHEST = 5
_MOST_NAMES = 40
_NAMES = {
    "accuracy": "Correct",
    "choice_1": "Repeats the last choice",
    "choice_2": "Repeats that of 2 trials ago",
    "choice_3": "Repeats that of 3 trials ago",
    "feedback": "Win-stay, lose-shift",
    "feedback_2": "The same, from 2 trials ago",
    "p_right": "Rightward",
    "p_go": "Go",
    "p_cued": "The cued option",
    "p_choice_": "Chooses ",
    "p_no_response": "No response",
    "omits_again": "No response after none",
}
_FLAG = (
    "A session is flagged if one of its statistics lies further from the fit than chance allows, "
    "given how many it has."
)


@styled
def plot_checks(checks: pd.DataFrame, heading: Heading) -> tuple[Figure, str]:
    """The figure of one animal's table from `check_predictions`."""
    flagged = checks.groupby("session", sort=False)["flagged"].any()
    sessions = list(flagged.index)
    keys = checks[["statistic", "stimulus"]].fillna({"stimulus": np.inf})
    rules = sorted(set(keys.itertuples(index=False, name=None)), key=_order)
    row = pd.MultiIndex.from_tuples(rules).get_indexer(pd.MultiIndex.from_frame(keys))
    column = flagged.index.get_indexer(checks["session"])
    z = np.full((len(rules), len(sessions)), np.nan)
    z[row, column] = checks["z"]

    top, height = HEADING + 0.06, max(_ROW * len(rules), 1.3)
    figure = heading.figure(top + height + session_margin(sessions), "predictive checks")
    axes = place(figure, _LEFT, top, _SPAN, height)
    look = {"cmap": "PRGn", "vmin": -_FARTHEST, "vmax": _FARTHEST, "interpolation": "nearest"}
    image = axes.imshow(z, aspect="auto", **look)  # type: ignore[arg-type]
    marked, size = checks["flagged"].to_numpy(), min(18, (72 * _SPAN / len(sessions)) ** 2 + 4)
    axes.scatter(column[marked], row[marked], size, ALERT, edgecolors="white", linewidths=0.5)
    has_stimulus = bool(checks["stimulus"].fillna(0).any())
    axes.set_yticks(range(len(rules)), [_title(name, at, has_stimulus) for name, at in rules])
    label_sessions(axes, sessions, np.arange(len(sessions)), _SPAN)
    scale = place(figure, _LEFT + _SPAN + 0.1, top, 0.1, height)
    figure.colorbar(image, scale, extend="both", label="Observed − expected (z)")
    return figure, heading.caption(
        "predictive checks",
        "Each cell compares how often a session's choices follow a rule with what the fit expects, "
        "in standard errors: green is more often, and purple less. A row of one colour is a habit "
        "that the model lacks. Blank cells have no trials.",
        _FLAG,
        f"Orange dots mark those statistics, in {flagged.sum()} of {len(flagged)} sessions"
        + f": {listed(list(flagged.index[flagged]))}" * bool(flagged.any())
        + ".",
    )


def _stem(statistic: str) -> str:
    return "p_choice_" if statistic.startswith("p_choice_") else statistic


def _order(rule: tuple[str, float]) -> tuple:
    return list(_NAMES).index(_stem(rule[0])), natsort_key(rule[0]), rule[1]


def _title(statistic: str, stimulus: float, has_stimulus: bool) -> str:
    title = _NAMES[_stem(statistic)] + shortened(statistic.removeprefix(_stem(statistic)), 18)
    return f"{title} at {percent(stimulus)}%" if has_stimulus and np.isfinite(stimulus) else title


@styled
def plot_flagged(
    checks: pd.DataFrame, level: float, simulated: bool, preset: str, unconverged: Collection[str]
) -> tuple[Figure, str]:
    """The share of each animal's sessions that are flagged, from their concatenated tables."""
    sessions = checks.groupby(["subject", "session"], sort=False)["flagged"].any()
    animals = sessions.groupby("subject", sort=False).agg(["sum", "size", "mean"])
    flags = checks[checks["flagged"]].eval("misfit = z ** 2")
    totals = flags.groupby(["subject", "statistic"], as_index=False)["misfit"].sum()
    worst = totals.sort_values("misfit").groupby("subject")["statistic"].last()
    figure = new_figure(1.3 + 0.15 * min(len(animals), _MOST_NAMES), simulated=simulated)
    figure.suptitle("Sessions that the model does not describe", x=0.01, ha="left")
    axes, y = figure.subplots(), np.arange(len(animals))
    axes.barh(y, 100 * animals["mean"], 0.7, color=PALETTE[0])
    axes.axvline(100 * level, color=GREY, linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 100), ylim=(len(y) - 0.4, -0.6), yticks=[], ylabel="Animal")
    axes.set_xlabel(f"Sessions flagged (%); chance flags {level:.0%} (dashed)")
    if len(animals) <= _MOST_NAMES:
        axes.set_yticks(y, [shortened(n, 24) + " †" * (n in unconverged) for n in animals.index])
        counts = animals["sum"].astype(str) + " of " + animals["size"].astype(str)
        notes = counts + ("; worst on " + worst).reindex(animals.index, fill_value="")
        right = axes.secondary_yaxis("right")
        right.set_yticks(y, notes)
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    verdict = "States converged in every animal"
    if unconverged:
        verdict = f"† States NOT converged in {len(unconverged)} of {counted(len(y), 'animal')}"
    verdict += f"; preset {preset}"
    figure.supxlabel(verdict, x=0.01, ha="left", size=7, color=ALERT if unconverged else MUTED)
    return figure, (
        f"Predictive checks of every animal. {_FLAG} That is so in {sessions.sum()} of "
        f"{counted(len(sessions), 'session')}, where chance would flag about "
        f"{level * len(sessions):.2g}. If an animal is often flagged, and its worst statistic is "
        f"named as a regressor, such as choice_2, add that to regressors.use. {verdict}."
    )
