"""Measures against groups and traits, and conditions within animals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from natsort import natsorted

from ...analysis.conditions import COMPARISON
from ...analysis.inference import LEVEL
from ...analysis.measures import MEASURES, TIMES, describe
from ...analysis.phrases import capital, p_value, with_interval
from ...support.wording import counted
from ..style import INK
from .marks import (
    OUTLIERS,
    beside,
    dots,
    guide,
    name_columns,
    name_outliers,
    scatter,
    short,
    whole_ticks,
)
from .page import Page

_CORRECTED = "Judge by the corrected p (Holm), which allows for the number of measures."
_TRAINING = (
    " * marks an effect that does not hold once the number of sessions is allowed for: states and "
    "regressions, for example, grow with it."
)
_QUANTITIES = {
    **{f"share_type_{k}": f"Type {k}" for k in (1, 2, 3)},
    "state_bias": "States' bias",
    "no_response_share": "No response",
    "rightward_share": "Rightward",
    "accuracy": "Accuracy",
}


def groups(page: Page) -> str:
    """Every measure of every animal by group, with each test's result."""
    if page["group_tests"].empty or not page["group_tests"]["animals_pooled"].any():
        if page.thresholds.groups.table is None and page["group_members"].empty:
            return page.blank("No groups to compare: analysis.groups.table names no table.")
        return page.blank("The table of subjects has no groups in which to compare these animals.")
    tests = page["group_tests"].query("animals_pooled > 0")
    page.show(tests["finding"])
    values = page["group_members"].merge(page["measures"], on="subject")
    cells = list(zip(tests["grouping"], tests["measure"], strict=True))
    titles = [f"{_difference(page, *cell)}\n{group_verdict(page, *cell)}" for cell in cells]
    panels = page.panels(2.1 if tests["groups"].max() > 4 else 1.8, titles, 3)
    for axes, (grouping, measure) in zip(panels, cells, strict=True):
        members = values[values["grouping"] == grouping]
        animals = members[members["measure"] == measure].dropna(subset="value_posterior")
        _strips(axes, animals, natsorted(members["group"].unique()), timed=measure in TIMES)
        axes.set(xlabel=short(grouping), ylabel=_label(measure))
    ungrouped = "".join(
        f" Without a {grouping}, and not compared by it: {counted(missing, 'animal')}."
        for grouping, animals in values.groupby("grouping", sort=False)
        if (missing := len(page.animals) - animals["subject"].nunique())
    )
    return page.caption(
        f"Groups compared, a dot per animal at its posterior mean. {OUTLIERS} Bars are means; "
        "times have none, because open dots are censored (the stage or criterion was not reached "
        "by then). Late performance is over the last "
        f"{counted(page.thresholds.late_sessions, 'session')}, and only animals that end with a "
        "good state have a disengaged share. Each p is from shuffling the animals between "
        f"groups{within(page)}, with the log-rank statistic for times. {_CORRECTED} With two "
        "groups, Δ is the second less the first, with its uncorrected 95% confidence interval; for "
        "times it is between restricted "
        f"means.{_starred(titles)}{_undefined(page['group_tests'], tests)}{ungrouped}",
        *("measures", "group_members", "group_tests", "group_effects"),
    )


def traits(page: Page) -> str:
    """Every measure against every trait."""
    if page["trait_tests"].empty or not page["trait_tests"]["animals"].any():
        return page.blank("No traits to correlate: analysis.groups.traits names none with values.")
    tests = page["trait_tests"].query("animals > 0")
    page.show(tests["finding"])
    values = page["traits"].merge(page["measures"], on="subject")
    rows = [test for _, test in tests.iterrows()]
    titles = [
        ("" if np.isnan(test["r"]) else f"r = {with_interval(*test[['r', 'ci_low', 'ci_high']])}")
        + f"\n{_verdict(test, '')}"
        for test in rows
    ]
    for axes, test in zip(page.panels(1.7, titles, 3), rows, strict=True):
        animals = values[
            (values["trait"] == test["trait"]) & (values["measure"] == test["measure"])
        ]
        scatter(
            axes, animals["level"], animals["value_posterior"], animals, animals["p_censored"] > 0.5
        )
        axes.set(xlabel=short(test["trait"]), ylabel=_label(test["measure"]))
    return page.caption(
        f"Measures against traits, a dot per animal at its posterior mean. {OUTLIERS} Pearson's r "
        f"is averaged over the draws{within(page)}, with its uncorrected 95% confidence interval. "
        "Times enter by their log-rank scores, since open dots are censored. Each p is from "
        f"shuffling the animals. {_CORRECTED}{_starred(titles)}"
        + _undefined(page["trait_tests"], tests),
        *("measures", "traits", "trait_tests"),
    )


def conditions(page: Page) -> str:
    """Each animal's difference between two values of a condition, in every quantity."""
    if (tests := page["condition_tests"]).empty:
        return page.blank("No column of analysis.conditions has two values within an animal.")
    pairs = dict(list(tests.groupby(COMPARISON, sort=False)))
    untested = "".join(
        f" Not compared, {level} with {reference}: {rows['reason'].iloc[0]}"
        for (_, level, reference), rows in pairs.items()
        if not rows["animals"].any()
    )
    if not (pairs := {key: rows for key, rows in pairs.items() if rows["animals"].any()}):
        return page.blank(untested.strip())
    titles = [f"{short(name)}: {short(level)} less {short(base)}" for name, level, base in pairs]
    for axes, rows in zip(page.panels(2.7, titles, 1), pairs.values(), strict=True):
        _differences(axes, page["conditions"].merge(rows[COMPARISON][:1]), rows)
    return page.caption(
        "Conditions within animals. A dot is an animal's posterior mean difference, taken across "
        "the points where the condition switches. Switches on and off count equally, so that "
        "learning and fatigue cancel. Types are the shares of trials in states of each type; "
        f"the last columns are from the choices alone. {OUTLIERS} Bars are means, with their "
        "95% confidence intervals. Each p is from flipping the animals' signs, and is corrected "
        f"for all tests of that condition (Holm).{untested}",
        *("conditions", "condition_tests", "condition_states"),
    )


def group_verdict(page: Page, grouping: str, measure: str) -> str:
    """The p of a measure's groups, for a title."""
    tests = _rows(page, "group_tests", grouping, measure)
    return _verdict(tests.iloc[0], "_pooled") if len(tests) else "not tested"


def within(page: Page) -> str:
    """Such as " within each lab"."""
    strata = page.thresholds.groups.strata
    return f" within each {strata}" if strata else ""


def _verdict(test: pd.Series, suffix: str) -> str:
    p, corrected = test["p" + suffix], test["p_holm" + suffix]
    if np.isnan(p):
        return "not testable"
    fragile = p <= LEVEL and test["measure"] not in TIMES and not test["p_equal_training"] <= LEVEL
    return f"{p_value(p)}, corrected{p_value(corrected)[1:].replace(' =', '')}{'*' * bool(fragile)}"


def _starred(titles: list[str]) -> str:
    return _TRAINING * any(title.endswith("*") for title in titles)


def _label(measure: str) -> str:
    label = describe(measure).label
    return short(capital(label) if measure in MEASURES else label, 28)


def _undefined(tests: pd.DataFrame, shown: pd.DataFrame) -> str:
    names = [
        _label(name) for name in tests["measure"].unique() if name not in set(shown["measure"])
    ]
    return f" Defined for no animal: {', '.join(names).lower()}." if names else ""


def _strips(axes: Axes, animals: pd.DataFrame, groups: list[str], *, timed: bool) -> None:
    place = animals["group"].map({group: i for i, group in enumerate(groups)})
    x, y = place + beside(0, len(animals))[place.argsort().argsort()], animals["value_posterior"]
    dots(axes, x, y, animals, animals["p_censored"] > 0.5)
    name_outliers(axes, x, y, animals, along_x=False)
    if not timed:
        means = y.groupby(place).mean()
        axes.hlines(means, means.index - 0.3, means.index + 0.3, color=INK, lw=1.2)
    slanted = len(groups) * max(map(len, groups)) > 16
    gap, sizes = " " if slanted else "\n", animals["group"].value_counts()
    name_columns(axes, [f"{short(g, 14)}{gap}({sizes.get(g, 0)})" for g in groups], slanted=slanted)
    if timed:
        whole_ticks(axes.yaxis)


def _differences(axes: Axes, animals: pd.DataFrame, tests: pd.DataFrame) -> None:
    labels = []
    for place, (_, test) in enumerate(tests.iterrows()):
        own = animals[animals["quantity"] == test["quantity"]]
        x, y = beside(place + 0.1, len(own), 0.3), own["difference_posterior"]
        dots(axes, x, y, own)
        if y.std() > 0.2 * animals["difference_posterior"].std():  # or names would hide the dots
            name_outliers(axes, x, y, own, along_x=False)
        axes.hlines(test["difference"], place - 0.27, place - 0.13, color=INK, lw=1.2)
        axes.vlines(place - 0.2, test["ci_low"], test["ci_high"], color=INK, lw=0.8)
        name = _QUANTITIES.get(
            test["quantity"], short(test["quantity"].removeprefix("state_weight_"), 16)
        )
        result = "not testable" if np.isnan(test["p"]) else p_value(test["p_holm"])
        labels.append(f"{name}\n{result}\nn = {test['animals']}")
    name_columns(axes, labels, slanted=False)
    guide(axes, y=0)
    axes.set_ylabel("Difference")


def _rows(page: Page, table: str, grouping: str, measure: str) -> pd.DataFrame:
    rows = page[table]
    return rows[(rows["grouping"] == grouping) & (rows["measure"] == measure)]


def _difference(page: Page, grouping: str, measure: str) -> str:
    """The effect, if there is just one pair of groups."""
    effects = _rows(page, "group_effects", grouping, measure)
    if len(effects) != 1 or effects["difference_pooled"].isna().all():
        return ""
    ends = effects[["difference_pooled", "ci_low_pooled", "ci_high_pooled"]].iloc[0]
    return f"Δ = {with_interval(*ends)}"
