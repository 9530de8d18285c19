"""What becomes of an early bias."""

from ..style import FAINT
from .marks import dots, guide, result
from .page import Page, Panel

_MARKS = (
    "A dot is an animal, with its 95% intervals. Pearson's r is corrected for that doubt, and "
    "would be 0 without a relation."
)


def bias(page: Page) -> str:
    """The early bias against the late one."""
    _against_early_bias(page, "bias_persistence", "late_bias", "Late bias: P(right) − 0.5")
    return page.caption(
        "Does a bias last? The share of rightward choices in the first quarter of an animal's "
        "sessions, against that in its last ones, with both sides' trials counting alike. "
        f"{_MARKS}",
        *("measures", "bias_persistence"),
    )


def asymmetry(page: Page) -> str:
    """The early bias against the later difference between the slopes."""
    _against_early_bias(page, "asymmetry_prediction", "late_asymmetry", "Right less left slope")
    return page.caption(
        "Is the preferred side learned better? The bias in the first quarter of an animal's "
        f"sessions, against the difference between its slopes in the last quarter. {_MARKS} A "
        "lasting bias and lapses together make r negative, so only a positive one is evidence.",
        *("measures", "asymmetry_prediction"),
    )


def _against_early_bias(page: Page, table: str, name: str, label: str) -> None:
    test, measures = page[table].iloc[0], page["measures"].groupby("measure")
    both = measures.get_group("early_bias").merge(measures.get_group(name), on="subject")
    x, y = both["value_x"], both["value_y"]
    (axes,) = page.panels(2.6, [Panel(result(test), test["finding"])])
    axes.hlines(y, both["value_low_x"], both["value_high_x"], color=FAINT, lw=0.8)
    axes.vlines(x, both["value_low_y"], both["value_high_y"], color=FAINT, lw=0.8)
    dots(axes, x, y, page.doubtful(both, test["finding"]))
    guide(axes, 0, 0)
    axes.set(xlabel="Early bias: P(right) − 0.5", ylabel=label)
