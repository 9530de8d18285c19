"""Where behaviour is worse than the animal can do: regressions and disengagement."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from ...analysis.disengagement import NO_RESPONSE
from ...analysis.estimates import CREDIBLE
from ...analysis.phrases import p_value, percent
from ...support.wording import counted
from ..style import GREY
from .marks import (
    LIGHT,
    MEAN_BANDS,
    OUTLIERS,
    beside,
    dots,
    guide,
    mean_curve,
    name_columns,
    name_outliers,
    percent_ticks,
    scatter,
    short,
    whiskers,
    whole_ticks,
)
from .page import Page


def regressions(page: Page) -> str:
    """How many credible regressions each animal has, how deep they are, and when they come."""
    count, depth, when = page.panels(2.3, ["How many", "How deep", "When"])
    animals = page["regressions"]
    x = animals["sessions"] + beside(0, len(animals))
    scatter(count, x, animals["credible_regressions"], animals, ~animals["learned"])
    count.set(xlabel="Sessions", ylabel="Credible regressions", xlim=(0, 1.05 * x.max() + 1))
    count.set_ylim(-0.3, max(count.get_ylim()[1], 1))
    whole_ticks(count.xaxis, count.yaxis, depth.yaxis)

    shortfall = page["sessions"]["credible_shortfall"].dropna()
    margin = page.thresholds.regression_margin
    depth.hist(
        shortfall, 15, range=(margin, max(margin + 0.15, shortfall.max())), alpha=0.7, rwidth=0.92
    )
    depth.set(xlabel="Performance below the earlier one", ylabel="Sessions", xlim=(0, None))
    depth.set_ylim(0, max(depth.get_ylim()[1], 1))

    rows = page["timeline_means"].query("quantity == 'credible_regression'")
    mean_curve(when, rows["position"], rows)
    when.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Share of training")
    when.set_ylabel("Animals in a regression")
    percent_ticks(when.xaxis, when.yaxis)
    return page.caption(
        "Credible regressions: sessions whose dominant state (the one with most trials) performs "
        f"over {margin:g} below that of one and the same earlier session in {percent(CREDIBLE)} of "
        f"the draws. That holds for {len(shortfall)} of "
        f"{counted(int(animals['sessions'].sum()), 'session')}. The point estimate alone puts "
        f"{animals['regressions'].sum()} behind its best so far, but noise does that to an animal "
        f"that only improves. (a) A dot per animal, open if it never reached stage 3. {OUTLIERS} "
        "(b) The posterior mean size of each regression. (c) The share of animals in one over "
        "training, with its standard error.",
        *("regressions", "sessions", "timeline_means"),
    )


def disengagement(page: Page) -> str:
    """How often the last sessions hold a worse state, how much worse, where, and its signs."""
    animals = page["disengagement"].dropna(subset="trial_share_posterior")
    if animals.empty:
        return page.blank("No animal ends training with a good state to disengage from.")
    signs = page["disengagement_signs"].dropna(subset="excess_posterior")
    tests = page["disengagement_tests"].query("engaged > 0 or disengaged > 0 or p > 0")
    titles = ["How often", "How much worse", "Where in the session"]
    titles += [_signs_title(test) for _, test in tests.iterrows()]
    often, worse, where, *others = page.panels(2.3, titles, 2 if len(titles) == 4 else 3)
    ranked = animals.sort_values("trial_share_posterior")
    x, share = np.arange(len(ranked)), ranked["trial_share_posterior"]
    whiskers(often, x, ranked, "trial_share", LIGHT)
    scatter(often, x, share, ranked, ranked["p_disengaged"] < CREDIBLE)
    often.set(
        xticks=[], xlim=(-1, len(ranked)), xlabel="Animals, sorted", ylabel="Disengaged trials"
    )

    affected = animals[animals["p_disengaged"] >= CREDIBLE]
    scatter(
        worse, affected["performance_drop_posterior"], affected["extra_bias_posterior"], affected
    )
    guide(worse, 0, 0)
    worse.set(xlabel="Drop in performance", ylabel="Added bias, to either side")

    profile = page["disengagement_profile"]
    mean_curve(where, (profile["start"] + profile["stop"]) / 2, profile)
    where.set(xlim=(0, 1), xlabel="Share of the session's trials", ylabel="Disengaged trials")
    for axes in (often, where):
        top = min(max(axes.get_ylim()[1], 0.1), 1)
        axes.set_ylim(-0.02 * top, top)
    percent_ticks(often.yaxis, where.xaxis, where.yaxis)
    for axes, column in zip(others, tests["column"], strict=True):
        _signs(axes, signs[signs["column"] == column], column)
    limits = page.thresholds
    unseen = (
        " From (d) on, what the model has not seen: a line per animal, from its other trials of "
        "those sessions to its disengaged ones. The test is on what the time in the session, the "
        "stimulus and errors do not explain, with the animal as the unit, and p is corrected "
        "(Holm)."
    )
    return page.caption(
        f"Disengagement in the last {counted(limits.late_sessions, 'session')}, as far as they are "
        "in stage 3 and have a good state in use. Another in use is disengaged if it performs "
        f"over {limits.disengagement_margin:g} below the session's best, or is more biased by over "
        f"{limits.bias_margin:g}. {percent(CREDIBLE)} of the draws have one in {len(affected)} of "
        f"{counted(len(animals), 'animal')} with such sessions. (a) Each animal's posterior mean "
        "share of trials, with its 95% credible interval; open where the draws leave it in doubt. "
        f"(b) The others' disengaged states against the best. {OUTLIERS} (c) The mean over "
        f"animals, along the session. {MEAN_BANDS}{unseen * bool(others)}",
        *("disengagement", "disengagement_profile", "disengagement_signs", "disengagement_tests"),
    )


def _signs_title(test: pd.Series) -> str:
    name = "No response" if test["column"] == NO_RESPONSE else short(test["column"])
    result = "not testable" if np.isnan(test["p"]) else p_value(test["p_holm"])
    return f"{name}\n{result}, n = {test['animals']}"


def _signs(axes: Axes, animals: pd.DataFrame, column: str) -> None:
    x = np.add.outer(beside(0, len(animals), 0.16), [0, 1])
    y = animals[["engaged", "disengaged"]].to_numpy()
    axes.plot(x.T, y.T, color=GREY, lw=0.4, alpha=0.6, zorder=0.5)
    for k in range(2):
        dots(axes, x[:, k], y[:, k], animals)
    name_outliers(axes, x[:, 1], y[:, 1], animals, along_x=False)
    name_columns(axes, ["Engaged", "Disengaged"], slanted=False)
    axes.set_xlim(-0.4, 1.7)
    if column == NO_RESPONSE:
        axes.set_ylabel("Trials without a response")
        percent_ticks(axes.yaxis)
    else:
        axes.set_ylabel(f"Median {short(column)}")
        if len(y) and 0 < 20 * y.min() < y.max():
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
