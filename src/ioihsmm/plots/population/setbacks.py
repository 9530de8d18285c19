"""Where behaviour is worse than the animal can do: regressions and disengagement."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...support.wording import counted
from .page import (
    LIGHT,
    MEAN_BANDS,
    TIMELINE,
    Page,
    beside,
    dots,
    guide,
    lettered,
    mean_curve,
    percent_ticks,
    whiskers,
    whole_ticks,
)


def regressions(page: Page) -> tuple[Figure, str]:
    """How many regressions each animal has, how deep they are, and when they come."""
    figure = page.figure(2.3, mark="orange")
    count, depth, when = panels = figure.subplots(1, 3)
    animals = page["regressions"]
    x = animals["sessions"] + beside(0, len(animals))
    whiskers(count, x, animals, "regressions", LIGHT)
    dots(count, x, animals["regressions"], animals, ~animals["learned"])
    count.set(xlabel="Sessions", ylabel="Regressions", xlim=(0, 1.05 * x.max() + 1))
    count.set_ylim(-0.3, max(count.get_ylim()[1], 1))
    whole_ticks(count.xaxis, count.yaxis, depth.yaxis)

    shortfall = page["sessions"].query("regression")["shortfall"]
    margin = page.thresholds.regression_margin
    depth.hist(
        shortfall, 15, range=(margin, max(margin + 0.15, shortfall.max())), alpha=0.7, rwidth=0.92
    )
    depth.set(xlabel="Performance below the best so far", ylabel="Sessions", xlim=(0, None))
    depth.set_ylim(0, max(depth.get_ylim()[1], 1))

    rows = page["timeline_means"].query("quantity == 'regression'")
    mean_curve(when, rows["position"], rows)
    when.set(
        xlim=(0, 1),
        ylim=(0, 1.02),
        xlabel=TIMELINE.partition(" (")[0],
        ylabel="Animals in a regression",
    )
    percent_ticks(when.xaxis, when.yaxis)
    lettered(panels, ["How many", "How deep", "When"])
    return figure, page.caption(
        "Regressions: sessions whose dominant state (the one with most trials) performs over "
        f"{margin:g} below the best dominant state so far. That holds for {len(shortfall)} of "
        f"{counted(int(animals['sessions'].sum()), 'session')}. (a) A dot per "
        "animal, with its 95% credible interval; open if it never reached stage 3. (b) The size of "
        f"each regression. (c) The share of animals in a regression over training. {MEAN_BANDS} "
        "Performance near chance wavers by more than the margin, so an animal that has not yet "
        "learned can have regressions too.",
        *("regressions", "sessions", "timeline_means"),
    )


def disengagement(page: Page) -> tuple[Figure, str]:
    """How often the last sessions hold a worse state, how much worse, and where."""
    animals = page["disengagement"].query("sessions > 0")
    if animals.empty:
        return page.blank("No animal ends training with a good state to disengage from.")
    figure = page.figure(2.3, mark="orange")
    often, worse, where = panels = figure.subplots(1, 3)
    _ranked(often, animals, "trial_share")
    often.set(xlabel="Animals, sorted", ylabel="Disengaged trials")

    affected = animals.query("trial_share > 0")
    dots(worse, affected["performance_drop"], affected["extra_bias"], affected)
    guide(worse, 0, 0)
    worse.set(xlabel="Drop in performance", ylabel="Added bias, to either side")

    profile = page["disengagement_profile"]
    mean_curve(where, (profile["start"] + profile["stop"]) / 2, profile)
    where.set(xlim=(0, 1), xlabel="Share of the session's trials", ylabel="Disengaged trials")
    for axes in (often, where):
        top = min(max(axes.get_ylim()[1], 0.1), 1)
        axes.set_ylim(-0.02 * top, top)
    percent_ticks(often.yaxis, where.xaxis, where.yaxis)
    lettered(panels, ["How often", "How much worse", "Where in the session"])
    limits = page.thresholds
    return figure, page.caption(
        f"Disengagement in the last {counted(limits.late_sessions, 'session')}, as far as they are "
        "in stage 3 and have a good state in use. Another in use is disengaged if it performs "
        f"over {limits.disengagement_margin:g} below the session's best, or is more biased by over "
        f"{limits.bias_margin:g}. It was found in {len(affected)} of "
        f"{counted(len(animals), 'animal')} with such sessions. (a) Each animal's share of trials, "
        "with its 95% credible interval. (b) Each animal's disengaged states against the best. "
        f"(c) The mean over animals, along the session. {MEAN_BANDS}",
        *("disengagement", "disengagement_profile"),
    )


def _ranked(axes: Axes, animals: pd.DataFrame, name: str) -> None:
    animals = animals.sort_values(name)
    whiskers(axes, range(len(animals)), animals, name, LIGHT)
    dots(axes, range(len(animals)), animals[name], animals)
    axes.set(xticks=[], xlim=(-1, len(animals)))
