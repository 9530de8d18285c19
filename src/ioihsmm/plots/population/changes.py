"""Sudden against gradual change."""

from .marks import beside_twins, result
from .page import Page, Panel


def changes(page: Page) -> str:
    """Each animal's share of change by switches, against its twin's."""
    title = f"Change by switches: {result(page['changes'].iloc[0])}"
    (axes,), animals = page.panels(2.6, [Panel(title, "states")]), page.animals
    beside_twins(axes, animals, "switch_share", page.doubtful(animals, "states"))
    axes.set(xlabel="In its twin, which changes only gradually", ylabel="In the animal")
    return page.caption(
        "The share of an animal's change that the fit puts down to switches, a dot per animal. Its "
        "simulated twin has the same trials and learns as much, but never switches. Without sudden "
        "changes, the dots would lie around the dashed line.",
        *("subjects", "changes"),
    )
