"""Steps from the fits to findings: the example animal, the population and neural signals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..settings import Settings
from ..settings.load import load_settings
from .fits import saved_fit
from .layout import CONVERGED
from .parts import publish, withdraw
from .study import Study

if TYPE_CHECKING:
    from ..analysis.findings import Findings
    from ..analysis.population import Unfitted


def example(study: Study) -> None:
    """Figures 1 and 2, with their numbers."""
    from ..results.description import Description

    shown = Description(saved_fit(study, study.example))
    tables = {
        "figure1": shown.behaviour,
        "figure1_psychometrics": shown.psychometrics,
        "figure2": shown.excerpt,
    }
    figures = [("figure1", *shown.overview()), ("figure2", *shown.session())]
    publish(study, "figures", tables, figures)


def population(study: Study) -> None:
    """The population's results and, if only some animals have converged, those of these alone."""
    from ..analysis.population import Unfitted, findings_of

    settings, roster = study.settings, study.roster
    animals: list[Findings | Unfitted] = [
        Unfitted(member.subject, str(member.reason), member.sessions, member.trials)
        for member in roster.unfitted
    ]
    verdicts = set()
    for name in roster.fitted:
        posterior = saved_fit(study, name)
        verdicts.add(posterior.diagnostics["converged"])
        animals.append(findings_of(posterior, settings))

    withdraw(study.paths, CONVERGED)
    if settings.analysis.include_unconverged and verdicts == {True, False}:
        strict = load_settings(settings, {"analysis": {"include_unconverged": False}})
        _publish_population(study, CONVERGED, animals, strict, prefix="converged/")
    _publish_population(study, "population", animals, settings)


def _publish_population(
    study: Study,
    part: str,
    animals: Sequence["Findings | Unfitted"],
    settings: Settings,
    prefix: str = "",
) -> None:
    from ..analysis.population import population_tables
    from ..analysis.subjects import read_subjects
    from ..plots.population import population_figures

    groups = settings.analysis.groups
    members = read_subjects(groups.table, groups, study.roster.subjects)
    tables = population_tables(animals, settings, members)
    figures = population_figures(tables, settings.analysis)
    publish(study, part, tables, ((prefix + name, f, caption) for name, f, caption in figures))


def neural(study: Study) -> None:
    """The test of `neural.signals` against the states. Without any, the exports stand alone."""
    from ..analysis.neural import read_signals, signal_tables
    from ..plots.neural import plot_signals

    settings, roster = study.settings, study.roster
    if not settings.neural.signals:
        publish(study, "neural", {})
        return
    signals = read_signals(settings.neural.signals, settings, roster.subjects)
    tables = signal_tables((saved_fit(study, name) for name in roster.fitted), signals, settings)
    figure = plot_signals(tables["tests"], tables["effects"], roster.simulated)
    publish(study, "neural", tables, [("neural", *figure)])
