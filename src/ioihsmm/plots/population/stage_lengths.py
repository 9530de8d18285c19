"""One stage's length against another's."""

from .marks import dots, result, whole_ticks
from .page import Page, Panel


def stage_correlations(page: Page) -> str:
    """A panel for each pair of stages that was tested."""
    tests = [test for _, test in page["stage_correlations"].dropna(subset="r").iterrows()]
    animals = page.animals[page.animals["learned"].fillna(False)]
    panels = page.panels(2.4, [Panel(result(test), "stages") for test in tests], 2)
    for axes, test in zip(panels, tests, strict=True):
        a, b = test[["stage_a", "stage_b"]]
        x, y = animals[f"stage_{a}_sessions"], animals[f"stage_{b}_sessions"]
        dots(axes, x, y, page.doubtful(animals, "stages"))
        axes.set(xlabel=f"Sessions in stage {a}", ylabel=f"Sessions in stage {b}")
        whole_ticks(axes.xaxis, axes.yaxis)
    return page.caption(
        f"The lengths of the stages, a dot for each of the {len(animals)} animals that reached "
        "stage 3. A skipped stage has 0 sessions. Pearson's r allows for doubt about the "
        "stages' boundaries, and has its 95% interval. Without a relation it would be 0.",
        *("subjects", "stage_correlations"),
    )
