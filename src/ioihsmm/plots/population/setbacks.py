"""Sessions that fall behind an earlier one."""

from ...analysis.inference import CREDIBLE
from ...analysis.phrases import percent
from .marks import TIMELINE, dots, percent_ticks
from .page import Page, Panel


def regressions(page: Page) -> str:
    """When each setback comes, and how deep it is."""
    found = page["sessions"].dropna(subset="shortfall").merge(page.animals[["subject", "sessions"]])
    (axes,) = page.panels(2.2, [Panel("Setbacks", "learning_curve")])
    when = ((found["session_number"] - 0.5) / found["sessions"]).astype(float)
    dots(axes, when, found["shortfall"], page.doubtful(found, "learning_curve"))
    axes.set(xlim=(0, 1), ylim=(0, None), xlabel=TIMELINE, ylabel="Performance lost")
    percent_ticks(axes.xaxis, axes.yaxis)
    return page.caption(
        f"A dot for each session that performs over {page.thresholds.regression_margin:g} below "
        f"one and the same earlier session, both in {percent(CREDIBLE)} of the draws and by the "
        "animal's own accuracy.",
        "sessions",
    )
