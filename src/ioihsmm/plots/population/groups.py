"""Measures by group."""

from ...analysis.phrases import capital, named, with_interval
from .marks import short, strips, tested
from .page import Page, Panel


def groups(page: Page) -> str:
    """Every animal's measures by group, with the groups' means and each test's result."""
    tests, keys = [test for _, test in page["group_tests"].iterrows()], ["grouping", "measure"]
    panels = [Panel(f"By {short(t['grouping'], 14)}: {tested(t)}", t["finding"]) for t in tests]
    sizes = page["group_tests"]["groups"]
    heights = (0.95 + 0.3 * sizes.groupby(sizes.index // 2).max()).tolist()
    values = page["group_members"].merge(page["measures"], on="subject")
    for axes, test in zip(page.panels(heights, panels, 2), tests, strict=True):
        animals, means, effects = (
            rows[(rows[keys] == test[keys]).all(axis=1)]
            for rows in (values, page["group_means"], page.tables.get("group_effects", values[:0]))
        )
        animals = animals.assign(doubtful=page.doubtful(animals, test["finding"]))
        lines = [
            (
                f"{short(mean['group'], 14)} ({mean['animals']})",
                animals[animals["group"] == mean["group"]],
                mean[["mean", "ci_low", "ci_high"]].tolist(),
            )
            for _, mean in means.iterrows()
        ]
        strips(axes, lines, "value")
        label = short(capital(named(test["measure"])), 40)
        if len(means) == 2 and len(effects):
            label += f"\nΔ = {with_interval(*effects[['difference', 'ci_low', 'ci_high']].iloc[0])}"
        axes.set_xlabel(label)
    return page.caption(
        "Groups compared. Dots are animals, and diamonds the groups' means with 95% intervals. An "
        "open dot had not reached the stage when its training ended, and means of times run only "
        "to where all groups were followed. With two groups, Δ is the lower less the upper, with "
        "its uncorrected 95% interval. Each p is corrected for the number of measures.",
        *("measures", "group_means", "group_effects", "group_tests"),
    )
