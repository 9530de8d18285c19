"""Conditions within animals."""

from ...analysis.phrases import capital
from ...analysis.questions.conditions import COMPARISON, QUANTITIES
from .marks import guide, percent_ticks, short, strips, tested
from .page import Page, Panel


def conditions(page: Page) -> str:
    """Each animal's difference between two values of a condition, in choices and states."""
    keys = [*COMPARISON, "quantity"]
    animals = page["conditions"].assign(doubtful=~page["conditions"]["finding_converged"])
    tests = page["condition_tests"].merge(animals[keys].drop_duplicates())
    cells = [rows for _, rows in tests.groupby([*COMPARISON, "finding"], dropna=False, sort=False)]
    panels = [
        Panel(
            "{}: {} less {}".format(*map(short, rows[COMPARISON].iloc[0])), rows["finding"].iloc[0]
        )
        for rows in cells
    ]
    heights = [0.85 + 0.4 * len(rows) for rows in cells]
    for axes, rows in zip(page.panels(heights, panels, 1), cells, strict=True):
        lines = [
            (
                capital(QUANTITIES[test["quantity"]].removeprefix("the ").removeprefix("share of "))
                + f"\n{tested(test)}",
                animals[(animals[keys] == test[keys]).all(axis=1)],
                test[["difference", "ci_low", "ci_high"]].tolist(),
            )
            for _, test in rows.iterrows()
        ]
        strips(axes, lines, "difference")
        guide(axes, x=0)
        percent_ticks(axes.xaxis)
        axes.set_xlabel("Difference in the share of trials")
    return page.caption(
        "Conditions within animals, with learning and tiring taken out. Dots are animals, and "
        "diamonds their mean with its 95% interval. Each p is corrected for all tests of that "
        "condition.",
        *("conditions", "condition_tests"),
    )
