"""The figures of a population, from the tables of `analysis.population`."""

from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.figure import Figure

from ...settings.analysis import AnalysisSettings
from ..style import styled
from . import changes, groups, setbacks, stages, timeline
from .page import Page

_PLOTS = {
    "figure3": timeline.states_in_use,
    "types": stages.types,
    "stages": stages.lengths,
    "stage_correlations": stages.correlations,
    "time_to_stage": groups.time_to_stage,
    "introductions": timeline.introductions,
    "regressions": setbacks.regressions,
    "disengagement": setbacks.disengagement,
    "changes": changes.sudden_and_gradual,
    "bias": changes.bias,
    "groups": groups.comparison,
}
FIGURES = tuple(_PLOTS)


def population_figures(
    tables: Mapping[str, pd.DataFrame], thresholds: AnalysisSettings
) -> Iterator[tuple[str, Figure, str]]:
    """The name, figure and caption of each of `FIGURES`. One with nothing to show says why."""
    for name in FIGURES:
        yield name, *population_figure(name, tables, thresholds)


@styled
def population_figure(
    name: str, tables: Mapping[str, pd.DataFrame], thresholds: AnalysisSettings
) -> tuple[Figure, str]:
    """One of `FIGURES`, with its caption."""
    page = Page(tables, thresholds)
    if page.animals.empty:
        return page.blank("There is no animal to show.")
    return _PLOTS[name](page)
