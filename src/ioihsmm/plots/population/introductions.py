"""When in a session new states appear."""

from ...analysis.phrases import percent
from ...analysis.questions.introductions import START
from .marks import beside_twins, result
from .page import Page, Panel


def introductions(page: Page) -> str:
    """Each animal's share of new states at a session's start, against its twin's."""
    test, animals = page["introductions"].iloc[0], page.animals.dropna(subset="twin_start_share")
    title = f"New states at a session's start: {result(test)}"
    (axes,) = page.panels(2.6, [Panel(title, "states")])
    beside_twins(axes, animals, "start_share", page.doubtful(animals, "states"))
    axes.set(xlabel="In its twin, whose states begin at any time", ylabel="In the animal")
    return page.caption(
        f"The share of an animal's new states that appear in the first {percent(START)} of a "
        f"session, for the {len(animals)} that have some, as their simulated twins do. A fit moves "
        "some changes there, so even a twin has many. If states began at any time, the dots would "
        "lie around the dashed line.",
        *("subjects", "introductions"),
    )
