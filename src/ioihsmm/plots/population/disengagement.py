"""Worse states in the last sessions, and the signs of disengagement in them."""

import numpy as np

from ...analysis.inference import CREDIBLE
from ...analysis.phrases import percent
from ...support.wording import counted
from ..style import GREY
from .marks import dots, guide, percent_ticks, short, strips, tested
from .page import Page, Panel


def disengagement(page: Page) -> str:
    """How much of each animal's last sessions is in worse states, and what else differs in them."""
    animals = page["disengagement"].sort_values("worse_share")
    animals = animals.assign(doubtful=page.doubtful(animals, "states"))
    tests = [test for _, test in page.tables.get("disengagement_tests", animals[:0]).iterrows()]
    titles = ["Worse states in the last sessions", "What the model has not seen"][: 1 + bool(tests)]
    often, *others = page.panels(2.3, [Panel(title, "states") for title in titles])
    x = np.arange(len(animals))
    often.vlines(x, animals["worse_share_low"], animals["worse_share_high"], color=GREY, lw=0.7)
    dots(often, x, animals["worse_share"], animals["doubtful"], ~animals["worse"])
    often.set(
        xticks=[], xlim=(-1, len(x)), xlabel="Animals, sorted", ylabel="Trials in worse states"
    )
    percent_ticks(often.yaxis)
    for axes in others:
        lines = [
            (
                f"{short(test['column'])}\n{tested(test)}",
                animals.assign(excess=animals[f"excess_{test['column']}"]).dropna(subset="excess"),
                test[["difference", "ci_low", "ci_high"]].tolist(),
            )
            for test in tests
        ]
        strips(axes, lines, "excess")
        guide(axes, x=0)
        axes.set_xlabel("Higher in worse states by")
    limits = page.thresholds
    signs = (
        " (b) How much higher in such states the share of trials without a response is, or a "
        "column's rank in its session (0 to 1), at the same time in the session. Diamonds are "
        "means over the animals that likely have one, with 95% intervals."
    )
    return page.caption(
        f"States that perform over {limits.disengagement_margin:g} below a good state of the same "
        f"session, in the last {counted(limits.late_sessions, 'session')} of animals that have a "
        f"good one. Lines are 95% intervals, and a dot is filled if {percent(CREDIBLE)} of the "
        f"draws have a worse state.{signs * bool(tests)}",
        *["disengagement", "disengagement_tests"][: len(titles)],
    )
