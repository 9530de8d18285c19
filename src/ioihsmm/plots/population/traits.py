"""Measures against traits."""

from ...analysis.phrases import capital
from .marks import dots, result, short
from .page import Page, Panel


def traits(page: Page) -> str:
    """Every measure against every trait."""
    tests = [test for _, test in page["trait_tests"].iterrows()]
    values = page["traits"].merge(page["measures"], on="subject").groupby(["trait", "measure"])
    panels = page.panels(2.0, [Panel(result(test), test["finding"]) for test in tests], 2)
    for axes, test in zip(panels, tests, strict=True):
        own = values.get_group((test["trait"], test["measure"]))
        dots(axes, own["level"], own["value"], page.doubtful(own, test["finding"]), own["censored"])
        axes.set(
            xlabel=short(test["trait"]),
            ylabel=short(capital(test["measure"].replace("_", " ")), 24),
        )
    return page.caption(
        "Measures against traits, a dot per animal. An open dot had not reached the stage when its "
        "training ended. Pearson's r is corrected for the doubt about each animal's value, and has "
        "an uncorrected 95% interval. Each p is corrected for the number of measures.",
        *("measures", "traits", "trait_tests"),
    )
