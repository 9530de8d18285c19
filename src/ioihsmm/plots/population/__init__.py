"""The figures of a population. Each analysis has a module of its name, with a function for each."""

from collections.abc import Iterator, Mapping
from importlib import import_module

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...analysis.questions import analyses
from ...errors import InputError
from ...settings.analysis import AnalysisSettings
from ..style import styled
from .page import Page


def population_figures(
    tables: Mapping[str, pd.DataFrame], thresholds: AnalysisSettings
) -> Iterator[tuple[str, Figure, str]]:
    """The name, figure and caption of each that has something to show."""
    for name in _topics(tables):
        yield name, *population_figure(name, tables, thresholds)


@styled
def population_figure(
    name: str,
    tables: Mapping[str, pd.DataFrame],
    thresholds: AnalysisSettings,
    ax: Axes | None = None,
    panel: str | None = None,
) -> tuple[Figure, str]:
    """One figure, with its caption. With `ax`, its `panel` is drawn there instead."""
    if name not in (topics := _topics(tables)):
        asked = [topic for topic, analysis in analyses().items() if name in analysis.figures]
        said = tables["summary"].loc[tables["summary"]["topic"].isin(asked), "text"]
        raise InputError(
            f"Expected one of this study's figures ({', '.join(topics)}); found {name!r}"
            + (f", which has nothing to show here. {' '.join(said)}".rstrip() if asked else ".")
        )
    if panel is not None and ax is None:
        raise InputError("A panel is drawn into your own axes: give them as ax.")
    page = Page(tables, thresholds, ax, panel)
    caption = getattr(import_module(f"{__name__}.{topics[name]}"), name)(page)
    return page.figure, caption


def _topics(tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """The analysis of each figure that has something to show."""
    return {name: topic for topic, each in analyses().items() for name in each.figures_in(tables)}
