"""The figures of a population, from the tables of `analysis.population`."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...errors import InputError
from ...settings.analysis import AnalysisSettings
from ..style import styled
from . import bias, changes, comparisons, curves, setbacks, stages, survival, timeline
from .page import Page


class _Plot(NamedTuple):
    """`draw` returns the caption. `findings` are those that it shows."""

    draw: Callable[[Page], str]
    findings: tuple[str, ...]
    needs_performance: bool = False


_PLOTS = {
    "figure3": _Plot(timeline.states_in_use, ("states_in_use",)),
    "curves": _Plot(curves.learning_curves, ("learning_curve",)),
    "types": _Plot(stages.types, ("states",), True),
    "stages": _Plot(stages.lengths, ("stages",), True),
    "stage_correlations": _Plot(stages.correlations, ("stages",), True),
    "time_to_stage": _Plot(survival.time_to_stage, ("stages",), True),
    "introductions": _Plot(timeline.introductions, ("states",)),
    "regressions": _Plot(setbacks.regressions, ("states",), True),
    "disengagement": _Plot(setbacks.disengagement, ("states",), True),
    "changes": _Plot(changes.sudden_and_gradual, ("states",)),
    "bias": _Plot(bias.persistence, ("states",), True),
    "asymmetry": _Plot(bias.asymmetry, ("learning_curve",)),
    "groups": _Plot(comparisons.groups, ()),
    "traits": _Plot(comparisons.traits, ()),
    "conditions": _Plot(comparisons.conditions, ("states",)),
}
FIGURES = tuple(_PLOTS)


def population_figures(
    tables: Mapping[str, pd.DataFrame], thresholds: AnalysisSettings
) -> Iterator[tuple[str, Figure, str]]:
    """The name, figure and caption of each of `FIGURES`.

    One with nothing to show says why. Those of traits and conditions come only if any are named.
    """
    asked = {"traits": thresholds.groups.traits, "conditions": thresholds.conditions}
    for name in FIGURES:
        if asked.get(name, True):
            yield name, *population_figure(name, tables, thresholds)


@styled
def population_figure(
    name: str,
    tables: Mapping[str, pd.DataFrame],
    thresholds: AnalysisSettings,
    ax: Axes | None = None,
    panel: str | None = None,
) -> tuple[Figure, str]:
    """One of `FIGURES`, with its caption. With `ax`, its `panel` is drawn there instead."""
    if name not in _PLOTS:
        raise InputError(f"Expected one of the figures {', '.join(FIGURES)}; found {name!r}.")
    if panel is not None and ax is None:
        raise InputError("A panel is drawn into your own axes: give them as ax.")
    plot = _PLOTS[name]
    page = Page(tables, thresholds, ax, panel)
    page.show(plot.findings)
    if page.animals.empty:
        caption = page.blank("There is no animal to show.")
    elif plot.needs_performance and (reason := page.keep_those_with_performance()):
        caption = page.blank(reason)
    else:
        caption = plot.draw(page)
    return page.finished(), caption
